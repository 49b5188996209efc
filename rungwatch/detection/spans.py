"""Arithmetic on stretches of time."""

from collections.abc import Iterable

Interval = tuple[float, float]


def merged(spans: Iterable[Interval]) -> list[Interval]:
    """The same time as disjoint spans, in order."""
    union: list[Interval] = []
    for start, end in sorted(spans):
        if union and start <= union[-1][1]:
            union[-1] = union[-1][0], max(end, union[-1][1])
        else:
            union.append((start, end))
    return union


def uncovered(start: float, end: float, spans: Iterable[Interval]) -> list[Interval]:
    """The parts of `start` to `end` that none of `spans` covers."""
    gaps, reached = [], start
    for first, last in [*merged(spans), (end, end)]:
        if min(first, end) > reached:
            gaps.append((reached, min(first, end)))
        reached = max(reached, last)
    return gaps


def seconds(spans: Iterable[Interval]) -> float:
    return sum(end - start for start, end in spans)
