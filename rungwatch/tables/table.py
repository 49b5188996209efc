"""What every kind of table offers: named columns, read as numbers or text."""

import re
import unicodedata
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from pathlib import Path

import polars as pl

from rungwatch.errors import RungwatchError
from rungwatch.tables import cells
from rungwatch.tables.margins import TOTALS_NOTE, Sums

HeaderTest = Callable[[list[str]], bool]
"""Given the `column_key` of each cell in a row, says whether the row is the header."""

SAMPLE_ROWS = 200
MAX_COLUMNS = 5000
MAX_CELLS_AT_ONCE = 300_000_000
BATCH_CELLS = 2**20

_WORD_BREAK = re.compile(
    r"(?<=[a-z])(?=[A-Z])|(?<=[^\W\d])(?=\d)|(?<=\d)(?=[^\W\d])|(?<=[A-Z])(?=[A-Z][a-z])"
)


@lru_cache(maxsize=4096)
def column_key(name: str) -> str:
    """One spelling for `LeftShoulderX`, `Left Shoulder x` and `left_shoulder.X`: `left_shoulder_x`."""
    words = _WORD_BREAK.sub(" ", unicodedata.normalize("NFKC", name))
    return "_".join(re.findall(r"[^\W_]+", words.casefold()))


class Table(ABC):
    """A table whose header has been found. Its rows are read when they are asked for."""

    def __init__(
        self, path: str | Path, header: Sequence[str] | None, width: int, units: Sequence[str] = ()
    ) -> None:
        """With `units` from a row under the header, `time` over `ms` has the key of `time (ms)`."""
        if width > MAX_COLUMNS:
            raise RungwatchError(f"{path}: has {width} columns, and the limit is {MAX_COLUMNS}.")
        self.path = str(path)
        self.has_header = header is not None
        typed = [name.strip() for name in header or ()]
        typed += [""] * (width - len(typed))
        self.keys = [column_key(name) for name in typed]
        for at, unit in enumerate(units[: len(self.keys)]):
            if unit and self.keys[at] and not self.keys[at].endswith(f"_{unit}"):
                self.keys[at] += f"_{unit}"
        self.names: list[str] = []
        """As typed. A column with no name, or with an earlier column's, is `column_N`."""
        for number, name in enumerate(typed, 1):
            while not name or name in self.names:
                name = f"{name} column_{number}".strip()
            self.names.append(name)
        self.notes: list[str] = []
        """What the user should be told about the rows read so far."""
        self.share_read = 1.0

    def find(self, *keys: str) -> str | None:
        """The name of the column with the first of `keys` that the table has."""
        for key in keys:
            if self.keys.count(key) > 1:
                name = self.names[self.keys.index(key)]
                raise RungwatchError(f"{self.path}: has more than one column '{name}'. Remove or rename one.")
            if key in self.keys:
                return self.names[self.keys.index(key)]
        return None

    def batches(self, numbers: Sequence[str] = (), text: Sequence[str] = ()) -> Iterator[pl.DataFrame]:
        """The named columns, a few megabytes at a time. Empty cells are null; empty rows are left out."""
        sums = Sums(numbers)
        for batch in self._batches(list(numbers), list(text)):
            if all(column.has_nulls() for column in batch):
                batch = batch.filter(pl.any_horizontal(pl.all().is_not_null()))
            if batch.height and sums.ends_in_totals(batch):
                batch = batch[:-1]
                self._note(TOTALS_NOTE)
            if batch.height:
                yield batch

    def read(self, numbers: Sequence[str] = (), text: Sequence[str] = ()) -> pl.DataFrame:
        """The named columns, whole."""
        schema = dict.fromkeys(numbers, pl.Float64) | dict.fromkeys(text, pl.String)
        batches, size = [pl.DataFrame(schema=schema)], 0
        for batch in self.batches(numbers, text):
            batches.append(batch)
            size += batch.height * batch.width
            if size > MAX_CELLS_AT_ONCE:
                raise RungwatchError(f"{self.path}: has over {MAX_CELLS_AT_ONCE:,} cells. Split it.")
        return pl.concat(batches)

    def _note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)

    @abstractmethod
    def sample(self, name: str) -> list[str]:
        """A column's first filled cells, as text."""

    @abstractmethod
    def _batches(self, numbers: list[str], text: list[str]) -> Iterator[pl.DataFrame]:
        """Frames with the `numbers` columns as Float64, followed by the `text` columns as String."""


def header_row(rows: Sequence[Sequence[str]], is_header: HeaderTest | None) -> int | None:
    """Where the header is among a table's first rows, which may begin with a title."""
    if is_header:
        for number, row in enumerate(rows):
            if _is_words(row) and is_header([column_key(cell) for cell in row]):
                return number
        return None
    first = first_full_row(rows)
    return first if rows and _is_words(rows[first]) else None


def first_full_row(rows: Sequence[Sequence[str]]) -> int:
    """The first row with about as many filled cells as most have. What is above it is a title."""
    filled = [sum(bool(cell.strip()) for cell in row) for row in rows]
    counts = Counter(count for count in filled if count)
    usual = max(counts, key=lambda count: count * counts[count], default=0)
    starts = (
        number
        for number, count in enumerate(filled)
        if count > usual / 2 or (count and not _is_words(rows[number]))
    )
    return next(starts, 0)


def _is_words(row: Sequence[str]) -> bool:
    filled = [cell for cell in row[:MAX_COLUMNS] if cell.strip()]
    return 2 * sum(map(cells.is_value, filled)) < len(filled)
