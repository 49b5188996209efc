"""The one type that every reader, sensor and simulator returns."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime

import numpy as np

from rungwatch.errors import RungwatchError
from rungwatch.skeleton.body import BODY_JOINTS

ONLY_PERSON = "1"
NOBODY = ""
MIN_CONFIDENCE = 0.1
_EARS = ("left_ear", "right_ear")


@dataclass(frozen=True)
class Source:
    """What is known about where a recording came from."""

    name: str = "recording"
    """The path as the user gave it, or the live source."""
    format: str | None = None
    layout: str | None = None
    camera: str | None = None
    started: datetime | None = None
    """The date and time of day at which the recording's clock read zero."""
    frame_size: tuple[int, int] | None = None
    """Width and height of the image that 2D joints lie in."""
    notes: tuple[str, ...] = ()
    """What the user should be told, such as where a damaged file stopped."""


@dataclass(frozen=True, eq=False)
class Recording:
    """Skeletons over time, one row for each person in each frame. A piece of a stream is a recording too.

    3D positions are metres, right-handed, y up; 2D positions are pixels, y down. An unseen joint is NaN.
    A frame with nobody in it is one row of NaN whose person is `NOBODY`, so that its time is still counted.
    """

    time: np.ndarray
    """(rows,) seconds, never decreasing."""
    positions: np.ndarray
    """(rows, joints, 2 or 3)"""
    joints: tuple[str, ...]
    person: np.ndarray = field(default_factory=lambda: np.array(ONLY_PERSON))
    """(rows,) text: which track each row belongs to. One value stands for every row."""
    confidence: np.ndarray | None = None
    """(rows, joints) from 0 to 1. Detection ignores joints below `MIN_CONFIDENCE`."""
    source: Source = Source()

    def __post_init__(self) -> None:
        time, positions = np.asarray(self.time, np.float64), np.asarray(self.positions, np.float32)
        shape = (time.size, len(self.joints))
        if time.ndim != 1 or positions.shape not in ((*shape, 2), (*shape, 3)):
            raise RungwatchError(
                f"{self.source.name}: expected positions shaped ({shape[0]} rows, {shape[1]} joints, 2 or 3) "
                f"but found {positions.shape}."
            )
        if not np.isfinite(time).all():
            row = np.argmin(np.isfinite(time)) + 1
            raise RungwatchError(f"{self.source.name}: data row {row} has no time. Fill it in or remove it.")
        backwards = np.flatnonzero(time[1:] < time[:-1])
        if len(backwards):
            raise time_runs_backwards(self.source.name, time[backwards[0]], time[backwards[0] + 1])
        person = np.asarray(self.person, np.str_)
        confidence = None if self.confidence is None else np.asarray(self.confidence, np.float32)
        if person.shape not in ((), time.shape) or (confidence is not None and confidence.shape != shape):
            raise RungwatchError(f"{self.source.name}: expected one person a row and one confidence a joint.")
        object.__setattr__(self, "time", time)
        object.__setattr__(self, "positions", positions)
        object.__setattr__(self, "joints", tuple(self.joints))
        object.__setattr__(self, "person", person if person.ndim else np.full(len(time), person))
        object.__setattr__(self, "confidence", confidence)

    def __len__(self) -> int:
        return len(self.time)

    def __getitem__(self, rows: slice | np.ndarray) -> "Recording":
        confidence = None if self.confidence is None else self.confidence[rows]
        return Recording(
            self.time[rows], self.positions[rows], self.joints, self.person[rows], confidence, self.source
        )

    @property
    def dims(self) -> int:
        return self.positions.shape[2]

    @property
    def duration(self) -> float:
        return float(self.time[-1] - self.time[0]) if len(self) else 0.0

    @property
    def people(self) -> list[str]:
        """Track names in order of first appearance."""
        return [name for name, _ in self.rows_by_person()]

    def rows_by_person(self) -> Iterator[tuple[str, np.ndarray]]:
        """Each track's name and row numbers, in order of first appearance."""
        order = np.argsort(self.person, kind="stable")
        names = self.person[order]
        groups = np.split(order, np.flatnonzero(names[1:] != names[:-1]) + 1) if len(order) else []
        for rows in sorted(groups, key=lambda rows: rows[0]):
            if self.person[rows[0]] != NOBODY:
                yield str(self.person[rows[0]]), rows

    def of(self, person: str) -> "Recording":
        return self[self.person == person]

    def between(self, start: float, end: float) -> "Recording":
        return self[np.searchsorted(self.time, start) : np.searchsorted(self.time, end, "right")]

    def seen(self, joints: Sequence[str] = BODY_JOINTS) -> np.ndarray:
        """(rows, joints, dims) positions of the named joints, NaN where unsure.

        A nose serves as the head. So do the ears while it is hidden, as it is on a climber seen from behind.
        """
        columns = [self._column(name) for name in joints]
        positions = self.positions[:, columns]
        hidden = ~np.isfinite(positions).all(axis=2)
        if self.confidence is not None:
            hidden |= self.confidence[:, columns] < MIN_CONFIDENCE
        positions[hidden] = np.nan
        if "head" in joints and set(_EARS) <= set(self.joints):
            head = joints.index("head")
            ears = self[hidden[:, head]].seen(_EARS)
            positions[hidden[:, head], head] = np.where(np.isnan(ears), ears[:, ::-1], ears).mean(axis=1)
        return np.ascontiguousarray(positions)

    def fingerprint(self) -> str:
        """Identifies the motion under any file name, so that testing on training data can be flagged."""
        return hashlib.sha256(np.nan_to_num(self.seen()).round(3).tobytes()).hexdigest()[:16]

    def named(self, name: str) -> "Recording":
        return replace(self, source=replace(self.source, name=name))

    def _column(self, name: str) -> int:
        for candidate in (name, "nose") if name == "head" else (name,):
            if candidate in self.joints:
                return self.joints.index(candidate)
        raise RungwatchError(
            f"{self.source.name}: has no joint '{name}', which detection needs. "
            f"It has: {', '.join(self.joints)}. Export the full body, or rename the columns."
        )


def concatenate(pieces: Sequence[Recording]) -> Recording:
    """Join consecutive pieces of one stream. The last piece knows most about the source."""
    confidences = [np.ones(p.positions.shape[:2]) if p.confidence is None else p.confidence for p in pieces]
    return Recording(
        np.concatenate([piece.time for piece in pieces]),
        np.concatenate([piece.positions for piece in pieces]),
        pieces[0].joints,
        np.concatenate([piece.person for piece in pieces]),
        None if all(piece.confidence is None for piece in pieces) else np.concatenate(confidences),
        pieces[-1].source,
    )


def time_runs_backwards(name: str, before: float, after: float) -> RungwatchError:
    return RungwatchError(
        f"{name}: time runs backwards, from {before:.13g} s to {after:.13g} s. "
        "Sort the rows by time, or split the file where the clock restarted."
    )
