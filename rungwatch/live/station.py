"""What monitoring and recording share: a source that is kept under watch, files, and people to tell."""

import threading
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from types import TracebackType
from typing import Any, Self

from rungwatch.capture.sensors import Reading, Sensor
from rungwatch.errors import RungwatchError
from rungwatch.live.aim import AimWatch
from rungwatch.live.alerts import Alert
from rungwatch.live.appending import GrowingFile
from rungwatch.live.board import Board
from rungwatch.live.defaults import SILENCE
from rungwatch.live.delivery import Courier, apprise_receiver, function_receiver
from rungwatch.live.event_log import EventLog
from rungwatch.live.feed import TICK, Feed, Outage
from rungwatch.live.recorder import Recorder
from rungwatch.skeleton.cleaning import MAX_GAP
from rungwatch.skeleton.recording import NOBODY

REMIND_AFTER = 600.0
FLUSH_SECONDS = 0.4
SECONDS_BETWEEN_WARNINGS = 10.0
LAST_DELIVERY_SECONDS = 8.0
SPARSE_FRAMES = 10
"""This many frames of people in a row, each too long after the last to be joined to it, raise an alert."""


@dataclass(frozen=True)
class Watchkeeping:
    """How a source is kept under watch, and who is told."""

    alerts: Sequence[str] = field(default=(), repr=False)
    """Apprise URLs."""
    on_alert: Callable[[Alert], object] | None = None
    """Called on a thread of its own."""
    silence: float = SILENCE
    wait: bool = False
    """Keep trying a device that is absent at the start."""
    duration: float | None = None
    stop: threading.Event = field(default_factory=threading.Event)


