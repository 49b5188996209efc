"""Which time went unobserved, worked out as the stream runs."""

from collections.abc import Callable, Iterable
from typing import Literal

from rungwatch.detection.detector import Sighting
from rungwatch.skeleton.cleaning import MAX_GAP

Reason = Literal["nobody_in_view", "no_frames"]


class Coverage:
    """Reports each span when it ends. Gaps that the detector bridges are not spans."""

    def __init__(self, report: Callable[[float, float, Reason], None]) -> None:
        self._report = report
        self.observed = 0.0
        """Seconds with somebody in view."""
        self.unobserved: dict[Reason, float] = {"nobody_in_view": 0.0, "no_frames": 0.0}
        self._reached: float | None = None

    def saw(self, since: float, sightings: Iterable[Sighting]) -> None:
        """Take the sightings known after a chunk that began at `since`."""
        reached = since if self._reached is None else self._reached
        for sighting in sorted(sightings, key=lambda sighting: sighting.start):
            if sighting.start - reached > MAX_GAP:
                self._span(reached, sighting.start, "nobody_in_view")
                reached = sighting.start
            self.observed += max(sighting.end - reached, 0)
            reached = max(reached, sighting.end)
        self._reached = reached

    def no_frames(self, start: float, end: float) -> None:
        self.close(start)
        self._span(start, end, "no_frames")
        self._reached = end

    def close(self, last_frame: float) -> None:
        if self._reached is not None and last_frame - self._reached > MAX_GAP:
            self._span(self._reached, last_frame, "nobody_in_view")
        self._reached = last_frame

    def _span(self, start: float, end: float, reason: Reason) -> None:
        self.unobserved[reason] += end - start
        self._report(start, end, reason)
