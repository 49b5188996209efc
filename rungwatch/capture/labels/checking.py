"""Joining labels to their recordings, and checking that they fit."""

import os
from collections import Counter
from dataclasses import replace
from pathlib import Path
from statistics import median

import numpy as np

from rungwatch.capture.files import read_recording
from rungwatch.capture.labels.names import folded
from rungwatch.capture.labels.reading import LabelFile, LabelPaths, read_label_files
from rungwatch.capture.options import DEFAULT_OPTIONS, ReadOptions
from rungwatch.errors import RungwatchError
from rungwatch.progress import Progress, silent
from rungwatch.skeleton.labels import UNREVIEWED, Label, LabelledRecording, Span
from rungwatch.skeleton.recording import NOBODY, Recording

MAX_OVERHANG = 1.5
"""Seconds by which an action may overrun an end of its recording. The rest is cut off."""
POINT_MARGIN = 2.0
"""Seconds left unreviewed on each side of a point event, whose length nobody gave."""
LONGEST_CLIP = 30.0
"""Seconds. A longer file that has timed actions too is not itself one example."""
_SUSPECT_LENGTH = 6
"""Times the median of its class. A misplaced decimal point usually gives more."""
_PASSING_SHARE = 0.1
"""A track seen for less than this share of the main one's frames is a flicker, and not a second person."""


def load_labelled(
    paths: LabelPaths, options: ReadOptions = DEFAULT_OPTIONS, progress: Progress = silent
) -> list[LabelledRecording]:
    """Each recording that the labels list, with its actions and unreviewed time.

    Several files' rows about one recording are merged.
    """
    by_recording: dict[str, list[LabelFile]] = {}
    for file in read_label_files(paths, options):
        if file.format == "events":
            raise RungwatchError(
                f"{file.path}: holds a scan's events, and a model always agrees with its own. If you have "
                "corrected them, remove the columns 'score' and 'unsafe'."
            )
        by_name: dict[str, list[Label]] = {}
        for label in file.labels:
            by_name.setdefault(label.recording, []).append(label)
        for name, labels in by_name.items():
            if not Path(name).exists():
                fix = (
                    "Put it beside the labels, or pass --recording"
                    if file.is_timed_by_video
                    else "Paths are relative to the labels file"
                )
                raise RungwatchError(f"{file.path}: is about {name}, which does not exist. {fix}.")
            by_recording.setdefault(os.path.realpath(name), []).append(replace(file, labels=labels))
    if not by_recording:
        raise RungwatchError(f"{paths}: holds no labels. Add a row for each example.")
    loaded = []
    for done, files in enumerate(by_recording.values()):
        progress("Reading recordings", done / len(by_recording))
        recording = read_recording(files[0].labels[0].recording, options)
        labels = [label for file in files for label in _on_its_clock(file, recording)]
        loaded.append(
            check_labels(recording, labels, " or ".join(dict.fromkeys(file.path for file in files)))
        )
    return _with_long_examples_noted(loaded)


def _with_long_examples_noted(loaded: list[LabelledRecording]) -> list[LabelledRecording]:
    """One mistyped time teaches its class everything else that happens within it."""
    lengths: dict[str, list[float]] = {}
    for span in (span for item in loaded for span in item.actions):
        lengths.setdefault(span.label, []).append(span.end - span.start)
    usual = {label: median(own) for label, own in lengths.items()}
    noted = []
    for item in loaded:
        notes = [
            f"The {span.label} from {span.start:.1f} s to {span.end:.1f} s is far longer than the usual "
            f"{usual[span.label]:.1f} s. Check its times: one slip can spoil the class."
            for span in item.actions
            if span.end - span.start > _SUSPECT_LENGTH * usual[span.label]
        ]
        noted.append(replace(item, recording=_noted(item.recording, notes)))
    return noted


def _noted(recording: Recording, notes: list[str]) -> Recording:
    source = recording.source
    return replace(recording, source=replace(source, notes=(*source.notes, *dict.fromkeys(notes))))


def _on_its_clock(file: LabelFile, recording: Recording) -> list[Label]:
    """Times from the start of a video are moved on if they end before the recording's clock begins."""
    first = float(recording.time[0])
    if not file.is_timed_by_video or any(row.end is not None and row.end > first for row in file.labels):
        return file.labels
    return [
        row
        if row.start is None or row.end is None
        else replace(row, start=row.start + first, end=row.end + first)
        for row in file.labels
    ]


