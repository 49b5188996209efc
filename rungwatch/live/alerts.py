"""What somebody is told, and the rule that one action is told once."""

import math
from collections import deque
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Literal

from rungwatch.detection.events import Event
from rungwatch.detection.model import FINAL_AFTER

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
REMEMBERED = 200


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


def short_name(person: str) -> str:
    """A Kinect's tracking ids have 17 digits, of which only the last differ. Files hold them whole."""
    return f"...{person[-4:]}" if person.isdecimal() and len(person) > 8 else person


def action_alert(event: Event) -> Alert:
    start = f"{event.when:%H:%M:%S}" if event.when else f"{event.start:.1f} s"
    message = f"Unsafe action: {event.label}, person {short_name(event.person)}, from {start}."
    return Alert("unsafe_action", message, event)


class OncePerAction:
    """An action is opened and closed, and may be withdrawn, split or renamed on the way."""

    def __init__(self) -> None:
        self._told: deque[Event] = deque(maxlen=REMEMBERED)
        self._withdrawn: deque[Event] = deque(maxlen=REMEMBERED)

    def is_news(self, event: Event) -> bool:
        """Remember an opened or closed event, and say whether it should raise an alert."""
        if not event.unsafe:
            return False
        goes_on = any(t.label == event.label and _overlap(t, event) > -SAME_ACTION_GAP for t in self._told)
        is_renamed = any(
            _overlap(early, event) > min(early.end - early.start, event.end - event.start) / 2
            for early in self._withdrawn
        )
        self._told.append(event)
        return not goes_on and not is_renamed

    def withdraw(self, event: Event, now: float) -> None:
        """An opened event has stood until `now`, and may come back with other bounds or another class."""
        if event.unsafe:
            self._withdrawn.append(event)
            self._told.append(replace(event, end=max(event.end, now - FINAL_AFTER)))


def _overlap(a: Event, b: Event) -> float:
    """Seconds. A gap is negative."""
    return min(a.end, b.end) - max(a.start, b.start) if a.person == b.person else -math.inf
