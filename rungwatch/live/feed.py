"""A sensor's readings on one steady clock, with outages made plain and devices reconnected."""

import contextlib
import queue
import threading
import time
from collections.abc import Generator, Iterator
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

import numpy as np

from rungwatch.capture.sensors import Reading, Sensor
from rungwatch.errors import RungwatchError
from rungwatch.skeleton.cleaning import MAX_GAP
from rungwatch.skeleton.recording import concatenate

TICK = 0.2
RETRY_AFTER = 1.0
STARTING_SECONDS = 30.0
"""How long a device may take over its first frame. The Azure tracker loads a network first."""
STUCK_AFTER = 15.0
"""Sensors give up by themselves sooner than this, so the thread must be caught in a driver."""
MAX_STUCK_THREADS = 8
MAX_BATCH_SECONDS = 0.06
"""Readings that have queued up are taken together, until they span this long."""
MAX_BATCH_READINGS = 64
FROZEN_AFTER = 2.0
"""Seconds for which a pipe may repeat one time, as it does for people on lines of their own."""
UNIX_TIME = 1e9
"""Times above this count from 1970."""


@dataclass(frozen=True)
class Outage:
    """No frames are coming."""

    reason: str


@dataclass(frozen=True)
class _Ended:
    error: BaseException | None


class _Connection:
    """One thread that reads the sensor until it fails or is no longer wanted."""

    def __init__(self, sensor: Sensor) -> None:
        self.items: queue.Queue[Reading | _Ended] = queue.Queue(MAX_BATCH_READINGS)
        self.unwanted = threading.Event()
        self.thread = threading.Thread(target=self._read, args=(sensor,), name="sensor", daemon=True)
        self.thread.start()

    def _read(self, sensor: Sensor) -> None:
        try:
            with contextlib.closing(sensor.readings()) as readings:
                for reading in readings:
                    if not self._put(reading):
                        return
            self._put(_Ended(None))
        except BaseException as error:  # Drivers also call sys.exit.
            self._put(_Ended(error))

    def _put(self, item: Reading | _Ended) -> bool:
        while not self.unwanted.is_set():
            with contextlib.suppress(queue.Full):
                self.items.put(item, timeout=TICK)
                return True
        return False


class _Clock:
    """Makes time rise across reconnections and restarts. A device's is seconds since the start."""

    def __init__(self, sensor: Sensor) -> None:
        self._kind, self._began = sensor.kind, time.time()
        self._offset = 0.0
        self._last = self._last_stamp = self._last_arrival = self._moved_at = -np.inf

    def reconnected(self) -> None:
        self._last_stamp = np.inf

    def stamp(self, reading: Reading) -> Reading | None:
        """None for a frame that a source has merely repeated."""
        if self._kind == "replay":
            return reading
        rows, arrival = reading.rows, time.time() - self._began
        step = rows.time[0] - self._last_stamp
        if self._kind == "pipe":
            if rows.time[-1] != self._last_stamp:
                self._moved_at = arrival
            elif arrival - self._moved_at > FROZEN_AFTER:
                return None
            if rows.time[0] + self._offset < self._last - MAX_GAP:
                self._offset = self._last + 2 * MAX_GAP - rows.time[0]
                warning = f"{rows.source.name}: time went back. Later times are {self._offset:g} s ahead."
                reading = replace(reading, warning=warning)
        elif step == 0:
            return None
        elif not 0 < step < arrival - self._last_arrival + 1 or arrival - self._last_arrival > STUCK_AFTER:
            self._offset = max(arrival, self._last + 1e-3) - rows.time[0]
        times = np.maximum(rows.time + self._offset, self._last)
        self._last, self._last_stamp, self._last_arrival = times[-1], rows.time[-1], arrival
        # Worked out for each frame, so that times of day follow summer time and clocks that drift.
        is_dated = self._kind == "pipe" and rows.time[-1] > UNIX_TIME
        now = datetime.fromtimestamp(rows.time[-1]) if is_dated else datetime.now()
        source = replace(rows.source, started=now - timedelta(seconds=times[-1]))
        return replace(reading, rows=replace(rows, time=times, source=source))


