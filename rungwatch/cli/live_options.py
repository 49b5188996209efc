"""The options and the start-up that monitor, record and doctor share."""

import contextlib
import signal
import sys
import threading
import webbrowser
from typing import TYPE_CHECKING, Annotated
from urllib.parse import quote

import typer

from rungwatch.cli.console import note

if TYPE_CHECKING:
    from rungwatch.live.dashboard import Dashboard

SOURCES = "kinect2, azure, a camera number, a stream URL, - for JSON lines, demo, or a recording to replay."

SourceName = Annotated[
    str, typer.Option("--source", metavar="SOURCE", envvar="RUNGWATCH_SOURCE", help=SOURCES)
]
Speed = Annotated[float, typer.Option(min=0, help="How fast a recording or the demo plays; 0 is flat out.")]
Duration = Annotated[float | None, typer.Option(min=0, metavar="SECONDS", help="Stop after this long.")]
Silence = Annotated[
    float, typer.Option(min=0.5, max=10, metavar="SECONDS", help="No frames for this long is an alarm.")
]
Wait = Annotated[bool, typer.Option("--wait", help="Keep trying a sensor that is absent at the start.")]
Alerts = Annotated[
    list[str] | None,
    typer.Option(
        "--alert",
        metavar="URL",
        envvar="RUNGWATCH_ALERTS",
        help="A webhook or an Apprise URL for chat or mail. May be repeated.",
    ),
]
Heartbeat = Annotated[
    str | None,
    typer.Option(
        metavar="URL",
        envvar="RUNGWATCH_HEARTBEAT",
        help="Call this every minute while watching, for a service that notices when the calls stop.",
    ),
]
NoDashboard = Annotated[bool, typer.Option("--no-dashboard", help="Serve no page.")]
NoBrowser = Annotated[bool, typer.Option("--no-browser", help="Do not open the page.")]
Host = Annotated[str, typer.Option(help="The page's address. Any but loopback needs a token.")]
Port = Annotated[int | None, typer.Option(min=0, max=65535, help="The page's port (default: 8417 if free).")]
Token = Annotated[
    str | None, typer.Option(envvar="RUNGWATCH_TOKEN", help="The page's token (default: made up if needed).")
]


def introduce(text: str) -> None:
    """Output that goes to a full disk must not keep a monitor from starting."""
    with contextlib.suppress(OSError):
        note(text)


def dashboard_at(host: str, port: int | None, token: str | None, may_open: bool) -> "Dashboard":
    from rungwatch.live.dashboard import Dashboard

    def on_open(url: str) -> None:
        shown = url.replace(f"?token={quote(token)}", "?token=YOUR_TOKEN") if token else url
        introduce(f"Dashboard: {shown}")
        if may_open and sys.stderr.isatty():
            threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()

    return Dashboard(host, port, token, on_open)


def stop_on_signals() -> threading.Event:
    """Ctrl+C or a service manager ends the run in good order. A second signal ends it at once."""
    stop = threading.Event()

    def handle(number: int, frame: object) -> None:
        stop.set()
        signal.signal(number, signal.SIG_DFL)

    for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK"):
        number = getattr(signal, name, None)
        if number and signal.getsignal(number) != signal.SIG_IGN:  # As under nohup.
            signal.signal(number, handle)
    return stop
