"""COCO keypoint results, and AlphaPose's, which are the same list with file names for frames."""

import re
from collections.abc import Iterator

import msgspec
import numpy as np

from rungwatch.capture.files.confidence import AnyScale
from rungwatch.capture.files.detections import decode_numbers, in_chunks, joint_count, nobody_found
from rungwatch.capture.files.probe import Probe
from rungwatch.capture.files.rows import Rows
from rungwatch.capture.files.timing import frame_rate
from rungwatch.capture.json_files import read_json
from rungwatch.capture.options import ReadOptions
from rungwatch.errors import RungwatchError
from rungwatch.skeleton.layouts import LAYOUTS, choose_layout
from rungwatch.skeleton.recording import NOBODY

KIND = "COCO or AlphaPose results"
MIN_DETECTION_SCORE = 0.2
"""Results written for COCO's scoring keep every faint guess at a person."""
_USUAL_LAYOUTS = ("coco17", "halpe26", "wholebody133", "halpe136", "coco18")


class _Detection(msgspec.Struct, gc=False):
    image_id: int | str
    keypoints: msgspec.Raw
    score: float | None = None
    idx: float | list | None = None
    track_id: int | None = None


def recognises(probe: Probe) -> bool:
    return probe.has_json_key("image_id") and not probe.head.startswith("{")


def read(probe: Probe, options: ReadOptions) -> Iterator[Rows]:
    path = probe.name
    listed = read_json(path, list[_Detection], KIND)
    found = [body for body in listed if body.score is None or body.score >= MIN_DETECTION_SCORE]
    if not found:
        raise nobody_found(path)
    keypoints = [body.keypoints for body in found]
    count = joint_count(keypoints[0], path, KIND)
    layout = choose_layout(path, count, options.layout, _USUAL_LAYOUTS)
    rate = frame_rate(path, options)
    frames = [_frame(body.image_id, path) for body in found]
    people = _identities(found, frames)
    sample = decode_numbers(keypoints[:: len(found) // 500 + 1], 1, path, KIND)[:, 2::3]
    scale = AnyScale()
    # COCO's scoring ignores the third number, so some tools leave it at zero.
    has_scores = (scale(sample) > 0).any()
    for placed in in_chunks(
        frames, path, [_frame(body.image_id, path) for body in listed if len(found) < len(listed)]
    ):
        values = placed.numbers(keypoints, (3 * count,), path, KIND).reshape(-1, count, 3)
        yield Rows(
            placed.frame / rate,
            values[..., :2],
            LAYOUTS[layout],
            scale(values[..., 2]) if has_scores else None,
            None if people is None else people[placed.body],
            is_detections=True,
            layout=layout,
            share_read=placed.share_read,
        )


def _frame(image: int | str, path: str) -> int:
    """The last number in a name such as `clip2_000153.jpg`."""
    if isinstance(image, int):
        return image
    if not (numbers := re.findall(r"[0-9]{1,18}", image.rpartition(".")[0] or image)):
        raise RungwatchError(
            f"{path}: the image '{image[:40]}' has no frame number. Name frames 0.jpg, 1.jpg..."
        )
    return int(numbers[-1])


def _identities(found: list[_Detection], frames: list[int]) -> np.ndarray | None:
    """The tool's own tracks, then `NOBODY`. AlphaPose without its tracker gives everybody the `idx` 0."""
    tracks = [body.idx if body.track_id is None else body.track_id for body in found]
    if not all(isinstance(track, int | float) and 0 <= track < 2**40 for track in tracks) or not any(tracks):
        return None
    if len(set(zip(frames, tracks, strict=True))) < len(found):
        return None
    return np.append(np.array(tracks, np.int64).astype("U13"), NOBODY)
