"""MMPose predictions, as its inferencer and its demo scripts save them."""

from collections.abc import Iterator

import msgspec

from rungwatch.capture.files.confidence import AnyScale
from rungwatch.capture.files.detections import decode_numbers, in_chunks, nobody_found
from rungwatch.capture.files.joint_names import standard_names
from rungwatch.capture.files.probe import Probe
from rungwatch.capture.files.rows import Rows
from rungwatch.capture.files.timing import frame_rate
from rungwatch.capture.json_files import read_json
from rungwatch.capture.options import ReadOptions
from rungwatch.errors import RungwatchError
from rungwatch.skeleton.layouts import LAYOUTS, choose_layout

KIND = "MMPose's predictions for a video"
_USUAL_2D_LAYOUTS = ("coco17", "halpe26", "wholebody133")


class _Instance(msgspec.Struct, gc=False):
    keypoints: msgspec.Raw
    keypoint_scores: msgspec.Raw = msgspec.Raw()


class _Frame(msgspec.Struct, gc=False):
    frame_id: int
    instances: list[_Instance]


class _Meta(msgspec.Struct):
    keypoint_id2name: dict[int, str] = {}


class _Demo(msgspec.Struct):
    instance_info: list[_Frame]
    meta_info: _Meta = msgspec.field(default_factory=_Meta)


def recognises(probe: Probe) -> bool:
    return probe.has_json_key("instances", "instance_info", "keypoint_id2name")


def read(probe: Probe, options: ReadOptions) -> Iterator[Rows]:
    path = probe.name
    content = read_json(path, _Demo | list[_Frame], KIND)
    frames, names = content, {}
    first = 0
    if isinstance(content, _Demo):
        frames, names = content.instance_info, content.meta_info.keypoint_id2name
        first = min((frame.frame_id for frame in frames), default=0) == 1  # The demos count from 1.
    bodies = [body for frame in frames for body in frame.instances]
    if not bodies:
        raise nobody_found(path)
    keypoints, scores = [body.keypoints for body in bodies], [body.keypoint_scores for body in bodies]
    shape = decode_numbers(keypoints[:1], 2, path, KIND).shape[1:]
    if shape[1:] not in ((2,), (3,)):
        raise RungwatchError(f"{path}: its keypoints are not pairs or triples. It is not {KIND}.")
    if len(names) == shape[0]:
        layout, joints = None, standard_names([name for _, name in sorted(names.items())])
    else:
        layout = choose_layout(path, shape[0], options.layout, _USUAL_2D_LAYOUTS if shape[1] == 2 else ())
        joints = LAYOUTS[layout]
    rate, scale = frame_rate(path, options), AnyScale(may_be_faint=False)
    frame_of_body = [frame.frame_id for frame in frames for _ in frame.instances]
    for placed in in_chunks(frame_of_body, path, [frame.frame_id for frame in frames]):
        yield Rows(
            (placed.frame - first) / rate,
            placed.numbers(keypoints, shape, path, KIND),
            joints,
            scale(placed.numbers(scores, shape[:1], path, KIND)) if all(scores) else None,
            is_detections=True,
            layout=layout,
            share_read=placed.share_read,
        )
