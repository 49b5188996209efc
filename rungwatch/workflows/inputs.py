"""One file of an archive, with everything that is needed to read it."""

from collections.abc import Generator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from rungwatch.capture.files import read_chunks
from rungwatch.capture.options import ReadOptions
from rungwatch.capture.video import fail_if_cut_off
from rungwatch.capture.zones import within_zone, zones_file
from rungwatch.progress import Progress, silent
from rungwatch.skeleton.recording import Recording, Source


@dataclass(frozen=True)
class InputFile:
    name: str
    """The path as the user gave it, by which its events name it."""
    path: str
    """Where to open it."""
    options: ReadOptions
    zones: Path | None

    def chunks(self, progress: Progress = silent) -> Generator[Recording, None, None]:
        """The rows of the people in the camera's ladder zone or, if it has none, of everybody."""
        share = 0.0

        def report(_: str, done: float) -> None:
            nonlocal share
            share = done
            progress(f"Scanning {self.name}", done)

        for chunk in within_zone(fail_if_cut_off(read_chunks(self.path, self.options, report)), self.zones):
            report("", share)
            yield chunk if chunk.source.name == self.name else chunk.named(self.name)

    def from_anywhere(self) -> "InputFile":
        """The same file for a worker that has another working directory."""
        models = self.options.models and Path(self.options.models).absolute()
        options = replace(self.options, models=models)
        return InputFile(
            self.name, str(Path(self.path).absolute()), options, self.zones and self.zones.absolute()
        )

    def size(self) -> int:
        return sum(size for _, size, *_ in _stamps(Path(self.path)))

    def identity(self) -> str:
        """Changes whenever the file does, or its zone, or the way in which it is read."""
        path = Path(self.path).resolve()
        zones = self.zones or zones_file(Source(self.path))
        return repr((self.name, str(path), _stamps(path), _stamps(zones), self.options))


def _stamps(path: Path) -> list[tuple[str, int, int, int]]:
    """Sizes and times of change. Some formats are a folder of files."""
    with suppress(OSError):
        parts = [(part.name, part.stat()) for part in (sorted(path.iterdir()) if path.is_dir() else [path])]
        return [(name, status.st_size, status.st_mtime_ns, status.st_ctime_ns) for name, status in parts]
    return []
