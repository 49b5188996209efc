"""What somebody is told, and the rule that one action is told once."""

from collections import deque
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from rungwatch.detection.events import Event

AlertKind = Literal[
    "unsafe_action",
    "not_watching",
    "watching_again",
    "lost_at_height",
    "seen_again",
    "sensor_moved",
    "view_lost",
    "view_back",
    "cannot_write",
    "writing_again",
    "stopped",
    "heartbeat",
    "warning",
]
_NO_ALARM = ("watching_again", "seen_again", "view_back", "writing_again", "heartbeat", "warning")

SAME_ACTION_GAP = 0.3
"""Seconds. Matches of one class that are closer than this are pieces of one action."""


@dataclass(frozen=True)
class Alert:
    kind: AlertKind
    message: str
    event: Event | None = None
    """The unsafe action, as far as it had been seen."""
    at: datetime = field(default_factory=lambda: datetime.now().astimezone())

    @property
    def is_alarm(self) -> bool:
        """Whether somebody should act. The others are warnings, or say that a fault is over."""
        return self.kind not in _NO_ALARM

    def __str__(self) -> str:
        return f"{self.at:%H:%M:%S}  {'ALERT  ' if self.is_alarm else ''}{self.message}"


def action_alert(event: Event, is_under_way: bool) -> Alert:
    span = f"since {event.start:.1f} s" if is_under_way else f"{event.start:.1f} to {event.end:.1f} s"
    message = f"Unsafe action: {event.label}, person {event.person}, {span}, score {event.score:.2f}."
    return Alert("unsafe_action", message, event)


class OncePerAction:
    """An action is opened and closed, and may be withdrawn, split or renamed on the way."""

    def __init__(self) -> None:
        self._told: deque[Event] = deque(maxlen=200)

    def is_news(self, event: Event) -> bool:
        """Remember the event, and say whether it should raise an alert."""
        if not event.unsafe:
            return False
        is_news = not any(_is_same(told, event) for told in self._told)
        self._told.append(event)
        return is_news


def _is_same(told: Event, event: Event) -> bool:
    if told.person != event.person:
        return False
    overlap = min(told.end, event.end) - max(told.start, event.start)
    if told.label == event.label:
        return overlap > -SAME_ACTION_GAP
    return overlap > min(told.end - told.start, event.end - event.start) / 2
