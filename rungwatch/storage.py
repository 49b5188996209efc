"""Writing files so that a failure spoils nothing, and the container that models are stored in."""

import io
import json
import os
import shutil
import uuid
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np

from rungwatch.errors import RungwatchError

MAX_ARCHIVE_BYTES = 2**30


@contextmanager
def atomic_write(path: str | Path) -> Iterator[Path]:
    """Yield a scratch path that replaces `path` only if the block finishes."""
    target = Path(path).resolve()
    scratch = target.with_name(f".{uuid.uuid4().hex[:8]}.{target.name}")
    try:
        if target.exists() and not target.is_file():
            raise OSError(0, "it is not a plain file")
        target.parent.mkdir(parents=True, exist_ok=True)
        yield scratch
        with scratch.open("rb+") as written:
            os.fsync(written.fileno())
        if target.exists():
            shutil.copymode(target, scratch)
        scratch.replace(target)
    except OSError as error:
        raise RungwatchError(
            f"{path}: cannot be written ({error.strerror or error}). Any earlier file is unchanged. "
            "Choose another place, free some space, or close the program that has it open."
        ) from error
    finally:
        with suppress(OSError):
            scratch.unlink()


def write_archive(
    path: str | Path, kind: str, version: int, header: Mapping[str, Any], arrays: Mapping[str, np.ndarray]
) -> None:
    """Store JSON and plain arrays in a zip file. Equal content gives equal bytes."""
    with atomic_write(path) as scratch, zipfile.ZipFile(scratch, "w") as archive:
        described = {"kind": kind, "format_version": version, **header}
        archive.writestr(_member("header.json"), json.dumps(described, indent=1))
        for name, array in arrays.items():
            with archive.open(_member(f"{name}.npy"), "w") as member:
                np.save(member, array, allow_pickle=False)


def read_archive(path: str | Path, kind: str, newest: int) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
    """Return the header and the arrays that `write_archive` stored. No code in the file is run."""
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_ARCHIVE_BYTES:
                raise RungwatchError(f"{path}: unpacks to more than 1 GiB, which no {kind} does.")
            header = json.loads(archive.read("header.json"))
            if header["kind"] != kind:
                raise RungwatchError(f"{path}: is a {header['kind']}, but this command needs a {kind}.")
            if header["format_version"] > newest:
                raise RungwatchError(
                    f"{path}: was made by a newer Rungwatch (format {header['format_version']}; "
                    f"this one reads up to {newest}). Upgrade Rungwatch."
                )
            names = [name for name in archive.namelist() if name.endswith(".npy")]
            # Each member is read whole, which checks its checksum before anything in it is parsed.
            return header, {n[:-4]: np.load(io.BytesIO(archive.read(n)), allow_pickle=False) for n in names}
    except OSError as error:
        raise RungwatchError(
            f"{path}: cannot be read ({error.strerror or error}). Check the path."
        ) from error
    except (
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        LookupError,
        MemoryError,
        RuntimeError,
        TypeError,
        ValueError,
    ) as error:
        raise damaged(path, kind) from error


def damaged(path: str | Path, kind: str) -> RungwatchError:
    """The error for an archive whose content makes no sense."""
    return RungwatchError(f"{path}: is not a {kind}, or is damaged. Copy it again or train it again.")


def _member(name: str) -> zipfile.ZipInfo:
    member = zipfile.ZipInfo(name)  # Dated 1980, so the bytes do not depend on the clock.
    member.compress_type = zipfile.ZIP_DEFLATED
    return member
