"""BORIS exports: aggregated, with a row an event, and tabular, with START and STOP rows."""

from dataclasses import replace
from itertools import accumulate
from pathlib import Path

import numpy as np
import polars as pl

from rungwatch.capture.files import read_recording
from rungwatch.capture.labels.names import annotated_recording, class_name, folded
from rungwatch.capture.labels.table import elapsed, find_columns, read_rows
from rungwatch.capture.options import ReadOptions
from rungwatch.capture.video import describe_video, is_video
from rungwatch.errors import RungwatchError
from rungwatch.skeleton.labels import Label
from rungwatch.tables import Table

_COLUMNS = {
    "observation": ("observation_id",),
    "media": ("media_file_name", "media_file_path", "media_file"),
    "total": ("total_length", "total_duration"),
    "subject": ("subject",),
    "label": ("behavior",),
    "status": ("status", "behavior_type"),
    "start": ("start_s", "time"),
    "end": ("stop_s",),
}
_SLACK = 1.0
"""Seconds a file by which the recordings may differ in length from the observation's videos."""


def is_header(keys: list[str]) -> bool:
    return "behavior" in keys and ("start_s" in keys or "time" in keys)


def read(table: Table, options: ReadOptions) -> list[Label]:
    found = find_columns(table, _COLUMNS)
    frame = read_rows(table, found, _COLUMNS)
    frame = frame.with_columns(
        pl.Series(field, elapsed(frame[field].replace("NA", None), table.path))
        for field in ("start", "end", "total")
    )
    labels = []
    for rows in frame.partition_by("observation", maintain_order=True):
        events = _aggregated(rows, table.path) if "end" in found else _paired(rows, table.path)
        labels += _on_each_recording(events, rows, table.path, options)
    return labels


def _event(row: dict, start: float, end: float, where: str) -> Label:
    """Its recording is still the video as BORIS names it."""
    if not row["label"] or not -np.inf < start <= end < np.inf:
        raise RungwatchError(
            f"{where}: the event at {start:g} s lacks a behavior or an end. Mend it in BORIS."
        )
    subject = None if (row["subject"] or "").lower() == "no focal subject" else row["subject"]
    return Label(row["media"] or "", class_name(row["label"]), start, end, subject)


def _aggregated(rows: pl.DataFrame, where: str) -> list[Label]:
    return [
        _event(row, row["start"], row["start"] if _status(row) == "POINT" else row["end"], where)
        for row in rows.iter_rows(named=True)
    ]


def _paired(rows: pl.DataFrame, where: str) -> list[Label]:
    events: list[Label] = []
    started: dict[tuple[str, str], dict] = {}
    for row in rows.iter_rows(named=True):
        key, status = (folded(row["subject"] or ""), class_name(row["label"] or "")), _status(row)
        if status == "POINT":
            events.append(_event(row, row["start"], row["start"], where))
        elif status == "START" and key not in started:
            started[key] = row
        elif status == "STOP" and key in started:
            events.append(_event(started[key], started.pop(key)["start"], row["start"], where))
        else:
            raise _unpaired(row, where)
    if started:
        raise _unpaired(next(iter(started.values())), where)
    return events


def _status(row: dict) -> str:
    return (row["status"] or "").upper()


def _unpaired(row: dict, where: str) -> RungwatchError:
    return RungwatchError(
        f"{where}: '{row['label']}' at {row['start']:g} s is not one of a START and STOP pair. "
        "In BORIS, use Fix unpaired events and export again."
    )


def _on_each_recording(
    events: list[Label], rows: pl.DataFrame, where: str, options: ReadOptions
) -> list[Label]:
    """An observation's clock runs on across its videos, so each begins where the earlier ones end."""
    media = list(
        dict.fromkeys(event.recording for event in sorted(events, key=lambda event: event.start or 0))
    )
    recordings = {name: annotated_recording(where, name, options) for name in media}
    if len(set(recordings.values())) <= 1:
        return [replace(event, recording=recordings[event.recording]) for event in events]
    if not all(Path(recording).exists() for recording in recordings.values()):
        # Only one recording of the whole observation can be on that clock.
        whole = annotated_recording(where, f"{rows['observation'][0] or Path(where).stem}.csv", options)
        return [replace(event, recording=whole) for event in events]
    *starts, total = accumulate((_length(path, options) for path in recordings.values()), initial=0.0)
    if abs(total - rows["total"][0]) > _SLACK * len(media):
        raise RungwatchError(
            f"{where}: the observation lasts {rows['total'][0]:g} s but its recordings last {total:g} s, so "
            "where each begins is unknown. Make an observation of each video, or pass one --recording of all."
        )
    zero = dict(zip(media, starts, strict=True))
    return [
        replace(
            event,
            recording=recordings[event.recording],
            start=(event.start or 0) - zero[event.recording],
            end=(event.end or 0) - zero[event.recording],
        )
        for event in events
    ]


def _length(path: str, options: ReadOptions) -> float:
    if is_video(path) and (duration := describe_video(path, options).duration):
        return duration
    moments = np.unique(read_recording(path, options).time)
    return float(np.ptp(moments) * len(moments) / max(len(moments) - 1, 1))
