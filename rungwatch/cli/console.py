"""Results on standard output; notes and progress on standard error. Users' text is never markup."""

import sys
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

from rungwatch.progress import Progress

SECONDS_BETWEEN_LOGGED_LINES = 10


def printable(text: str) -> str:
    """Replace control characters, with which a label or a file name could command the terminal."""
    return "".join(c if c.isprintable() or c == "\n" else "?" for c in text)


def say(text: str = "") -> None:
    print(printable(text), flush=True)


def note(text: str) -> None:
    print(printable(text), file=sys.stderr, flush=True)


def say_table(header: Sequence[str], rows: Iterable[Sequence[object]], text_columns: int = 1) -> None:
    """Print aligned columns: the first `text_columns` to the left and the rest to the right."""
    lines = [list(header), *([str(cell) for cell in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        cells = [
            cell.ljust(width) if i < text_columns else cell.rjust(width)
            for i, (cell, width) in enumerate(zip(line, widths, strict=True))
        ]
        say("  ".join(cells).rstrip())


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """A bar on a terminal, and an occasional line in a log."""
    if not sys.stderr.isatty():
        last = time.monotonic()

        def log(stage: str, done: float) -> None:
            nonlocal last
            if time.monotonic() - last > SECONDS_BETWEEN_LOGGED_LINES:
                last = time.monotonic()
                note(f"{stage}: {done:.0%}")

        yield log
        return

    from rich import progress
    from rich.console import Console

    stage_column = progress.TextColumn("{task.description}", markup=False)
    columns = stage_column, progress.BarColumn(), progress.TaskProgressColumn(), progress.TimeElapsedColumn()
    with progress.Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("", total=1)
        yield lambda stage, done: bar.update(task, description=printable(stage), completed=min(done, 0.999))