class Station:
    """Use it in a `with` block, and take readings from `follow`."""

    def __init__(
        self,
        sensor: Sensor,
        keeping: Watchkeeping,
        events: str | Path | None = None,
        record: str | Path | None = None,
    ) -> None:
        self.sensor, self.keeping, self.board = sensor, keeping, Board()
        self.name = sensor.source.camera or sensor.source.name
        title = f"Rungwatch: {self.name}"
        receivers = [apprise_receiver(url, n, title) for n, url in enumerate(keeping.alerts, 1)]
        self.log = EventLog(events)
        self.recorder = Recorder(record) if record else None
        self.outage: Outage | None = None
        self.first_time: float | None = None
        self.last_time = 0.0
        """Of the frames so far, on the stream's clock."""
        self._writing = threading.Lock()
        self._remote = [Courier(receiver) for receiver in receivers]
        self._local = [Courier(function_receiver(keeping.on_alert))] if keeping.on_alert else []
        self._aim = AimWatch()
        self._faults: dict[object, Alert] = {}
        self._is_closed = threading.Event()
        self._scribe = threading.Thread(target=self._keep_writing, name="disk", daemon=True)
        self._heard_at = self._checked_at = time.monotonic()
        self._reminded_at = self._warned_at = -float("inf")
        self._sparse = 0

    def __enter__(self) -> Self:
        self._scribe.start()
        return self

    def __exit__(self, kind: object, error: BaseException | None, trace: TracebackType | None) -> None:
        self._is_closed.set()
        self._scribe.join()
        self._check_outputs()
        for note in self.sensor.source.notes:
            self.announce(Alert("warning", note))
        if self.sensor.kind != "replay":
            cause = f" {error}" if isinstance(error, RungwatchError) else ""
            self.announce(Alert("stopped", f"Rungwatch has stopped: nobody is being watched.{cause}"))
        deadline = time.monotonic() + LAST_DELIVERY_SECONDS
        for courier in self._remote:
            courier.close()
        for courier in self._remote:
            if left := courier.wait(deadline - time.monotonic()):
                self.announce(Alert("warning", f"{left} alerts were never delivered to {courier.name}."))
        for file in self._files:
            file.close()
        if self.recorder and not self.recorder.rows and self.recorder.file.path.is_file():
            self.recorder.file.path.unlink()
        for courier in self._local:
            courier.close()
            courier.wait(LAST_DELIVERY_SECONDS)
        for file in self._files:
            if error is None and (file.problem or file.dropped):
                raise RungwatchError(
                    f"{file.path}: is incomplete, as it could not always be written "
                    f"({file.problem or 'the disk was full'}). Free some space before the next run."
                )

    @property
    def now(self) -> float:
        """The stream's clock, which during an outage runs on with the computer's."""
        return self.last_time + (time.monotonic() - self._heard_at if self.outage else 0)

    @property
    def _files(self) -> list[GrowingFile]:
        return [*self.log.files, *([self.recorder.file] if self.recorder else [])]

    def stop_recording(self) -> GrowingFile | None:
        """Finish the current recording, if there is one, and return its file."""
        with self._writing:
            recorder, self.recorder = self.recorder, None
        if recorder is None:
            return None
        recorder.flush()
        recorder.file.close()
        self._faults.pop(recorder.file, None)
        return recorder.file

    def follow(self) -> Iterator[Reading | Outage | None]:
        """The feed, until it ends or is stopped. Its faults have been announced before they are yielded."""
        duration = self.keeping.duration
        for item in Feed(self.sensor, self.keeping.silence, self.keeping.wait):
            if self.keeping.stop.is_set():
                return
            if isinstance(item, Outage):
                self._lose(item)
            elif item:
                self._receive(item)
            yield item
            if time.monotonic() - self._checked_at > TICK:
                self._check_outputs()
            if duration is not None and self.now - (self.first_time or 0) >= duration:
                return

    def announce(self, alert: Alert) -> None:
        """Tell everybody, after the log has it. An action is logged by whoever found it."""
        if alert.event is None:
            self.log.write(alert.kind, time=self.now, alert=alert.is_alarm, message=alert.message)
        self.board.list_alert(alert)
        for courier in self._local if alert.kind == "warning" else self._local + self._remote:
            courier.post(alert)

    def health(self) -> dict[str, Any]:
        waiting = "connecting" if self.first_time is None else "watching"
        return {
            "state": "lost" if self.outage else waiting,
            "reason": self.outage and self.outage.reason,
            "seconds": self.now - (self.first_time or 0),
            "faults": [alert.message for alert in list(self._faults.values())],
            "receivers": [
                {"name": c.name, "delivered": c.delivered, "waiting": c.undelivered, "failures": c.failures}
                for c in self._remote
            ],
        }

    def _lose(self, outage: Outage) -> None:
        is_due = self.outage is None or time.monotonic() - self._reminded_at > REMIND_AFTER
        self.outage = outage
        if is_due:
            self._reminded_at = time.monotonic()
            self.announce(Alert("not_watching", f"Not watching. {outage.reason}"))

    def _receive(self, reading: Reading) -> None:
        rows, now = reading.rows, time.monotonic()
        is_sparse = rows.time[0] - self.last_time > MAX_GAP and rows.person[0] != NOBODY
        self._sparse = self._sparse + 1 if is_sparse and self.sensor.kind != "replay" else 0
        self.first_time = float(rows.time[0]) if self.first_time is None else self.first_time
        self.last_time, quiet, self._heard_at = float(rows.time[-1]), now - self._heard_at, now
        if self.outage:
            self.outage = None
            self.announce(Alert("watching_again", f"Watching again, after {quiet:.0f} s without frames."))
        if self._sparse == SPARSE_FRAMES:
            message = (
                f"Not watching. Frames come more than {MAX_GAP} s apart, too seldom to show an action. "
                "Check that the computer keeps up, and that times are in seconds."
            )
            self._raise("sparse", Alert("not_watching", message))
        elif "sparse" in self._faults and not self._sparse and rows.person[0] != NOBODY:
            self._clear("sparse", Alert("watching_again", "Watching again: frames come often enough."))
        if rows.joints:
            self.board.show(reading)
            if self.recorder:
                self.recorder.add(rows)
        if reading.warning and now - self._warned_at > SECONDS_BETWEEN_WARNINGS:
            self._warned_at = now
            self.announce(Alert("warning", reading.warning))
        match alert := self._aim.update(self.last_time, reading.aim):
            case Alert(kind="view_lost"):
                self._raise("view", alert)
            case Alert(kind="view_back"):
                self._clear("view", alert)
            case Alert():
                self.announce(alert)

    def _check_outputs(self) -> None:
        self._checked_at = time.monotonic()
        for file in self._files:
            if problem := file.problem:
                message = f"{file.path} cannot be written ({problem}). Free some space. Alerts go on."
                self._raise(file, Alert("cannot_write", message))
            elif file in self._faults:
                self._clear(file, Alert("writing_again", f"{file.path} is being written again."))
        for courier in self._remote:
            if courier.failures:
                message = (
                    f"Delivery to {courier.name} failed and is being retried. Check its URL and network."
                )
                self._raise(courier, Alert("warning", message))
            elif courier in self._faults:
                self._clear(courier, Alert("warning", f"The waiting alerts have reached {courier.name}."))

    def _raise(self, fault: object, alert: Alert) -> None:
        if fault not in self._faults:
            self._faults[fault] = alert
            self.announce(alert)

    def _clear(self, fault: object, alert: Alert) -> None:
        if self._faults.pop(fault, None):
            self.announce(alert)

    def _keep_writing(self) -> None:
        is_last = False
        while not is_last:
            is_last = self._is_closed.wait(FLUSH_SECONDS)
            with self._writing:
                if self.recorder:
                    self.recorder.flush()
                for file in self._files:
                    file.sync()
