"""`rungwatch scan`"""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from typing import Annotated

import typer

from rungwatch.cli import choices
from rungwatch.cli.console import note, progress_bar
from rungwatch.cli.options import ReadOptions, with_read_options
from rungwatch.cli.startup import import_numba_without_scipy
from rungwatch.detection.events import DEFAULT_SENSITIVITY
from rungwatch.errors import RungwatchError


def register(app: typer.Typer) -> None:
    app.command()(scan)


@with_read_options
def scan(
    model_file: Annotated[Path, typer.Argument(metavar="MODEL", help="A model that `train` wrote.")],
    inputs: Annotated[list[str], typer.Argument(metavar="INPUT...", help="Recordings, videos or folders.")],
    output: Annotated[
        Path | None,
        typer.Option(
            "--output", "-o", metavar="EVENTS", help=".csv, .json or .eaf (default: standard output)."
        ),
    ] = None,
    sensitivity: choices.Sensitivity = DEFAULT_SENSITIVITY,
    coverage: Annotated[
        Path | None, typer.Option(metavar="TABLE", help="Also write when somebody was and was not in view.")
    ] = None,
    report: choices.Report = None,
    no_names: choices.NoNames = False,
    report_video: choices.ReportVideo = False,
    clips: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write a clip of each event that is in a video.")
    ] = None,
    no_blur: choices.NoBlur = False,
    zones: choices.Zones = None,
    jobs: choices.Jobs = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Scan on this Dask cluster.")
    ] = None,
    journal: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            help="Keep each file's result here, so that a later scan reads only new and changed files.",
        ),
    ] = None,
    *,
    options: ReadOptions,
) -> None:
    """Find events in recordings, videos and folders.

    A file that cannot be read is listed, the rest are scanned, and the exit status is 1.
    With --output, running an interrupted command again resumes it.
    """
    from rungwatch.capture.files import find_recordings
    from rungwatch.cli.outputs import check_clips_folder, check_outputs, spare_recordings_and_labels
    from rungwatch.cli.printing.scans import note_failures, say_scans
    from rungwatch.detection.model_file import load_model
    from rungwatch.tables import check_table_path, write_table
    from rungwatch.workflows import archive
    from rungwatch.workflows.coverage import coverage_frame
    from rungwatch.workflows.event_files import check_events_path, write_events
    from rungwatch.workflows.wording import some_of

    choices.check_report_switches(report, no_names, report_video)
    if any(name.lower().endswith(".rwm") for name in inputs):
        raise RungwatchError("One model comes first, then the recordings: rungwatch scan MODEL INPUT...")
    import_numba_without_scipy()
    model, files = load_model(model_file), find_recordings(inputs)
    check_outputs([output, coverage, report, journal], [model_file, zones, *files])
    spare_recordings_and_labels(output, coverage, report)
    if output:
        check_events_path(output)
    if coverage:
        check_table_path(coverage)
    if clips:
        check_clips_folder(clips, inputs)
    until_done = output.with_name(f".{output.name}.journal") if output and not journal else None
    with _resumable(bool(output or journal)), progress_bar() as progress:
        scans = archive.scan(
            model,
            files,
            sensitivity=sensitivity,
            options=options,
            zones=zones,
            traces=report is not None,
            keep_going=True,
            jobs=jobs,
            scheduler=scheduler,
            journal=journal or until_done,
            progress=progress,
        )
    if coverage:
        write_table(coverage_frame(scans), coverage)
    # An empty table in place of an earlier one would lose its events and read as a safe shift.
    if all(scan.error and not scan.recorded for scan in scans):
        note_failures(scans)
        raise typer.Exit(1)
    event_files = write_events(scans.events, output)
    with redirect_stdout(sys.stdout if output else sys.stderr):
        say_scans(model, scans)
    if event_files:
        note(f"Events: {some_of([str(path) for path in event_files])}")
    if report:
        from rungwatch.review.report import write_scan_report

        with progress_bar() as progress:
            write_scan_report(
                report,
                model,
                scans,
                names=not no_names,
                pixels=report_video,
                options=options,
                blur=not no_blur,
                progress=progress,
            )
        note(f"Report: {report}")
    if clips:
        from rungwatch.workflows.clips import write_clips

        with progress_bar() as progress:
            written = write_clips(clips, scans, options=options, blur=not no_blur, progress=progress)
        note(f"Clips: {len(written)} in {clips}")
    if until_done and not scans.failed:
        until_done.unlink(missing_ok=True)
    if scans.failed:
        raise typer.Exit(1)


@contextmanager
def _resumable(has_journal: bool) -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt:
        how = "Run the same command to resume." if has_journal else "A scan with --output can be resumed."
        note(f"Interrupted before any events were written. {how}")
        raise
