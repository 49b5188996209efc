"""The joints of each sensor and pose model, in its own order, under Rungwatch's names."""

from rungwatch.skeleton.body import SIDES


def _sided(side: str, parts: str) -> tuple[str, ...]:
    return tuple(f"{side}_{part}" for part in parts.split())


def _paired(parts: str) -> tuple[str, ...]:
    return tuple(f"{side}_{part}" for part in parts.split() for side in SIDES)


COCO_17 = ("nose", *_paired("eye ear shoulder elbow wrist hip knee ankle"))
KINECT_22 = (
    *("pelvis", "spine", "mid_spine", "chest", "neck", "head"),
    *_sided("right", "collar shoulder elbow wrist"),
    *_sided("left", "collar shoulder elbow wrist"),
    *_sided("right", "hip knee ankle foot"),
    *_sided("left", "hip knee ankle foot"),
)

LAYOUTS: dict[str, tuple[str, ...]] = {"coco17": COCO_17, "kinect22": KINECT_22}
