"""One camera picture for each alert. Nothing else in a live run stores pixels."""

from collections import deque
from datetime import datetime
from pathlib import Path

import numpy as np

from rungwatch.detection.events import Event
from rungwatch.errors import RungwatchError, import_extra
from rungwatch.live.appending import unused_path
from rungwatch.storage import atomic_write

SECONDS_APART, KEPT = 0.5, 10


class Pictures:
    """An alert comes after its action, so the last few seconds are kept in memory."""

    def __init__(self, folder: str | Path) -> None:
        self._cv2, self._folder = import_extra("cv2", "video"), Path(folder)
        self._recent: deque[tuple[float, np.ndarray]] = deque(maxlen=KEPT)

    def keep(self, time: float, picture: np.ndarray | None) -> None:
        if picture is not None and (not self._recent or time - self._recent[-1][0] >= SECONDS_APART):
            self._recent.append((time, picture))

    def save(self, event: Event) -> str | None:
        """Write the picture nearest the middle of the action. Return what went wrong, if anything."""
        _, picture = min(self._recent, key=lambda kept: abs(kept[0] - (event.start + event.end) / 2))
        try:
            with atomic_write(unused_path(self._folder / f"{datetime.now():%Y%m%d-%H%M%S}.jpg")) as scratch:
                scratch.write_bytes(self._cv2.imencode(".jpg", picture)[1])
        except RungwatchError as error:
            return str(error)
        return None
