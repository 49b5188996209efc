"""The recordings that are being labelled. Each is read, and scanned, when it is first opened."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from rungwatch.capture.files import read_chunks
from rungwatch.capture.options import ReadOptions
from rungwatch.capture.zones import Zone, ZoneFilter, load_zones, save_zone, zone_key, zones_file
from rungwatch.detection.detector import Sighting
from rungwatch.detection.model import Model
from rungwatch.detection.spans import seconds
from rungwatch.errors import RungwatchError
from rungwatch.progress import Progress
from rungwatch.review.footage import has_footage, playback
from rungwatch.review.moments import encode_moment, moments_of, sample, unflagged
from rungwatch.review.motion import encode_motion
from rungwatch.review.tracks import curve_step, encode_people
from rungwatch.skeleton.cleaning import FRAME_RATE, stretches
from rungwatch.skeleton.recording import Recording, concatenate
from rungwatch.workflows.scanning import Scan, scan_stream

MOST_ROWS_IN_FULL = 250_000
"""A longer recording is played at the detector's frame rate, so that it still opens quickly."""


@dataclass(frozen=True)
class Opened:
    number: int
    scan: Scan
    page_data: dict[str, Any]
    video: Path | None


class Shelf:
    def __init__(
        self,
        names: Sequence[str],
        model: Model | None,
        sensitivity: float,
        zones: Path | None,
        options: ReadOptions,
    ) -> None:
        self.names, self.model = names, model
        self._sensitivity, self._zones, self._options = sensitivity, zones, options
        self._lock = threading.RLock()
        self._latest: Opened | None = None

    def open(self, number: int, progress: Progress) -> Opened:
        with self._lock:
            if self._latest is None or self._latest.number != number:
                self._latest = self._load(number, progress)
            return self._latest

    def save_zone(self, number: int, corners: Any, progress: Progress) -> None:
        """Set the ladder zone of a recording's camera, or remove it if there are no corners."""
        with self._lock:
            scan = self.open(number, progress).scan
            source, plane = scan.source, "image" if scan.dims == 2 else "floor"
            zone = Zone(corners, plane, source.frame_size) if corners else None
            save_zone(self._zones or zones_file(source), zone_key(source), zone)
            self._latest = None

    def _load(self, number: int, progress: Progress) -> Opened:
        recording = self._read(self.names[number], progress)
        source, (start, end) = recording.source, recording.time[[0, -1]].tolist()
        sightings = tuple(
            Sighting(person, *frames.time[[0, -1]].tolist())
            for person, rows in recording.rows_by_person()
            for frames in stretches(recording[rows])
        )
        scan = everybody = Scan(source, start, end, sightings=sightings, dims=recording.dims)
        zones = self._zones or zones_file(source)
        zone = load_zones(zones).get(zone_key(source)) if zones.exists() else None
        if self.model:
            progress(f"Scanning {source.name}", 0)
            watched = ZoneFilter(zone).push(recording) if zone else recording
            scan = scan_stream(self.model, source.name, lambda: [watched], self._sensitivity, traces=True)
        pieces = unflagged(scan) if self.model else []
        video = playback().playable(source.name, self._options, progress) if has_footage(scan) else None
        page_data = {
            "start": start,
            "end": end,
            "motion": encode_motion(recording, FRAME_RATE if len(recording) > MOST_ROWS_IN_FULL else None),
            "people": encode_people(self.model, replace(scan, sightings=sightings), curve_step([scan])),
            "detections": [encode_moment(moment) for moment in moments_of(scan)],
            "samples": [encode_moment(moment) for moment in sample([pieces])[0]],
            "unflagged": seconds(pieces),
            "notes": scan.problems,
            "hasVideo": video is not None,
            "zone": zone.outline(source.frame_size).tolist() if zone else [],
            "zonePlace": f"'{zone_key(source)}' in {zones}",
        }
        return Opened(number, everybody, page_data, video)

    def _read(self, name: str, progress: Progress) -> Recording:
        """A damaged file can be labelled as far as it goes."""
        chunks: list[Recording] = []
        damage: tuple[str, ...] = ()
        try:
            for chunk in read_chunks(name, self._options, progress):
                chunks += [chunk] if len(chunk) else []
        except RungwatchError as error:
            if not chunks:
                raise
            damage = (str(error),)
        if not chunks:
            raise RungwatchError(f"{name}: holds no frames. Record or export it again.")
        whole = concatenate(chunks)
        return replace(whole, source=replace(whole.source, notes=(*damage, *whole.source.notes)))
