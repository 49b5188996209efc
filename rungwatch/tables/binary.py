"""Tables in Parquet files and Excel workbooks."""

import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from string import ascii_uppercase, digits
from typing import IO

import polars as pl

from rungwatch.errors import RungwatchError
from rungwatch.tables import cells
from rungwatch.tables.margins import TOTALS_NOTE, is_named_total, units_in
from rungwatch.tables.table import BATCH_CELLS, SAMPLE_ROWS, HeaderTest, Table, first_full_row, header_row

MAX_PARQUET_ROWS = 200_000_000
MAX_WORKBOOK_BYTES = 2**30
MAX_SHEET_CELLS = 30_000_000
_FAILURES: tuple[type[BaseException], ...] = (
    pl.exceptions.PolarsError,
    pl.exceptions.PanicException,
    EOFError,
    OSError,
)


class ParquetTable(Table):
    def __init__(self, path: str | Path) -> None:
        with _failing_as(path, "Parquet file"):
            self._scan = pl.scan_parquet(Path(path).resolve(), glob=False, hive_partitioning=False)
            self._schema = self._scan.collect_schema()
            self._height = self._scan.select(pl.len()).collect().item()
        if self._height > MAX_PARQUET_ROWS:
            raise RungwatchError(f"{path}: has over {MAX_PARQUET_ROWS:,} rows. Split it.")
        super().__init__(path, self._schema.names(), len(self._schema))

    def sample(self, name: str) -> list[str]:
        with _failing_as(self.path, "Parquet file"):
            return cells.as_text(self._select([name], 0, SAMPLE_ROWS).to_series()).drop_nulls().to_list()

    def _batches(self, numbers: list[str], text: list[str]) -> Iterator[pl.DataFrame]:
        step = 4 * BATCH_CELLS // len(numbers + text)
        with _failing_as(self.path, "Parquet file"):
            for first in range(0, self._height, step):
                frame = self._select(numbers + text, first, step)
                self.share_read = min((first + step) / self._height, 1.0)
                yield cells.typed(frame, numbers, text, self.path, range(first + 1, first + step + 1))

    def _select(self, names: list[str], first: int, count: int) -> pl.DataFrame:
        columns, types = [], self._schema.dtypes()
        for name in names:
            at = self.names.index(name)
            column = pl.nth(at).dt.total_microseconds() / 1e6 if types[at] == pl.Duration else pl.nth(at)
            columns.append(column.alias(name))
        return self._scan.slice(first, count).select(columns).collect()


class SheetTable(Table):
    def __init__(self, path: str | Path, sheet: pl.DataFrame, header: int | None) -> None:
        rows = _first_rows(sheet)
        units = units_in(rows[header + 1]) if header is not None and header + 1 < len(rows) else []
        super().__init__(path, None if header is None else rows[header], sheet.width, units)
        # Formulas that no spreadsheet has worked out yet are stored as zeros.
        (last,) = _first_rows(sheet[-1:])
        if header is not None and (is_named_total(last) or set(last) - {""} == {"0"}):
            sheet = sheet[:-1]
            self._note(TOTALS_NOTE)
        self._first = first_full_row(rows) if header is None else header + 1 + bool(units)
        self._data = sheet[self._first :].rename(dict(zip(sheet.columns, self.names, strict=True)))
        self._mark = cells.decimal_mark(cell for row in rows for cell in row)

    def sample(self, name: str) -> list[str]:
        return cells.as_text(self._data[name][:SAMPLE_ROWS]).drop_nulls().to_list()

    def _batches(self, numbers: list[str], text: list[str]) -> Iterator[pl.DataFrame]:
        rows = range(self._first + 1, self._first + self._data.height + 1)
        yield cells.typed(self._data, numbers, text, self.path, rows, self._mark)


def open_workbook(path: str | Path, is_header: HeaderTest | None) -> Table:
    """The first sheet that has the wanted header, or else the first that holds anything."""
    import fastexcel

    filled: list[pl.DataFrame] = []
    with _failing_as(
        path, "workbook", fastexcel.FastExcelError, zipfile.BadZipFile, zlib.error, RuntimeError
    ):
        _check_workbook_size(path)
        workbook = fastexcel.read_excel(Path(path).read_bytes())
        for name in workbook.sheet_names:
            sheet = workbook.load_sheet(name, header_row=None, skip_rows=0, dtypes="string").to_polars()
            if (at := header_row(_first_rows(sheet), is_header)) is not None:
                return SheetTable(path, sheet, at)
            if not filled and sheet.height:
                filled.append(sheet)
    if not filled:
        raise RungwatchError(f"{path}: is empty. Check that it was saved or copied in full.")
    return SheetTable(path, filled[0], header_row(_first_rows(filled[0]), None))


def _first_rows(sheet: pl.DataFrame) -> list[list[str]]:
    return [[cell or "" for cell in row] for row in sheet.head(SAMPLE_ROWS).rows()]


def _check_workbook_size(path: str | Path) -> None:
    """A sheet is held as a full grid, so one stray cell in the far corner would take all the memory."""
    with zipfile.ZipFile(path) as workbook:
        if "header.json" in workbook.namelist():
            raise RungwatchError(
                f"{path}: is a model, where a recording or labels belong. Check the order of the arguments; "
                "evaluate and label take a model as --model."
            )
        if sum(member.file_size for member in workbook.infolist()) > MAX_WORKBOOK_BYTES:
            raise RungwatchError(f"{path}: unpacks to more than 1 GiB. Save the sheet as CSV.")
        for member in workbook.namelist():
            if not member.lower().endswith(".xml"):
                continue
            with workbook.open(member) as sheet:
                rows, columns = _extent(sheet)
            if rows * columns > MAX_SHEET_CELLS:
                raise RungwatchError(
                    f"{path}: a sheet spans {rows:,} rows by {columns:,} columns. "
                    "Delete any stray cell far from the table, or save the sheet as CSV."
                )


def _extent(sheet: IO[bytes]) -> tuple[int, int]:
    """The last row and the last column that a sheet's XML names."""
    rows, letters, text = 0, "", ""
    while block := sheet.read(2**22):
        text = text[-40:] + block.decode("latin-1")
        places = pl.Series([text]).str.extract_all(r"""\sr=["'][A-Z]{0,7}[0-9]{1,12}""")[0].str.slice(4)
        if len(places):
            last_rows = places.str.strip_chars_start(ascii_uppercase).cast(pl.Int64)
            rows = max(rows, int(last_rows.to_numpy().max()))
            named = places.str.strip_chars_end(digits).unique()
            letters = max(letters, *named, key=lambda name: (len(name), name))
    return rows, sum(
        (ascii_uppercase.index(letter) + 1) * 26**place for place, letter in enumerate(letters[::-1])
    )


@contextmanager
def _failing_as(path: str | Path, kind: str, *errors: type[Exception]) -> Iterator[None]:
    caught = _FAILURES + errors
    try:
        yield
    except caught as error:
        cause = str(error).partition("\n")[0][:120]
        raise RungwatchError(f"{path}: is not a readable {kind} ({cause}). Copy or save it again.") from error
