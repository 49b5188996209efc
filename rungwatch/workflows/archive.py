"""Scanning any number of files: on every core or a cluster, past bad files, and resuming."""

from collections.abc import Iterable
from concurrent.futures import CancelledError
from dataclasses import replace
from functools import partial
from pathlib import Path

from rungwatch.capture.files import find_recordings
from rungwatch.capture.options import DEFAULT_OPTIONS, ReadOptions
from rungwatch.capture.video import is_video
from rungwatch.capture.zones import within_zone
from rungwatch.detection.events import DEFAULT_SENSITIVITY, Event, check_sensitivity
from rungwatch.detection.model import Model
from rungwatch.detection.model_file import load_model
from rungwatch.errors import RungwatchError
from rungwatch.progress import Progress, silent
from rungwatch.skeleton.recording import Recording
from rungwatch.threads import made_ahead, usable_cores
from rungwatch.workflows.cuts import run_on, scan_together, unbroken_runs
from rungwatch.workflows.inputs import InputFile
from rungwatch.workflows.jobs import Job, Runner
from rungwatch.workflows.journal import Journal
from rungwatch.workflows.scanning import Scan, failed_scan, scan_recording, scan_stream

Input = str | Path | Recording


class Scans(tuple[Scan, ...]):
    """One scan for each recording, in the order given."""

    @property
    def events(self) -> list[Event]:
        return [event for scan in self for event in scan.events]

    @property
    def failed(self) -> list[Scan]:
        return [scan for scan in self if scan.error]


def scan(
    model: Model | str | Path,
    inputs: Input | Iterable[Input],
    *,
    sensitivity: float = DEFAULT_SENSITIVITY,
    options: ReadOptions = DEFAULT_OPTIONS,
    zones: str | Path | None = None,
    traces: bool = False,
    keep_going: bool = False,
    jobs: int | None = None,
    scheduler: str | None = None,
    journal: str | Path | None = None,
    progress: Progress = silent,
) -> Scans:
    """Find events in files, folders, videos or recordings in memory.

    A file that cannot be read to its end raises RungwatchError or, with `keep_going`, gives a scan whose
    `error` says why. Files that `journal` holds are not scanned again unless they or the model have changed.
    `scheduler` is the address of a Dask cluster to use in place of `jobs` cores of this machine.
    """
    check_sensitivity(sensitivity)
    model = model if isinstance(model, Model) else load_model(model)
    given = [inputs] if isinstance(inputs, Input) else list(inputs)
    recordings = [each for each in given if isinstance(each, Recording)]
    if recordings and len(recordings) < len(given):
        raise RungwatchError("Give either paths or recordings to one scan, not both.")
    if recordings:
        watched = (within_zone([recording], zones) for recording in recordings)
        return Scans(scan_recording(model, recording, sensitivity, traces) for (recording,) in watched)
    names = find_recordings([each for each in given if not isinstance(each, Recording)])
    files = [InputFile(name, name, options, Path(zones) if zones else None) for name in names]
    files = [file.from_anywhere() for file in files] if scheduler else files
    identities = [file.identity() for file in files]

    finished = Journal(journal, model, (sensitivity, traces))
    runner = Runner(model, finished, jobs, scheduler, keep_going, progress)
    has_spare_core = not scheduler and len(files) < (jobs or usable_cores())
    alone = [
        Job([file], identity, partial(_scan_file, file, sensitivity, traces, has_spare_core))
        for file, identity in zip(files, identities, strict=True)
    ]
    scans = [found for (found,) in runner.run(alone)]
    scans = run_on(scans) if options.start else scans

    runs = unbroken_runs(scans)
    together = [
        Job(
            [files[number] for number in run],
            repr([(identities[number], scans[number].source.started) for number in run]),
            partial(scan_together, [scans[number] for number in run], sensitivity),
        )
        for run in runs
    ]
    for run, joined in zip(runs, runner.run(together), strict=True):
        for number, found in zip(run, joined, strict=True):
            scans[number] = found
    return Scans(scans)


def _scan_file(
    file: InputFile, sensitivity: float, traces: bool, has_spare_core: bool, model: Model, progress: Progress
) -> list[Scan]:
    def chunks() -> Iterable[Recording]:
        # A video keeps the cores busy by itself, and an interrupt would have to wait for its next chunk.
        ahead = has_spare_core and not is_video(file.path)
        return made_ahead(file.chunks(progress)) if ahead else file.chunks(progress)

    legible = file.name.encode(errors="backslashreplace").decode()
    if legible != file.name:
        return [failed_scan(legible, "the name is not UTF-8, so no table can hold it. Rename it.")]
    try:
        found = scan_stream(model, file.name, chunks, sensitivity, traces)
    except CancelledError:
        raise
    except Exception as error:  # However one file fails, the thousands after it must be scanned.
        found = failed_scan(file.name, f"could not be scanned ({type(error).__name__}: {error}).")
    progress(f"Scanning {file.name}", 1)
    return [replace(found, chunks=tuple)]  # What comes back from a cluster must be plain data.
