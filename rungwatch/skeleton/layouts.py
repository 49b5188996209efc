"""The joints of each sensor and pose model, in its own order, under Rungwatch's names."""

from rungwatch.errors import RungwatchError
from rungwatch.skeleton.body import SIDES


def _sided(side: str, parts: str) -> tuple[str, ...]:
    return tuple(f"{side}_{part}" for part in parts.split())


def _left_then_right(parts: str) -> tuple[str, ...]:
    return _sided("left", parts) + _sided("right", parts)


def _right_then_left(parts: str) -> tuple[str, ...]:
    return _sided("right", parts) + _sided("left", parts)


def _paired(parts: str) -> tuple[str, ...]:
    return tuple(f"{side}_{part}" for part in parts.split() for side in SIDES)


def _numbered(name: str, count: int) -> tuple[str, ...]:
    return tuple(f"{name}_{number}" for number in range(count))


_KINECT_LIMBS = (*_left_then_right("shoulder elbow wrist hand"), *_left_then_right("hip knee ankle foot"))
KINECT_V1 = ("pelvis", "spine", "neck", "head", *_KINECT_LIMBS)
KINECT_V2 = (*KINECT_V1, "chest", *_left_then_right("hand_tip thumb"))
KINECT_22 = (
    *("pelvis", "spine", "mid_spine", "chest", "neck", "head"),
    *_right_then_left("collar shoulder elbow wrist"),
    *_right_then_left("hip knee ankle foot"),
)
UI_PRMD = (
    *("pelvis", "spine", "chest", "neck", "head", "head_top"),
    *_left_then_right("collar shoulder elbow wrist"),
    *_left_then_right("hip knee ankle foot"),
)
AZURE_32 = (
    *("pelvis", "spine", "chest", "neck"),
    *_left_then_right("collar shoulder elbow wrist hand hand_tip thumb"),
    *_left_then_right("hip knee ankle foot"),
    *("head", "nose", *_left_then_right("eye ear")),
)
H36M_17 = (
    *("pelvis", *_right_then_left("hip knee ankle"), "spine", "neck", "nose", "head"),
    *_left_then_right("shoulder elbow wrist"),
)

COCO_17 = ("nose", *_paired("eye ear shoulder elbow wrist hip knee ankle"))
_OPENPOSE_TOP = ("nose", "neck", *_right_then_left("shoulder elbow wrist"))
_OPENPOSE_REST = (*_right_then_left("hip knee ankle"), *_right_then_left("eye"), *_right_then_left("ear"))
COCO_18 = (*_OPENPOSE_TOP, *_OPENPOSE_REST)
BODY_25 = (*_OPENPOSE_TOP, "pelvis", *_OPENPOSE_REST, *_left_then_right("foot small_toe heel"))
HALPE_26 = (*COCO_17, "head_top", "neck", "pelvis", *_paired("foot small_toe heel"))
_FACE_AND_HANDS = (*_numbered("face", 68), *_numbered("left_fingers", 21), *_numbered("right_fingers", 21))
HALPE_136 = (*HALPE_26, *_FACE_AND_HANDS)
WHOLE_BODY_133 = (*COCO_17, *_left_then_right("foot small_toe heel"), *_FACE_AND_HANDS)
MEDIAPIPE_33 = (
    *("nose", *_left_then_right("eye_inner eye eye_outer")),
    *_paired("ear mouth shoulder elbow wrist pinky index thumb hip knee ankle heel foot"),
)

LAYOUTS: dict[str, tuple[str, ...]] = {
    "kinect1": KINECT_V1,
    "kinect2": KINECT_V2,
    "kinect22": KINECT_22,
    "uiprmd": UI_PRMD,
    "azure": AZURE_32,
    "h36m17": H36M_17,
    "coco17": COCO_17,
    "coco18": COCO_18,
    "body25": BODY_25,
    "halpe26": HALPE_26,
    "halpe136": HALPE_136,
    "wholebody133": WHOLE_BODY_133,
    "mediapipe": MEDIAPIPE_33,
}
IMAGE_LAYOUTS = ("coco17", "coco18", "body25", "halpe26", "halpe136", "wholebody133")
"""Those whose third number is usually a confidence and not a depth."""


def layout_of(joints: tuple[str, ...]) -> str | None:
    """The layout that has exactly these joints, in any order."""
    return next((name for name, known in LAYOUTS.items() if set(known) == set(joints)), None)


def choose_layout(where: str, count: int, named: str | None, usual: tuple[str, ...] = ()) -> str:
    """The layout of `count` nameless joints: the one the user named, or one that the format usually has."""
    fitting = [name for name, joints in LAYOUTS.items() if len(joints) == count]
    for name in (named,) if named else usual:
        if name in fitting:
            return name
    if not fitting:
        known = ", ".join(f"{name} ({len(joints)})" for name, joints in LAYOUTS.items())
        raise RungwatchError(
            f"{where}: has {count} joints, which fits none of the layouts {known}. "
            "Save it as a table whose columns name the joints."
        )
    cause = f"so its layout is not '{named}'" if named else "and does not say which is which"
    raise RungwatchError(f"{where}: has {count} joints, {cause}. Pass --layout {' or '.join(fitting)}.")
