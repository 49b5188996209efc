"""What the dashboard shows. Detection only leaves things here; the server's thread does the work."""

import threading
from collections import deque
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal

import numpy as np

from rungwatch.capture.sensors import Reading
from rungwatch.detection.events import Event
from rungwatch.live.alerts import Alert, short_name
from rungwatch.review.motion import scene_of
from rungwatch.skeleton.recording import NOBODY, Recording, concatenate

KEPT_SECONDS, KEPT_CHUNKS = 60.0, 12_000
LISTED = 50
REPLAY_MARGIN = 1.5
STILL_SHOWN = 0.15
"""Seconds for which a person is drawn: some sources send each on a line of their own."""

Stage = Literal["opened", "closed", "withdrawn"]


@dataclass
class _Listed:
    event: Event
    stage: Stage
    chunks: list[Recording]
    at: datetime = field(default_factory=datetime.now)


class Board:
    def __init__(self) -> None:
        self.latest: Reading | None = None
        self.changes = 0
        """Goes up whenever `lists` changes."""
        self._acknowledged = 0
        self._lock = threading.Lock()
        self._chunks: deque[Recording] = deque(maxlen=KEPT_CHUNKS)
        self._events: dict[int, _Listed] = {}
        self._alerts: deque[tuple[int, Alert]] = deque()

    def show(self, reading: Reading) -> None:
        with self._lock:
            self.latest = reading
            self._chunks.append(reading.rows)
            while self._chunks[0].time[-1] < reading.rows.time[-1] - KEPT_SECONDS:
                self._chunks.popleft()

    def list_alert(self, alert: Alert) -> None:
        with self._lock:
            self.changes += 1
            self._alerts.append((self.changes, alert))
            if len(self._alerts) > LISTED:
                # The page sounds for the alarms that are listed, so those that nobody has seen go last.
                self._alerts.remove(
                    min(self._alerts, key=lambda a: a[1].is_alarm and a[0] > self._acknowledged)
                )

    def acknowledge(self, number: int) -> bool:
        """Mark the alerts up to this one as seen, and say whether any was not."""
        with self._lock:
            if not self._acknowledged < number <= self.changes:
                return False
            self._acknowledged, self.changes = number, self.changes + 1
            return True

    def list_event(self, number: int, event: Event, stage: Stage) -> None:
        with self._lock:
            self.changes += 1
            listed = self._events.setdefault(number, _Listed(event, stage, []))
            listed.event, listed.stage, listed.chunks = event, stage, self._since(event.start - REPLAY_MARGIN)
            if len(self._events) > LISTED:
                del self._events[next(iter(self._events))]

    def replay(self, number: int) -> Recording | None:
        """The rows around a listed event."""
        with self._lock:
            listed = self._events.get(number)
            if listed is None:
                return None
            is_growing = listed.stage == "opened"
            chunks = self._since(listed.event.start - REPLAY_MARGIN) if is_growing else listed.chunks
        return concatenate(chunks) if chunks else None

    def lists(self) -> dict[str, Any]:
        with self._lock:
            events, alerts = list(self._events.items()), list(self._alerts)
        return {
            "acknowledged": self._acknowledged,
            "events": [_describe(number, listed) for number, listed in reversed(events)],
            "alerts": [
                {"id": n, "at": f"{a.at:%H:%M:%S}", "kind": a.kind, "alarm": a.is_alarm, "message": a.message}
                for n, a in reversed(alerts)
            ],
        }

    def view(self) -> dict[str, Any]:
        """The skeletons of this instant, and the rate at which they come."""
        with self._lock:
            latest = self.latest
            chunks = self._since(latest.rows.time[-1] - 1) if latest else []
            acting = {e.event.person for e in self._events.values() if e.stage == "opened" and e.event.unsafe}
        if not latest:
            return {"people": []}
        times = np.unique(np.concatenate([chunk.time for chunk in chunks]))
        rows = concatenate([chunk for chunk in chunks if chunk.time[-1] >= times[-1] - STILL_SHOWN])
        last_rows = {person: row for row, person in enumerate(rows.person.tolist()) if person != NOBODY}
        seen = rows.seen().reshape(len(rows), -1).astype(float).round(3)
        points = np.where(np.isnan(seen), np.array(None), seen)
        return {
            "scene": scene_of(rows),
            "floor": latest.floor,
            "tilt": latest.tilt,
            "fps": (len(times) - 1) / (times[-1] - times[0]) if len(times) > 1 else None,
            "people": [
                {"label": short_name(person), "points": points[row].tolist(), "unsafe": person in acting}
                for person, row in last_rows.items()
            ],
        }

    def _since(self, time: float) -> list[Recording]:
        found = []
        for chunk in reversed(self._chunks):
            if chunk.time[-1] < time:
                break
            found.append(chunk)
        return found[::-1]


def _describe(number: int, listed: _Listed) -> dict[str, Any]:
    facts = {
        name: getattr(listed.event, name) for name in ("person", "label", "start", "end", "score", "unsafe")
    }
    return {
        "id": number,
        "at": f"{listed.at:%H:%M:%S}",
        "stage": listed.stage,
        "who": short_name(listed.event.person),
        **facts,
    }
