"""Rows that frame a table and are not data: units under the header, and totals at the foot."""

import re
import unicodedata
from collections.abc import Sequence

import numpy as np
import polars as pl

TOTALS_NOTE = "A row of totals was left out."

_SCALES = {
    "s": "s|secs?|seconds?",
    "ms": "ms|msecs?|milliseconds?",
    "us": "us|\u03bcs|microseconds?",
    "ns": "ns|nanoseconds?",
    "m": "m|metres?|meters?",
    "cm": "cm|centimetres?|centimeters?",
    "mm": "mm|millimetres?|millimeters?",
}
_OTHER_UNITS = (
    r"-?|%|#|id|0-1|px|pixels?|(hh?:)?mm:ss([.,](s+|0+))?|m?g|m/s\^?2|(deg|rad|°)(/s)?|dps|[\u03bcu]t"
)
_UNIT = re.compile("|".join([*(f"(?P<{unit}>{words})" for unit, words in _SCALES.items()), _OTHER_UNITS]))
_TOTAL = re.compile(r"(grand )?(totals?|sum|summe|gesamt|ergebnis|somme|suma|totaal|totale):?", re.IGNORECASE)
_FEWEST_ROWS, _FEWEST_SUMS = 10, 3
"""With fewer, a row could equal the sum of the others by chance."""


def units_in(row: Sequence[str]) -> list[str]:
    """If it is a row of units, each cell's unit of time or length, or else "". Empty for any other row.

    A unit that is not known makes it another row, so that it is refused and not ignored.
    """
    words = [unicodedata.normalize("NFKC", cell).casefold().strip(" []()") for cell in row]
    found = [match for word in words if (match := _UNIT.fullmatch(word))]
    if len(found) < len(words) or not any(words):
        return []
    return [match.lastgroup or "" for match in found]


def is_named_total(row: Sequence[str]) -> bool:
    """Whether the row is the word Total, in its first filled cell, and then only numbers."""
    filled = filter(None, map(str.strip, row))
    return bool(_TOTAL.fullmatch(next(filled, ""))) and not any(cell[0].isalpha() for cell in filled)


class Sums:
    """Adds up a table's consecutive batches, to tell a row of totals that does not say so."""

    def __init__(self, columns: Sequence[str]) -> None:
        self._columns, self._rows, self._sums = list(columns), 0, np.zeros(len(columns))

    def ends_in_totals(self, batch: pl.DataFrame) -> bool:
        if len(self._columns) < _FEWEST_SUMS:
            return False
        # Polars sums a column in microseconds, but takes longer to plan a query on a whole frame.
        columns = [batch.get_column(name) for name in self._columns]
        last = np.array([column[-1] for column in columns], np.float64)
        with np.errstate(all="ignore"):
            self._rows, self._sums = self._rows + batch.height, self._sums + [c.sum() for c in columns]
            filled = np.isfinite(last) & np.isfinite(self._sums)
            # A spreadsheet saves a sum as it shows it, rounded.
            is_sum = np.isclose(last, self._sums - last, rtol=1e-3, atol=0.006)
        is_telling = np.count_nonzero(np.abs(last[filled]) > 1) >= _FEWEST_SUMS
        return bool(self._rows > _FEWEST_ROWS and is_telling and is_sum[filled].all())
