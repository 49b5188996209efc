"""A small web server that answers only the pages it served itself."""

import ipaddress
import secrets
import socket
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from urllib.parse import quote

import uvicorn
from starlette.applications import Starlette
from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import BaseRoute
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from rungwatch.errors import RungwatchError

LOOPBACK = "127.0.0.1"
_HEADERS = {
    "cache-control": "no-store",
    "cross-origin-resource-policy": "same-origin",
    "referrer-policy": "same-origin",
    "x-content-type-options": "nosniff",
    "x-frame-options": "DENY",
}


def is_loopback(host: str) -> bool:
    """Whether only this computer can reach the address."""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


@contextmanager
def serve(
    routes: Sequence[BaseRoute], host: str = LOOPBACK, port: int = 0, token: str | None = None
) -> Iterator[str]:
    """Serve `routes` in the background while the block runs, and yield the address to open.

    Port 0 takes any free port. With a `token`, which any address but loopback needs, only a browser that
    has been given it is answered.
    """
    if not token and not is_loopback(host):
        raise RungwatchError(f"{host}: other computers can reach this address, so it needs a token.")
    is_ipv6 = ":" in host
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if is_ipv6 else socket.AF_INET)
    except (OSError, OverflowError) as error:
        raise RungwatchError(
            f"Cannot listen on {host} port {port} ({error}). "
            "Choose another address or port, or stop the program that is using it."
        ) from error
    port = listener.getsockname()[1]
    app = Starlette(routes=routes, exception_handlers={RungwatchError: _explain})
    config = uvicorn.Config(
        _Guard(app, port, token),
        ws="none",
        lifespan="off",
        log_config=None,
        access_log=False,
        proxy_headers=False,
        timeout_graceful_shutdown=1,
    )
    server = uvicorn.Server(config)
    thread = threading.Thread(target=server.run, args=([listener],), name="web server", daemon=True)
    thread.start()
    name = socket.gethostname() if host in ("0.0.0.0", "::") else f"[{host}]" if is_ipv6 else host
    try:
        yield f"http://{name}:{port}/" + (f"?token={quote(token)}" if token else "")
    finally:
        server.should_exit = True
        thread.join()
        listener.close()


async def _explain(request: Request, error: Exception) -> Response:
    return PlainTextResponse(str(error), 400)


class _Guard:
    """Keeps out other web sites, which a browser lets send requests to this computer."""

    def __init__(self, app: ASGIApp, port: int, token: str | None) -> None:
        self._app, self._port, self._token = app, port, token
        self._cookie = f"rungwatch-{port}"  # Cookies are shared between the ports of a host.

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope)
        refusal = self._refusal(request)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(_HEADERS)
                if self._token and not refusal:
                    cookie = f"{self._cookie}={quote(self._token)}; HttpOnly; SameSite=Strict; Path=/"
                    headers.append("set-cookie", cookie)
            await send(message)

        app = PlainTextResponse(refusal, 403) if refusal else self._app
        await app(scope, receive, send_with_headers)

    def _refusal(self, request: Request) -> str | None:
        host = request.headers.get("host", "")
        if self._token:
            offered = quote(request.query_params.get("token", "")) or request.cookies.get(self._cookie, "")
            if not secrets.compare_digest(offered.encode(), quote(self._token).encode()):
                return "Open the full address that Rungwatch printed, with its token."
        elif not is_loopback(host.removesuffix(f":{self._port}").strip("[]")):
            return "Open the address that Rungwatch printed."
        # Browsers name the origin of every request that can change something.
        own = f"http://{host}"
        if request.headers.get("origin", own if request.method in ("GET", "HEAD") else None) != own:
            return "Requests from other pages are refused."
        return None
