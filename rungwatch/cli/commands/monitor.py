"""`rungwatch monitor`"""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from rungwatch.cli import choices
from rungwatch.cli import live_options as live
from rungwatch.cli.console import say, say_table
from rungwatch.cli.options import ReadOptions, with_read_options
from rungwatch.detection.events import DEFAULT_SENSITIVITY
from rungwatch.live.options import AT_HEIGHT, SILENCE, WatchOptions

if TYPE_CHECKING:
    from rungwatch.live.alerts import Alert

USUAL_EVENTS = Path("monitor-events.csv")


def register(app: typer.Typer) -> None:
    app.command()(monitor)


@with_read_options
def monitor(
    model_file: Annotated[Path, typer.Argument(metavar="MODEL", help="A model that `train` wrote.")],
    source: live.SourceName,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output",
            "-o",
            metavar="EVENTS",
            help=f"A .csv table to add to, with a .jsonl log beside it (live default: {USUAL_EVENTS}).",
        ),
    ] = None,
    alerts: live.Alerts = None,
    heartbeat: live.Heartbeat = None,
    record: Annotated[Path | None, typer.Option(metavar="FILE", help="Also save the skeletons.")] = None,
    pictures: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Save a camera picture of each unsafe action.")
    ] = None,
    sensitivity: choices.Sensitivity = DEFAULT_SENSITIVITY,
    zones: choices.Zones = None,
    at_height: Annotated[
        float, typer.Option(min=0.3, metavar="METRES", help="Losing sight of a person this high is an alarm.")
    ] = AT_HEIGHT,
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
    """Watch a ladder live, with alerts and a dashboard.

    Ctrl+C stops it. It is not a fall detector.
    """
    from rungwatch.capture.sensors import open_sensor
    from rungwatch.detection.model_file import load_model
    from rungwatch.live import running
    from rungwatch.workflows.wording import duration as spoken

    model = load_model(model_file)
    sensor = open_sensor(source, options, speed, max(model.dims))
    events = output or (None if sensor.kind == "replay" else USUAL_EVENTS)
    alerting = ", ".join(template.label for template in model.templates if template.unsafe)
    live.introduce(f"Source: {sensor.source.name}. Alerts for: {alerting or 'no class'}. Ctrl+C stops.")
    if events:
        live.introduce(f"Adding to {events} and {events.with_suffix('.jsonl')}")
    shift = running.monitor(
        model,
        sensor,
        WatchOptions(alerts or (), _show, heartbeat, silence, wait, duration, live.stop_on_signals()),
        events=events,
        record=record,
        pictures=pictures,
        dashboard=None
        if no_dashboard
        else live.dashboard_at(host, port, token, speed > 0 and not no_browser),
        sensitivity=sensitivity,
        at_height=at_height,
        zones=zones,
    )
    say_table(["class", "events"], shift.counts.items())
    say(
        f"Somebody was in view for {spoken(shift.observed)}. Unobserved: {spoken(shift.nobody_in_view)} "
        f"with nobody in view and {spoken(shift.no_frames)} with no frames."
    )
    if shift.recording:
        say(f"Recording: {shift.recording}")


def _show(alert: "Alert") -> None:
    if alert.is_alarm and sys.stdout.isatty():
        print("\a", end="")
    say(str(alert).replace("\n", " "))
