"""The labeller: the player in a browser, saving every mark to a labels file."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from rungwatch.capture.files import find_recordings
from rungwatch.capture.options import DEFAULT_OPTIONS, ReadOptions
from rungwatch.detection.events import DEFAULT_SENSITIVITY
from rungwatch.detection.model import Model
from rungwatch.progress import Progress, silent
from rungwatch.review.labelling.labels_file import LabelsFile
from rungwatch.review.labelling.routes import LabellerSite
from rungwatch.review.labelling.shelf import Shelf
from rungwatch.review.server import serve


@contextmanager
def serve_labeller(
    inputs: str | Path | Iterable[str | Path],
    labels: str | Path,
    model: Model | None = None,
    *,
    classes: Iterable[str] = (),
    subject: str | None = None,
    sensitivity: float = DEFAULT_SENSITIVITY,
    zones: str | Path | None = None,
    options: ReadOptions = DEFAULT_OPTIONS,
    port: int = 0,
    progress: Progress = silent,
) -> Iterator[str]:
    """Serve the labeller to this computer alone while the block runs, and yield the address to open.

    `labels` is created, or edited in place. With a `model`, its detections are offered to accept or reject.
    """
    file = LabelsFile(Path(labels), options)
    shelf = Shelf(find_recordings(inputs), model, sensitivity, Path(zones) if zones else None, options)
    shelf.open(0, progress)
    with serve(LabellerSite(shelf, file, classes, subject).routes(), port=port) as address:
        yield address
