"""Scanning each take with the network that never saw it, and comparing what it finds with the labels."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from rungwatch.detection.learned.model import LearnedModel
from rungwatch.detection.model import Match
from rungwatch.skeleton.cleaning import FRAME_RATE, MAX_GAP, Frames
from rungwatch.templates.learned.passages import FIRST_CLASS, UNKNOWN, Passage
from rungwatch.templates.takes import Take
from rungwatch.templates.views import project

MIN_OVERLAP = 0.3


@dataclass(frozen=True)
class Tried:
    """A labelled example, and what was found there."""

    take: Take
    template: int
    start: float
    end: float
    distance: float
    """Of its match, or infinite if it was missed."""
    taken_for: int | None


@dataclass(frozen=True)
class Stray:
    """A match that is no labelled example of its class."""

    take: Take
    match: Match
    is_unlabelled: bool
    """It lies in real time that was marked as ordinary."""


@dataclass
class Trial:
    tried: list[Tried] = field(default_factory=list)
    strays: list[Stray] = field(default_factory=list)

    def extend(self, other: "Trial") -> None:
        self.tried += other.tried
        self.strays += other.strays


def try_out(model: LearnedModel, take: Take, passage: Passage, dims: int, rng: np.random.Generator) -> Trial:
    """`passage` is the take's, with made-up surroundings if the take is a clip."""
    matches = list(_matches(model, _as_seen(passage, dims, rng)))
    lead_in = int(np.argmax(passage.kind >= FIRST_CLASS)) if take.is_clip else 0
    origin = float(take.frames.time[0]) - lead_in / FRAME_RATE
    trial, found = Trial(), set()
    for example in take.examples:
        template = model.labels.index(example.label)
        start, end = (lead_in + example.first) / FRAME_RATE, (lead_in + example.stop - 1) / FRAME_RATE
        near = [
            match for match in matches if match not in found and _overlap(match, start, end) >= MIN_OVERLAP
        ]
        best = min(near, key=lambda match: (match.template != template, match.distance), default=None)
        distance = best.distance if best and best.template == template else np.inf
        if np.isfinite(distance):
            found.add(best)
        trial.tried.append(
            Tried(take, template, origin + start, origin + end, distance, best.template if best else None)
        )
    for match in matches:
        kinds = passage.kind[round(match.start * FRAME_RATE) : round(match.end * FRAME_RATE) + 1]
        if match not in found and np.mean(kinds == UNKNOWN) < 0.5:
            is_unlabelled = not take.is_clip and bool(np.mean(kinds >= FIRST_CLASS) < 0.2)
            trial.strays.append(
                Stray(take, replace(match, start=origin + match.start, end=origin + match.end), is_unlabelled)
            )
    return trial


def _as_seen(passage: Passage, dims: int, rng: np.random.Generator) -> np.ndarray:
    if passage.dims > dims:
        joints = project(passage.joints, rng.uniform(-45, 45), rng.uniform(0, 40))
    else:
        joints = passage.joints if dims == 3 else -passage.joints
    return np.where(passage.hidden[..., None], np.float32(np.nan), joints)


def _matches(model: LearnedModel, joints: np.ndarray) -> Iterator[Match]:
    time, matcher = np.arange(len(joints)) / FRAME_RATE, model.matcher(joints.shape[2])
    yield from matcher.push(Frames(time, time + 0.5 / FRAME_RATE, joints)).closed
    yield from matcher.finish(time[-1] + MAX_GAP).closed


def _overlap(match: Match, start: float, end: float) -> float:
    return (min(match.end, end) - max(match.start, start)) / (max(match.end, end) - min(match.start, start))
