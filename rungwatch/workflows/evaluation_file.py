"""An evaluation as JSON, for scripts and papers."""

import json
from collections.abc import Collection
from pathlib import Path

from rungwatch.detection.scoring import Tally
from rungwatch.storage import atomic_write
from rungwatch.workflows.evaluation import Evaluation

FORMAT_VERSION = 1


def write_evaluation(evaluation: Evaluation, path: str | Path) -> None:
    """Write every figure, with null where one is undefined, and every hit, miss and false alarm."""

    def with_intervals(tally: Tally, labels: Collection[str]) -> dict[str, object]:
        return {
            **evaluation.figures(tally),
            "precision_interval": evaluation.interval("precision", labels),
            "recall_interval": evaluation.interval("recall", labels),
        }

    places = ("kind", "recording", "person", "label", "start", "end", "confused_with")
    document = {
        "format_version": FORMAT_VERSION,
        "sensitivity": evaluation.sensitivity,
        "min_overlap": evaluation.min_overlap,
        "folds": evaluation.folds,
        "observed_hours": evaluation.observed_hours,
        "caveats": evaluation.caveats,
        "total": with_intervals(evaluation.total, evaluation.labels),
        "unsafe": with_intervals(evaluation.unsafe, evaluation.unsafe_labels),
        "classes": {label: with_intervals(tally, [label]) for label, tally in evaluation.tallies.items()},
        "confusions": [
            {"labelled": truth, "found": found, "count": count}
            for (truth, found), count in evaluation.confusions.items()
        ],
        "curve": [
            {
                "sensitivity": point.sensitivity,
                "total": evaluation.figures(point.tally),
                "unsafe": evaluation.figures(point.unsafe),
            }
            for point in evaluation.curve
        ],
        "outcomes": [
            {name: getattr(outcome, name) for name in places}
            | {"score": outcome.event and outcome.event.score}
            for outcome in evaluation.outcomes
        ],
    }
    with atomic_write(path) as scratch:
        scratch.write_text(json.dumps(document, indent=1) + "\n", encoding="utf-8")
