"""A record of the files that a scan has finished, from which an interrupted one resumes."""

import base64
import hashlib
import io
import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import Any

import numpy as np

from rungwatch.detection.detector import Sighting, Trace
from rungwatch.detection.events import Event
from rungwatch.detection.model import Model
from rungwatch.errors import RungwatchError
from rungwatch.skeleton.recording import Source
from rungwatch.version import __version__
from rungwatch.workflows.scanning import Scan

HEADER = b"Rungwatch scan journal 1\n"


class Journal:
    """Lines of a key and JSON, only ever appended, so that a kill or a full disk can spoil only the last.

    A key stands for the files, the model, the settings and the release: if any changes, nothing is recalled.
    """

    def __init__(self, path: str | Path | None, model: Model, settings: object) -> None:
        self._path = None if path is None else Path(path)
        self._lines: dict[bytes, bytes] = {}
        if self._path is None:
            return
        templates = [(t.label, t.unsafe, t.thresholds) for t in model.templates]
        self._common = hashlib.sha256(repr((__version__, model.method, templates, settings)).encode())
        for array in (*(t.example for t in model.templates), *model.parameters().values()):
            self._common.update(array.tobytes())
        with suppress(OSError), self._path.open("rb") as lines:
            if not HEADER.startswith(lines.read(len(HEADER))):
                raise RungwatchError(f"{path}: exists and is not a scan's journal. Choose another path.")
            self._lines = {key: stored for key, _, stored in (line.partition(b" ") for line in lines)}

    def recall(self, identity: str) -> list[Scan] | None:
        if self._path is not None:
            with suppress(EOFError, KeyError, TypeError, ValueError):
                return [_scan(**stored) for stored in json.loads(self._lines.pop(self._key(identity)))]
        return None

    def remember(self, identity: str, scans: Sequence[Scan]) -> None:
        if self._path is not None:
            stored = json.dumps([_stored(scan) for scan in scans], default=_plain)
            self._append(b"\n%s %s" % (self._key(identity), stored.encode()))

    def _key(self, identity: str) -> bytes:
        digest = self._common.copy()
        digest.update(identity.encode())
        return digest.hexdigest().encode()

    def _append(self, content: bytes) -> None:
        assert self._path is not None
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            with self._path.open("ab") as file:
                file.write(HEADER[file.tell() :] + content)
        except OSError as error:
            raise RungwatchError(
                f"{self._path}: cannot be written ({error.strerror}). Choose another place for the output, "
                "or free some space and run the same command to resume."
            ) from error


def _stored(scan: Scan) -> dict[str, Any]:
    return {name: value for name, value in vars(scan).items() if name not in ("chunks", "recalled")}


def _plain(value: Any) -> object:
    if isinstance(value, np.ndarray):
        np.save(stored := io.BytesIO(), value)
        return base64.b64encode(stored.getvalue()).decode()
    if isinstance(value, np.generic):
        return value.item()
    return value.isoformat() if isinstance(value, datetime) else vars(value)


def _array(text: str) -> np.ndarray:
    return np.load(io.BytesIO(base64.b64decode(text)))


def _scan(source: dict, events: list[dict], sightings: list[dict], traces: list[dict], **plain: Any) -> Scan:
    size = source["frame_size"]
    source.update(
        started=_date(source["started"]), frame_size=size and tuple(size), notes=tuple(source["notes"])
    )
    return Scan(
        source=Source(**source),
        events=tuple(replace(Event(**event), when=_date(event["when"])) for event in events),
        sightings=tuple(Sighting(**sighting) for sighting in sightings),
        traces=tuple(Trace(t["person"], _array(t["time"]), _array(t["distance"])) for t in traces),
        recalled=True,
        **plain,
    )


def _date(text: str | None) -> datetime | None:
    return None if text is None else datetime.fromisoformat(text)
