"""Monitoring and recording from Python. The commands call these."""

from dataclasses import dataclass
from pathlib import Path

from rungwatch.capture.files import read_chunks, write_recording
from rungwatch.capture.options import DEFAULT_OPTIONS, ReadOptions
from rungwatch.capture.sensors import Sensor, open_sensor
from rungwatch.capture.sensors.camera import Camera
from rungwatch.capture.zones import find_zone
from rungwatch.detection.detector import Detector
from rungwatch.detection.events import DEFAULT_SENSITIVITY
from rungwatch.detection.model import Model
from rungwatch.detection.model_file import load_model
from rungwatch.errors import RungwatchError
from rungwatch.live.appending import unused_path
from rungwatch.live.dashboard import Dashboard, showing
from rungwatch.live.height import HeightWatch
from rungwatch.live.monitor import Monitor
from rungwatch.live.options import AT_HEIGHT, WatchOptions
from rungwatch.live.pictures import Pictures
from rungwatch.live.station import Station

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
    watch: WatchOptions | None = None,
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
    """Watch a source until it ends or `watch` stops it.

    `events` is a CSV table to add to; the log goes beside it. `record` saves the skeletons, and `pictures`
    is a folder for one camera picture an alert.
    """
    model = model if isinstance(model, Model) else load_model(model)
    detector = Detector(model, sensitivity)
    sensor = source if isinstance(source, Sensor) else open_sensor(source, options, speed, max(model.dims))
    if pictures and not isinstance(sensor, Camera):
        raise RungwatchError(f"{sensor.source.name}: gives no pictures to save. Only a live camera does.")
    if zones and sensor.kind != "replay":
        find_zone(sensor.source, zones)  # Fails now, and not when the first person walks in.
    album = Pictures(pictures) if pictures else None
    with Station(sensor, watch or WatchOptions(), events, record) as station:
        watcher = Monitor(station, detector, HeightWatch(at_height), zones, album)
        with showing(dashboard, station, watcher.panel):
            watcher.run()
    if station.first_time is None and sensor.kind == "pipe" and not station.watch.stop.is_set():
        raise RungwatchError(f"{sensor.source.name}: gave no frames. Check the program that feeds it.")
    counts, coverage = {label: watcher.counts[label] for label in model.labels}, watcher.coverage
    unobserved = coverage.unobserved["nobody_in_view"], coverage.unobserved["no_frames"]
    recorder = station.outputs.recorder
    recording = recorder.file.path if recorder and recorder.rows else None
    return Shift(counts, coverage.observed, *unobserved, recording)


def record(
    source: AnySource,
    output: str | Path,
    watch: WatchOptions | None = None,
    *,
    dashboard: Dashboard | None = None,
    speed: float = 1.0,
    options: ReadOptions = DEFAULT_OPTIONS,
) -> Path:
    """Save a source until it ends or `watch` stops it. Return the file, which is never an earlier one.

    Parquet cannot be added to, so until the end its rows are in a CSV file of the same name.
    """
    output = Path(output)
    growing = output.with_suffix(".csv") if output.suffix.lower() == ".parquet" else output
    sensor = source if isinstance(source, Sensor) else open_sensor(source, options, speed)
    with Station(sensor, watch or WatchOptions(), record=growing) as station, showing(dashboard, station):
        for _ in station.follow():
            pass
    recorder = station.outputs.recorder
    if not recorder or not recorder.rows:
        raise RungwatchError(f"{sensor.source.name}: gave no frames, so nothing was recorded.")
    if growing == output:
        return recorder.file.path
    output = unused_path(output)
    write_recording(read_chunks(recorder.file.path), output)
    recorder.file.path.unlink()
    return output
