"""Tables in text, split by commas, semicolons, tabs, bars or spaces."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from itertools import islice
from pathlib import Path

import polars as pl

from rungwatch.errors import RungwatchError
from rungwatch.tables import cells
from rungwatch.tables.margins import TOTALS_NOTE, is_named_total, units_in
from rungwatch.tables.spaced import count, spaced_numbers
from rungwatch.tables.table import BATCH_CELLS, SAMPLE_ROWS, HeaderTest, Table, first_full_row, header_row
from rungwatch.tables.text import line_blocks

SPACES = " "
_SEPARATORS = ("\t", ";", "|", ",", SPACES)
"""Rarest in ordinary text first: a file with semicolons may also hold decimal commas."""
_SAMPLE_CHARACTERS = 2**15


class DelimitedTable(Table):
    def __init__(
        self,
        path: str | Path,
        separator: str,
        skip_lines: int,
        width: int,
        header: Sequence[str] | None = None,
        first_rows: Sequence[Sequence[str]] = (),
        units: Sequence[str] = (),
    ) -> None:
        """The data is what follows `skip_lines`, and has `width` columns."""
        super().__init__(path, header, width, units)
        self._separator, self._skip_lines = separator, skip_lines
        self._header, self._first_rows = list(header or ()), first_rows
        self._mark = cells.decimal_mark(
            cell for row in first_rows[:: len(first_rows) // 8 + 1] for cell in row
        )
        widths = Counter(map(len, first_rows))
        self._usual_cells = max([width, *(size for size, _ in widths.most_common(1))])

    def sample(self, name: str) -> list[str]:
        at = self.names.index(name)
        return [row[at].strip() for row in self._first_rows if at < len(row) and row[at].strip()]

    def _batches(self, numbers: list[str], text: list[str]) -> Iterator[pl.DataFrame]:
        line = self._skip_lines + 1
        for block, share in line_blocks(self.path, self._skip_lines):
            self.share_read = share
            if numbers and not block.endswith("\n"):
                block = self._without_cut_row(block)
            lines = count(content := block.encode(), "\n")
            if not block.isspace():
                batch = self._parse_regular(content, lines, numbers, text) if numbers else None
                yield from self._parse_any(block, line, numbers, text) if batch is None else [batch]
            line += lines

    def _without_cut_row(self, block: str) -> str:
        whole, _, last = block.rpartition("\n")
        row = next(_rows(last, self._separator, self.path), (0, []))[1]
        if not last.strip() or len(row) >= len(self.names):
            return block + "\n"
        self._note("The file is cut off in its last row, which was left out.")
        return whole + "\n"

    def _parse_regular(
        self, content: bytes, lines: int, numbers: list[str], text: list[str]
    ) -> pl.DataFrame | None:
        """The fast way, for rows of equal length and plain numbers. None if the block is not like that."""
        separator, width = self._separator, self._usual_cells
        if separator == SPACES:
            return None if text else self._parse_spaced(content, numbers)
        if count(content, separator) != lines * (width - 1):
            content = re.sub(rb"\n\n+", b"\n", content).lstrip(b"\n")
            lines = count(content, "\n")
            if count(content, separator) != lines * (width - 1):
                return None
        wanted = set(numbers)
        surplus = [f"\n{number}" for number in range(len(self.names), width)]
        schema = {name: pl.Float64 if name in wanted else pl.String for name in self.names + surplus}
        with suppress(pl.exceptions.PolarsError):
            frame = pl.read_csv(
                content,
                has_header=False,
                separator=separator,
                schema=schema,
                decimal_comma=self._mark == ",",
            )
            if frame.height == lines and all(frame[name].null_count() == lines for name in surplus):
                return pl.DataFrame(
                    [*map(frame.get_column, numbers), *(cells.as_text(frame[n]) for n in text)]
                )
        return None

    def _parse_spaced(self, content: bytes, numbers: list[str]) -> pl.DataFrame | None:
        places = sorted(map(self.names.index, numbers))
        with suppress(ValueError):
            frame = spaced_numbers(content, len(self.names), places)
            frame.columns = [self.names[at] for at in places]
            return frame.select(numbers)
        return None

    def _parse_any(
        self, block: str, first_line: int, numbers: list[str], text: list[str]
    ) -> Iterator[pl.DataFrame]:
        places = {name: self.names.index(name) for name in numbers + text}
        filled = self._filled_rows(block, first_line, bool(numbers))
        while numbered := list(islice(filled, BATCH_CELLS // len(self.names))):
            lines, rows = zip(*numbered, strict=True)
            by_column = list(zip(*rows, strict=False))
            frame = pl.DataFrame([pl.Series(name, by_column[at], pl.String) for name, at in places.items()])
            yield cells.typed(frame, numbers, text, self.path, lines, self._mark)

    def _filled_rows(self, block: str, first_line: int, has_numbers: bool) -> Iterator[tuple[int, list[str]]]:
        width = len(self.names)
        for line, row in _rows(block, self._separator, self.path):
            if not "".join(row).strip() or row == self._header or _is_comment(row):
                continue
            if is_named_total(row):
                self._note(TOTALS_NOTE)
                continue
            # Typed text may stop early, but a number that is missing shifts all those after it.
            if "".join(row[width:]).strip() or (has_numbers and 1 < len(row) < width):
                raise RungwatchError(
                    f"{self.path}: row {first_line + line - 1} has {len(row)} cells where the table has "
                    f"{width} columns. Mend that row; a cell that holds the separator needs quotes."
                )
            yield first_line + line - 1, row + [""] * (width - len(row))


def open_delimited(path: str | Path, is_header: HeaderTest | None) -> Table:
    """Find the separator and the header from the first lines."""
    with closing(line_blocks(path, size=_SAMPLE_CHARACTERS)) as blocks:
        head, _ = next(blocks, ("", 1.0))
        if head.count("\n") < 30:
            head += "".join(block for block, _ in islice(blocks, 8))
    if not head.strip():
        raise RungwatchError(f"{path}: is empty. Check that it was saved or copied in full.")
    separator, lines, rows, at = _split(head, is_header, path)
    first = first_full_row(rows) if at is None else at + 1
    # Spaces leave no empty cells to keep each unit under its column.
    units = units_in(rows[first]) if at is not None and first < len(rows) and separator != SPACES else []
    first += bool(units)
    data = [row for row in rows[first:] if "".join(row).strip() and not is_named_total(row)]
    skip_lines = lines[first - 1] if first else 0
    if at is not None:
        if separator == SPACES and rows[at][0] == "#":  # As numpy.savetxt marks its header.
            del rows[at][0]
        return DelimitedTable(
            path, separator, skip_lines, _filled_width(rows[at], data), rows[at], data, units
        )
    return DelimitedTable(path, separator, skip_lines, max(map(_filled_width, data), default=1), None, data)


def _split(
    head: str, is_header: HeaderTest | None, path: str | Path
) -> tuple[str, list[int], list[list[str]], int | None]:
    """The separator, the rows that it gives with their last lines, and which is the header."""
    likely = None
    for separator in _SEPARATORS:
        if separator not in head:
            continue
        numbered = list(islice(_rows(head, separator, path), SAMPLE_ROWS))
        lines, rows = [line for line, _ in numbered], [row for _, row in numbered]
        if is_header and (at := header_row(rows, is_header)) is not None:
            return separator, lines, rows, at
        if not likely and 2 * sum(len(row) > 1 for row in rows) >= sum(map(bool, rows)):
            likely = separator, lines, rows, header_row(rows, None)
            if not is_header:
                break
    if likely:
        return likely
    rows = [[line] for line in head.split("\n")[:SAMPLE_ROWS]]
    return ";", list(range(1, len(rows) + 1)), rows, header_row(rows, None)


def _rows(block: str, separator: str, path: str | Path) -> Iterator[tuple[int, list[str]]]:
    """Each row, with the number of the line on which it ends."""
    if separator == SPACES:
        yield from enumerate((line.split() for line in io.StringIO(block)), 1)
        return
    reader = csv.reader(io.StringIO(block), delimiter=separator, skipinitialspace=True)
    try:
        for row in reader:
            yield reader.line_num, row
    except csv.Error as error:
        raise RungwatchError(
            f"{path}: is not a table ({error}). Look for a quotation mark that is never closed."
        ) from error


def _filled_width(row: Sequence[str], data: Sequence[Sequence[str]] = ()) -> int:
    """Columns up to the last that holds anything: some programs end each row with a separator."""
    return max((_last_filled(cells[: len(row)]) for cells in (row, *data)), default=0) + 1


def _last_filled(row: Sequence[str]) -> int:
    return next((at for at in reversed(range(len(row))) if row[at].strip()), 0)


def _is_comment(row: list[str]) -> bool:
    return row[0].startswith("# ") or (row[0].startswith("#") and len(row) == 1)
