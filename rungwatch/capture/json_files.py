"""Reading JSON into a declared shape, which checks it and skips all that is not declared."""

import re
from pathlib import Path
from typing import Any

import msgspec

from rungwatch.errors import RungwatchError
from rungwatch.tables.text import check_unpacking, open_text, stored_size

MAX_CHARACTERS = 2**30
_INDENT = re.compile(rb"\n[ \t]*")


def read_json(path: str | Path, shape: Any, kind: str, limit: int = MAX_CHARACTERS) -> Any:
    """`kind` names what the file should be, for messages."""
    content = bytearray()
    with open_text(path) as file:
        size, block = stored_size(file), file.read(2**20)
        # Two thirds of Azure Kinect's output is indentation, which need not be held.
        is_indented = size > limit // 16 and block.count("\n") > 1000
        is_too_large = size > limit * (4 if is_indented else 1)
        while block and not is_too_large:
            content += _INDENT.sub(b"", block.encode()) if is_indented else block.encode()
            check_unpacking(path, file, len(content))
            is_too_large, block = len(content) > limit, file.read(2**20)
    if is_too_large:
        raise RungwatchError(f"{path}: is over {limit // 2**20} MiB, the limit for {kind}. Split it.")
    # Python's own writer spells a missing number NaN, which is not JSON.
    if b"NaN" in content:
        for before in (b"[", b" ", b",", b":", b"\t"):
            content = content.replace(before + b"NaN", before + b"null")
    return decode_json(content, shape, path, kind)


def decode_json(content: bytes | bytearray | msgspec.Raw, shape: Any, path: str | Path, kind: str) -> Any:
    try:
        return msgspec.json.decode(content, type=shape, strict=False)
    except RecursionError as error:
        raise RungwatchError(f"{path}: is nested far too deeply to be {kind}.") from error
    except msgspec.DecodeError as error:
        raise RungwatchError(
            f"{path}: is cut off or is not {kind} ({error}). Export or copy it again."
        ) from error
