"""Choosing a table's reader by its content."""

from pathlib import Path

from rungwatch.errors import RungwatchError
from rungwatch.tables.binary import ParquetTable, open_workbook
from rungwatch.tables.delimited import open_delimited
from rungwatch.tables.table import HeaderTest, Table
from rungwatch.tables.text import first_bytes

PARQUET, ZIP, OLD_EXCEL = BINARY_TABLES = b"PAR1", b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


def read_table(path: str | Path, is_header: HeaderTest | None = None) -> Table:
    """Open a CSV, TSV, Parquet or xlsx table.

    Its header is the first row that `is_header` accepts or, failing that, the first full row if it is words.
    """
    magic = first_bytes(path, 4)
    if magic == PARQUET:
        return ParquetTable(path)
    if magic == ZIP:
        return open_workbook(path, is_header)
    if magic == OLD_EXCEL:
        raise RungwatchError(f"{path}: is an old or password-protected workbook. Save it as xlsx or CSV.")
    return open_delimited(path, is_header)
