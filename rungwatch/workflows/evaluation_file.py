"""An evaluation as JSON, for scripts and papers."""

import json
from pathlib import Path

from rungwatch.detection.scoring import Tally
from rungwatch.storage import atomic_write
from rungwatch.workflows.evaluation import Evaluation

FORMAT_VERSION = 1


def write_evaluation(evaluation: Evaluation, path: str | Path) -> None:
    """Write every figure, with null where one is undefined, and every hit, miss and false alarm."""

    def figures(tally: Tally) -> dict[str, object]:
        counts = {name: getattr(tally, name) for name in ("tp", "fn", "fp", "precision", "recall", "f1")}
        return counts | {"false_alarms_per_hour": evaluation.per_hour(tally.fp)}

    def with_intervals(tally: Tally, label: str | None) -> dict[str, object]:
        return figures(tally) | {
            "precision_interval": evaluation.interval("precision", label),
            "recall_interval": evaluation.interval("recall", label),
        }

    places = ("kind", "recording", "person", "label", "start", "end", "confused_with")
    document = {
        "format_version": FORMAT_VERSION,
        "sensitivity": evaluation.sensitivity,
        "min_overlap": evaluation.min_overlap,
        "folds": evaluation.folds,
        "observed_hours": evaluation.observed_hours,
        "caveats": evaluation.caveats,
        "total": with_intervals(evaluation.total, None),
        "classes": {label: with_intervals(tally, label) for label, tally in evaluation.tallies.items()},
        "confusions": [
            {"labelled": truth, "found": found, "count": count}
            for (truth, found), count in evaluation.confusions.items()
        ],
        "curve": [{"sensitivity": point.sensitivity, **figures(point.tally)} for point in evaluation.curve],
        "outcomes": [
            {name: getattr(outcome, name) for name in places}
            | {"score": outcome.event and outcome.event.score}
            for outcome in evaluation.outcomes
        ],
    }
    with atomic_write(path) as scratch:
        scratch.write_text(json.dumps(document, indent=1) + "\n", encoding="utf-8")