class Feed:
    """Yields a Reading, an Outage for as long as one lasts, or None, at least every `TICK` seconds."""

    def __init__(self, sensor: Sensor, silence: float, wait: bool = False) -> None:
        """A device that has never given a frame is an error, unless `wait` is set."""
        self._sensor, self._silence = sensor, silence
        self._may_retry = wait
        self._clock = _Clock(sensor)
        self._stuck: list[threading.Thread] = []
        self._outage: Outage | None = None
        self._heard_at: float | None = None

    def __iter__(self) -> Iterator[Reading | Outage | None]:
        while True:
            self._clock.reconnected()
            connection = _Connection(self._sensor)
            try:
                error = yield from self._follow(connection)
            finally:
                connection.unwanted.set()
                if self._sensor.kind == "device":
                    connection.thread.join(RETRY_AFTER)
            if self._sensor.kind != "device":
                if error is None:
                    return
                raise error
            self._outage = Outage(self._explain(error))
            if not self._may_retry:
                raise RungwatchError(self._outage.reason)
            self._stuck.append(connection.thread)
            yield from self._pause()

    def _follow(
        self, connection: _Connection
    ) -> Generator[Reading | Outage | None, None, BaseException | None]:
        """Return what ended the connection."""
        sensor, began, has_spoken = self._sensor, time.monotonic(), False
        while True:
            readings, ended = self._take(connection)
            now = time.monotonic()
            if readings:
                self._heard_at, self._outage, self._may_retry, has_spoken = now, None, True, True
                yield from _merged(readings)
            if ended:
                return ended.error
            if readings:
                continue
            quiet = now - max(began, self._heard_at or began)
            if quiet > self._silence and sensor.is_live and (has_spoken or sensor.kind == "pipe"):
                self._outage = Outage(f"{sensor.source.name}: no frames are coming.")
            if sensor.kind == "device" and quiet > (STUCK_AFTER if has_spoken else STARTING_SECONDS):
                return RungwatchError(f"{sensor.source.name}: its driver does not answer. Plug it in again.")
            yield self._outage

    def _take(self, connection: _Connection) -> tuple[list[Reading], _Ended | None]:
        readings: list[Reading] = []
        for count in range(MAX_BATCH_READINGS):
            try:
                item = connection.items.get(block=count == 0, timeout=TICK)
            except queue.Empty:
                break
            if isinstance(item, _Ended):
                return readings, item
            if reading := self._clock.stamp(item):
                readings.append(reading)
                if reading.rows.time[-1] - readings[0].rows.time[0] >= MAX_BATCH_SECONDS:
                    break
        return readings, None

    def _pause(self) -> Iterator[Outage | None]:
        until = time.monotonic() + RETRY_AFTER
        while time.monotonic() < until or len(self._stuck) >= MAX_STUCK_THREADS:
            yield self._outage
            time.sleep(TICK)
            self._stuck = [thread for thread in self._stuck if thread.is_alive()]

    def _explain(self, error: BaseException | None) -> str:
        if isinstance(error, RungwatchError):
            return str(error)
        # Only the type: a library's message may quote a URL with its password.
        cause = "stopped" if error is None else f"failed with {type(error).__name__}"
        return f"{self._sensor.source.name}: its reader {cause}. Check the connection."


def _merged(readings: list[Reading]) -> list[Reading]:
    first, last = readings[0].rows, readings[-1].rows
    if first is last or first.joints != last.joints or last.time[-1] - first.time[0] > MAX_GAP:
        return readings
    warning = next((reading.warning for reading in readings if reading.warning), None)
    return [replace(readings[-1], rows=concatenate([reading.rows for reading in readings]), warning=warning)]
