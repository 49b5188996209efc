"""Labelled recordings, read and put on one clock."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import tzinfo
from functools import partial
from pathlib import Path
from statistics import median

from rungwatch.capture.labels import class_name, read_labels
from rungwatch.errors import RungwatchError
from rungwatch.progress import Progress, silent
from rungwatch.skeleton.labels import UNREVIEWED, Label
from rungwatch.wearables.channels import Channel, groups_of
from rungwatch.wearables.parallel import results_on_cores
from rungwatch.wearables.readers import Recording, vtt
from rungwatch.wearables.recipe import FEWEST_SAMPLES, Aligned, Recipe
from rungwatch.wearables.settings import Settings
from rungwatch.wearables.units import usual_units

OTHER = "other"
"""The class of time that has no label."""
Labels = str | Path | Iterable[str | Path | Label]


@dataclass(frozen=True, eq=False)
class Session:
    aligned: Aligned
    labels: Sequence[Label]
    subject: str | None


@dataclass(frozen=True, eq=False)
class Study:
    settings: Settings
    recipe: Recipe
    sessions: Sequence[Session]
    notes: Sequence[str]

    def of_places(self, places: Sequence[str]) -> "Study":
        """As if only the sensors at `places` had been worn."""
        rows = [row for row, channel in enumerate(self.recipe.channels) if channel.place in places]
        sessions = []
        for session in self.sessions:
            stretches = [replace(s, values=s.values[rows]) for s in session.aligned.stretches]
            sessions.append(replace(session, aligned=replace(session.aligned, stretches=stretches)))
        channels = tuple(self.recipe.channels[row] for row in rows)
        return replace(self, recipe=replace(self.recipe, channels=channels), sessions=sessions)


def read_study(
    labels: Labels,
    settings: Settings,
    recipe: Recipe | None = None,
    zone: tzinfo | None = None,
    progress: Progress = silent,
) -> Study:
    """With a model's `recipe`, recordings are read as that model reads them."""
    rows = _by_recording(read_wearable_labels(labels))
    recordings = [Recording(name, zone) for name in rows]
    is_new = recipe is None
    notes: list[str] = []
    if recipe is None:
        channels, notes = _channels(recordings, settings)
        recipe = Recipe.chosen(settings, channels, recordings[0].read(channels))
    reads = [partial(_read, recipe, recording) for recording in recordings]
    aligned = results_on_cores(reads, "Reading", progress)
    sessions = [
        _session(one, rows[recording.name]) for one, recording in zip(aligned, recordings, strict=True)
    ]
    if is_new:
        names = sorted({row.label or OTHER for listed in rows.values() for row in listed} - {UNREVIEWED})
        settings = settings.completed(names)
        recipe = replace(recipe, units=usual_units([one.stretches for one in aligned], recipe.channels))
        if recipe.by_span:
            recipe = replace(recipe, window=(usual := _usual_span(sessions, recipe)), step=usual)
    workers: dict[str, list[Aligned]] = {}
    for session in sessions:
        workers.setdefault(session.subject or session.aligned.name, []).append(session.aligned)
    for own in workers.values():
        recipe.normalise(own)
    return Study(settings, recipe, sessions, [*notes, *(note for one in aligned for note in one.notes)])


def read_wearable_labels(labels: Labels) -> list[Label]:
    """Labels tables as everywhere else, or VTT-ConIoT folders, whose files' names are their labels."""
    rows, files = [], []
    for given in [labels] if isinstance(labels, str | Path) else labels:
        if isinstance(given, Label):
            rows.append(replace(given, label=class_name(given.label or "") or None))
        elif Path(given).is_dir() and not any(Path(given).glob("[Ll]abels.*")):
            rows += vtt.folder_labels(Path(given))
        else:
            files.append(given)
    rows += read_labels(files)
    if not any(row.label not in (None, UNREVIEWED) for row in rows):
        where = ", ".join(map(str, files)) or "The labels"
        raise RungwatchError(
            f"{where}: no row names an activity. Add rows of recording, start, end and label."
        )
    return rows


def _by_recording(labels: Sequence[Label]) -> Mapping[str, list[Label]]:
    names: dict[Path, str] = {}
    rows: dict[str, list[Label]] = {}
    for row in labels:
        rows.setdefault(names.setdefault(Path(row.recording).resolve(), row.recording), []).append(row)
    return rows


def _channels(recordings: Sequence[Recording], settings: Settings) -> tuple[list[Channel], list[str]]:
    offered = list({channel for recording in recordings for channel in recording.channels})
    channels = settings.choose_channels(offered, recordings[0].name)
    if settings.preset != "physio":
        return channels, []
    # A column may be there and hold nothing, as a Zephyr's skin temperature does.
    notes = []
    for recording in recordings:
        measured = recording.read(channels).channels
        if lacking := [channel for channel in channels if channel not in measured]:
            notes.append(
                f"{recording.name}: has no {', '.join(groups_of(lacking))}, so it is not used at all."
            )
            channels = [channel for channel in channels if channel in measured]
        if not channels:
            raise RungwatchError(f"{recording.name}: shares no signal with the recordings listed before it.")
    return channels, notes


def _read(recipe: Recipe, recording: Recording) -> Aligned:
    return recipe.align(recording.read(recipe.channels))


def _session(aligned: Aligned, rows: Sequence[Label]) -> Session:
    subjects = sorted({row.subject for row in rows if row.subject})
    if len(subjects) > 1:
        raise RungwatchError(
            f"{aligned.name}: is labelled as both {subjects[0]} and {subjects[1]}. "
            "Give each worker a recording of their own."
        )
    # Labels count from a recording's start if they cannot be on its clock, as when that is Unix time.
    latest = max((row.end or 0.0 for row in rows), default=0.0)
    shift = aligned.start if aligned.start > 1e8 > latest else 0.0
    timed = []
    for row in rows:
        is_whole = row.start is None or row.end is None
        start, end = (
            (aligned.start, aligned.end) if is_whole else ((row.start or 0) + shift, (row.end or 0) + shift)
        )
        if row.label != UNREVIEWED and (start >= aligned.end or end <= aligned.start):
            raise RungwatchError(
                f"{aligned.name}: runs from {aligned.start:g} s to {aligned.end:g} s, but has the label "
                f"'{row.label or ''}' from {start:g} s to {end:g} s. Give times in seconds, on its own clock."
            )
        if row.label or not is_whole or len(rows) == 1:
            timed.append(replace(row, label=row.label or OTHER, start=start, end=end))
    return Session(aligned, timed, subjects[0] if subjects else None)


def _usual_span(sessions: Sequence[Session], recipe: Recipe) -> float:
    rows = (row for session in sessions for row in session.labels if row.label != UNREVIEWED)
    return max(round(median((row.end or 0) - (row.start or 0) for row in rows)), FEWEST_SAMPLES / recipe.rate)
