"""A run's files, and the threads that keep them up to date."""

import threading
import time
from pathlib import Path

from rungwatch.errors import RungwatchError
from rungwatch.live.appending import GrowingFile
from rungwatch.live.event_log import EventLog
from rungwatch.live.recorder import Recorder

FLUSH_SECONDS = 0.45
SYNC_SECONDS = 1.0


class Outputs:
    def __init__(self, events: str | Path | None, record: str | Path | None) -> None:
        self.log = EventLog(events)
        self.recorder = Recorder(record) if record else None
        self._flushing, self._flushed_at = threading.Lock(), time.monotonic()
        self._is_due, self._is_closed = threading.Event(), threading.Event()
        # Two threads, because a busy disk can take seconds to sync, and frames must not wait for that.
        self._threads = [
            threading.Thread(target=work, name="disk", daemon=True)
            for work in (self._keep_flushing, self._keep_syncing)
        ]
        for thread in self._threads:
            thread.start()

    @property
    def files(self) -> list[GrowingFile]:
        recorder = self.recorder
        return [*self.log.files, *([recorder.file] if recorder else [])]

    def between_frames(self) -> None:
        """Writing that starts now is over before the next frame comes, and so does not hold it up."""
        if self.log.waiting_rows or time.monotonic() - self._flushed_at > FLUSH_SECONDS:
            self._is_due.set()

    def stop_recording(self) -> Recorder | None:
        """Finish the current recording, if there is one, and return it."""
        with self._flushing:
            recorder, self.recorder = self.recorder, None
        if recorder:
            recorder.close()
        return recorder

    def close(self) -> None:
        self._is_closed.set()
        self._is_due.set()
        for thread in self._threads:
            thread.join()
        if self.recorder:
            self.recorder.close()
        for file in self.log.files:
            file.close()

    def check_complete(self) -> None:
        for file in self.files:
            if file.problem or file.dropped:
                raise RungwatchError(
                    f"{file.path}: is incomplete, as it could not always be written "
                    f"({file.problem or file.why_dropped}). Free some space before the next run."
                )

    def _keep_flushing(self) -> None:
        is_last = False
        while not is_last:
            self._is_due.wait(FLUSH_SECONDS + 0.1)
            self._is_due.clear()
            is_last, self._flushed_at = self._is_closed.is_set(), time.monotonic()
            self.log.flush()
            with self._flushing:
                if self.recorder:
                    self.recorder.flush()

    def _keep_syncing(self) -> None:
        while not self._is_closed.wait(SYNC_SECONDS):
            for file in self.files:
                file.sync()
