"""From any format's rows to recordings that keep every promise of `Recording`."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import datetime, timedelta

import numpy as np

from rungwatch.capture.files.identities import Identities, check_one_row_a_moment
from rungwatch.capture.files.rows import Rows
from rungwatch.capture.files.space import Space
from rungwatch.capture.options import ReadOptions
from rungwatch.errors import RungwatchError
from rungwatch.skeleton.layouts import layout_of
from rungwatch.skeleton.recording import NOBODY, ONLY_PERSON, Recording, Source, time_runs_backwards

_FARTHEST = 1e9
"""Beyond this a coordinate is a recorder's mark for a lost joint."""
_LATEST = 1e12
_DEVICE_CLOCKS = ("table", "long", "kinect", "azure")
"""Formats whose times may count from 1970 or from when a sensor was switched on. Others count frames."""
_LONGEST_LEAD = 60
"""Seconds. A clock that begins sooner was started with the recording, before anybody came into view."""


def settle(pieces: Iterable[Rows], source: Source, options: ReadOptions) -> Iterator[Recording]:
    """Put rows in order, in the right units and under people's names."""
    space, identities = Space(source.name, options), Identities()
    waiting: list[Recording] = []
    last, started = -np.inf, None
    for rows in pieces:
        if not len(rows.time):
            continue
        chunk = _in_order(rows, source)
        if chunk.time[0] < last:
            raise time_runs_backwards(source.name, last, chunk.time[0])
        if last == -np.inf:
            started = _clock_zero(options.start or rows.started or source.started, chunk)
        last = chunk.time[-1]
        pelvis = chunk.positions[:, chunk.joints.index("pelvis")].copy() if "pelvis" in chunk.joints else None
        _blank_unseen(chunk.positions)
        check_one_row_a_moment(chunk, is_named=rows.person is not None)
        if not space.is_settled:
            space.settle(rows, chunk.seen(), pelvis)
        if rows.person is None:
            chunk = identities.assign(chunk, rows.is_detections)
        described = replace(
            source,
            layout=rows.layout or layout_of(rows.joints),
            started=started,
            frame_size=rows.frame_size or space.frame_size,
            notes=(*rows.notes, *space.notes),
        )
        waiting.append(replace(chunk, source=described))
        # Until a body has been seen, MediaPipe's rows cannot be told from 3D ones.
        if space.is_settled or rows.layout != "mediapipe":
            yield from _placed(waiting, space)
    yield from _placed(waiting, space)
    if last == -np.inf:
        raise RungwatchError(f"{source.name}: has no frames. Check that it was saved or copied in full.")


def _clock_zero(began: datetime | None, first: Recording) -> datetime | None:
    """When the recording's clock read zero, given when the recording began."""
    if began is None or first.source.format not in _DEVICE_CLOCKS or first.time[0] <= _LONGEST_LEAD:
        return began
    try:
        return began - timedelta(seconds=float(first.time[0]))
    except OverflowError as error:
        raise RungwatchError(
            f"{first.source.name}: begins at {first.time[0]:g} s, which fits no date. Pass --time-unit."
        ) from error


def _placed(waiting: list[Recording], space: Space) -> Iterator[Recording]:
    while waiting:
        chunk = waiting.pop(0)
        yield replace(chunk, positions=space.apply(chunk.positions))


def _in_order(rows: Rows, source: Source) -> Recording:
    """Rows listed person by person are merged. Any other step back in time is refused by `Recording`."""
    time, person = rows.time, np.array(ONLY_PERSON) if rows.person is None else rows.person
    if np.abs(time).max() > _LATEST:
        raise RungwatchError(
            f"{source.name}: has a time of {np.abs(time).max():g} s. Pass --time-unit; if a spreadsheet "
            "has rounded the times, export them in full."
        )
    order: slice | np.ndarray = slice(None)
    if rows.person is not None and (time[1:] < time[:-1]).any():
        by_person = np.argsort(person, kind="stable")
        names, times = person[by_person], time[by_person]
        if not ((times[1:] < times[:-1]) & (names[1:] == names[:-1]) & (names[1:] != NOBODY)).any():
            order = np.argsort(time, kind="stable")
            person = person[order]
    confidence = None if rows.confidence is None else np.nan_to_num(rows.confidence[order], nan=1.0)
    with np.errstate(over="ignore"):
        positions = np.require(rows.positions[order], np.float32, ["C", "W"])
    return Recording(time[order], positions, rows.joints, person, confidence, source)


def _blank_unseen(positions: np.ndarray) -> None:
    """Recorders mark a lost joint with zeros, infinity or a huge number."""
    reach = np.abs(positions[..., 0])
    for axis in range(1, positions.shape[2]):
        np.maximum(reach, np.abs(positions[..., axis]), out=reach)
    positions[~((reach > 0) & (reach < _FARTHEST))] = np.nan
