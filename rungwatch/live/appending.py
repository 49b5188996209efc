"""A file that grows as things happen, and that neither a kill nor a full disk leaves unreadable."""

import contextlib
import errno
import os
import threading
from collections import deque
from collections.abc import Iterator
from pathlib import Path

from rungwatch.errors import RungwatchError

MAX_HELD_BYTES = 32 * 2**20
"""What is kept in memory while the disk refuses it. Anything more is dropped."""


class GrowingFile:
    """Each piece reaches the operating system whole, before `append` returns, or is held for later."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.problem: str | None = None
        """Why the last write failed, until one succeeds."""
        self.dropped = 0
        self.why_dropped = "the disk was full"
        self._held: deque[bytes] = deque()
        self._held_bytes = 0
        self._is_synced = True
        self._lock = threading.Lock()
        self._descriptor: int | None = None
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            self._open()
        except OSError as error:
            if error.errno != errno.ENOSPC:
                raise RungwatchError(
                    f"{path}: cannot be written ({error.strerror}). "
                    "Choose another place, or close the program that has it open."
                ) from error

    def append(self, piece: bytes) -> None:
        with self._lock:
            if self._held_bytes > MAX_HELD_BYTES:
                self.dropped += 1
                return
            self._held.append(piece)
            self._held_bytes += len(piece)
            self._write_held()

    @contextlib.contextmanager
    def making_a_piece(self) -> Iterator[None]:
        """If the block fails, its piece is lost and that is reported. The thread lives to write the next."""
        try:
            yield
        except Exception as error:
            self.problem = self.why_dropped = f"{type(error).__name__}: {error}"
            self.dropped += 1

    def sync(self) -> None:
        """Try again what is held, and see what is written through to the disk. This can be slow."""
        with self._lock:
            if self._held:
                self._write_held()
            needs_sync, self._is_synced = not self._is_synced, True
            descriptor = self._descriptor
        if needs_sync and descriptor is not None:
            with contextlib.suppress(OSError):  # Pipes and some network drives cannot.
                os.fsync(descriptor)

    def close(self) -> None:
        self.sync()
        with self._lock:
            descriptor, self._descriptor = self._descriptor, None
            self._held.clear()
        if descriptor is not None:
            os.close(descriptor)

    def _open(self) -> int:
        if self._descriptor is None:
            flags = os.O_WRONLY | os.O_CREAT | os.O_APPEND | getattr(os, "O_BINARY", 0)
            self._descriptor = os.open(self.path, flags, 0o666)
        return self._descriptor

    def _write_held(self) -> None:
        try:
            while self._held:
                _write_whole(self._open(), self._held[0])
                self._held_bytes -= len(self._held.popleft())
                self._is_synced = False
            self.problem = None
        except OSError as error:
            self.problem = error.strerror or type(error).__name__


def _write_whole(descriptor: int, piece: bytes) -> None:
    written = 0
    try:
        while written < len(piece):
            written += os.write(descriptor, piece[written:])
    except OSError:
        if written:
            os.ftruncate(descriptor, os.fstat(descriptor).st_size - written)
        raise


def last_lines(path: Path, limit: int) -> list[bytes]:
    """The lines in a file's last `limit` bytes, with their ends. A missing file has none."""
    if not path.is_file():
        return []
    with path.open("rb") as file:
        file.seek(max(path.stat().st_size - limit, 0))
        return file.readlines()


def growing_lines(path: Path) -> GrowingFile:
    """Open a text file to add lines, after ending a last line that an editor or a power cut left open."""
    file = GrowingFile(path)
    if last_lines(path, 1) not in ([], [b"\n"]):
        file.append(b"\n")
    return file


def unused_path(path: Path) -> Path:
    """`path`, or else the first of name-2, name-3 and so on that does not exist."""
    ending = "".join(path.suffixes[-2:]) if path.suffix.lower() == ".gz" else path.suffix
    stem, number = path.name.removesuffix(ending), 1
    while path.is_file():
        number += 1
        path = path.with_name(f"{stem}-{number}{ending}")
    return path
