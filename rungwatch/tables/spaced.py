"""Rows of numbers with spaces between them."""

import io
from collections.abc import Sequence
from contextlib import suppress

import numpy as np
import polars as pl


def count(text: bytes, character: str) -> int:
    """Several times as fast as `bytes.count`."""
    return int(np.count_nonzero(np.frombuffer(text, np.uint8) == ord(character)))


def spaced_numbers(text: bytes, width: int, wanted: Sequence[int]) -> pl.DataFrame:
    """The `wanted` columns, in rising order, of lines of `width` numbers. Else raises ValueError."""
    lines, spaces = count(text, "\n"), count(text, " ")
    # polars is the faster, but takes only single spaces, perhaps with one at the end of each line.
    if (cells := spaces // max(lines, 1) + 1) in (width, width + 1) and spaces == lines * (cells - 1):
        with suppress(pl.exceptions.PolarsError):
            frame = (
                pl.scan_csv(
                    text,
                    has_header=False,
                    separator=" ",
                    quote_char=None,
                    schema={str(at): pl.Float64 for at in range(cells)},
                )
                .select(str(at) for at in sorted({*wanted, width - 1}))
                .collect()
            )
            if frame.height == lines and not any(column.has_nulls() for column in frame):
                return frame.select(frame.columns[: len(wanted)])
    values = np.loadtxt(io.StringIO(text.decode()), comments=None, ndmin=2)
    if values.shape[1] != width:
        raise ValueError(f"{values.shape[1]} numbers in a line")
    return pl.DataFrame({str(at): values[:, at] for at in wanted})
