"""Settings of a live run. The commands show these defaults in their help, so nothing heavy is imported."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rungwatch.live.alerts import Alert

SILENCE = 3.0
AT_HEIGHT = 0.8
"""Metres above the ground: about the third rung."""
TAKES = 25


@dataclass(frozen=True)
class WatchOptions:
    """How a source is kept under watch, and who is told."""

    alerts: Sequence[str] = field(default=(), repr=False)
    """Web addresses or Apprise URLs."""
    on_alert: "Callable[[Alert], object] | None" = None
    """Called on a thread of its own."""
    heartbeat: str | None = field(default=None, repr=False)
    """A URL that is called every minute while watching, for a service that notices when the calls stop."""
    silence: float = SILENCE
    """Seconds without a frame that count as not watching."""
    wait: bool = False
    """Keep trying a device that is absent at the start."""
    duration: float | None = None
    """Seconds on the source's clock after which to stop."""
    stop: threading.Event = field(default_factory=threading.Event)
    """Set it from any thread to end the run in good order."""
