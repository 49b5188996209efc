"""The table of closed events, and beside it the log of all that happened. Both only ever grow."""

import json
from collections import deque
from contextlib import suppress
from dataclasses import asdict
from datetime import datetime
from pathlib import Path
from typing import Any

from rungwatch.detection.events import Event
from rungwatch.errors import RungwatchError
from rungwatch.live.appending import GrowingFile, growing_lines, last_lines
from rungwatch.tables import csv_text
from rungwatch.workflows.event_files import events_frame

FORMAT_VERSION = 1
TAIL_BYTES = 2**20
_DECIMALS = {"time": 3, "start": 3, "end": 3, "score": 4}
_ACCOUNTING = ("started", "observing", "unobserved", "finished")
"""Entries before which all time has been either observed or logged as unobserved."""


class EventLog:
    def __init__(self, table: str | Path | None) -> None:
        """With no path, nothing is written."""
        self.files: list[GrowingFile] = []
        self.waiting_rows: deque[Event] = deque()
        """Making a row of the table takes as long as a frame, so `flush` does it, on another thread."""
        self.accounted_until: datetime | None = None
        """How far an earlier run's log speaks for."""
        if table is None:
            return
        table = Path(table)
        if table.suffix.lower() != ".csv":
            raise RungwatchError(f"{table}: monitor adds rows as they happen, so the name must end in .csv.")
        log, known = table.with_suffix(".jsonl"), events_frame([], all_columns=True).columns
        try:
            found, entries = _columns_of(table), _last_entries(log)
        except OSError as error:
            raise RungwatchError(f"{error.filename}: cannot be read ({error.strerror}).") from error
        self._columns = found or known  # A table that an earlier release began keeps its columns.
        if not set(events_frame([]).columns) <= set(self._columns) <= set(known):
            raise RungwatchError(
                f"{table}: exists, and its columns are not those that monitor writes. "
                "It is unchanged. Choose another name."
            )
        if entries and not any({"type", "at"} <= entry.keys() for entry in entries):
            raise RungwatchError(
                f"{log}: exists, and is not a log that monitor wrote. It is unchanged. "
                f"Choose another name than {table.name} for the events."
            )
        self.accounted_until = _accounted_until(entries)
        self.files = [growing_lines(table), growing_lines(log)]
        if not found:
            self._append_rows([], header=True)

    def add_row(self, event: Event) -> None:
        if self.files:
            self.waiting_rows.append(event)

    def flush(self) -> None:
        if events := [self.waiting_rows.popleft() for _ in range(len(self.waiting_rows))]:
            with self.files[0].making_a_piece():
                self._append_rows(events, header=False)

    def write(self, kind: str, **facts: Any) -> None:
        if self.files:
            facts |= {name: round(facts[name], places) for name, places in _DECIMALS.items() if name in facts}
            entry = {"type": kind, "at": datetime.now().astimezone(), **facts}
            line = json.dumps(entry, default=lambda moment: moment.isoformat(timespec="milliseconds"))
            self.files[1].append(f"{line}\n".encode())

    def write_event(self, kind: str, event: Event, **facts: Any) -> None:
        self.write(kind, **asdict(event), **facts)

    def _append_rows(self, events: list[Event], header: bool) -> None:
        rows = events_frame(events, all_columns=True).select(self._columns)
        self.files[0].append(csv_text(rows, header).encode())


def _columns_of(table: Path) -> list[str]:
    if not table.is_file() or not table.stat().st_size:
        return []
    with table.open(encoding="utf-8-sig", errors="replace") as file:
        return file.readline(1000).strip().split(",")


def _last_entries(log: Path) -> list[dict[str, Any]]:
    entries = []
    for line in last_lines(log, TAIL_BYTES):
        # The tail begins, and after a power cut may end, in the middle of a line.
        with suppress(ValueError, TypeError, RecursionError):
            entries.append(dict(json.loads(line)))
    return entries


def _accounted_until(entries: list[dict[str, Any]]) -> datetime | None:
    for entry in reversed(entries):
        with suppress(ValueError, LookupError, TypeError):
            if entry["type"] in _ACCOUNTING:
                return datetime.fromisoformat(entry["at"]).astimezone()
    return None
