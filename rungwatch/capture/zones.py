"""Ladder zones: the part of a camera's view in which people are watched."""

import json
import math
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import numpy as np

from rungwatch.errors import RungwatchError
from rungwatch.skeleton.recording import NOBODY, Recording, Source
from rungwatch.storage import atomic_write

ZONES_FILE = "zones.json"
FORMAT_VERSION = 1
MAX_CORNERS = 200
LINGER = 1.0
"""Seconds for which somebody still counts after leaving, so that jitter at the edge cuts no action."""

_LOWER_BODY = tuple(f"{side}_{part}" for side in ("left", "right") for part in ("hip", "knee", "ankle"))


@dataclass(frozen=True)
class Zone:
    """A polygon. A person is in it while a hip, a knee or an ankle is."""

    corners: tuple[tuple[float, float], ...]
    plane: str = "image"
    """`image`: x and y in pixels. `floor`: x and z of a 3D sensor in metres, as seen from above."""
    frame_size: tuple[int, int] | None = None
    """The size of the image that it was drawn on, so that it fits the same view at another resolution."""

    def __post_init__(self) -> None:
        try:
            corners = tuple((float(x), float(y)) for x, y in self.corners)
            if self.frame_size is not None:
                width, height = map(int, self.frame_size)
                object.__setattr__(self, "frame_size", (width, height) if width > 0 < height else None)
        except (TypeError, ValueError, OverflowError) as error:
            raise RungwatchError("A zone's corners and frame size must be pairs of numbers.") from error
        if self.plane not in ("image", "floor"):
            raise RungwatchError(f"A zone's plane must be 'image' or 'floor', not '{self.plane}'.")
        if not 3 <= len(corners) <= MAX_CORNERS or not np.isfinite(corners).all():
            raise RungwatchError(f"A zone needs from 3 to {MAX_CORNERS} corners. Draw it again.")
        if np.linalg.matrix_rank(np.subtract(corners, corners[0])) < 2:
            raise RungwatchError("A zone's corners lie on one line, so nobody could be in it. Draw it again.")
        object.__setattr__(self, "corners", corners)

    def outline(self, frame_size: tuple[int, int] | None) -> np.ndarray:
        """(corners, 2) in the coordinates of a recording with this frame size."""
        corners = np.array(self.corners)
        return corners * np.divide(frame_size, self.frame_size) if frame_size and self.frame_size else corners

    def holds(self, recording: Recording) -> np.ndarray:
        """For each row, whether that person is in the zone."""
        if recording.dims != (2 if self.plane == "image" else 3):
            raise RungwatchError(
                f"{recording.source.name}: is {recording.dims}D, but its ladder zone was drawn on the "
                f"{self.plane} of another kind of camera. Draw it again with: rungwatch label"
            )
        joints = recording.seen(_LOWER_BODY)
        x, y = joints[..., 0], joints[..., -1]
        corners = self.outline(recording.source.frame_size)
        inside = np.zeros(x.shape, bool)
        for (x1, y1), (x2, y2) in zip(corners, np.roll(corners, 1, axis=0), strict=True):
            if y1 != y2:  # A ray from inside crosses an odd number of edges.
                inside ^= ((y1 > y) != (y2 > y)) & (x < x1 + (y - y1) * (x2 - x1) / (y2 - y1))
        return np.any(inside, axis=1)


class ZoneFilter:
    """Turns the rows of people outside a zone into empty rows. How the stream is chunked does not matter."""

    def __init__(self, zone: Zone) -> None:
        self._zone = zone
        self._last_inside: dict[str, float] = {}

    def push(self, chunk: Recording) -> Recording:
        inside_at = np.where(self._zone.holds(chunk), chunk.time, -math.inf)
        keep = np.zeros(len(chunk), bool)
        for person, rows in chunk.rows_by_person():
            latest = np.maximum.accumulate(inside_at[rows]).clip(self._last_inside.get(person, -math.inf))
            keep[rows] = chunk.time[rows] - latest <= LINGER
            self._last_inside[person] = float(latest[-1])
        if len(chunk):
            self._last_inside = {p: t for p, t in self._last_inside.items() if chunk.time[-1] - t <= LINGER}
        notes = (*chunk.source.notes, "only people in its ladder zone were watched.")
        return replace(
            chunk,
            positions=np.where(keep[:, None, None], chunk.positions, np.nan),
            person=np.where(keep, chunk.person, NOBODY),
            source=replace(chunk.source, notes=notes),
        )


def within_zone(chunks: Iterable[Recording], path: str | Path | None = None) -> Iterator[Recording]:
    """The stream with only the people in its camera's zone. Without a zone it is unchanged."""
    zone_filter = None
    for index, chunk in enumerate(chunks):
        if index == 0 and (zone := find_zone(chunk.source, path)):
            zone_filter = ZoneFilter(zone)
        yield zone_filter.push(chunk) if zone_filter else chunk


def zone_key(source: Source) -> str:
    """What a zone is saved under. Files with no camera name may show different views, so each has its own."""
    return source.camera or Path(source.name).stem


def zones_file(source: Source) -> Path:
    """Where a recording's zone is looked for unless a file is named."""
    return Path(source.name).parent / ZONES_FILE


def find_zone(source: Source, path: str | Path | None = None) -> Zone | None:
    """The camera's zone. A file that was named must hold one; the file beside the recording need not."""
    key = zone_key(source)
    if path is None:
        return load_zones(zones_file(source)).get(key) if zones_file(source).is_file() else None
    zones = load_zones(path)
    if key not in zones:
        raise RungwatchError(
            f"{source.name}: {path} has no zone for camera '{key}' (it has: {', '.join(zones) or 'none'}). "
            "Name the camera with --camera, or draw its zone with: rungwatch label"
        )
    return zones[key]


def load_zones(path: str | Path) -> dict[str, Zone]:
    """Every camera's zone in a file."""
    try:
        stored = json.loads(Path(path).read_bytes())
        if stored["format_version"] > FORMAT_VERSION:
            raise RungwatchError("It was made by a newer Rungwatch. Upgrade Rungwatch.")
        return {camera: Zone(**zone) for camera, zone in stored["zones"].items()}
    except OSError as error:
        raise RungwatchError(f"{path}: cannot be read ({error.strerror}). Check the path.") from error
    except (AttributeError, LookupError, RecursionError, TypeError, ValueError) as error:
        raise RungwatchError(
            f"{path}: is not a zones file, or is damaged. Move it away and draw the zone again."
        ) from error
    except RungwatchError as error:
        raise RungwatchError(f"{path}: {error}") from error


def save_zone(path: str | Path, key: str, zone: Zone | None) -> None:
    """Set one camera's zone, or remove it with None. The other cameras' zones are kept."""
    zones = (load_zones(path) if Path(path).exists() else {}) | {key: zone}
    stored = {"format_version": FORMAT_VERSION, "zones": {k: asdict(z) for k, z in zones.items() if z}}
    with atomic_write(path) as scratch:
        scratch.write_text(json.dumps(stored, indent=1), encoding="utf-8")
