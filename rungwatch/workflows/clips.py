"""An annotated video clip for each event."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path

import numpy as np

from rungwatch.capture.options import DEFAULT_OPTIONS, ReadOptions
from rungwatch.capture.tracking import Tracker
from rungwatch.detection.events import Event
from rungwatch.progress import Progress, silent
from rungwatch.skeleton.recording import Recording
from rungwatch.storage import atomic_write
from rungwatch.workflows.cuts import unbroken_runs
from rungwatch.workflows.scanning import Scan

MARGIN = 1.5
"""Seconds shown before and after an event."""
LONGEST_SIDE = 1280
_POSE_HELD = 0.15
_UNSAFE, _SAFE, _NEUTRAL = (60, 90, 255), (120, 220, 80), (200, 200, 200)


def write_clips(
    folder: str | Path,
    scans: Sequence[Scan],
    *,
    options: ReadOptions = DEFAULT_OPTIONS,
    blur: bool = True,
    progress: Progress = silent,
) -> list[Path]:
    """Write an H.264 clip of each event that was found in a video. `options` must be the scan's own."""
    filmed = [number for number, scan in enumerate(scans) if scan.events and scan.source.format == "video"]
    if not filmed:
        return []
    # Only now is the video extra known to be installed.
    from rungwatch.capture.video.playback import people_during, write_h264

    later = {n: run[place + 1 :] for run in unbroken_runs(scans) for place, n in enumerate(run)}
    total = sum(len(scans[number].events) for number in filmed)
    written, taken = list[Path](), set[str]()
    for number in filmed:
        scan, reels = scans[number], list[_Reel]()
        spans = np.array([(event.start - MARGIN, event.end + MARGIN) for event in scan.events])
        for each in [scan, *(scans[n] for n in later.get(number, []))]:
            shift = reels[-1].end + _POSE_HELD / 2 - each.start if reels else 0.0
            if each.start + shift < spans.max():
                people = people_during(each.name, (spans - shift).tolist(), options)
                reels.append(_Reel(each.name, shift, each.end + shift, people))
        for event in scan.events:
            progress("Writing clips", len(written) / total)
            written.append(Path(folder) / _file_name(event, taken))
            with atomic_write(written[-1]) as scratch, scratch.open("wb") as file:
                write_h264(file, _annotated(event, reels, options, blur))
    return written


@dataclass(frozen=True)
class _Reel:
    """An event's file, or one that follows it without a break."""

    name: str
    shift: float
    """What to add to its times to put them on the event's clock."""
    end: float
    """Its last frame, on the event's clock."""
    people: Recording


def _annotated(
    event: Event, reels: list[_Reel], options: ReadOptions, blur: bool
) -> Iterator[tuple[float, np.ndarray]]:
    from rungwatch.capture.video.drawing import captioned, draw_skeleton
    from rungwatch.capture.video.footage import VideoFile
    from rungwatch.capture.video.playback import shots

    start, end = max(event.start - MARGIN, 0), event.end + MARGIN
    title = f"{event.label}{' (unsafe)' if event.unsafe else ''}   score {event.score:.2f}"
    actor = reels[0].people.of(event.person)
    for reel in (reel for reel in reels if reel.shift < end):
        actor = actor if reel is reels[0] else _continued(actor, reel.people)
        video = VideoFile(reel.name, options.fps)
        span = start - reel.shift, end - reel.shift
        for own_time, image in shots(video, *span, LONGEST_SIDE, reel.people if blur else None):
            time = own_time + reel.shift
            colour = (_UNSAFE if event.unsafe else _SAFE) if event.start <= time <= event.end else _NEUTRAL
            if len(near := actor.between(own_time - _POSE_HELD, own_time + _POSE_HELD)):
                joints = near.seen()[np.abs(near.time - own_time).argmin()]
                draw_skeleton(image, joints * image.shape[1] / video.lens.size[0], colour)
            detail = f"{Path(reel.name).name}   {own_time:.1f} s"
            if event.when:
                detail = f"{event.when + timedelta(seconds=time - event.start):%Y-%m-%d %H:%M:%S}   {detail}"
            yield time - start, captioned(image, title, detail, colour)


def _continued(actor: Recording, people: Recording) -> Recording:
    """The rows of whoever begins the next file where `actor` ended the last."""
    if len(actor) and len(people):
        tracker, first = Tracker(), people.between(-np.inf, people.time[0])
        (track,) = tracker.update(0, actor.seen()[-1:])
        tracks = tracker.update(_POSE_HELD, first.seen())
        if track in tracks:
            return people.of(first.person[tracks.index(track)])
    return people[:0]


def _file_name(event: Event, taken: set[str]) -> str:
    """Sorts by camera and time, and is valid on every system whatever the label."""
    place = Path(event.recording).stem
    moment = f"{event.when:%Y-%m-%d_%H-%M-%S}" if event.when else f"{event.start:07.1f}s"
    parts = [(event.when and event.camera) or place, moment, event.label]
    name = stem = "_".join(re.sub(r"[^\w.-]+", "-", part).strip(".-")[:30] for part in parts)
    repeats = 1
    while name.casefold() in taken:
        repeats += 1
        name = f"{stem}_{repeats}"
    taken.add(name.casefold())
    return f"{name}.mp4"
