"""Getting alerts to their receivers, each on its own thread, so that none can hold up detection."""

import logging
import re
import threading
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from rungwatch.errors import RungwatchError, import_extra
from rungwatch.live.alerts import Alert

FIRST_RETRY, LAST_RETRY = 1.0, 30.0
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
            except Exception as error:
                logging.getLogger(__name__).warning("%s\nThis alert could not be shown: %r", alert, error)

    return Receiver("on_alert", send)


def apprise_receiver(url: str, number: int, title: str) -> Receiver:
    """A webhook, chat room or mailbox. A plain web address that Apprise does not know is sent JSON."""
    apprise = import_extra("apprise", "alerts")
    logging.getLogger(apprise.LOGGER_NAME).propagate = False  # Its messages quote URLs.
    service = apprise.Apprise()
    if not (service.add(url) or (url.startswith("http") and service.add(re.sub("^http", "json", url)))):
        raise RungwatchError(
            f"Alert URL {number} is not one that Apprise can use (it is not shown, as it may hold a secret). "
            "Use a web address, or a form such as mailtos://user:password@host or slack://TOKEN/channel."
        )
    name = f"receiver {number} ({service[0].service_name})"

    def send(alerts: Sequence[Alert]) -> None:
        lines = [str(alert) for alert in alerts[-MAX_IN_ONE_MESSAGE:]]
        if len(alerts) > len(lines):
            lines.insert(0, f"{len(alerts) - len(lines)} earlier alerts are in the event log.")
        kind = apprise.NotifyType.WARNING if any(a.is_alarm for a in alerts) else apprise.NotifyType.INFO
        if not service.notify("\n".join(lines), title, kind, body_format=apprise.NotifyFormat.TEXT):
            raise RungwatchError(f"{name} did not accept the alert. Check its URL and the network.")

    return Receiver(name, send)


class Courier:
    """Keeps trying one receiver. Alerts that pile up meanwhile go together, in order."""

    def __init__(self, receiver: Receiver) -> None:
        self.name, self._send = receiver.name, receiver.send
        self.delivered = self.failures = 0
        """Alerts that arrived, and attempts that have failed since the last one did."""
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
                self.delivered, self.failures, self._sending = self.delivered + len(self._sending), 0, []
            except Exception:
                self.failures += 1
                self._closing.wait(min(FIRST_RETRY * 2 ** min(self.failures - 1, 10), LAST_RETRY))
                self._posted.set()
            if is_last:
                return
