"""A run's files, and the threads that keep them up to date."""

import threading
from collections.abc import Callable
from pathlib import Path

from rungwatch.errors import RungwatchError
from rungwatch.live.appending import GrowingFile
from rungwatch.live.event_log import EventLog
from rungwatch.live.recorder import Recorder

FLUSH_SECONDS = 0.5
SYNC_SECONDS = 1.0


class Outputs:
    def __init__(self, events: str | Path | None, record: str | Path | None) -> None:
        self.log = EventLog(events)
        self.recorder = Recorder(record) if record else None
        self._flushing, self._is_closed = threading.Lock(), threading.Event()
        # Two threads, because a busy disk can take seconds to sync, and frames must not wait for that.
        self._threads = [self._every(FLUSH_SECONDS, self._flush), self._every(SYNC_SECONDS, self._sync)]

    @property
    def files(self) -> list[GrowingFile]:
        recorder = self.recorder
        return [*self.log.files, *([recorder.file] if recorder else [])]

    def stop_recording(self) -> Recorder | None:
        """Finish the current recording, if there is one, and return it."""
        with self._flushing:
            recorder, self.recorder = self.recorder, None
        if recorder:
            recorder.close()
        return recorder

    def close(self) -> None:
        self._is_closed.set()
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
                    f"({file.problem or 'the disk was full'}). Free some space before the next run."
                )

    def _flush(self) -> None:
        with self._flushing:
            if self.recorder:
                self.recorder.flush()

    def _sync(self) -> None:
        for file in self.files:
            file.sync()

    def _every(self, seconds: float, work: Callable[[], None]) -> threading.Thread:
        def repeat() -> None:
            while not self._is_closed.wait(seconds):
                work()

        thread = threading.Thread(target=repeat, name="disk", daemon=True)
        thread.start()
        return thread
