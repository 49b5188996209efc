"""What the `wearables` commands print."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from rungwatch.cli.console import note, say, say_table
from rungwatch.wearables import wording
from rungwatch.wearables.model import WearableModel
from rungwatch.wearables.timesheet import Timesheet
from rungwatch.workflows.wording import counted, duration, percent

if TYPE_CHECKING:
    from rungwatch.wearables.evaluation import Evaluation
    from rungwatch.wearables.training import Training

NOTES_SHOWN = 10


def say_training(training: "Training") -> None:
    model = training.model
    _say_notes(training.notes)
    say(wording.method(model.settings, model.recipe))
    subjects = f" of {counted(len(model.subjects), 'subject')}" if model.subjects else ""
    say(f"Learned from {counted(len(model.fingerprints), 'recording')}{subjects}.\n")
    rows = [(name, training.windows[name], _flag(name, model)) for name in model.classes]
    say_table(("class", "spans" if model.recipe.by_span else "windows", ""), rows)


def say_timesheets(sheets: Sequence[Timesheet], model: WearableModel) -> None:
    _say_notes([line for sheet in sheets for prediction in sheet.predictions for line in prediction.notes])
    if model.recipe.scales_by_worker:
        note("Note: each worker's recordings set their range, and so should span rest and hard work.")
    for number, sheet in enumerate(sheets):
        say(f"\n{sheet.worker}" if number else sheet.worker)
        times = [(name, time, _flag(name, model)) for name, time in sheet.activities.items()]
        if model.not_recommended and times:
            times.append(("all not recommended", sheet.not_recommended, ""))
        rows = [(name, duration(time), percent(time / sheet.observed), flag) for name, time, flag in times]
        if sheet.unobserved:
            rows.append(("unobserved", duration(sheet.unobserved), "", ""))
        say_table(("activity", "time", "share", ""), rows)


def say_evaluation(evaluation: "Evaluation") -> None:
    result = evaluation.result
    _say_notes(evaluation.notes)
    say(wording.method(evaluation.settings, evaluation.recipe))
    _say_tables(wording.evaluation_tables(evaluation))
    say("\nConfusions: labelled down, predicted across")
    rows = [
        (f"{number} {name}", *(count or "." for count in counts))
        for number, (name, counts) in enumerate(
            zip(result.classes, result.confusions.tolist(), strict=True), 1
        )
    ]
    say_table(("", *(str(number + 1) for number in range(len(rows)))), rows)
    _say_tables(wording.paper_tables(evaluation))
    beside = f"; {evaluation.shuffled.accuracy:.3f} {evaluation.shuffled.rule}" if evaluation.shuffled else ""
    say(f"\nAccuracy {result.accuracy:.3f} ({result.rule}){beside}")
    for caveat in evaluation.caveats:
        say(caveat)


def _say_tables(tables: Iterable[wording.TextTable]) -> None:
    for table in tables:
        say(f"\n{table.title}")
        say_table(table.header, table.rows, table.text_columns)


def _say_notes(notes: Sequence[str]) -> None:
    """The last are about the whole study, and so are always shown."""
    half = NOTES_SHOWN // 2
    skipped = len(notes) - NOTES_SHOWN
    for line in [*notes[:half], f"({skipped} more)", *notes[-half:]] if skipped > 1 else notes:
        note(f"Note: {line}")


def _flag(name: str, model: WearableModel) -> str:
    return "not recommended" if name in model.not_recommended else ""
