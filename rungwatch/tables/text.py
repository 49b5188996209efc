"""Opening users' files, with their failures turned into messages."""

import gzip
import io
import json
import os
import stat
import zlib
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from rungwatch.errors import RungwatchError

MAX_LINE = 2**20
BLOCK = 2**22
_GZIP = b"\x1f\x8b"
_FREELY_UNPACKED, _MAX_UNPACKING_RATIO = 2**24, 300


@contextmanager
def open_bytes(path: str | Path) -> Iterator[io.BufferedReader | gzip.GzipFile]:
    """The file's content, unpacked if it is gzipped."""
    place = path if isinstance(path, Path) else Path(path)  # OpenPose has a file a frame, so this adds up.
    try:
        if not stat.S_ISREG(place.stat().st_mode):
            raise OSError(0, "it is not a plain file")
        with place.open("rb") as file:
            yield gzip.GzipFile(fileobj=file) if file.peek(2)[:2] == _GZIP else file
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise RungwatchError(f"{path}: is cut off or damaged ({error}). Copy it again.") from error
    except OSError as error:
        raise RungwatchError(
            f"{path}: cannot be read ({error.strerror or error}). Check the path."
        ) from error


@contextmanager
def open_text(path: str | Path) -> Iterator[TextIO]:
    """The file as UTF-8 or UTF-16 text, with any kind of line end."""
    try:
        with open_bytes(path) as file, io.TextIOWrapper(file, json.detect_encoding(file.peek(4)[:4])) as text:
            yield text
    except UnicodeError as error:
        raise RungwatchError(
            f"{path}: is not UTF-8 or UTF-16 text, so its letters would be a guess. "
            "Save it as UTF-8 (in Excel: CSV UTF-8)."
        ) from error


def first_bytes(path: str | Path, count: int) -> bytes:
    with open_bytes(path) as file:
        return file.read(count)


def line_blocks(
    path: str | Path, skip_lines: int = 0, size: int = BLOCK
) -> Generator[tuple[str, float], None, None]:
    """Whole lines, about `size` characters at a time, each time with the share of the file that is read."""
    with open_text(path) as file:
        for _ in range(skip_lines):
            file.readline(MAX_LINE)
        stored, unpacked = stored_size(file), 0
        while block := file.read(size):
            block += _rest_of_line(file, path)
            if '"' in block and block.count('"') % 2:
                block += _rest_of_quote(file, path)
            check_unpacking(path, file, unpacked := unpacked + len(block))
            yield block, _stored_bytes_read(file) / max(stored, 1)


def check_unpacking(path: str | Path, file: TextIO, characters: int) -> None:
    """Refuse a gzip file of which a small part has given this many characters."""
    if characters > _FREELY_UNPACKED and characters > _MAX_UNPACKING_RATIO * _stored_bytes_read(file):
        raise RungwatchError(
            f"{path}: unpacks to over {_MAX_UNPACKING_RATIO} times its size, which measurements do not. "
            "If it is sound, unpack it first."
        )


def stored_size(file: TextIO) -> int:
    return os.fstat(file.fileno()).st_size


def _stored_bytes_read(file: TextIO) -> int:
    return os.lseek(file.fileno(), 0, os.SEEK_CUR)


def _rest_of_line(file: TextIO, path: str | Path) -> str:
    line = file.readline(MAX_LINE)
    if len(line) == MAX_LINE:
        raise RungwatchError(f"{path}: has a line of over a million characters, so it is not a table.")
    return line


def _rest_of_quote(file: TextIO, path: str | Path) -> str:
    """A quoted cell may hold line ends. A stray quote never closes, so the search is short."""
    lines = []
    for _ in range(50):
        lines.append(_rest_of_line(file, path))
        if lines[-1].count('"') % 2:
            break
    return "".join(lines)
