"""Getting alerts to their receivers, each on its own thread, so that none can hold up detection."""

import logging
import threading
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from rungwatch.errors import RungwatchError, import_extra
from rungwatch.live.alerts import Alert

FIRST_RETRY, LAST_RETRY = 1.0, 30.0
ANSWER_SECONDS = 30.0
"""With Apprise's own 4 s, a slow receiver would be sent the same alert again and again."""
MAX_WAITING = 10_000
MAX_IN_ONE_MESSAGE = 20


@dataclass(frozen=True)
class Receiver:
    name: str
    """Shown and logged, so it holds no secret."""
    send: Callable[[Sequence[Alert]], object]
    """Raises if the alerts did not arrive."""


def function_receiver(call: Callable[[Alert], object]) -> Receiver:
    """A call that raises is logged and not repeated, so that it cannot hold back later alerts."""

    def send(alerts: Sequence[Alert]) -> None:
        for alert in alerts:
            try:
                call(alert)
            except (Exception, SystemExit) as error:
                logging.getLogger(__name__).warning("%s\nThis alert could not be shown: %r", alert, error)

    return Receiver("on_alert", send)


def apprise_receiver(url: str, role: str, title: str) -> Receiver:
    """A webhook, chat room or mailbox. A plain web address that Apprise does not know is sent JSON."""
    apprise = import_extra("apprise", "alerts")
    logging.getLogger(apprise.LOGGER_NAME).propagate = False  # Its messages quote URLs.
    service = apprise.Apprise()
    if not (service.add(url) or (url.startswith(("http:", "https:")) and service.add(_json_url(url)))):
        raise RungwatchError(
            f"The URL of {role} is not one that Apprise can use (it is not shown, as it may hold a secret). "
            "Use a web address, or a form such as mailtos://user:password@host or slack://TOKEN/channel."
        )
    name = f"{role} ({service[0].service_name})"
    for server in service:
        server.socket_read_timeout = max(server.socket_read_timeout, ANSWER_SECONDS)

    def send(alerts: Sequence[Alert]) -> None:
        lines = [str(alert) for alert in alerts[-MAX_IN_ONE_MESSAGE:]]
        if len(alerts) > len(lines):
            lines.insert(0, f"{len(alerts) - len(lines)} earlier alerts are in the event log.")
        kind = apprise.NotifyType.WARNING if any(a.is_alarm for a in alerts) else apprise.NotifyType.INFO
        if not service.notify("\n".join(lines), title, kind, body_format=apprise.NotifyFormat.TEXT):
            raise RungwatchError(f"Delivery to {name} failed. Check its URL and the network.")

    return Receiver(name, send)


def _json_url(url: str) -> str:
    """Apprise passes on only those query parameters whose names begin with a minus."""
    address, _, query = url.partition("?")
    return f"json{address.removeprefix('http')}?{'&'.join(f'-{pair}' for pair in query.split('&') if pair)}"


class Courier:
    """Keeps trying one receiver. Alerts that pile up meanwhile go together, in order."""

    def __init__(self, receiver: Receiver) -> None:
        self.name, self._send = receiver.name, receiver.send
        self.delivered = self._failures = 0
        self.problem: str | None = None
        """Why the last attempt failed, until one succeeds."""
        self._waiting: deque[Alert] = deque(maxlen=MAX_WAITING)
        self._sending: list[Alert] = []
        self._posted, self._closing = threading.Event(), threading.Event()
        self._thread = threading.Thread(target=self._deliver, name=receiver.name, daemon=True)
        self._thread.start()

    @property
    def undelivered(self) -> int:
        return len(self._waiting) + len(self._sending)

    def post(self, alert: Alert) -> None:
        self._waiting.append(alert)
        self._posted.set()

    def close(self) -> None:
        """Begin one last attempt."""
        self._closing.set()
        self._posted.set()

    def wait(self, seconds: float) -> int:
        """Give the last attempt this long, and return how many alerts are left."""
        self._thread.join(max(seconds, 0))
        return self.undelivered

    def _deliver(self) -> None:
        while self._posted.wait():
            self._posted.clear()
            is_last = self._closing.is_set()
            taken = [self._waiting.popleft() for _ in range(len(self._waiting))]
            self._sending = (self._sending + taken)[-MAX_WAITING:]
            try:
                if self._sending:
                    self._send(self._sending)
                self.delivered += len(self._sending)
                self._sending, self._failures, self.problem = [], 0, None
            except Exception as error:
                # Another library's message may quote the URL.
                is_own = isinstance(error, RungwatchError)
                self.problem = str(error) if is_own else f"Delivery to {self.name} failed."
                self._closing.wait(min(FIRST_RETRY * 2 ** min(self._failures, 10), LAST_RETRY))
                self._failures += 1
                self._posted.set()
            if is_last:
                return
