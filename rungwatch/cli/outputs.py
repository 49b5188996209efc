"""Checking where results will go before the long work that makes them."""

import tempfile
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from rungwatch.capture.files.probe import Probe
from rungwatch.capture.files.reading import recognise
from rungwatch.capture.labels.reading import may_hold_labels
from rungwatch.errors import RungwatchError
from rungwatch.wearables.channels import names_a_sensor


def check_outputs(outputs: Iterable[Path | None], inputs: Sequence[str | Path | None]) -> None:
    """Refuse an output that cannot be written, or that would replace an input or another output."""
    taken = {Path(path).resolve() for path in inputs if path}
    for path in filter(None, outputs):
        target = path.resolve()
        if target in taken:
            raise RungwatchError(f"{path}: is also an input or another output. Choose another name for it.")
        _check_writable(path, target, is_file=True)
        taken.add(target)


def check_clips_folder(folder: Path, inputs: Sequence[str]) -> None:
    for given in inputs:
        if folder.resolve().is_relative_to(Path(given).resolve()):
            raise RungwatchError(
                f"{folder}: is inside {given}, so the next scan would count its clips as footage. "
                "Choose a folder outside it."
            )
    _check_writable(folder, folder.resolve(), is_file=False)


def spare_recordings_and_labels(*outputs: Path | None) -> None:
    """Refuse to replace what cannot be made again, as `-o *.csv` would."""
    for path in outputs:
        if path and path.is_file() and (content := _irreplaceable_content(Probe(path))):
            raise RungwatchError(
                f"{path}: holds {content}, which would be lost. Choose another name to write."
            )


def _check_writable(output: Path, target: Path, is_file: bool) -> None:
    folder = target.parent if is_file else target
    try:
        if target.is_dir() and is_file:
            raise RungwatchError(f"{output}: is a folder. Name a file to write.")
        tempfile.TemporaryFile(
            dir=next(place for place in (folder, *folder.parents) if place.exists())
        ).close()
    except OSError as error:
        raise RungwatchError(
            f"{output}: cannot be written ({error.strerror}). Choose another place."
        ) from error


def _irreplaceable_content(probe: Probe) -> str | None:
    with suppress(RungwatchError):
        if recognise(probe):
            return "a recording"
        keys = set(probe.table.keys if probe.may_be_table else ())
        if names_a_sensor(keys):
            return "a recording"
        if keys & {"score", "not_recommended"}:  # As events and timesheets have.
            return None
    return "labels" if may_hold_labels(probe.path) else None
