"""Writing tables whose text stays text in a spreadsheet."""

import codecs
import gzip
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl

from rungwatch.errors import RungwatchError
from rungwatch.storage import atomic_write
from rungwatch.tables.cells import FORMULA_START

SUFFIXES = (".csv", ".tsv", ".csv.gz", ".tsv.gz", ".parquet")
_ROW_GROUP = 2**15


def csv_text(frame: pl.DataFrame, header: bool = True, separator: str = ",") -> str:
    """CSV in which text that a spreadsheet would run as a formula begins with an apostrophe."""
    text = pl.col(pl.String)
    is_formula = text.str.contains(f"^{FORMULA_START}") & ~text.str.contains(r"^-\d+(\.\d+)?$")
    guarded = pl.when(is_formula).then(text.str.replace("^", "'")).when(text != "").then(text).name.keep()
    safe = frame.with_columns(guarded)
    safe.columns = pl.Series(frame.columns).str.replace(f"^({FORMULA_START})", "'$1").to_list()
    return safe.write_csv(include_header=header, separator=separator)


def check_table_path(path: str | Path) -> None:
    """Refuse a name that `write_table` would refuse, before the work that fills the table."""
    if not str(path).lower().endswith(SUFFIXES):
        raise RungwatchError(f"{path}: the name of a table must end in one of {', '.join(SUFFIXES)}.")


def write_table(
    frames: pl.DataFrame | Iterable[pl.DataFrame], path: str | Path | None, *, for_excel: bool = False
) -> None:
    """Write a table, or its consecutive pieces, in the format that the name asks for. None is stdout.

    An earlier file stays as it was unless all goes well. `for_excel` adds a byte-order mark, without
    which Excel shows and saves UTF-8 as a Windows code page.
    """
    pieces = [frames] if isinstance(frames, pl.DataFrame) else frames
    if path is None:
        sys.stdout.writelines(_csv_pieces(pieces, ","))
        sys.stdout.flush()
        return
    check_table_path(path)
    name = str(path).lower()
    with atomic_write(path) as scratch:
        if name.endswith(".parquet"):
            _write_parquet(pieces, scratch)
            return
        with (
            gzip.open(scratch, "wb", compresslevel=3) if name.endswith(".gz") else scratch.open("wb") as file
        ):
            file.write(codecs.BOM_UTF8 if for_excel else b"")
            for text in _csv_pieces(pieces, "\t" if name.removesuffix(".gz").endswith(".tsv") else ","):
                file.write(text.encode())


def _csv_pieces(pieces: Iterable[pl.DataFrame], separator: str) -> Iterator[str]:
    return (csv_text(piece, number == 0, separator) for number, piece in enumerate(pieces))


def _write_parquet(pieces: Iterable[pl.DataFrame], path: Path) -> None:
    """polars cannot append to a Parquet file, so the pieces wait on disk and not in memory."""
    with TemporaryDirectory(prefix=".", dir=path.parent) as folder:
        parts = []
        for number, piece in enumerate(pieces):
            parts.append(Path(folder, f"{number}.parquet"))
            piece.write_parquet(parts[-1], compression="lz4")
        try:
            pl.scan_parquet(parts, glob=False, hive_partitioning=False).sink_parquet(
                path, row_group_size=_ROW_GROUP
            )
        except pl.exceptions.ComputeError as error:
            raise OSError(str(error)) from error
