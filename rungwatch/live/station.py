"""What monitoring and recording share: a source that is kept under watch, files, and people to tell."""

import ctypes
import math
import sys
import time
from collections import deque
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, Self

from rungwatch.capture.sensors import Reading, Sensor
from rungwatch.errors import RungwatchError
from rungwatch.live.aim import AimWatch
from rungwatch.live.alerts import Alert
from rungwatch.live.announcer import Announcer
from rungwatch.live.board import Board
from rungwatch.live.feed import TICK, Feed, Outage
from rungwatch.live.options import WatchOptions
from rungwatch.live.outputs import Outputs
from rungwatch.live.recorder import Recorder
from rungwatch.skeleton.cleaning import MAX_GAP
from rungwatch.skeleton.recording import NOBODY, Recording

REMIND_AFTER = 600.0
SECONDS_BETWEEN_WARNINGS = 10.0
SPARSE_FRAMES = 10
"""This many frames of people in a row, each too long after the last to be joined to it, raise an alert."""
_ES_CONTINUOUS, _ES_SYSTEM_REQUIRED = 0x80000000, 0x1


class Station:
    """Use it in a `with` block, and take readings from `follow`."""

    def __init__(
        self,
        sensor: Sensor,
        watch: WatchOptions,
        events: str | Path | None = None,
        record: str | Path | None = None,
    ) -> None:
        self.sensor, self.watch, self.board = sensor, watch, Board()
        self.name = ", ".join(filter(None, (sensor.source.camera, sensor.source.name)))
        self._announcer = Announcer(self.name, watch, self._note)
        self.announce = self._announcer.announce
        self.outputs = Outputs(events, record)
        self.log = self.outputs.log
        self.outage: Outage | None = None
        self.first_time: float | None = None
        self.last_time = 0.0
        """Of the frames so far, on the stream's clock."""
        self.after_frame: deque[Callable[[], object]] = deque(maxlen=1000)
        """Each is called once, when the next frame has been dealt with and there is time to spare."""
        self._aim = AimWatch()
        self._heard_at = self._checked_at = time.monotonic()
        self._reminded_at = self._warned_at = -math.inf
        self._sparse = 0

    def __enter__(self) -> Self:
        _forbid_sleep(True)
        return self

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> None:
        _forbid_sleep(False)
        self._check_outputs()
        for note in self.sensor.source.notes:
            self.announce(Alert("warning", note))
        if self.sensor.kind != "replay" and (error is None or self.first_time is not None or self.outage):
            cause = f" {error}" if isinstance(error, RungwatchError) else ""
            self.announce(Alert("stopped", f"Rungwatch has stopped: nobody is being watched.{cause}"))
        self._announcer.close()
        self.outputs.close()
        if error is None:
            self.outputs.check_complete()

    @property
    def has_frames(self) -> bool:
        """Whether frames are coming."""
        return self.first_time is not None and not self.outage

    @property
    def now(self) -> float:
        """The stream's clock, which without frames runs on with the computer's."""
        return self.last_time + (0 if self.has_frames else time.monotonic() - self._heard_at)

    def follow(self) -> Iterator[Reading | Outage | None]:
        """The feed, until it ends or is stopped. Its faults have been announced before they are yielded."""
        self._heard_at = time.monotonic()
        for item in Feed(self.sensor, self.watch.silence, self.watch.wait):
            if isinstance(item, Outage):
                self._lose(item)
            elif item:
                self._receive(item)
            yield item
            self.outputs.between_frames()
            while self.after_frame:
                self.after_frame.popleft()()
            if time.monotonic() - self._checked_at > TICK:
                self._check_outputs()
                if self.has_frames and not self._announcer.faults.keys() & {"sparse", "view"}:
                    self._announcer.beat()
            if self.watch.stop.is_set() or self._is_over():
                return

    def stop_recording(self) -> Recorder | None:
        if recorder := self.outputs.stop_recording():
            self._announcer.faults.pop(recorder.file, None)
        return recorder

    def acknowledge(self, number: int) -> None:
        """Somebody has seen the alarms up to this one. May be called from any thread."""
        if self.board.acknowledge(number):
            self.log.write("acknowledged", time=self.now)

    def health(self) -> dict[str, Any]:
        faults = dict(self._announcer.faults)
        blind = self.outage.reason if self.outage else None
        if "sparse" in faults:
            blind = blind or faults.pop("sparse").message.removeprefix("Not watching. ")
        return {
            "state": "lost" if blind else "watching" if self.has_frames else "connecting",
            "reason": blind,
            "seconds": self.now - (self.first_time or 0),
            "faults": [alert.message for alert in faults.values()],
            "receivers": self._announcer.receivers(),
        }

    def _is_over(self) -> bool:
        has_begun = self.has_frames or self.outage is not None
        limit = self.watch.duration
        return has_begun and limit is not None and self.now - (self.first_time or 0) >= limit

    def _note(self, alert: Alert) -> None:
        if alert.event is None:  # An action has been logged by whoever found it.
            self.log.write(alert.kind, time=self.now, alert=alert.is_alarm, message=alert.message)
        self.board.list_alert(alert)

    def _lose(self, outage: Outage) -> None:
        is_due = self.outage is None or time.monotonic() - self._reminded_at > REMIND_AFTER
        self.outage = outage
        if is_due:
            self._reminded_at = time.monotonic()
            self.announce(Alert("not_watching", f"Not watching. {outage.reason}"))

    def _receive(self, reading: Reading) -> None:
        rows, now = reading.rows, time.monotonic()
        if self.first_time is None:
            self.first_time = self.last_time = float(rows.time[0])
        gap, quiet = rows.time[0] - self.last_time, now - self._heard_at
        self.last_time, self._heard_at = float(rows.time[-1]), now
        if self.outage:
            self.outage = None
            self.announce(Alert("watching_again", f"Watching again, after {quiet:.0f} s without frames."))
        elif self.sensor.kind == "device" and gap > self.watch.silence + 1:
            message = f"Nothing was watched for the last {gap:.0f} s: this computer slept or was held up."
            self.announce(Alert("not_watching", message))
        if self.sensor.kind != "replay":
            self._check_rate(rows, gap)
        if rows.joints:
            self.board.show(reading)
            if self.outputs.recorder:
                self.outputs.recorder.add(rows)
        if reading.warning and now - self._warned_at > SECONDS_BETWEEN_WARNINGS:
            self._warned_at = now
            self.announce(Alert("warning", reading.warning))
        self._check_aim(reading)

    def _check_rate(self, rows: Recording, gap: float) -> None:
        is_same_frame = gap == 0 and rows.time[0] == rows.time[-1]  # People may come on lines of their own.
        if rows.person[0] == NOBODY or is_same_frame:
            return
        self._sparse = self._sparse + 1 if gap > MAX_GAP else 0
        if self._sparse == SPARSE_FRAMES:
            message = (
                f"Not watching. Frames come more than {MAX_GAP} s apart, too seldom to show an action. "
                "Check that the computer keeps up, and that times are in seconds."
            )
            self._announcer.begin_fault("sparse", Alert("not_watching", message))
        elif not self._sparse and "sparse" in self._announcer.faults:
            self._announcer.end_fault("sparse", Alert("watching_again", "Frames come often enough again."))

    def _check_aim(self, reading: Reading) -> None:
        if self.sensor.kind != "device" and reading.aim is None:
            return
        match alert := self._aim.update(self.last_time, reading.aim, reading.picture is not None):
            case Alert(kind="view_lost"):
                self._announcer.begin_fault("view", alert)
            case Alert(kind="view_back"):
                self._announcer.end_fault("view", alert)
            case Alert():
                self.announce(alert)

    def _check_outputs(self) -> None:
        self._checked_at, announcer = time.monotonic(), self._announcer
        for file in self.outputs.files:
            if problem := file.problem:
                message = f"{file.path} cannot be written ({problem}). Free some space. Alerts go on."
                announcer.begin_fault(file, Alert("cannot_write", message))
            elif file in announcer.faults:
                announcer.end_fault(file, Alert("writing_again", f"{file.path} is being written again."))
        announcer.check_receivers()


def _forbid_sleep(is_forbidden: bool) -> None:
    """Windows puts an untouched laptop to sleep, however busy it is."""
    if sys.platform == "win32":
        state = _ES_CONTINUOUS | (_ES_SYSTEM_REQUIRED if is_forbidden else 0)
        ctypes.windll.kernel32.SetThreadExecutionState(ctypes.c_uint(state))
