"""Reading a video file as a recording: from the cache as far as it goes, and from the frames after that."""

from collections.abc import Generator, Iterator
from contextlib import closing
from dataclasses import replace
from itertools import chain, groupby
from pathlib import Path

import numpy as np

from rungwatch.capture.options import ReadOptions
from rungwatch.capture.tracking import Tracker
from rungwatch.capture.video import CUT_OFF
from rungwatch.capture.video.cache import Bookmark, PoseCache
from rungwatch.capture.video.finder import PoseFinder
from rungwatch.capture.video.follower import Rows
from rungwatch.capture.video.footage import VideoFile, source_of
from rungwatch.capture.video.frames import Picture
from rungwatch.capture.video.stacks import open_stack
from rungwatch.errors import RungwatchError
from rungwatch.progress import Progress
from rungwatch.skeleton.recording import Recording
from rungwatch.threads import made_ahead

PART_SECONDS = 60.0
"""The most work that an interruption loses."""
FRAMES_AHEAD = 12


def read_poses(
    path: str | Path, options: ReadOptions, progress: Progress
) -> Generator[Recording, None, None]:
    video = VideoFile(path, options.fps)
    source, tracker, anybody = source_of(video, options), Tracker(), False
    for rows, bookmark, stored in _parts(video, options, progress):
        anybody = anybody or bool(rows.poses[..., 2].any())
        notes = [] if stored else ["its poses could not be cached. Set RUNGWATCH_CACHE to a writable folder."]
        if bookmark.next_time is None and not anybody:
            notes.append("no person was found in this video.")
        notes += [bookmark.problem] if bookmark.problem else []
        yield rows.named_by(tracker, replace(source, notes=(*source.notes, *notes)))


def _parts(
    video: VideoFile, options: ReadOptions, progress: Progress
) -> Iterator[tuple[Rows, Bookmark, bool]]:
    """Each part, and whether all is well with the cache."""
    cache = PoseCache(video.name, options) if options.cache else None
    bookmark, done = Bookmark(0.0, [], []), 0
    if cache:
        for rows, bookmark in cache.parts():
            done += 1
            yield rows, bookmark, True
            if bookmark.next_time is None:
                return
    for index, (rows, after) in enumerate(_estimate(video, options, bookmark, progress), done):
        # A network drive that drops out looks like a cut-off file, and that must not be remembered.
        is_final = not (after.problem or "").startswith(CUT_OFF)
        yield rows, after, cache is None or not is_final or cache.store(index, rows, after)


def _estimate(
    video: VideoFile, options: ReadOptions, start: Bookmark, progress: Progress
) -> Iterator[tuple[Rows, Bookmark]]:
    """Each part starts from its bookmark alone, so a resumed file gives the same poses as an unbroken run."""
    stack, stage = open_stack(options), f"Finding people in {Path(video.name).name}"
    video.damaged_at, followed = list(start.damaged_at), start.followed
    frames = video.frames(start.next_time or 0.0, options.pose_rate)
    decoded = ((time, Picture(frame, video.lens)) for time, frame in frames)
    part: list[tuple[float, np.ndarray]] = []
    with closing(made_ahead(decoded, FRAMES_AHEAD)) as pictures:
        for _, minute in groupby(pictures, lambda timed: timed[0] // PART_SECONDS):
            first = next(minute)
            if part:
                yield Rows.of(part), Bookmark(first[0], followed, list(video.damaged_at))
            finder, part = PoseFinder(stack, followed), []
            for time, poses in finder.see_all(chain([first], minute)):
                part.append((time, poses))
                progress(stage, min(time / (video.duration or np.inf), 1.0))
            followed = finder.state()
    if not part:
        raise RungwatchError(f"{video.name}: {video.problem() or 'holds no frames. Export it again.'}")
    yield Rows.of(part), Bookmark(None, [], [], video.problem())
