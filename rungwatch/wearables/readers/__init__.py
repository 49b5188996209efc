"""Finding and reading recordings from worn sensors, and putting their files on one clock."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import tzinfo
from pathlib import Path

from rungwatch.errors import RungwatchError
from rungwatch.wearables.channels import Channel, names_a_sensor
from rungwatch.wearables.readers import empatica, vtt, zephyr
from rungwatch.wearables.readers.table import SensorTable, has_time, open_table
from rungwatch.wearables.signals import Clock, Signal, Signals, Source

_SUFFIXES = (".csv", ".tsv", ".csv.gz", ".tsv.gz", ".parquet", ".xlsx", ".zip")
_ZEPHYR_WAVEFORMS = ("_accel", "_bb", "_breathing", "_ecg", "_event_data", "_gps", "_rr", "_sessioninfo")
"""The files that come with a Zephyr summary."""


class Recording:
    """A file, an E4 session, or a folder of files that were recorded together."""

    def __init__(self, path: str | Path, zone: tzinfo | None = None) -> None:
        """`zone` is where it was recorded, for files that give local times."""
        self.name, self._zone = str(path), zone
        self._sources = list(_sources(Path(path)))
        self.channels = [channel for source in self._sources for channel in source.channels]
        if not self.channels or len(set(self.channels)) < len(self.channels):
            raise RungwatchError(
                f"{path}: is a folder, but not one recording's: that needs files with different channels. "
                "Name one of its files."
            )

    def read(self, wanted: Collection[Channel]) -> Signals:
        if len(self._sources) == 1:
            return self._on_one_clock([self._sources[0].read(wanted)])
        # A dated file is read even if unwanted, since the earliest sets the recording's clock.
        needed = [s for s in self._sources if not isinstance(s, vtt.Keypoints) or s.channels[0] in wanted]
        return self._on_one_clock([source.read(wanted) for source in needed])

    def _on_one_clock(self, parts: Sequence[Signals]) -> Signals:
        zeros = [part.zero for part in parts if part.zero]
        if zone := self._zone:
            zeros = [zero.astimezone(zone) if zero.tzinfo else zero.replace(tzinfo=zone) for zero in zeros]
        notes = tuple(note for part in parts for note in part.notes)
        if not zeros or len(parts) == 1:
            channels = {channel: signal for part in parts for channel, signal in part.channels.items()}
            return Signals(self.name, channels, zeros[0] if zeros else None, notes)
        if len(zeros) < len(parts):
            raise RungwatchError(
                f"{self.name}: only some of its files give dates, so they cannot be lined up."
            )
        if len({zero.tzinfo is None for zero in zeros}) > 1:
            raise RungwatchError(
                f"{self.name}: some of its files give local time and others UTC. "
                "Say where it was recorded, as in --timezone Europe/Helsinki."
            )
        channels = {}
        for part, zero in zip(parts, zeros, strict=True):
            channels |= _delayed(part, (zero - min(zeros)).total_seconds())
        return Signals(self.name, channels, min(zeros), notes)


def read_signals(path: str | Path, zone: tzinfo | None = None) -> Signals:
    """Every channel of a wearable table, a VTT-ConIoT or Zephyr file, or an Empatica E4 folder or zip."""
    recording = Recording(path, zone)
    return recording.read(recording.channels)


def find_recordings(inputs: Iterable[str | Path]) -> list[str]:
    """Files stand for themselves, and folders for the recordings in them."""
    found: list[str] = []
    for given in inputs:
        inside = list(_recordings_in(Path(given))) if Path(given).is_dir() else [Path(given)]
        if not inside:
            raise RungwatchError(f"{given}: holds no recordings from worn sensors. Check the path.")
        found += [str(given) if path == Path(given) else str(path) for path in inside]
    # The keypoints of a trial are read with its IMU file.
    paired = {vtt.keypoints_beside(Path(name)) for name in found}
    return list({path: name for name in found if (path := Path(name).resolve()) not in paired}.values())


def files_of(recordings: Iterable[str]) -> list[Path]:
    """What must not be written over."""
    return [file for path in map(Path, recordings) for file in (_files_in(path) if path.is_dir() else [path])]


def _recordings_in(folder: Path) -> Iterator[Path]:
    files = _files_in(folder)
    if empatica.is_e4_folder(folder) or _belong_together(files):
        yield folder
        return
    yield from (file for file in files if not _is_listing(file))
    for inner in sorted(folder.iterdir()):
        if inner.is_dir() and not inner.is_symlink() and not inner.name.startswith((".", "__")):
            yield from _recordings_in(inner)


def _belong_together(files: Sequence[Path]) -> bool:
    """Files that have no channel in common come from devices worn together."""
    seen: set[Channel] = set()
    for file in files:
        try:
            channels = _source(file).channels
        except RungwatchError:
            return False
        if seen.intersection(channels):
            return False
        seen.update(channels)
    return len(files) > 1


def _is_listing(file: Path) -> bool:
    """Labels and earlier results are often kept beside the recordings."""
    try:
        keys = [] if file.suffix.lower() == ".zip" else open_table(file).keys
    except RungwatchError:
        return False
    return bool({"recording", "worker"} & set(keys[:1])) and not (has_time(keys) and names_a_sensor(keys))


def _files_in(folder: Path) -> list[Path]:
    try:
        files = [file for file in sorted(folder.iterdir()) if not file.name.startswith((".", "~$"))]
    except OSError as error:
        raise RungwatchError(f"{folder}: cannot be read ({error.strerror}). Check the path.") from error
    if any(file.stem.lower().endswith("_summary") for file in files):
        files = [file for file in files if not file.stem.lower().endswith(_ZEPHYR_WAVEFORMS)]
    return [file for file in files if file.name.lower().endswith(_SUFFIXES) and file.is_file()]


def _sources(path: Path) -> Iterator[Source]:
    if not path.is_dir():
        yield _source(path)
        if keypoints := vtt.keypoints_beside(path):
            yield _source(keypoints)
        return
    files = _files_in(path)
    if empatica.is_e4_folder(path):
        yield empatica.E4Session(path)
        files = [file for file in files if file.stem.lower().endswith("_summary")]
    yield from map(_source, files)


def _source(file: Path) -> Source:
    if file.suffix.lower() == ".zip":
        return empatica.E4Session(file)
    table = open_table(file)
    if vtt.is_keypoints(table):
        return vtt.Keypoints(table)
    return zephyr.ZephyrSummary(table) if zephyr.is_zephyr(table) else SensorTable(table)


def _delayed(part: Signals, seconds: float) -> dict[Channel, Signal]:
    clocks = {clock: Clock(clock.times + seconds) for clock in {s.clock for s in part.channels.values()}}
    return {channel: replace(s, clock=clocks[s.clock]) for channel, s in part.channels.items()}
