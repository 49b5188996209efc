"""`rungwatch record`"""

import os
import sys
import threading
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from rungwatch.cli import live_options as live
from rungwatch.cli.console import note, say, say_table
from rungwatch.cli.options import ReadOptions, with_read_options
from rungwatch.errors import RungwatchError
from rungwatch.live.options import SILENCE, TAKES, WatchOptions

if TYPE_CHECKING:
    from rungwatch.live.alerts import Alert
    from rungwatch.live.study import Study

KEYS = {b"": "next", b"r": "retake", b"s": "skip", b"q": "quit"}


def register(app: typer.Typer) -> None:
    app.command()(record)


@with_read_options
def record(
    source: live.SourceName,
    output: Annotated[
        Path, typer.Option("--output", "-o", help="A .csv, .csv.gz or .parquet file; for a study, a folder.")
    ],
    subject: Annotated[
        str | None, typer.Option(metavar="NAME", help="Run a study: prompt this person for examples.")
    ] = None,
    classes: Annotated[
        str | None,
        typer.Option(metavar="A,B", help="What to prompt for (default: seven ladder actions and ordinary)."),
    ] = None,
    takes: Annotated[int, typer.Option(min=1, help="Examples of each class from each subject.")] = TAKES,
    labels: Annotated[
        Path | None, typer.Option(help="The labels file to add to (default: labels.csv in the folder).")
    ] = None,
    alerts: live.Alerts = None,
    silence: live.Silence = SILENCE,
    wait: live.Wait = False,
    speed: live.Speed = 1.0,
    duration: live.Duration = None,
    no_dashboard: live.NoDashboard = False,
    no_browser: live.NoBrowser = False,
    host: live.Host = "127.0.0.1",
    port: live.Port = None,
    token: live.Token = None,
    *,
    options: ReadOptions,
) -> None:
    """Save a live source, or collect labelled examples from it.

    Only skeletons are saved, and no earlier file is overwritten. Ctrl+C stops it.
    """
    from rungwatch.capture.sensors import open_sensor
    from rungwatch.live import running
    from rungwatch.live.dashboard import showing
    from rungwatch.live.station import Station
    from rungwatch.live.study import PROMPTS, LabelsFile, Study

    if subject is None and (classes or labels):
        raise typer.BadParameter("--classes and --labels belong to a study, which needs --subject.")
    if subject is not None and source == "-" and no_dashboard:
        raise typer.BadParameter("With frames on standard input, a study is run from the dashboard.")
    if subject is not None and (output.is_file() or output.suffix.lower() in (".csv", ".gz", ".parquet")):
        raise RungwatchError(f"{output}: a study saves a file for each take, so name a folder.")
    sensor = open_sensor(source, options, speed)
    watch = WatchOptions(alerts or (), _show, None, silence, wait, duration, live.stop_on_signals())
    dashboard = None if no_dashboard else live.dashboard_at(host, port, token, speed > 0 and not no_browser)
    note(f"Source: {sensor.source.name}. Ctrl+C stops.")
    if subject is None:
        say(f"Recording: {running.record(sensor, output, watch, dashboard=dashboard)}")
        return

    labels_file = LabelsFile(labels or output / "labels.csv")
    with Station(sensor, watch) as station:
        names = classes.split(",") if classes else list(PROMPTS)
        study = Study(station, output, subject, names, takes, labels_file, note)
        with showing(dashboard, station, study.panel, study.command):
            if sensor.kind != "pipe":
                threading.Thread(target=_read_keys, args=(study,), daemon=True).start()
            study.run()
    say_table(["class", "takes"], study.kept.items())
    say(f"Labels: {labels_file.path}")


def _show(alert: "Alert") -> None:
    if alert.kind != "stopped":  # The command's own last line says so.
        note(str(alert))


def _read_keys(study: "Study") -> None:
    # Not sys.stdin: Python aborts at exit if a thread is still waiting on that.
    for line in os.fdopen(sys.stdin.fileno(), "rb", closefd=False):
        if command := KEYS.get(line.strip().lower()):
            study.command(command)
