"""What training returns."""

from dataclasses import dataclass, field

from rungwatch.detection.events import Event
from rungwatch.detection.model import Model


@dataclass(frozen=True)
class Expectation:
    """How a class fared on subjects, or recordings, that were held out while it was learned."""

    label: str
    examples: int
    precision: float | None
    """None when only trimmed clips were given, which say nothing of false alarms in a stream."""
    recall: float


@dataclass(frozen=True)
class Doubt:
    """An example that does not look like its class."""

    recording: str
    start: float
    end: float
    label: str
    looks_like: str | None


@dataclass(frozen=True, eq=False)
class Training:
    model: Model
    expectations: tuple[Expectation, ...] = ()
    unlabelled: tuple[Event, ...] = ()
    """Strong matches in time marked as ordinary, surest first. They are often forgotten examples."""
    doubts: tuple[Doubt, ...] = ()
    notes: tuple[str, ...] = ()
    classification_errors: dict[str, tuple[float, ...]] = field(default_factory=dict)
    """Classic method: for each class, the share of examples misjudged with each example as the template."""
