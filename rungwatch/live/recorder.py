"""Saving a stream as a recording table while it runs."""

import gzip
from collections import deque
from pathlib import Path

from rungwatch.capture.files import recording_frame
from rungwatch.errors import RungwatchError
from rungwatch.live.appending import GrowingFile, unused_path
from rungwatch.skeleton.recording import Recording, concatenate
from rungwatch.tables import csv_text

MAX_WAITING_FRAMES = 30_000


class Recorder:
    """`add` costs nothing; `flush`, on another thread, writes. An existing file is never reused."""

    def __init__(self, path: str | Path) -> None:
        if not str(path).lower().endswith((".csv", ".csv.gz")):
            raise RungwatchError(
                f"{path}: a live recording must end in .csv or .csv.gz, as only those survive a crash. "
                "Afterwards, `rungwatch convert` can turn it into Parquet."
            )
        self.file = GrowingFile(unused_path(Path(path)))
        self.rows = 0
        self._columns: tuple[object, ...] = ()
        self._waiting: deque[Recording] = deque(maxlen=MAX_WAITING_FRAMES)

    def add(self, rows: Recording) -> None:
        self._columns = self._columns or (rows.joints, rows.dims, rows.confidence is None)
        if (rows.joints, rows.dims, rows.confidence is None) != self._columns:
            raise RungwatchError(f"{rows.source.name}: its joints have changed, so they fit no one table.")
        self.file.dropped += len(self._waiting) == MAX_WAITING_FRAMES
        self._waiting.append(rows)

    def flush(self) -> None:
        if not self._waiting:
            return
        with self.file.making_a_piece():
            rows = concatenate([self._waiting.popleft() for _ in range(len(self._waiting))])
            text = csv_text(recording_frame(rows), header=not self.rows).encode()
            # A gzip file may be many whole members, so it too is valid after every write.
            self.file.append(gzip.compress(text, 6) if self.file.path.suffix.lower() == ".gz" else text)
            self.rows += len(rows)

    def close(self) -> None:
        """A file with no frames is not left behind."""
        self.flush()
        self.file.close()
        if not self.rows:
            self.file.path.unlink(missing_ok=True)
