"""Monitoring and recording from Python. The commands call these."""

from dataclasses import dataclass
from pathlib import Path

from rungwatch.capture.options import DEFAULT_OPTIONS, ReadOptions
from rungwatch.capture.sensors import Sensor, open_sensor
from rungwatch.capture.sensors.camera import Camera
from rungwatch.detection.detector import Detector
from rungwatch.detection.events import DEFAULT_SENSITIVITY
from rungwatch.detection.model import Model
from rungwatch.detection.model_file import load_model
from rungwatch.errors import RungwatchError
from rungwatch.live.dashboard import Dashboard, showing
from rungwatch.live.defaults import AT_HEIGHT
from rungwatch.live.height import HeightWatch
from rungwatch.live.monitor import Monitor
from rungwatch.live.pictures import Pictures
from rungwatch.live.station import Station, Watchkeeping

AnySource = str | int | Path | Sensor


@dataclass(frozen=True)
class Shift:
    """What a run of `monitor` came to. The events themselves are in its files."""

    counts: dict[str, int]
    """Closed events of each class."""
    observed: float
    """Seconds with somebody in view."""
    nobody_in_view: float
    no_frames: float
    recording: Path | None


def monitor(
    model: Model | str | Path,
    source: AnySource,
    keeping: Watchkeeping | None = None,
    *,
    events: str | Path | None = None,
    record: str | Path | None = None,
    pictures: str | Path | None = None,
    dashboard: Dashboard | None = None,
    sensitivity: float = DEFAULT_SENSITIVITY,
    at_height: float = AT_HEIGHT,
    zones: str | Path | None = None,
    speed: float = 1.0,
    options: ReadOptions = DEFAULT_OPTIONS,
) -> Shift:
    """Watch a source until it ends or `keeping` stops it.

    `events` is a CSV table to add to; the log goes beside it. `record` saves the skeletons, and `pictures`
    is a folder for one camera picture an alert.
    """
    model = model if isinstance(model, Model) else load_model(model)
    detector = Detector(model, sensitivity)
    sensor = source if isinstance(source, Sensor) else open_sensor(source, options, speed, max(model.dims))
    if pictures and not isinstance(sensor, Camera):
        raise RungwatchError(f"{sensor.source.name}: gives no pictures to save. Only a live camera does.")
    album = Pictures(pictures) if pictures else None
    with Station(sensor, keeping or Watchkeeping(), events, record) as station:
        watcher = Monitor(station, detector, HeightWatch(at_height), zones, album)
        with showing(dashboard, station, watcher.panel):
            watcher.run()
    counts, coverage = {label: watcher.counts[label] for label in model.labels}, watcher.coverage
    unobserved = coverage.unobserved["nobody_in_view"], coverage.unobserved["no_frames"]
    recording = station.recorder.file.path if station.recorder else None
    return Shift(counts, coverage.observed, *unobserved, recording)


def record(
    source: AnySource,
    output: str | Path,
    keeping: Watchkeeping | None = None,
    *,
    dashboard: Dashboard | None = None,
    speed: float = 1.0,
    options: ReadOptions = DEFAULT_OPTIONS,
) -> Path:
    """Save a source until it ends or `keeping` stops it. Return the file, which is never an earlier one."""
    sensor = source if isinstance(source, Sensor) else open_sensor(source, options, speed)
    with Station(sensor, keeping or Watchkeeping(), record=output) as station, showing(dashboard, station):
        for _ in station.follow():
            pass
    if not station.recorder or not station.recorder.rows:
        raise RungwatchError(f"{sensor.source.name}: gave no frames, so nothing was recorded.")
    return station.recorder.file.path
