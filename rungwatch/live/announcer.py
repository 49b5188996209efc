"""Telling everybody about an alert, and remembering which faults have been told and still last."""

import time
from collections.abc import Callable
from typing import Any

from rungwatch.live.alerts import Alert
from rungwatch.live.delivery import Courier, apprise_receiver, function_receiver
from rungwatch.live.options import WatchOptions

LAST_DELIVERY_SECONDS = 8.0
SECONDS_BETWEEN_HEARTBEATS = 60.0


class Announcer:
    def __init__(self, name: str, watch: WatchOptions, note: Callable[[Alert], None]) -> None:
        """`note` is given each alert before anybody is told."""
        self._note, title = note, f"Rungwatch: {name}"
        urls = [watch.alerts] if isinstance(watch.alerts, str) else watch.alerts
        receivers = [apprise_receiver(url, f"receiver {n}", title) for n, url in enumerate(urls, 1)]
        heartbeat = [apprise_receiver(watch.heartbeat, "heartbeat", title)] if watch.heartbeat else []
        self._remote, self._heartbeat = list(map(Courier, receivers)), list(map(Courier, heartbeat))
        self._local = [Courier(function_receiver(watch.on_alert))] if watch.on_alert else []
        self.faults: dict[object, Alert] = {}
        self._beat_at = -float("inf")

    def announce(self, alert: Alert) -> None:
        """Warnings stay on this computer: some are about the receivers themselves."""
        self._note(alert)
        for courier in self._local if alert.kind == "warning" else self._local + self._remote:
            courier.post(alert)

    def begin_fault(self, key: object, alert: Alert) -> None:
        """Announce a fault, unless it is already known."""
        if key not in self.faults:
            self.faults[key] = alert
            self.announce(alert)

    def end_fault(self, key: object, alert: Alert) -> None:
        """Announce that a fault is over, if there was one."""
        if self.faults.pop(key, None):
            self.announce(alert)

    def beat(self) -> None:
        """Say that all is well, unless that was said lately."""
        if time.monotonic() - self._beat_at >= SECONDS_BETWEEN_HEARTBEATS:
            self._beat_at = time.monotonic()
            for courier in self._heartbeat:
                if not courier.undelivered:
                    courier.post(Alert("heartbeat", "Watching."))

    def check_receivers(self) -> None:
        for courier in self._remote + self._heartbeat:
            if problem := courier.problem:
                self.begin_fault(courier, Alert("warning", f"{problem} It is being tried again."))
            elif courier in self.faults:
                self.end_fault(courier, Alert("warning", f"Delivery to {courier.name} works again."))

    def receivers(self) -> list[dict[str, Any]]:
        return [
            {"name": c.name, "delivered": c.delivered, "waiting": c.undelivered, "failing": bool(c.problem)}
            for c in self._remote + self._heartbeat
        ]

    def close(self) -> None:
        """Give what is waiting one last chance, and say what is left."""
        deadline = time.monotonic() + LAST_DELIVERY_SECONDS
        for courier in self._remote + self._heartbeat:
            courier.close()
        for courier in self._remote:
            if left := courier.wait(deadline - time.monotonic()):
                self.announce(Alert("warning", f"Alerts that never reached {courier.name}: {left}."))
        for courier in self._local:
            courier.close()
            courier.wait(LAST_DELIVERY_SECONDS)
