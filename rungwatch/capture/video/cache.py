"""Estimated poses on disk, a minute a file, found again by the video's content and the settings."""

import hashlib
import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass
from itertools import count
from pathlib import Path
from typing import Any

from rungwatch.capture.options import ReadOptions
from rungwatch.capture.video.follower import Rows
from rungwatch.capture.video.weights import cache_folder, weights_of
from rungwatch.errors import RungwatchError
from rungwatch.storage import atomic_write, read_archive, write_archive
from rungwatch.version import __version__

_KIND, _FORMAT_VERSION = "pose cache", 1


@dataclass(frozen=True)
class Bookmark:
    """All that is needed to go on after a part."""

    next_time: float | None
    """The first frame of the next part, or None at the end of the video."""
    followed: list[list[Any]]
    damaged_at: list[float]
    problem: str | None = None
    """At the end: what was wrong with the file."""


class PoseCache:
    """The cache saves time and nothing else: a part that cannot be read or written is estimated again."""

    def __init__(self, path: str | Path, options: ReadOptions) -> None:
        sums = [weights.sha256 for weights in weights_of(options.pose)]
        settings = [__version__, sums, float(options.pose_rate), options.fps]
        self.folder = cache_folder() / "poses" / _digest([content_digest(Path(path)), settings])

    def parts(self) -> Iterator[tuple[Rows, Bookmark]]:
        """The stored parts from the start of the video, up to the first that is missing."""
        for index in count():
            try:
                header, arrays = read_archive(self._file(index), _KIND, _FORMAT_VERSION)
            except RungwatchError:
                return
            yield Rows(**arrays), Bookmark(**header["bookmark"])

    def store(self, index: int, rows: Rows, bookmark: Bookmark) -> bool:
        """Whether the part could be stored."""
        try:
            self.folder.mkdir(0o700, parents=True, exist_ok=True)  # People's movements are private.
            write_archive(
                self._file(index), _KIND, _FORMAT_VERSION, {"bookmark": asdict(bookmark)}, rows._asdict()
            )
        except (OSError, RungwatchError):
            return False
        return True

    def _file(self, index: int) -> Path:
        return self.folder / f"{index:05}.zip"


def content_digest(path: Path) -> str:
    """The SHA-256 of a whole file. It is remembered until the file is touched, as a video takes seconds."""
    status = path.stat()
    identity = [str(path.resolve()), status.st_size, status.st_mtime_ns, status.st_ctime_ns]
    memo = cache_folder() / "digests" / _digest(identity)
    with suppress(OSError):
        return memo.read_bytes().hex()
    with path.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256")
    with suppress(RungwatchError), atomic_write(memo) as scratch:
        scratch.write_bytes(digest.digest())
    return digest.hexdigest()


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:32]
