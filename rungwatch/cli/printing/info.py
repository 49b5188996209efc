"""Describing recordings, videos, labels and models in a few lines."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING

from rungwatch.capture.files import find_recordings, read_chunks
from rungwatch.capture.files.probe import Probe
from rungwatch.capture.files.reading import recognise
from rungwatch.capture.files.space import FrameSizeUnknown
from rungwatch.capture.files.summary import Summary, summarise
from rungwatch.capture.files.timing import RateUnknown
from rungwatch.capture.labels import load_labelled
from rungwatch.capture.labels.reading import read_label_files, recognise_labels
from rungwatch.capture.options import ReadOptions
from rungwatch.capture.video import describe_video, is_video
from rungwatch.cli.console import progress_bar, say, say_table
from rungwatch.detection.model import Model
from rungwatch.errors import RungwatchError
from rungwatch.progress import Progress, silent
from rungwatch.skeleton.cleaning import FRAME_RATE
from rungwatch.skeleton.labels import UNREVIEWED
from rungwatch.skeleton.recording import Source
from rungwatch.workflows.wording import counted, remarks_on

if TYPE_CHECKING:
    from rungwatch.wearables.model import WearableModel

_MOST_LISTED = 6
_TRIAL_RATE, _TRIAL_FRAME_SIZE = 30, (1000, 1000)
_NEEDS = {
    "fps": "Other commands will need the rate, as in --fps 30.",
    "frame_size": "Other commands will need the image's size, as in --frame-size 1920x1080.",
}


def describe_wearable_model(path: str, model: "WearableModel") -> None:
    recipe = model.recipe
    _say_fields(
        path,
        model=f"worn sensors, {recipe.preset} preset",
        channels=f"{len(recipe.channels)} at {recipe.rate:g} Hz, in windows of {recipe.window:g} s",
        trained=_trained(len(model.fingerprints), model.subjects),
        classes=", ".join(model.classes),
        flagged=", ".join(model.not_recommended),
    )


def _trained(recordings: int, subjects: Iterable[str]) -> str:
    return " of ".join(filter(None, [f"on {counted(recordings, 'recording')}", _some(subjects)]))


def describe_model(path: str, model: Model) -> None:
    made = model.provenance
    _say_fields(
        path,
        model=f"{model.method} method, made by Rungwatch {made.rungwatch_version}",
        scans=" and ".join(f"{dims}D" for dims in model.dims) + f" skeletons, by {len(model.joints)} joints",
        trained=_trained(len(made.fingerprints), made.subjects),
        settings=", ".join(f"{name}={value}" for name, value in made.settings.items()),
    )
    say()
    say_table(
        ["class", "alerts", "examples", "seconds", *(f"{dims}D threshold" for dims in model.dims)],
        (
            [
                template.label,
                "yes" if template.unsafe else "no",
                len(template.example_distances),
                f"{len(template.example) / FRAME_RATE:.1f}",
                *(f"{template.thresholds[dims]:.3g}" for dims in model.dims),
            ]
            for template in model.templates
        ),
        text_columns=2,
    )


def describe_file(path: str, options: ReadOptions) -> None:
    probe = Probe(path)
    kind = recognise(probe) if probe.is_folder else options.format or recognise(probe)
    if kind == "video":
        _describe_video(path, options)
    elif kind is None and probe.is_folder:
        _describe_folder(path, options)
    elif kind is None and recognise_labels(path):
        _describe_labels(path, options)
    else:
        with progress_bar() as progress:
            summary, unknown = _summary(path, options, progress)
        _describe_recording(summary, unknown)


def _summary(path: str, options: ReadOptions, progress: Progress = silent) -> tuple[Summary, list[str]]:
    """And the options that the file lacks. All that does not rest on them can still be told."""
    try:
        return summarise(read_chunks(path, options, progress)), []
    except RateUnknown:
        summary, unknown = _summary(path, replace(options, fps=_TRIAL_RATE), progress)
        return replace(summary, rate=None), ["fps", *unknown]
    except FrameSizeUnknown:
        summary, unknown = _summary(path, replace(options, frame_size=_TRIAL_FRAME_SIZE), progress)
        return replace(summary, height=None), ["frame_size", *unknown]


def _describe_folder(folder: str, options: ReadOptions) -> None:
    paths, rows, problems = find_recordings(folder), [], []
    with progress_bar() as progress:
        for done, path in enumerate(paths):
            progress("Reading recordings", done / len(paths))
            try:
                cells, found = _in_brief(path, options)
            except RungwatchError as error:
                cells, found = ["unreadable"], [str(error).removeprefix(f"{path}: ")]
            rows.append([str(Path(path).relative_to(folder)), *cells, *[""] * (5 - len(cells))])
            problems += [f"Problem: {path}: {text}" for text in found]
    say_table(["recording", "format", "layout", "seconds", "rate", "people"], rows, text_columns=3)
    for text in problems:
        say(text)


def _in_brief(path: str, options: ReadOptions) -> tuple[list[str], list[str]]:
    """A recording's cells in the folder's table, and its problems."""
    if is_video(path):
        footage = describe_video(path, options)
        return ["video", "", f"{footage.duration:.1f}" if footage.duration else "", f"{footage.fps:.1f}"], []
    summary, unknown = _summary(path, options)
    return [
        summary.source.format or "",
        f"{summary.source.layout or 'named'}, {summary.dims}D",
        f"{summary.end - summary.start:.1f}" if "fps" not in unknown else "",
        f"{summary.rate:.1f}" if summary.rate else "",
        str(len(summary.people)),
    ], _problems(summary, unknown)


def _problems(summary: Summary, unknown: list[str]) -> list[str]:
    return [*summary.problems, *(_NEEDS[name] for name in unknown)]


def _describe_recording(summary: Summary, unknown: list[str]) -> None:
    has_rate = "fps" not in unknown
    source, frames = summary.source, counted(summary.frames, "frame")
    unit = "metres" if summary.dims == 3 else "shares of the image" if "frame_size" in unknown else "pixels"
    timed = f"{frames}, {summary.start:.2f} s to {summary.end:.2f} s" + (
        f", {summary.rate:.1f} a second" if summary.rate else ""
    )
    tracks = [
        f"'{name}' in {counted(count, 'frame')}" for name, count in Counter(summary.people).most_common()
    ]
    _say_fields(
        source.name,
        format=source.format or "",
        layout=f"{source.layout or 'named'}, {summary.joints} joints, {summary.dims}D, in {unit}",
        time=timed if has_rate else f"{frames}, at a rate that the file does not give",
        camera=_camera(source, summary.start),
        people=f"{len(tracks)}: {_some(tracks)}" if tracks else "none",
        height=f"about {summary.height:.{2 if summary.dims == 3 else 0}f} {unit}" if summary.height else "",
        gaps=_gaps(summary.gaps) if has_rate else "",
        missing=", ".join(f"{joint} {share:.0%}" for joint, share in summary.missing.items())
        or "no joint often",
    )
    for text in source.notes:
        say(f"Note: {text}")
    for text in _problems(summary, unknown):
        say(f"Problem: {text}")


def _gaps(gaps: list[tuple[float, float]]) -> str:
    if not gaps:
        return "none"
    start, end = max(gaps, key=lambda gap: gap[1] - gap[0])
    total = sum(last - first for first, last in gaps)
    return (
        f"{len(gaps)} with nobody in view, {total:.1f} s in all; the longest is {start:.1f} s to {end:.1f} s"
    )


def _describe_video(path: str, options: ReadOptions) -> None:
    footage = describe_video(path, options)
    size = "x".join(map(str, footage.source.frame_size or ()))
    _say_fields(
        path,
        format=f"video, {footage.codec}, {size}",
        time=(f"{footage.duration:.2f} s, " if footage.duration else "")
        + f"{footage.fps:.1f} frames a second",
        camera=_camera(footage.source),
        people="not looked for: run convert, then info on its table",
    )


def _describe_labels(path: str, options: ReadOptions) -> None:
    (file,) = read_label_files(path, options)
    recordings = dict.fromkeys(label.recording for label in file.labels)
    classes = Counter(label.label for label in file.labels if label.label and label.label != UNREVIEWED)
    _say_fields(
        path,
        format=f"labels, {file.format}",
        about=_some(recordings),
        classes=", ".join(f"{name} ({count})" for name, count in sorted(classes.items())) or "none",
        subjects=_some(sorted({label.subject for label in file.labels if label.subject})),
    )
    if absent := [name for name in recordings if not Path(name).exists()]:
        say(f"Problem: These recordings do not exist: {_some(absent)}.")
    elif recordings and not any(map(is_video, recordings)):
        try:
            with progress_bar() as progress:
                loaded = load_labelled(path, options, progress)
            sources = [item.recording.source for item in loaded]
            for text in remarks_on((source.name, source.notes) for source in sources):
                say(f"Note: {text}")
        except RungwatchError as error:
            say(f"Problem: {error}")
    if lone := [name for name, count in classes.items() if count == 1]:
        say(f"Problem: These classes have only one example: {_some(lone)}.")


def _camera(source: Source, first: float = 0.0) -> str:
    began = source.started and source.started + timedelta(seconds=first)
    started = f"started {began:%Y-%m-%d %H:%M:%S}" if began else None
    return ", ".join(filter(None, [source.camera, started]))


def _some(names: Iterable[str]) -> str:
    listed = list(names)
    more = len(listed) - _MOST_LISTED
    return ", ".join(listed[:_MOST_LISTED]) + (f" and {more:,} more" if more > 0 else "")


def _say_fields(title: str, **fields: str) -> None:
    say(title)
    for name, text in fields.items():
        if text:
            say(f"  {name:9}{text}")
