"""Following one source with one model."""

import itertools
from collections import Counter
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import Any

import numpy as np

from rungwatch.capture.sensors import Reading
from rungwatch.capture.zones import ZoneFilter, find_zone
from rungwatch.detection.detector import Detector, Update
from rungwatch.detection.events import Event, score_of
from rungwatch.detection.model import Model
from rungwatch.live import event_log
from rungwatch.live.alerts import Alert, OncePerAction, action_alert
from rungwatch.live.board import Stage
from rungwatch.live.coverage import Coverage, Reason
from rungwatch.live.feed import Outage
from rungwatch.live.height import HeightWatch
from rungwatch.live.pictures import Pictures
from rungwatch.live.station import Station
from rungwatch.skeleton.cleaning import FRAME_RATE
from rungwatch.skeleton.recording import Recording
from rungwatch.version import __version__

SECONDS_BETWEEN_SIGNS_OF_LIFE = 60.0


class Monitor:
    """Pushes a station's readings through the detector, and logs and announces what comes of them."""

    def __init__(
        self,
        station: Station,
        detector: Detector,
        heights: HeightWatch,
        zones: str | Path | None = None,
        pictures: Pictures | None = None,
    ) -> None:
        self.station, self.coverage = station, Coverage(self._log_unobserved)
        self.counts: Counter[str] = Counter()
        """Closed events of each class."""
        self._detector, self._heights, self._zones, self._pictures = detector, heights, zones, pictures
        self._zone: ZoneFilter | None = None
        self._once, self._numbers = OncePerAction(), itertools.count(1)
        self._opened: dict[Event, int] = {}
        self._distances: dict[str, np.ndarray] = {}
        self._dims = 0
        self._last_frame: float | None = None
        self._quiet = 0.0
        """Seconds for which the current outage has lasted."""
        self._signed_at = -np.inf

    def run(self) -> None:
        """Return when the source ends or the station is stopped."""
        _load_kernels(self._detector.model)
        self._log_start()
        try:
            for item in self.station.follow():
                if isinstance(item, Outage):
                    self._break_off()
                elif item:
                    self.take(item)
        finally:
            self._report(self._detector.finish())
            if self._last_frame is not None:
                self.coverage.close(self._last_frame)
            if not self.station.has_frames and (self.station.outage or self.station.sensor.kind != "replay"):
                self.coverage.no_frames(self.station.last_time, self.station.now)
            self.station.log.write("finished", time=self.station.now)

    def take(self, reading: Reading) -> None:
        rows = reading.rows
        start, end = float(rows.time[0]), float(rows.time[-1])
        self._log_missing_frames(start)
        self._last_frame, self._quiet = end, 0.0
        self.coverage.saw(start, ())
        if not rows.joints:
            return
        if not self._dims:
            self._begin(rows)
        if self._pictures:
            self._pictures.keep(end, reading.picture)
        rows = self._zone.push(rows) if self._zone else rows
        self._report(self._detector.push(rows))
        for alert in self._heights.update(rows, reading.floor):
            self.station.announce(alert)
        if self._distances and end - self._signed_at > SECONDS_BETWEEN_SIGNS_OF_LIFE:
            self._signed_at = end
            self.station.log.write("observing", time=end)

    def panel(self) -> dict[str, Any]:
        """For the dashboard: each class's best score among the people in view."""
        distances, templates = list(self._distances.values()), self._detector.model.templates
        nearest = np.min(distances, axis=0).tolist() if distances else [np.inf] * len(templates)
        return {
            "threshold": 1 - self._detector.sensitivity,
            "highest": self._heights.highest,
            "observed": self.coverage.observed,
            "classes": [
                {
                    "label": template.label,
                    "unsafe": template.unsafe,
                    "count": self.counts[template.label],
                    "score": score_of(distance, template.thresholds.get(self._dims, 1)),
                }
                for template, distance in zip(templates, nearest, strict=True)
            ],
        }

    def _log_missing_frames(self, start: float) -> None:
        """Account for the time before the frame at `start`."""
        last, quiet = self._last_frame, self._quiet
        if last is None:
            last = 0.0 if self.station.sensor.kind == "device" else start - quiet
        if quiet or start - last > self.station.watch.silence:
            # A pipe's clock may have stood still while it was silent.
            self.coverage.no_frames(last, start if start - last > 1 else last + quiet)
            self.coverage.close(start)

    def _begin(self, rows: Recording) -> None:
        self._dims = rows.dims
        if self._zones or self.station.sensor.kind == "replay":
            zone = find_zone(rows.source, self._zones)
            self._zone = ZoneFilter(zone) if zone else None

    def _break_off(self) -> None:
        if self.station.sensor.kind == "replay":
            return  # It is only slow or in a gap, and its events must equal a scan's.
        if not self._quiet:
            self._report(self._detector.finish())
            if self._heights.anybody_up:
                self.station.announce(
                    Alert("lost_at_height", "Somebody was at height when the frames stopped. Go and look.")
                )
        self._quiet = self.station.now - self.station.last_time

    def _report(self, update: Update) -> None:
        numbers: dict[Event, int] = {}
        for early, final in update.settled:
            if early in update.opened:  # Both happened within one chunk.
                self._open(update.opened.pop(update.opened.index(early)))
            number = self._opened.pop(early)
            if final is None or final in numbers:
                self._note("withdrawn", number, early)
            else:
                numbers[final] = number
        for event in update.closed:
            self.counts[event.label] += 1
            self._note("closed", numbers.get(event) or next(self._numbers), event)
        for event in update.opened:
            self._open(event)

        for event in (*update.closed, *self._opened):
            self._heights.saw_action(event)

        in_view = self._detector.in_view
        if self._last_frame is not None:
            self.coverage.saw(self._last_frame, update.sightings + in_view)
        latest = self._distances | {trace.person: trace.distance[-1] for trace in update.traces}
        self._distances = {seen.person: latest[seen.person] for seen in in_view if seen.person in latest}

    def _open(self, event: Event) -> None:
        self._opened[event] = next(self._numbers)
        self._note("opened", self._opened[event], event)

    def _note(self, stage: Stage, number: int, event: Event) -> None:
        station = self.station
        if (recorder := station.outputs.recorder) and station.sensor.kind != "replay":
            event = replace(event, recording=str(recorder.file.path))
        if stage == "withdrawn":
            self._once.withdraw(event, station.last_time)
        is_news = stage != "withdrawn" and self._once.is_news(event)
        station.log.write_event(stage, event, id=number, time=station.last_time, alert=is_news)
        if is_news:
            station.announce(action_alert(event))
        station.board.list_event(number, event, stage)
        if stage == "closed":
            station.log.add_row(event)
        if is_news and self._pictures and (problem := self._pictures.save(event)):
            station.announce(Alert("warning", problem))

    def _log_start(self) -> None:
        log, model = self.station.log, self._detector.model
        if log.accounted_until and self.station.sensor.kind != "replay":
            seconds = (datetime.now().astimezone() - log.accounted_until).total_seconds()
            log.write("unobserved", start=-seconds, end=0.0, reason="not_running")
        log.write(
            "started",
            format_version=event_log.FORMAT_VERSION,
            rungwatch_version=__version__,
            source=self.station.sensor.source.name,
            sensitivity=self._detector.sensitivity,
            alerting=[template.label for template in model.templates if template.unsafe],
        )

    def _log_unobserved(self, start: float, end: float, reason: Reason) -> None:
        self.station.log.write("unobserved", start=start, end=end, reason=reason)


def _load_kernels(model: Model) -> None:
    """Compile before connecting, or the first person to walk in would be kept waiting."""
    example = model.templates[0].example
    for dims in model.dims:
        detector = Detector(model)
        detector.push(Recording(np.arange(len(example)) / FRAME_RATE, example[..., :dims], model.joints))
        detector.finish()
