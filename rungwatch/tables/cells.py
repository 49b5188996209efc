"""From cells as they were typed to numbers and text."""

import re
from collections.abc import Iterable, Sequence

import polars as pl

from rungwatch.errors import RungwatchError

FORMULA_START = r"[=+\-@\t\r]"
_NO_VALUE = ("", "-", "na", "n/a", "#n/a", "nan", "-nan", "-nan(ind)", "null", "none", "<na>")
_DIGITS = r"[-+\u2212]?(?:\d{1,3}(?:[ '\u00a0\u202f]\d{3})+(?=[.,]|$)|[\d.,:]*\d)"
_VALUE = re.compile(rf"{_DIGITS}([.,]\d*)?(e[-+]?\d+)?|-?(nan|inf)|n/?a", re.IGNORECASE)
_FRACTION = re.compile(rf"(?:{_DIGITS}|-?)([.,])\d+(e[-+]?\d+)?", re.IGNORECASE)


def is_value(cell: str) -> bool:
    """Whether the cell is a number or a time, and so not a name."""
    return len(cell) < 64 and _VALUE.fullmatch(cell.strip()) is not None


def decimal_mark(cells: Iterable[str]) -> str:
    """The point or the comma, whichever most of the numbers use."""
    marks = [match[1] for cell in cells if len(cell) < 64 and (match := _FRACTION.fullmatch(cell.strip()))]
    return "," if 2 * marks.count(",") > len(marks) else "."


def as_text(column: pl.Series) -> pl.Series:
    """Without stray spaces, or the apostrophe that keeps a spreadsheet from seeing a formula."""
    stripped = column.cast(pl.String).str.strip_chars().str.replace(f"^'({FORMULA_START})", "$1")
    return stripped.replace("", None)


def as_names(column: pl.Series) -> pl.Series:
    """A program that met an empty cell in a column of names may have rewritten 2 as 2.0."""
    return column.str.replace(r"^(-?\d+)[.,]0+$", "$1")


def as_numbers(column: pl.Series, mark: str = ".") -> pl.Series:
    """Null where a cell is no number, or might be either a fraction or thousands."""
    other = r"\." if mark == "," else ","
    cell = pl.first().str.strip_chars().str.replace("\u2212", "-", literal=True)
    is_grouped = cell.str.contains(rf"^[-+]?[1-9]\d{{0,2}}([{other} '\u00a0\u202f]\d{{3}})+([{mark}]\d+)?$")
    plain = (
        pl.when(cell.str.contains(rf"^[-+]?[1-9]\d{{0,2}}{other}\d{{3}}$"))
        .then(None)
        .when(is_grouped)
        .then(cell.str.replace_all(rf"[{other} '\u00a0\u202f]", ""))
        .otherwise(cell)
    )
    number = plain.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)
    return column.to_frame().select(number.alias(column.name)).to_series()


def typed(
    frame: pl.DataFrame, numbers: list[str], text: list[str], path: str, rows: Sequence[int], mark: str = "."
) -> pl.DataFrame:
    """Convert the named columns. `rows` numbers the frame's rows as the user sees them."""
    converted = [_checked_numbers(frame[name], path, rows, mark) for name in numbers]
    return pl.DataFrame(converted + [as_text(frame[name]) for name in text])


def _checked_numbers(column: pl.Series, path: str, rows: Sequence[int], mark: str) -> pl.Series:
    if column.dtype != pl.String:
        return column.cast(pl.Float64)
    if mark == ".":
        numbers = column.cast(pl.Float64, strict=False)
        if numbers.null_count() == column.null_count():
            return numbers
    numbers = as_numbers(column, mark)
    wrong = numbers.is_null() & ~column.str.strip_chars().str.to_lowercase().is_in(_NO_VALUE)
    if wrong.any():
        row = wrong.arg_true()[0]
        cell = column[row].strip()
        problem = (
            "could be a fraction or thousands" if is_value(cell) and len(cell) > 4 else "is not a number"
        )
        raise RungwatchError(
            f"{path}: in row {rows[row]}, column '{column.name}', '{cell[:40]}' {problem}. "
            "Write it as a plain number, leave the cell empty, or remove the row."
        )
    return numbers
