"""The two pages: what workers did, and how accurate a method is."""

from collections.abc import Sequence
from datetime import UTC, date
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rungwatch.review.pages import write_page
from rungwatch.wearables import wording
from rungwatch.wearables.model import WearableModel
from rungwatch.wearables.prediction import Prediction, moment
from rungwatch.wearables.timesheet import Timesheet, timesheets

if TYPE_CHECKING:
    from rungwatch.wearables.evaluation import Evaluation


def write_activity_page(
    path: str | Path, model: WearableModel, predictions: Sequence[Prediction], *, names: bool = True
) -> None:
    """Each worker's time, timeline and hours. Without `names`, workers and recordings are numbered."""
    sheets = timesheets(predictions)
    titles = {p.recording: p.recording if names else f"Recording {n}" for n, p in enumerate(predictions, 1)}
    workers = [sheet.worker if names else f"Worker {number}" for number, sheet in enumerate(sheets, 1)]
    data = {
        "classes": [{"name": name, "flagged": name in model.not_recommended} for name in model.classes],
        "workers": [
            {"name": name, **_worker(sheet, model.classes, titles)}
            for name, sheet in zip(workers, sheets, strict=True)
        ],
    }
    write_page(
        path,
        "wearables/activities.html",
        data,
        sheets=list(zip(workers, sheets, strict=True)),
        totals={k: sum(getattr(s, k) for s in sheets) for k in ("observed", "unobserved", "not_recommended")},
        flagged=model.not_recommended,
        recordings=len(predictions),
        is_utc=any(p.zero and p.zero.tzinfo is UTC for p in predictions),
        method=wording.method(model.settings, model.recipe),
        notes=[note.replace(p.recording, titles[p.recording]) for p in predictions for note in p.notes],
    )


def write_evaluation_page(path: str | Path, evaluation: "Evaluation") -> None:
    """The figures, the confusions, the ROC curves and any of the paper's tables."""
    result = evaluation.result
    curves = {"ROC curves, each class against the rest": {name: [(name, result)] for name in result.classes}}
    for stage in (comparison for comparison in evaluation.comparisons if comparison.row_kind == "stage"):
        tested = [(name, trial.result) for row in stage.trials.values() for name, trial in row.items()]
        curves[f"ROC curves: {stage.title.lower()}"] = dict.fromkeys(tested[0][1].classes, tested)
    write_page(
        path,
        "wearables/evaluation.html",
        {},
        evaluation=evaluation,
        result=result,
        method=wording.method(evaluation.settings, evaluation.recipe),
        tables=list(wording.evaluation_tables(evaluation)),
        paper_tables=list(wording.paper_tables(evaluation)),
        curves=curves,
    )


def _worker(sheet: Timesheet, classes: Sequence[str], titles: dict[str, str]) -> dict[str, Any]:
    hours = [
        {
            "day": f"{day:%Y-%m-%d %a}" if isinstance(day, date) else titles[day],
            "isDated": isinstance(day, date),
            "hour": hour,
            "seconds": [round(seconds.get(name, 0.0), 2) for name in classes],
        }
        for (day, hour), seconds in sheet.hours().items()
    ]
    recordings = [{"name": titles[p.recording], **_timeline(p, classes)} for p in sheet.predictions]
    return {"hours": hours, "recordings": recordings}


def _timeline(prediction: Prediction, classes: Sequence[str]) -> dict[str, Any]:
    """A dated recording's times count from midnight."""
    began, shift = prediction.zero and moment(prediction.zero, prediction.start), 0.0
    if began:
        shift = (
            began.hour * 3600 + began.minute * 60 + began.second + began.microsecond / 1e6 - prediction.start
        )

    def shown(*times: float) -> list[float]:
        return [round(time + shift, 2) for time in times]

    return {
        "date": began and f"{began:%Y-%m-%d %Z}".strip(),
        "range": shown(prediction.start, prediction.end),
        "seen": [shown(*interval) for interval in prediction.observed],
        "spans": [[*shown(span.start, span.end), classes.index(span.label)] for span in prediction.spans],
    }
