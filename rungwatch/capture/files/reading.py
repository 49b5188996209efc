"""Reading a recording of any format, whole or piece by piece."""

import importlib
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType

from rungwatch.capture.files.probe import Probe
from rungwatch.capture.files.rows import MAX_NUMBERS_AT_ONCE, Rows
from rungwatch.capture.files.settling import settle
from rungwatch.capture.naming import identify
from rungwatch.capture.options import DEFAULT_OPTIONS, FORMATS, ReadOptions
from rungwatch.capture.video import is_video, read_video
from rungwatch.errors import RungwatchError
from rungwatch.progress import Progress, silent
from rungwatch.skeleton.recording import Recording, Source, concatenate


def read_chunks(
    path: str | Path, options: ReadOptions = DEFAULT_OPTIONS, progress: Progress = silent
) -> Iterator[Recording]:
    """Consecutive pieces of a recording. Wide tables, BVH and video take the same memory at any length."""
    probe = Probe(path)
    name = options.format or recognise(probe)
    if name is None:
        raise _unrecognised(probe)
    if name == "video":
        yield from read_video(path, options, progress)
        return

    def pieces() -> Iterator[Rows]:
        for rows in _module(name).read(probe, options):
            yield rows
            progress(f"Reading {probe.path.name}", rows.share_read)

    camera, started = identify(path, options)
    yield from settle(pieces(), Source(probe.name, name, camera=camera, started=started), options)


def read_recording(
    path: str | Path, options: ReadOptions = DEFAULT_OPTIONS, progress: Progress = silent
) -> Recording:
    """A whole recording, from any file, video or OpenPose folder that Rungwatch reads."""
    chunks, numbers = [], 0
    for chunk in read_chunks(path, options, progress):
        chunks.append(chunk)
        numbers += chunk.positions.size
        if numbers > MAX_NUMBERS_AT_ONCE:
            raise RungwatchError(f"{path}: is too long to hold at once. Split it; a scan takes any length.")
    return chunks[0] if len(chunks) == 1 else concatenate(chunks)


def recognise(probe: Probe) -> str | None:
    """The first format that claims the file."""
    if not probe.is_folder and is_video(probe.name):
        return "video"
    return next((name for name in FORMATS if name != "video" and _module(name).recognises(probe)), None)


def _module(name: str) -> ModuleType:
    # On demand, so that reading a table loads no other format's parser.
    return importlib.import_module(f"rungwatch.capture.files.formats.{name}")


def _unrecognised(probe: Probe) -> RungwatchError:
    if probe.is_folder:
        return RungwatchError(f"{probe.name}: is a folder without OpenPose files. Name a recording in it.")
    if probe.is_foreign:
        return RungwatchError(
            f"{probe.name}: is a binary file in no format that Rungwatch reads. Export it as BVH or a table; "
            "for a NumPy array, call rungwatch.from_array."
        )
    if probe.is_json:
        return RungwatchError(
            f"{probe.name}: is JSON, but holds no keypoints from COCO, AlphaPose, MMPose, OpenPose or Azure "
            "Kinect. If it does, pass --format."
        )
    found = ", ".join(name[:30] for name in probe.table.names[:6])
    return RungwatchError(
        f"{probe.name}: is not a recording. A table needs columns such as time, head_x, head_y, "
        f"left_shoulder_x, but this one "
        + (f"begins: {found}." if probe.table.has_header else "has no header.")
    )
