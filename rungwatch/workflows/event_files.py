"""Events in files: a table, JSON, or ELAN annotations."""

import json
import math
from collections.abc import Iterable
from datetime import datetime
from pathlib import Path
from typing import Any

import polars as pl

from rungwatch.detection.events import Event
from rungwatch.errors import RungwatchError
from rungwatch.storage import atomic_write
from rungwatch.tables import read_table, write_table
from rungwatch.tables.cells import as_names
from rungwatch.tables.text import open_text
from rungwatch.tables.writing import SUFFIXES as TABLE_SUFFIXES

FORMAT_VERSION = 1
SUFFIXES = (*TABLE_SUFFIXES, ".json", ".eaf")
_SCHEMA = pl.Schema(
    {
        "recording": pl.String,
        "person": pl.String,
        "label": pl.String,
        "start": pl.Float64,
        "end": pl.Float64,
        "score": pl.Float64,
        "unsafe": pl.Boolean,
        "camera": pl.String,
        "when": pl.String,
    }
)
_OPTIONAL = ("camera", "when")
_TRUTH = {"true": True, "1": True, "yes": True, "false": False, "0": False, "no": False}


def events_frame(events: Iterable[Event], all_columns: bool = False) -> pl.DataFrame:
    """A row an event. `camera` and `when` are left out if no event has them, unless `all_columns` is set."""
    rows = [
        vars(event) | {"when": event.when and event.when.isoformat(" ", "milliseconds")} for event in events
    ]
    frame = pl.DataFrame(rows, _SCHEMA).with_columns(
        pl.col("start", "end").round(3), pl.col("score").round(4)
    )
    return frame.drop(name for name in _OPTIONAL if not all_columns and frame[name].is_null().all())


def check_events_path(path: str | Path) -> None:
    """Refuse a name that `write_events` would refuse, before a long scan and not after it."""
    if not str(path).lower().endswith(SUFFIXES):
        raise RungwatchError(f"{path}: the name of an events file must end in one of {', '.join(SUFFIXES)}.")


def write_events(events: Iterable[Event], path: str | Path | None) -> list[Path]:
    """Write events in the format that the name asks for, or as CSV to standard output. Return the files."""
    if path is not None:
        check_events_path(path)
    if path is None or str(path).lower().endswith(TABLE_SUFFIXES):
        write_table(events_frame(events), path)
    elif str(path).lower().endswith(".json"):
        document = {"format_version": FORMAT_VERSION, "events": events_frame(events).to_dicts()}
        with atomic_write(path) as scratch:
            scratch.write_text(json.dumps(document, indent=1) + "\n", encoding="utf-8")
    else:
        return _write_elan(list(events), Path(path))
    return [] if path is None else [Path(path)]


def read_events(path: str | Path) -> list[Event]:
    """Read the table or the JSON that `write_events` wrote, even after a spreadsheet has saved it."""
    try:
        return [
            _event(row)
            for row in (_json_rows(path) if str(path).lower().endswith(".json") else _table_rows(path))
        ]
    except (LookupError, RecursionError, TypeError, ValueError) as error:
        raise RungwatchError(
            f"{path}: is not an events file. Each event needs: {', '.join(_SCHEMA.names()[:7])}."
        ) from error


def _json_rows(path: str | Path) -> list[dict[str, Any]]:
    with open_text(path) as file:
        document = json.load(file)
    if document["format_version"] > FORMAT_VERSION:
        raise RungwatchError(f"{path}: was written by a newer Rungwatch. Upgrade Rungwatch.")
    return document["events"]


def _table_rows(path: str | Path) -> list[dict[str, Any]]:
    table = read_table(path, lambda keys: "label" in keys and "score" in keys)
    found = {name: field for field in _SCHEMA if (name := table.find(field))}
    if missing := set(_SCHEMA) - set(found.values()) - set(_OPTIONAL):
        raise KeyError(missing)
    numbers = [name for name, field in found.items() if _SCHEMA[field] == pl.Float64]
    frame = table.read(numbers, [name for name in found if name not in numbers]).rename(found)
    return frame.with_columns(as_names(frame["person"])).to_dicts()


def _event(row: dict[str, Any]) -> Event:
    recording, person, label = (str(row[name] or "") for name in ("recording", "person", "label"))
    start, end, score = (float(row[name]) for name in ("start", "end", "score"))
    if not label or not -math.inf < start <= end < math.inf:
        raise ValueError(row)
    return Event(
        recording,
        person,
        label,
        start,
        end,
        score,
        unsafe=_TRUTH[str(row["unsafe"]).lower()],
        camera=row.get("camera"),
        when=datetime.fromisoformat(row["when"]) if row.get("when") else None,
    )


def _write_elan(events: list[Event], path: Path) -> list[Path]:
    """An ELAN file has one time line, so several recordings get a file each: events.NAME.eaf."""
    from rungwatch.capture.labels.elan import write_elan
    from rungwatch.skeleton.labels import Label

    by_recording: dict[str, list[Label]] = {}
    for event in events:
        label = Label(event.recording, event.label, event.start, event.end, person=event.person)
        by_recording.setdefault(event.recording, []).append(label)
    if len(by_recording) <= 1:
        write_elan(next(iter(by_recording.values()), []), path)
        return [path]
    names = [Path(recording).name for recording in by_recording]
    unique = [name if names.count(name) == 1 else f"{i}.{name}" for i, name in enumerate(names, 1)]
    files = [path.with_suffix(f".{name}.eaf") for name in unique]
    for labels, file in zip(by_recording.values(), files, strict=True):
        write_elan(labels, file)
    return files
