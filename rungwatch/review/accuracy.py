"""An evaluation laid out as tables and curves, for the page and for figures."""

from dataclasses import dataclass

from rungwatch.workflows.evaluation import Evaluation

NOTHING = "(nothing)"


@dataclass(frozen=True)
class Confusions:
    names: list[str]
    """The classes, and last `NOTHING`."""
    counts: list[list[int | None]]
    """By what was labelled and then by what was found. Nothing for nothing cannot be counted."""


def confusions_of(evaluation: Evaluation) -> Confusions:
    keys = [*evaluation.labels, None]
    counts = [
        [evaluation.confusions.get((truth, found), 0) if truth or found else None for found in keys]
        for truth in keys
    ]
    return Confusions([*evaluation.labels, NOTHING], counts)


def precision_recall(evaluation: Evaluation, label: str | None = None) -> list[tuple[float, float]]:
    """(recall, precision) as the sensitivity rises, for one class or for all, wherever both are defined."""
    tallies = (point.tally if label is None else point.tallies[label] for point in evaluation.curve)
    points = [(t.recall, t.precision) for t in tallies if t.recall is not None and t.precision is not None]
    return list(dict.fromkeys(points))
