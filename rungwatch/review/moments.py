"""The things in a scan that are worth watching: events, missed actions, and a sample of everything else."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Literal

import numpy as np

from rungwatch.detection.scoring import Outcome
from rungwatch.detection.spans import Interval, uncovered
from rungwatch.skeleton.labels import Span
from rungwatch.workflows.scanning import Scan

SAMPLES = 20
SAMPLE_SECONDS = 10.0
SHORTEST_SAMPLE = 1.0

Kind = Literal["event", "hit", "false alarm", "miss", "sample"]


@dataclass(frozen=True)
class Moment:
    kind: Kind
    """An `event` is one that no label judges."""
    start: float
    end: float
    label: str | None = None
    person: str | None = None
    score: float | None = None
    action: Span | None = None
    """The labelled action that was hit or missed."""
    confused_with: str | None = None


def moments_of(scan: Scan, outcomes: Sequence[Outcome] = ()) -> list[Moment]:
    """Every event, with its outcome where there are labels, and every miss."""
    judged = {outcome.event: outcome for outcome in outcomes}
    moments = [
        Moment("miss", o.start, o.end, o.label, o.person, None, o.action, o.confused_with)
        for o in outcomes
        if o.kind == "miss"
    ]
    for event in scan.events:
        place = event.start, event.end, event.label, event.person, event.score
        outcome = judged.get(event)
        moments.append(
            Moment(outcome.kind, *place, outcome.action, outcome.confused_with)
            if outcome
            else Moment("event", *place)
        )
    return moments


def unflagged(scan: Scan, actions: Sequence[Span] = ()) -> list[Interval]:
    """Time with somebody in view and no event or label, in pieces short enough to watch closely."""
    flagged = [(event.start, event.end) for event in scan.events] + [
        (span.start, span.end) for span in actions
    ]
    pieces: list[Interval] = []
    for start, end in uncovered(scan.start, scan.end, [*scan.unobserved, *flagged]):
        if end - start >= SHORTEST_SAMPLE:
            cuts = np.linspace(start, end, int(np.ceil((end - start) / SAMPLE_SECONDS)) + 1).tolist()
            pieces += pairwise(cuts)
    return pieces


def sample(pieces: Sequence[Sequence[Interval]], count: int = SAMPLES) -> list[list[Moment]]:
    """For each recording, its part of a random sample of all the pieces. Equal pieces give equal samples."""
    pool = [(number, piece) for number, own in enumerate(pieces) for piece in own]
    drawn: list[list[Moment]] = [[] for _ in pieces]
    for index in sorted(np.random.default_rng(0).permutation(len(pool))[:count]):
        number, piece = pool[index]
        drawn[number].append(Moment("sample", *piece))
    return drawn


def encode_moment(moment: Moment) -> dict[str, Any]:
    action = moment.action
    return {
        "kind": moment.kind,
        "start": round(moment.start, 3),
        "end": round(moment.end, 3),
        "label": moment.label,
        "person": moment.person,
        "score": moment.score and round(moment.score, 3),
        "action": action and (action.start, action.end),
        "confusedWith": moment.confused_with,
    }
