"""Reading labels, whichever tool wrote them."""

from dataclasses import replace
from pathlib import Path

from rungwatch.capture.labels import table
from rungwatch.capture.options import DEFAULT_OPTIONS, ReadOptions
from rungwatch.errors import RungwatchError
from rungwatch.skeleton.labels import Label
from rungwatch.tables import read_table


def read_labels(path: str | Path, options: ReadOptions = DEFAULT_OPTIONS) -> list[Label]:
    """The rows of a labels table."""
    found = read_table(path, table.is_header)
    if not table.is_header(found.keys):
        raise RungwatchError(f"{path}: is not a labels file. It needs the header recording,start,end,label.")
    return _one_spelling_a_subject(table.read(found, options))


def _one_spelling_a_subject(labels: list[Label]) -> list[Label]:
    """`Ana` and `ana` are one person. As two, she would be both trained on and tested."""
    spellings: dict[str, str] = {}
    return [
        replace(row, subject=spellings.setdefault(row.subject.casefold(), row.subject))
        if row.subject
        else row
        for row in labels
    ]
