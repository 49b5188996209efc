"""Empatica E4 sessions: a file for each sensor, whose first row is its start and whose second is its rate."""

import re
import shutil
import zipfile
import zlib
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path, PurePath
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
import polars as pl

from rungwatch.errors import RungwatchError
from rungwatch.tables import clock
from rungwatch.tables.delimited import DelimitedTable
from rungwatch.tables.text import open_text
from rungwatch.wearables.channels import AXES, Channel
from rungwatch.wearables.readers.table import has_time, open_table
from rungwatch.wearables.signals import Signal, Signals, on_clock

_CHANNELS = {
    "acc.csv": [Channel("wrist", "acc", axis) for axis in AXES],
    **{f"{sensor}.csv": [Channel("wrist", sensor)] for sensor in ("bvp", "eda", "hr", "temp")},
}
COUNTS_PER_G = 64
MAX_UNPACKED_BYTES = 2**29
"""For one file. The wristband's memory is full after 60 hours, which come to about a fifth of this."""
_TITLE_LINES = 20
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


class _Head(NamedTuple):
    start: float
    """In Unix time."""
    rate: float
    separator: str
    lines: int


def is_e4_folder(folder: Path) -> bool:
    """A table of one's own that is called acc.csv has a time column, and the E4's has none."""
    files = (file for file in folder.iterdir() if file.name.lower() in _CHANNELS)
    return any(file.stat().st_size and not has_time(open_table(file).keys) for file in files)


class E4Session:
    def __init__(self, path: Path) -> None:
        self.path = path
        if path.is_dir():
            self._files = self._sensor_files(file.name for file in path.iterdir())
        else:
            with self._archive() as archive:
                self._files = self._sensor_files(archive.namelist())
        self.channels = [channel for file in sorted(self._files) for channel in _CHANNELS[file]]

    def read(self, wanted: Collection[Channel]) -> Signals:
        """The clock starts with the session, whichever channels are wanted."""
        starts, signals = [], {}
        for file, member in self._files.items():
            with self._on_disk(member) as path:
                head = _head(path, len(_CHANNELS[file]))
                if head:
                    starts.append(head.start)
                if head and any(channel in wanted for channel in _CHANNELS[file]):
                    signals[file] = head, _samples(path, head, len(_CHANNELS[file]))
        if not starts:
            raise RungwatchError(f"{self.path}: holds no samples. Export the session again.")
        channels: dict[Channel, Signal] = {}
        for file, (head, samples) in signals.items():
            time = head.start - min(starts) + np.arange(len(samples)) / head.rate
            samples = samples / COUNTS_PER_G if file == "acc.csv" else samples
            channels |= on_clock(time, dict(zip(_CHANNELS[file], samples.T, strict=True)), str(self.path))
        return Signals(str(self.path), channels, datetime.fromtimestamp(min(starts), UTC))

    def _sensor_files(self, members: Iterable[str]) -> dict[str, str]:
        files: dict[str, str] = {}
        for member in members:
            name = PurePath(member).name.lower()
            if name in files:
                raise RungwatchError(f"{self.path}: holds several sessions. Unpack it, and name the folder.")
            if name in _CHANNELS:
                files[name] = member
        if not files:
            raise RungwatchError(
                f"{self.path}: holds none of an Empatica E4's files (ACC.csv, BVP.csv, ...). "
                "If it holds other recordings, unpack it."
            )
        return files

    @contextmanager
    def _archive(self) -> Iterator[zipfile.ZipFile]:
        try:
            with zipfile.ZipFile(self.path) as archive:
                yield archive
        except (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError) as error:
            raise RungwatchError(f"{self.path}: cannot be unpacked ({error}). Copy it again.") from error

    @contextmanager
    def _on_disk(self, member: str) -> Iterator[Path]:
        """The table reader needs a file."""
        if self.path.is_dir():
            yield self.path / member
            return
        with TemporaryDirectory() as folder:
            copy = Path(folder, "member.csv")
            with self._archive() as archive, archive.open(member) as packed, copy.open("wb") as unpacked:
                if archive.getinfo(member).file_size > MAX_UNPACKED_BYTES:
                    raise RungwatchError(
                        f"{self.path}: {member} unpacks to over 512 MiB, which no E4 file does."
                    )
                shutil.copyfileobj(packed, unpacked)
            try:
                yield copy
            except RungwatchError as error:
                raise RungwatchError(str(error).replace(str(copy), f"{self.path}: {member}")) from error


def _head(path: Path, width: int) -> _Head | None:
    """From the first two rows that begin with a digit. None if the sensor recorded nothing."""
    with open_text(path) as text:
        lines = [text.readline(200) for _ in range(_TITLE_LINES)]
    if not "".join(lines).strip():
        return None
    rows = [(number, line) for number, line in enumerate(lines, 1) if re.match(r'[" ]*\d', line)]
    advice = "An E4 file has its start in row 1 and its rate in row 2. Export the session again."
    if len(rows) < 2:
        raise RungwatchError(f"{path}: has no start or no rate. {advice}")
    (_, first), (count, second) = rows[:2]
    has_commas = width > 1 or second.rstrip().endswith(",")
    separator = next((mark for mark in ";\t" if mark in second), "," if has_commas else ";")
    start, rate = (line.split(separator)[0].strip('" \n') for line in (first, second))
    unix, hertz = (float(clock.seconds(pl.Series("1", [c]), str(path), _EPOCH)[0][0]) for c in (start, rate))
    if not (1e8 < unix < 4e9 and 0.1 <= hertz <= 1000):
        raise RungwatchError(f"{path}: begins with '{start}' and '{rate}'. {advice}")
    return _Head(unix, hertz, separator, count)


def _samples(path: Path, head: _Head, width: int) -> np.ndarray:
    with open_text(path) as text:
        rows = [line.rstrip("\n").split(head.separator) for line in text.readlines(4000)[head.lines :]]
    table = DelimitedTable(path, head.separator, head.lines, width, first_rows=rows)
    return table.read(table.names).to_numpy().astype(np.float32)