def check_labels(recording: Recording, labels: list[Label], where: str) -> LabelledRecording:
    """Give each label its times and its track. `where` names the labels file in messages."""
    first, last = float(recording.time[0]), float(recording.time[-1])
    actions, unreviewed, points, is_clip = [], [], 0, False
    notes, people = list[str](), recording.people
    has_timed_actions = any(row.start is not None and row.label not in (None, UNREVIEWED) for row in labels)
    for row in dict.fromkeys(labels):
        if row.label is None:
            continue
        start, end = (first, last) if row.start is None or row.end is None else (row.start, row.end)
        is_point = start == end and row.start is not None
        about = f"{where}: '{row.label}' from {start:.10g} s to {end:.10g} s in {recording.source.name}"
        if row.label == UNREVIEWED or is_point:
            # On another clock it would be dropped, and time that nobody watched would pass as ordinary.
            if end < first - MAX_OVERHANG:
                raise _outside(about, start, end, first, last)
            points, margin = points + is_point, POINT_MARGIN * is_point
            person = row.person and _track(row.person, people)
            if row.person and not person:
                notes.append(f"No track is named '{row.person}', so its unreviewed time is everybody's.")
            if start - margin < last and end + margin > first:
                unreviewed.append(
                    Span(UNREVIEWED, max(start - margin, first), min(end + margin, last), person)
                )
            continue
        if row.start is None and has_timed_actions and last - first > LONGEST_CLIP:
            raise RungwatchError(
                f"{where}: a '{row.label}' in {recording.source.name} has no times, which would make all "
                f"{last - first:.0f} s of it one example. Give that row a start and an end."
            )
        if start >= last or end <= first or start < first - MAX_OVERHANG or end > last + MAX_OVERHANG:
            raise _outside(about, start, end, first, last)
        start, end = max(start, first), min(end, last)
        actions.append(
            Span(row.label, start, end, _performer(recording, row.person, start, end, about), row.subject)
        )
        is_clip |= row.start is None
    if points:
        notes.append(
            f"{points} point events have no length, so {POINT_MARGIN:g} s on each side count as unreviewed."
        )
    subject = next((row.subject for row in labels if row.subject), None)
    return LabelledRecording(_noted(recording, notes), tuple(actions), tuple(unreviewed), subject, is_clip)


def _outside(about: str, start: float, end: float, first: float, last: float) -> RungwatchError:
    if start % 60 == end % 60 == 0 and first <= start / 60 < end / 60 <= last:
        fix = "A spreadsheet takes 1:12 for hours and minutes: type 1:12.0, or seconds"
    elif end < first and end <= last - first + MAX_OVERHANG:
        fix = f"Give times on the recording's own clock: to times from its start, add {first:.13g}"
    else:
        fix = "Give times on the recording's own clock, in seconds"
    return RungwatchError(
        f"{about} lies outside the recording, which runs from {first:.10g} s to {last:.10g} s. {fix}."
    )


def _track(named: str, people: list[str]) -> str | None:
    return (
        named if named in people else next((each for each in people if folded(each) == folded(named)), None)
    )


def _performer(recording: Recording, named: str | None, start: float, end: float, about: str) -> str:
    during = recording.between(start, end)
    seen = Counter(during.person[~np.isnan(during.positions[:, :, 0]).all(axis=1)].tolist())
    seen.pop(NOBODY, None)
    if named:
        people = list(seen) or recording.people
        if person := _track(named, people):
            return person
        raise RungwatchError(
            f"{about} names the person '{named}', who is not in view then. "
            f"Name one of the tracks {', '.join(people[:10]) or '(there are none)'}; "
            "who performed goes in 'subject'."
        )
    if not seen:
        # The sensor lost them. The action still happened, and must count as missed.
        rows = np.flatnonzero(recording.person != NOBODY)
        if not len(rows):
            raise RungwatchError(f"{about}: nobody is seen in that recording. Remove the label or the file.")
        return str(recording.person[rows[np.abs(recording.time[rows] - start).argmin()]])
    (main, most), *others = seen.most_common()
    moments = during.time[during.person == main]
    for other, count in others:
        # A track that only takes over from the main one is the same worker, found again.
        times = during.time[during.person == other]
        if count > _PASSING_SHARE * most and times[0] <= moments[-1] and times[-1] >= moments[0]:
            raise RungwatchError(
                f"{about} has several people in view ({', '.join(list(seen)[:10])}). "
                "Say which one in a 'person' column; rungwatch label shows who is who."
            )
    return main
