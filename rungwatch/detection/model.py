"""What every method provides, so that one detector, one report and one file format serve them all."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import Any, ClassVar, Protocol, Self

import numpy as np

from rungwatch.skeleton.cleaning import Frames
from rungwatch.version import __version__

FINAL_AFTER = 1.4
"""A match is closed before any row more than this many seconds past its end is looked at."""


@dataclass(frozen=True, eq=False)
class Template:
    """One class."""

    label: str
    unsafe: bool
    example: np.ndarray
    """(frames, joints, dims): the training example that stands for the class, at the cleaned frame rate."""
    thresholds: dict[int, float]
    """The largest distance that counts as a match, for each kind of input (2D or 3D) that can be scanned."""
    example_distances: tuple[float, ...]
    """How far each training example is from the template when it is held out."""


@dataclass(frozen=True)
class Provenance:
    """How a model was made."""

    subjects: tuple[str, ...] = ()
    fingerprints: tuple[str, ...] = ()
    """`Recording.fingerprint` of everything trained on."""
    settings: dict[str, Any] = field(default_factory=dict)
    rungwatch_version: str = __version__


@dataclass(frozen=True)
class Match:
    template: int
    start: float
    end: float
    distance: float


@dataclass(frozen=True, eq=False)
class Matched:
    """What a matcher learned from some frames."""

    closed: list[Match]
    """Final matches, including those beyond their threshold."""
    time: np.ndarray
    distance: np.ndarray
    """(len(time), templates): the best match that ends at each time. Infinite where there is none."""


class Matcher(Protocol):
    """Follows one unbroken stretch of one person. Its matches do not depend on how frames are chunked."""

    def push(self, frames: Frames) -> Matched: ...

    def finish(self, known_at: float) -> Matched:
        """The stretch has ended, which was known at `known_at`: close what is left."""

    def pending(self) -> list[Match]:
        """The matches under way, which later frames may still extend or overturn."""


@dataclass(frozen=True, eq=False)
class Model(ABC):
    method: ClassVar[str]

    templates: tuple[Template, ...]
    joints: tuple[str, ...]
    """The joints it reads, beginning with the 13 body joints."""
    provenance: Provenance

    @property
    def labels(self) -> list[str]:
        return [template.label for template in self.templates]

    @property
    def dims(self) -> tuple[int, ...]:
        """The kinds of input that it has thresholds for: 2, 3 or both."""
        return tuple(sorted(self.templates[0].thresholds))

    @abstractmethod
    def matcher(self, dims: int) -> Matcher:
        """A fresh matcher for input of one of `self.dims`."""

    @abstractmethod
    def align(self, template: int, frames: Frames, during: slice) -> np.ndarray:
        """For each of `frames[during]`, the frame of the template's example that DTW pairs it with."""

    @abstractmethod
    def parameters(self) -> dict[str, np.ndarray]:
        """What the method stores beyond the fields of this class."""

    @classmethod
    @abstractmethod
    def from_parameters(
        cls,
        templates: tuple[Template, ...],
        joints: tuple[str, ...],
        provenance: Provenance,
        parameters: dict[str, np.ndarray],
    ) -> Self:
        """The inverse of `parameters`. Raises ValueError or KeyError if the arrays do not fit together."""
