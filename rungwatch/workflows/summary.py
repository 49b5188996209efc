"""The answer to a scan: how often each action happened, and in how much observed time."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from rungwatch.detection.model import Model
from rungwatch.workflows.scanning import Scan


@dataclass(frozen=True)
class Count:
    label: str
    unsafe: bool
    events: int
    per_hour: float | None
    """Events for each hour with somebody in view. None if there was none."""
    share: float | None
    """Of all the actions that were found. None if there was none, or if the model knows no safe class."""


@dataclass(frozen=True)
class Summary:
    """Times are seconds, added over the recordings."""

    recordings: int
    failed: int
    recorded: float
    in_view: float
    classes: tuple[Count, ...]
    """Every class of the model, the unsafe ones first."""
    unsafe: Count
    """The unsafe classes together."""

    @property
    def unobserved(self) -> float:
        return max(self.recorded - self.in_view, 0.0)


def summarise(model: Model, scans: Sequence[Scan]) -> Summary:
    found = Counter(event.label for scan in scans for event in scan.events)
    in_view = sum(scan.in_view for scan in scans)
    actions = 0 if all(template.unsafe for template in model.templates) else found.total()

    def count(label: str, unsafe: bool, events: int) -> Count:
        per_hour = events * 3600 / in_view if in_view else None
        return Count(label, unsafe, events, per_hour, events / actions if actions else None)

    templates = sorted(model.templates, key=lambda template: not template.unsafe)
    classes = tuple(count(template.label, template.unsafe, found[template.label]) for template in templates)
    unsafe = count("all unsafe", True, sum(each.events for each in classes if each.unsafe))
    failed = sum(scan.error is not None for scan in scans)
    return Summary(len(scans), failed, sum(scan.recorded for scan in scans), in_view, classes, unsafe)
