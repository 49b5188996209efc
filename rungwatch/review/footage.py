"""How a report shows a video's footage. It shows real people, so it is copied in only on request."""

import base64
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from urllib.parse import quote

from rungwatch.capture.labels.table import relative_path
from rungwatch.capture.options import ReadOptions
from rungwatch.detection.spans import Interval
from rungwatch.errors import import_extra
from rungwatch.workflows.scanning import Scan


@dataclass(frozen=True)
class FootageChoice:
    embedded: bool
    linked: bool
    """A link gives away the file's name."""
    blur: bool
    options: ReadOptions

    def link(self, scan: Scan, folder: Path) -> str | None:
        """The address of the video from a page in `folder`, if a browser can play it as it is."""
        if self.linked and not self.embedded and has_footage(scan) and playback().browser_plays(scan.name):
            path = Path(relative_path(scan.name, folder))
            return path.as_uri() if path.is_absolute() else quote(path.as_posix(), errors="surrogateescape")
        return None

    def excerpts(self, scan: Scan, spans: Sequence[Interval]) -> Iterator[str]:
        """An MP4 for each span, in base 64, or none at all."""
        if self.embedded and has_footage(scan):
            for mp4 in playback().excerpts(scan.name, spans, self.options, self.blur):
                yield base64.b64encode(mp4).decode()


def has_footage(scan: Scan) -> bool:
    return scan.source.format == "video" and Path(scan.name).is_file()


def playback() -> ModuleType:
    return import_extra("rungwatch.capture.video.playback", "video")
