"""`rungwatch doctor`"""

import platform
from typing import TYPE_CHECKING, Annotated

import typer

from rungwatch.cli import live_options as live
from rungwatch.cli.console import note, say
from rungwatch.cli.options import ReadOptions, with_read_options
from rungwatch.errors import RungwatchError
from rungwatch.live.options import WatchOptions
from rungwatch.version import __version__

if TYPE_CHECKING:
    from rungwatch.capture.sensors import Sensor

LOOK_SECONDS, CLIMB_SECONDS = 3.0, 180.0


def register(app: typer.Typer) -> None:
    app.command()(doctor)


@with_read_options
def doctor(
    source: Annotated[str | None, typer.Option(help=f"Try this source: {live.SOURCES}")] = None,
    test_climb: Annotated[
        bool, typer.Option("--test-climb", help="Watch one climb, and say whether the top rung is in view.")
    ] = False,
    alerts: Annotated[
        list[str] | None, typer.Option("--alert", metavar="URL", help="Send a test alert here.")
    ] = None,
    speed: live.Speed = 1.0,
    *,
    options: ReadOptions,
) -> None:
    """Say what is installed, what is missing and what to do; or try a source or an alert URL.

    The exit status is 1 if something that was tried failed.
    """
    from rungwatch.capture.sensors import open_sensor
    from rungwatch.live.alerts import Alert
    from rungwatch.live.checkup import check_installation
    from rungwatch.live.delivery import apprise_receiver

    if test_climb and not source:
        raise typer.BadParameter("--test-climb needs --source.")
    if not source and not alerts:
        say(f"Rungwatch {__version__}, Python {platform.python_version()}, {platform.system()}\n")
        for finding in check_installation(options.models):
            say(f"{'ready  ' if finding.is_ready else 'missing'}  {finding.part}: {finding.detail}")
        say(
            "\nRecordings and the demo need only detection. To try a sensor: rungwatch doctor --source SOURCE"
        )
    for number, url in enumerate(alerts or (), 1):
        receiver = apprise_receiver(url, f"receiver {number}", "Rungwatch: test")
        receiver.send([Alert("warning", "This is a test. Alerts from Rungwatch will come here.")])
        say(f"A test alert was delivered to {receiver.name}.")
    if source:
        _try_source(open_sensor(source, options, speed), test_climb)


def _try_source(sensor: "Sensor", test_climb: bool) -> None:
    from rungwatch.capture.sensors import Reading
    from rungwatch.live.climb_check import ClimbCheck
    from rungwatch.live.station import Station

    name, climb = sensor.source.name, ClimbCheck()
    if test_climb:
        note("Stand on the ground in view, climb to the highest rung that is used, wait 2 s, and come down.")
    watch = WatchOptions(duration=CLIMB_SECONDS if test_climb else LOOK_SECONDS, stop=live.stop_on_signals())
    with Station(sensor, watch) as station:
        for item in station.follow():
            if isinstance(item, Reading) and test_climb:
                climb.take(item)
            if climb.is_over:
                break
    view = station.board.view()
    if station.outage or not view.get("fps"):
        raise RungwatchError(station.outage.reason if station.outage else f"{name}: gave too few frames.")
    tilt = "" if view["tilt"] is None else f", looking down by {view['tilt']:.0f} degrees"
    say(f"{name}: {view['fps']:.0f} frames a second{tilt}. People in view: {len(view['people'])}.")
    if test_climb:
        if problem := climb.problem():
            raise RungwatchError(f"{name}: the test climb failed. {problem}")
        say(
            f"The test climb passed: the climber was in view all the way to about {climb.top:.1f} m and back."
        )
