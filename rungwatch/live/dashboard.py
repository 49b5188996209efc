"""The live page: one stream of updates to it, and replays and study commands on request."""

import asyncio
import contextlib
import secrets
from collections.abc import AsyncIterator, Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, Response, StreamingResponse
from starlette.routing import Route

from rungwatch.errors import RungwatchError
from rungwatch.live.feed import TICK
from rungwatch.live.station import Station
from rungwatch.review.motion import encode_motion
from rungwatch.review.pages import render_page
from rungwatch.review.server import LOOPBACK, is_loopback, serve

USUAL_PORT = 8417
SECONDS_BETWEEN_UPDATES = 0.08
MIN_TOKEN_LENGTH = 12


@dataclass(frozen=True)
class Dashboard:
    """Where the page is served."""

    host: str = LOOPBACK
    port: int | None = None
    """None takes the usual port, so that an open page finds a restarted monitor, or else a free one."""
    token: str | None = field(default=None, repr=False)
    """One is made up if the host needs it."""
    on_open: Callable[[str], object] = print
    """Given the address to visit."""

    def __post_init__(self) -> None:
        if self.token is not None and len(self.token) < MIN_TOKEN_LENGTH:
            raise RungwatchError(f"The dashboard's token must have at least {MIN_TOKEN_LENGTH} characters.")


@contextlib.contextmanager
def showing(
    dashboard: Dashboard | None,
    station: Station,
    panel: Callable[[], dict[str, Any]] = dict,
    command: Callable[[str], None] | None = None,
) -> Iterator[None]:
    """Serve the page while the block runs. `panel` adds a monitor's or a study's own state."""
    if dashboard is None:
        yield
        return
    page = _Page(station, panel, command)
    token = dashboard.token or (None if is_loopback(dashboard.host) else secrets.token_urlsafe(16))
    with contextlib.ExitStack() as stack:
        try:
            port = USUAL_PORT if dashboard.port is None else dashboard.port
            url = stack.enter_context(serve(page.routes, dashboard.host, port, token))
        except RungwatchError:
            if dashboard.port is not None:
                raise
            url = stack.enter_context(serve(page.routes, dashboard.host, 0, token))
        stack.callback(page.close)
        dashboard.on_open(url)
        yield


class _Page:
    def __init__(
        self, station: Station, panel: Callable[[], dict[str, Any]], command: Callable[[str], None] | None
    ) -> None:
        self._station, self._panel, self._command = station, panel, command
        self._is_closed = False
        self.routes = [
            Route("/", self._html),
            Route("/updates", self._updates),
            Route("/replay/{number:int}", self._replay),
            Route("/acknowledge/{number:int}", self._acknowledge, methods=["POST"]),
            Route("/study/{command}", self._study, methods=["POST"]),
        ]

    def close(self) -> None:
        self._is_closed = True

    def _html(self, request: Request) -> Response:
        return HTMLResponse(render_page("live/dashboard.html", {}, name=self._station.name))

    def _replay(self, request: Request) -> Response:
        rows = self._station.board.replay(request.path_params["number"])
        if rows is None:
            raise RungwatchError("That event is too old to replay here.")
        return JSONResponse(encode_motion(rows))

    def _acknowledge(self, request: Request) -> Response:
        self._station.acknowledge(request.path_params["number"])
        return Response(status_code=204)

    def _study(self, request: Request) -> Response:
        if self._command is None:
            raise RungwatchError("No study is being recorded.")
        self._command(request.path_params["command"])
        return Response(status_code=204)

    async def _updates(self, request: Request) -> Response:
        # Pushed, not polled: browsers slow a hidden tab's timers to one a minute.
        return StreamingResponse(self._stream(), media_type="text/event-stream")

    async def _stream(self) -> AsyncIterator[bytes]:
        station, sent, is_last = self._station, -1, False
        yield b"retry: 1000\n\n"
        while not is_last:
            is_last, changes = self._is_closed, station.board.changes
            update = station.health() | station.board.view() | self._panel()
            if changes != sent:
                update, sent = update | station.board.lists(), changes
            if is_last:
                update["state"] = "stopped"
            yield b"data: " + JSONResponse(update).body + b"\n\n"
            await self._next_turn()

    async def _next_turn(self) -> None:
        """An update that is made just after one frame does not hold up the next."""
        await asyncio.sleep(SECONDS_BETWEEN_UPDATES)
        is_free = asyncio.Event()
        self._station.after_frame.append(
            partial(asyncio.get_running_loop().call_soon_threadsafe, is_free.set)
        )
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(is_free.wait(), TICK)
