"""Checking where results will go before the long work that makes them."""

import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path

from rungwatch.errors import RungwatchError


def check_outputs(outputs: Iterable[Path | None], inputs: Sequence[str | Path | None]) -> None:
    """Refuse an output that cannot be written, or that would replace an input or another output."""
    taken = {Path(path).resolve() for path in inputs if path}
    for path in filter(None, outputs):
        target = path.resolve()
        if target in taken:
            raise RungwatchError(f"{path}: is also an input or another output. Choose another name for it.")
        if target.is_dir():
            raise RungwatchError(f"{path}: is a folder. Name a file to write.")
        taken.add(target)
        try:
            tempfile.TemporaryFile(dir=next(folder for folder in target.parents if folder.exists())).close()
        except OSError as error:
            raise RungwatchError(
                f"{path}: cannot be written ({error.strerror}). Choose another place."
            ) from error
