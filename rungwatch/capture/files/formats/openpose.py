"""OpenPose output: a folder with a JSON file a frame, or one such file."""

from collections.abc import Iterator
from pathlib import Path

import msgspec

from rungwatch.capture.files.confidence import from_shares
from rungwatch.capture.files.detections import BODIES_A_CHUNK, in_chunks, joint_count, nobody_found
from rungwatch.capture.files.probe import OPENPOSE_FILES, OPENPOSE_FRAME, Probe
from rungwatch.capture.files.rows import Rows
from rungwatch.capture.files.timing import frame_rate
from rungwatch.capture.json_files import read_json
from rungwatch.capture.options import ReadOptions
from rungwatch.errors import RungwatchError
from rungwatch.skeleton.layouts import LAYOUTS, choose_layout

KIND = "an OpenPose frame"
_MAX_FRAME_BYTES = 2**23


class _Person(msgspec.Struct):
    pose_keypoints_2d: msgspec.Raw = msgspec.Raw()
    pose_keypoints: msgspec.Raw = msgspec.Raw()
    """The name before version 1.3."""


class _Frame(msgspec.Struct):
    people: list[_Person]


def recognises(probe: Probe) -> bool:
    return any(probe.path.glob(OPENPOSE_FILES)) if probe.is_folder else probe.has_json_key("people")


def read(probe: Probe, options: ReadOptions) -> Iterator[Rows]:
    files = _numbered_files(probe) if probe.is_folder else [(0, probe.path)]
    rate = frame_rate(probe.name, options) if len(files) > 1 else options.fps or 1.0
    layout, read_so_far = None, 0
    frames: list[int] = []
    bodies: list[msgspec.Raw] = []
    for done, (number, file) in enumerate(files, 1):
        for person in read_json(file, _Frame, KIND, _MAX_FRAME_BYTES).people:
            if len(body := person.pose_keypoints_2d or person.pose_keypoints) > len("[ ]"):
                layout = layout or choose_layout(
                    probe.name, joint_count(body, file, KIND), options.layout, ("body25", "coco18")
                )
                frames.append(number)
                bodies.append(body.copy())
        if layout and (len(bodies) >= BODIES_A_CHUNK or done == len(files)):
            joints = LAYOUTS[layout]
            for placed in in_chunks(frames, probe.name, [number for number, _ in files[read_so_far:done]]):
                values = placed.numbers(bodies, (3 * len(joints),), probe.name, KIND).reshape(
                    -1, len(joints), 3
                )
                yield Rows(
                    placed.frame / rate,
                    values[..., :2],
                    joints,
                    from_shares(values[..., 2]),
                    is_detections=True,
                    layout=layout,
                    share_read=done / len(files),
                )
            frames, bodies, read_so_far = [], [], done
    if layout is None:
        raise nobody_found(probe.name)


def _numbered_files(probe: Probe) -> list[tuple[int, Path]]:
    matches = {file: OPENPOSE_FRAME.fullmatch(file.name) for file in probe.path.glob(OPENPOSE_FILES)}
    if len(matches) == 1:
        return [(0, file) for file in matches]
    if len({match and match[1] for match in matches.values()}) > 1 or not all(matches.values()):
        raise RungwatchError(
            f"{probe.name}: its files are not the numbered frames of one video, like "
            "NAME_000000000000_keypoints.json. Give each video a folder of its own."
        )
    return sorted((int(match[2]), file) for file, match in matches.items() if match)
