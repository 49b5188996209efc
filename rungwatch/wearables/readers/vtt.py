"""The VTT-ConIoT data set: a file for each subject and activity, of IMU readings or of COCO keypoints."""

import re
from collections.abc import Collection
from pathlib import Path

import numpy as np

from rungwatch.errors import RungwatchError
from rungwatch.skeleton.labels import Label
from rungwatch.skeleton.layouts import COCO_17
from rungwatch.tables import Table
from rungwatch.wearables.channels import Channel
from rungwatch.wearables.signals import Signals, on_clock

ACTIVITIES = (
    *("roll_painting", "spraying_paint", "leveling_paint", "vacuum_cleaning", "picking_objects"),
    *("climbing_stairs", "jumping_down", "laying_back", "hands_up_high", "hands_up_low", "crouch_floor"),
    *("kneel_floor", "pushing_cart", "walk_straight", "walk_winding", "stairs_up_down"),
)
"""In the paper's order, from 1."""
_TASKS = {
    "painting": (1, 2, 3),
    "cleaning": (4, 5),
    "climbing": (6, 7, 16),
    "hands_up": (8, 9, 10),
    "floor_work": (11, 12),
    "walking": (13, 14, 15),
}
TASKS = {task: [ACTIVITIES[number - 1] for number in numbers] for task, numbers in _TASKS.items()}
NOT_RECOMMENDED = tuple(ACTIVITIES[number - 1] for number in (7, 8, 9, 12, 15))

_IMU_NAME = re.compile(r"activity[-_](?P<activity>\d+)[-_]user[-_](?P<subject>\d+).*\.csv(\.gz)?", re.I)
_KEYPOINT_NAME = re.compile(r"subject_(?P<subject>\d+)_task_(?P<activity>\d+)\D.*keypoints\.csv(\.gz)?", re.I)
_TORSO = [COCO_17.index(f"{side}_{joint}") for joint in ("shoulder", "hip") for side in ("left", "right")]


def trial_of(path: Path) -> tuple[str, int] | None:
    """The subject and the activity's number that a file's name gives."""
    match = _IMU_NAME.fullmatch(path.name) or _KEYPOINT_NAME.fullmatch(path.name)
    return (f"user_{int(match['subject']):02}", int(match["activity"])) if match else None


def folder_labels(folder: Path) -> list[Label]:
    """A label for each trial under `folder`. It names the IMU file if there is one, or else the keypoints."""
    trials: dict[tuple[str, int], Path] = {}
    for path in sorted(folder.rglob("*"), key=lambda path: (not _IMU_NAME.fullmatch(path.name), path)):
        if trial := trial_of(path):
            if not 1 <= trial[1] <= len(ACTIVITIES):
                raise RungwatchError(
                    f"{path}: VTT-ConIoT has activities 1 to 16. Use a labels table for others."
                )
            first = trials.setdefault(trial, path)
            if first != path and bool(_IMU_NAME.fullmatch(first.name)) == bool(
                _IMU_NAME.fullmatch(path.name)
            ):
                raise RungwatchError(
                    f"{path}: is the same trial as {first}. Name a folder that holds only one."
                )
    if not trials:
        raise RungwatchError(
            f"{folder}: holds no VTT-ConIoT files, such as activity_2_user_10_combined.csv. "
            "For other recordings, name a labels table."
        )
    return [
        Label(str(path), ACTIVITIES[number - 1], subject=subject)
        for (subject, number), path in sorted(trials.items())
    ]


def keypoints_beside(path: Path) -> Path | None:
    """The keypoints of an IMU file's trial, in its folder or in one next to it."""
    if not _IMU_NAME.fullmatch(path.name):
        return None
    folder = path.resolve().parent
    near = (*sorted(folder.glob("[Ss]ubject_*")), *sorted(folder.parent.glob("*/[Ss]ubject_*")))
    return next((file for file in near if trial_of(file) == trial_of(path)), None)


def is_keypoints(table: Table) -> bool:
    return {"timestamp", "x_0", "y_16", "prob_16"} <= set(table.keys)


class Keypoints:
    """Joints in torso lengths from the hips, so that where the camera stood gives nothing away."""

    def __init__(self, table: Table) -> None:
        self.table = table
        self.channels = [Channel("camera", "pose", f"{joint}_{a}") for joint in COCO_17 for a in "xy"]

    def read(self, wanted: Collection[Channel]) -> Signals:
        keys = ["timestamp", *(f"{axis}_{joint}" for joint in range(len(COCO_17)) for axis in "xy")]
        names = [name for key in keys if (name := self.table.find(key))]
        if len(names) < len(keys):
            raise RungwatchError(
                f"{self.table.path}: lacks some of the columns x0, y0 to x16, y16. Copy it again."
            )
        rows = self.table.read(names).to_numpy()
        joints = rows[:, 1:].reshape(len(rows), len(COCO_17), 2)
        shoulders, hips = joints[:, _TORSO[:2]].mean(1), joints[:, _TORSO[2:]].mean(1)
        torso = np.linalg.norm(shoulders - hips, axis=1)
        is_seen = torso > 0
        scale = np.median(torso[is_seen]) if is_seen.any() else 1.0
        pose = ((joints - hips[:, None]) / scale)[is_seen].reshape(-1, len(self.channels)).astype(np.float32)
        columns = {c: values for c, values in zip(self.channels, pose.T, strict=True) if c in wanted}
        return Signals(self.table.path, on_clock(rows[is_seen, 0] / 1000, columns, self.table.path))
