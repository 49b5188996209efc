"""How long each worker spent at each activity, in all and hour by hour."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date

import polars as pl

from rungwatch.detection.events import Event
from rungwatch.wearables.prediction import Prediction, moment

HOUR = 3600


@dataclass(frozen=True, eq=False)
class Timesheet:
    """One worker's time, in seconds."""

    worker: str
    predictions: Sequence[Prediction]

    @property
    def spans(self) -> Iterator[Event]:
        return (span for prediction in self.predictions for span in prediction.spans)

    @property
    def activities(self) -> dict[str, float]:
        """The longest first."""
        totals: dict[str, float] = defaultdict(float)
        for span in self.spans:
            totals[span.label] += span.end - span.start
        return dict(sorted(totals.items(), key=lambda item: -item[1]))

    @property
    def observed(self) -> float:
        return sum(span.end - span.start for span in self.spans)

    @property
    def not_recommended(self) -> float:
        return sum(span.end - span.start for span in self.spans if span.unsafe)

    @property
    def unobserved(self) -> float:
        return sum(prediction.unobserved for prediction in self.predictions)

    def hours(self) -> dict[tuple[date | str, int], dict[str, float]]:
        """Seconds at each activity, by day and hour. An undated recording is a day that starts at hour 0."""
        cells: dict[tuple[date | str, int], dict[str, float]] = defaultdict(lambda: defaultdict(float))
        for prediction in self.predictions:
            for span in prediction.spans:
                time = span.start
                while time < span.end:
                    day, hour, left = _hour_at(prediction, time)
                    cells[day, hour][span.label] += min(left, span.end - time)
                    time += max(left, 1e-3)
        return cells


def timesheets(predictions: Iterable[Prediction]) -> list[Timesheet]:
    by_worker: dict[str, list[Prediction]] = {}
    for prediction in predictions:
        by_worker.setdefault(prediction.worker, []).append(prediction)
    return [Timesheet(worker, own) for worker, own in by_worker.items()]


def timesheet_frame(sheets: Iterable[Timesheet]) -> pl.DataFrame:
    """A row for each worker and activity, and one with no label for a worker's unobserved time."""
    rows: list[tuple[str, str | None, float, bool | None]] = []
    for sheet in sheets:
        flagged = {span.label for span in sheet.spans if span.unsafe}
        rows += [(sheet.worker, name, time, name in flagged) for name, time in sheet.activities.items()]
        if sheet.unobserved:
            rows.append((sheet.worker, None, sheet.unobserved, None))
    schema = pl.Schema(
        {"worker": pl.String, "label": pl.String, "seconds": pl.Float64, "not_recommended": pl.Boolean}
    )
    return pl.DataFrame(rows, schema, orient="row").with_columns(pl.col("seconds").round(1))


def _hour_at(prediction: Prediction, time: float) -> tuple[date | str, int, float]:
    """The day, the hour, and the seconds that are left of it."""
    if prediction.zero is None:
        hour, into = divmod(time - prediction.start, HOUR)
        return prediction.recording, int(hour), HOUR - into
    now = moment(prediction.zero, time)
    return now.date(), now.hour, HOUR - now.minute * 60 - now.second - now.microsecond / 1e6
