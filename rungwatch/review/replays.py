"""Cutting a moment out of its recording, and setting it beside the template of its class."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from rungwatch.detection.model import Model
from rungwatch.detection.spans import Interval
from rungwatch.errors import RungwatchError
from rungwatch.review.limbs import LIMBS, Likeness, compare
from rungwatch.review.moments import Moment
from rungwatch.review.motion import encode_motion
from rungwatch.skeleton.cleaning import FRAME_RATE, Frames, stretches
from rungwatch.skeleton.recording import Recording, concatenate

CONTEXT = 1.5
"""Seconds that are played before and after a moment."""
RUN_UP = 3.0
"""Seconds before a moment that the model reads in order to align it."""


@dataclass(frozen=True, eq=False)
class Alignment:
    frames: Frames
    path: np.ndarray
    """For each of `frames`, the frame of the template's example that DTW pairs it with."""
    likeness: Likeness


def played(moment: Moment) -> Interval:
    return moment.start - CONTEXT, moment.end + CONTEXT


def excerpts(chunks: Iterable[Recording], moments: Sequence[Moment]) -> Iterator[tuple[Moment, Recording]]:
    """The rows around each moment, in one pass. What can no longer be read is left out."""
    waiting = sorted(moments, key=lambda moment: -moment.start)
    begun: dict[Moment, list[Recording]] = {}
    with suppress(RungwatchError):  # The scan has already reported a file that breaks off.
        for chunk in filter(len, chunks if moments else ()):
            while waiting and waiting[-1].start - RUN_UP <= chunk.time[-1]:
                begun[waiting.pop()] = []
            for moment, pieces in list(begun.items()):
                pieces.append(chunk.between(moment.start - RUN_UP, moment.end + CONTEXT))
                if moment.end + CONTEXT < chunk.time[-1]:
                    yield moment, concatenate(begun.pop(moment))
            if not waiting and not begun:
                break
    yield from ((moment, concatenate(pieces)) for moment, pieces in begun.items())


def align(model: Model, excerpt: Recording, moment: Moment) -> Alignment | None:
    """None if the model lacks the class, or the person was hardly seen."""
    if moment.label not in model.labels or moment.person is None:
        return None
    limits = [moment.start - 0.5 / FRAME_RATE, moment.end + 0.5 / FRAME_RATE]
    parts = [
        (frames, slice(*np.searchsorted(frames.time, limits)))
        for frames in stretches(excerpt.of(moment.person), model.joints)
    ]
    parts = [(frames, during) for frames, during in parts if during.stop - during.start > 1]
    if not parts:
        return None
    frames, during = max(parts, key=lambda part: part[1].stop - part[1].start)
    template = model.labels.index(moment.label)
    path = model.align(template, frames, during)
    likeness = compare(frames.joints[during], model.templates[template].example[path])
    return Alignment(frames[during], path, likeness)


def encode_replay(model: Model, excerpt: Recording, moment: Moment) -> dict[str, Any] | None:
    """What the page needs to play a moment in step with its template."""
    shown = excerpt.between(*played(moment))
    if not len(shown):
        return None
    replay: dict[str, Any] = {"motion": encode_motion(shown, FRAME_RATE)}
    if alignment := align(model, excerpt, moment):
        likeness = alignment.likeness
        worst_first = sorted(likeness.degrees.items(), key=lambda limb: -limb[1])
        replay["match"] = {
            "start": round(float(alignment.frames.time[0]), 3),
            "path": alignment.path.tolist(),
            "mirrored": likeness.mirrored,
            "turn": likeness.turn.astype(float).round(3).tolist(),
            "pitch": round(likeness.pitch, 3),
            "limbs": [(name, round(degrees), LIMBS[name]) for name, degrees in worst_first],
        }
    return replay
