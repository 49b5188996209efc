"""What the report's script is given: the recordings, their moments, and the templates."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rungwatch.capture.labels.table import relative_path
from rungwatch.detection.model import Model
from rungwatch.detection.scoring import Outcome
from rungwatch.detection.spans import seconds
from rungwatch.progress import Progress
from rungwatch.review.footage import FootageChoice
from rungwatch.review.moments import Moment, encode_moment, moments_of, sample, unflagged
from rungwatch.review.motion import encode_spans, encode_template
from rungwatch.review.replays import encode_replay, excerpts, played
from rungwatch.review.tracks import curve_step, encode_people
from rungwatch.skeleton.labels import UNREVIEWED, LabelledRecording
from rungwatch.workflows.scanning import Scan

MOST_SECONDS_REPLAYED = 24_000
"""About 12 MB for one person. The moments beyond it are listed, but cannot be played."""


@dataclass(frozen=True)
class Entry:
    """One recording of a report."""

    scan: Scan
    model: Model
    original: Scan
    """The scan under its real name, which the page may not be allowed to show."""
    truth: LabelledRecording | None = None
    outcomes: Sequence[Outcome] = ()


def report_data(
    entries: Sequence[Entry], folder: Path, footage: FootageChoice, names: bool, progress: Progress
) -> dict[str, Any]:
    """With `names`, the page can export verdicts as a labels file for `folder`."""
    models = list(dict.fromkeys(entry.model for entry in entries))
    pieces = [unflagged(entry.scan, entry.truth.actions if entry.truth else ()) for entry in entries]
    moments = [
        sorted([*moments_of(entry.scan, entry.outcomes), *drawn], key=lambda moment: moment.start)
        for entry, drawn in zip(entries, sample(pieces), strict=True)
    ]
    replayed, step = _within_budget(entries, moments), curve_step([entry.scan for entry in entries])
    recordings, done, total = [], 0, sum(map(len, replayed))
    for entry, own, wanted in zip(entries, moments, replayed, strict=True):
        scan, replays = entry.scan, {}
        for moment, excerpt in excerpts(scan.chunks() if wanted else (), wanted):
            progress("Writing the report", (done := done + 1) / total)
            if replay := encode_replay(entry.model, excerpt, moment):
                replays[moment] = replay
        spans = [(replay["motion"]["start"], replay["motion"]["end"]) for replay in replays.values()]
        for replay, mp4 in zip(replays.values(), footage.excerpts(entry.original, spans), strict=False):
            progress("Copying footage", done / total)
            replay["mp4"] = mp4
        recordings.append(
            {
                "name": scan.name,
                "path": relative_path(scan.name, folder) if names else None,
                "link": footage.link(entry.original, folder),
                "isVideo": scan.source.format == "video",
                "started": scan.source.started and scan.source.started.replace(tzinfo=None).isoformat(),
                "start": scan.start,
                "end": scan.end,
                "observed": encode_spans(scan.observed),
                "isPartial": scan.error is not None,
                "model": models.index(entry.model),
                "people": encode_people(entry.model, scan, step),
                "labels": entry.truth and _label_rows(entry.truth),
                "moments": [encode_moment(moment) | {"replay": replays.get(moment)} for moment in own],
            }
        )
    return {
        "recordings": recordings,
        "unflagged": sum(map(seconds, pieces)),
        "models": [
            [{"label": t.label, "unsafe": t.unsafe, "motion": encode_template(t)} for t in model.templates]
            for model in models
        ],
    }


def _label_rows(truth: LabelledRecording) -> list[dict[str, Any]]:
    rows = [
        vars(span) | {"subject": span.subject or truth.subject}
        for span in (*truth.actions, *truth.unreviewed)
    ]
    if truth.is_clip:
        return [row | {"isWhole": row["label"] != UNREVIEWED} for row in rows]
    return rows or [{"label": None, "start": None, "end": None, "person": None, "subject": truth.subject}]


def _within_budget(entries: Sequence[Entry], moments: Sequence[Sequence[Moment]]) -> list[list[Moment]]:
    """Samples and errors first, then unsafe events and then safe ones, the surest first."""

    def rank(placed: tuple[int, Moment]) -> tuple[bool, bool, bool, float]:
        number, moment = placed
        is_safe = any(t.label == moment.label and not t.unsafe for t in entries[number].model.templates)
        return moment.kind != "sample", moment.kind in ("event", "hit"), is_safe, -(moment.score or 0)

    kept: list[list[Moment]] = [[] for _ in entries]
    left = float(MOST_SECONDS_REPLAYED)
    for number, moment in sorted(((n, m) for n, own in enumerate(moments) for m in own), key=rank):
        if (cost := seconds([played(moment)])) <= left:
            kept[number].append(moment)
            left -= cost
    return kept
