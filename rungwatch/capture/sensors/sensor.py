"""The one interface behind every live source."""

from abc import ABC, abstractmethod
from collections.abc import Generator, Sequence
from dataclasses import dataclass
from typing import ClassVar, Literal

import numpy as np

from rungwatch.skeleton.recording import NOBODY, Recording, Source

PATIENCE = 5.0
"""Seconds that a device waits for a frame before it gives the connection up."""


@dataclass(frozen=True, eq=False)
class Reading:
    """The next rows, and what the sensor knows about itself."""

    rows: Recording
    """Never empty. It has no joints only while a source has yet to show any."""
    aim: np.ndarray | None = None
    """A direction that is fixed in the world, as a unit vector in the sensor's own frame."""
    tilt: float | None = None
    """Degrees by which the sensor looks down."""
    floor: float | None = None
    """The y of the floor among these rows."""
    picture: np.ndarray | None = None
    """A camera's image."""
    warning: str | None = None


class Sensor(ABC):
    """A source of skeletons. Making one checks what is installed; `readings` connects."""

    kind: ClassVar[Literal["device", "pipe", "replay"]]
    """A device is reconnected when it fails, and its clock may restart. The others keep their own clock."""
    is_live = True
    """Whether frames are due at a steady pace, so that silence is a fault."""

    def __init__(self, source: Source) -> None:
        self.source = source
        """Its name holds no secret."""

    @abstractmethod
    def readings(self) -> Generator[Reading, None, None]:
        """Yield until the source ends, or raise RungwatchError. Closing the generator disconnects."""


def one_frame(
    time: float,
    people: Sequence[str],
    positions: np.ndarray,
    confidence: np.ndarray,
    joints: tuple[str, ...],
    source: Source,
) -> Recording:
    """The rows of one instant, which may show nobody."""
    if not people:
        people = [NOBODY]
        positions = np.full((1, *positions.shape[1:]), np.nan)
        confidence = np.full((1, len(joints)), np.nan)
    return Recording(np.full(len(people), time), positions, joints, np.array(people), confidence, source)
