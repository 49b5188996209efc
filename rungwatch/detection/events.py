"""What the detector reports."""

from dataclasses import dataclass
from datetime import datetime

from rungwatch.errors import RungwatchError

DEFAULT_SENSITIVITY = 0.5


@dataclass(frozen=True)
class Event:
    """One action by one person. Times are seconds on the recording's clock."""

    recording: str
    person: str
    label: str
    start: float
    end: float
    score: float
    """From 0 to 1; 0.5 at the class's learned threshold."""
    unsafe: bool
    camera: str | None = None
    when: datetime | None = None
    """The date and time of day of `start`, where the source knows it."""


def score_of(distance: float, threshold: float) -> float:
    """1 for a perfect match, 0.5 at the threshold, and falling towards 0 beyond it."""
    return 1 / (1 + (distance / threshold) ** 2)


def check_sensitivity(sensitivity: float) -> None:
    if not 0 <= sensitivity <= 1:
        raise RungwatchError(f"The sensitivity must be from 0 to 1, not {sensitivity}.")


def is_reported(score: float, sensitivity: float) -> bool:
    """Sensitivity runs from 0, which reports nothing, to 1, which reports every candidate."""
    return score >= 1 - sensitivity
