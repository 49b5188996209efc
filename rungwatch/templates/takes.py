"""Labelled recordings as both methods learn from them: cleaned stretches with examples marked in frames."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rungwatch.errors import RungwatchError
from rungwatch.skeleton.body import BODY_JOINTS
from rungwatch.skeleton.cleaning import FRAME_RATE, Frames, stretches
from rungwatch.skeleton.labels import LabelledRecording, Span

MIN_EXAMPLE_FRAMES = 3
MIN_EXAMPLES = 2
MAX_CLASSES = 200


@dataclass(frozen=True)
class Example:
    label: str
    first: int
    stop: int
    """The frame after its last."""


@dataclass(frozen=True, eq=False)
class Take:
    """One unbroken stretch of one person."""

    recording: str
    person: str
    group: str
    """What is held out together: the subject, or else the recording."""
    frames: Frames
    examples: tuple[Example, ...]
    ordinary: np.ndarray
    """(frames,) True where the user has said that no class happens."""
    is_clip: bool


@dataclass(frozen=True, eq=False)
class TrainingSet:
    takes: tuple[Take, ...]
    labels: tuple[str, ...]
    joints: tuple[str, ...]
    notes: tuple[str, ...]
    """Examples that could not be used, and why."""


def training_set(data: Sequence[LabelledRecording], joints: Sequence[str] = BODY_JOINTS) -> TrainingSet:
    """Clean the recordings and check that they can be learned from."""
    takes: list[Take] = []
    notes: list[str] = []
    for item in data:
        for person, rows in item.recording.rows_by_person():
            takes += _takes(item, person, stretches(item.recording[rows], joints), notes)
    counts = Counter(example.label for take in takes for example in take.examples)
    labels = tuple(sorted({span.label for item in data for span in item.actions}))
    if not labels:
        raise RungwatchError("The labels mark no action. Mark at least two examples of each class.")
    if len(labels) > MAX_CLASSES:
        raise RungwatchError(f"The labels name {len(labels)} classes; the limit is {MAX_CLASSES}.")
    for label in labels:
        if counts[label] < MIN_EXAMPLES:
            problem = (
                f"Class '{label}' has {counts[label]} usable example(s), and a threshold needs at least "
                f"{MIN_EXAMPLES}. Mark more, check its spelling, or remove it from the labels."
            )
            raise RungwatchError("\n".join([problem, *notes[:5]]))
    return TrainingSet(tuple(takes), labels, tuple(joints), tuple(notes))


def _takes(item: LabelledRecording, person: str, seen: list[Frames], notes: list[str]) -> list[Take]:
    name = item.recording.source.name
    actions = [span for span in item.actions if span.person == person]
    starts, ends = np.array([(frames.time[0], frames.time[-1]) for frames in seen]).reshape(-1, 2).T
    examples: list[list[Example]] = [[] for _ in seen]
    for span in actions:
        # An example that a gap cuts in two is learned from its longer part.
        shown = np.minimum(ends, span.end) - np.maximum(starts, span.start)
        best = int(shown.argmax()) if seen else 0
        first, stop = _frame_range(seen[best], span) if seen else (0, 0)
        if stop - first >= MIN_EXAMPLE_FRAMES:
            examples[best].append(Example(span.label, first, stop))
        else:
            notes.append(
                f"{name}: the {span.label} at {span.start:.1f}-{span.end:.1f} s was left out, because the "
                f"person shows for less than {MIN_EXAMPLE_FRAMES / FRAME_RATE:.1f} s of it."
            )
    subject = next((span.subject for span in actions if span.subject), item.subject)
    marked = actions + [span for span in item.unreviewed if span.person in (None, person)]
    takes = []
    for frames, own in zip(seen, examples, strict=True):
        ordinary = np.full(len(frames), not item.is_clip)
        for span in marked:
            ordinary[slice(*_frame_range(frames, span))] = False
        if own or ordinary.any():
            own.sort(key=lambda example: example.first)
            takes.append(Take(name, person, subject or name, frames, tuple(own), ordinary, item.is_clip))
    return takes


def _frame_range(frames: Frames, span: Span) -> tuple[int, int]:
    half_frame = 0.5 / FRAME_RATE
    first, stop = np.searchsorted(frames.time, [span.start - half_frame, span.end + half_frame])
    return int(first), int(stop)
