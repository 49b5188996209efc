"""Joint names: the 13 that detection uses, and how any named set hangs together."""

from collections.abc import Sequence

SIDES = ("left", "right")
BODY_JOINTS = (
    "head",
    *(f"{side}_{part}" for part in ("shoulder", "elbow", "wrist", "hip", "knee", "ankle") for side in SIDES),
)
HEAD = 0
SHOULDERS, ELBOWS, WRISTS, HIPS, KNEES, ANKLES = ((i, i + 1) for i in range(1, 13, 2))
OTHER_SIDE = (0, 2, 1, 4, 3, 6, 5, 8, 7, 10, 9, 12, 11)

_TRUNK = ("pelvis", "spine", "mid_spine", "chest", "neck", "head", "head_top")
_CHAINS = (
    _TRUNK,
    ("head", "nose"),
    *(("nose", f"{side}_eye", f"{side}_ear") for side in SIDES),
    *(
        (
            "chest",
            *(f"{side}_{part}" for part in ("collar", "shoulder", "elbow", "wrist", "hand", "hand_tip")),
        )
        for side in SIDES
    ),
    *((f"{side}_wrist", f"{side}_thumb") for side in SIDES),
    *(("pelvis", *(f"{side}_{part}" for part in ("hip", "knee", "ankle", "foot"))) for side in SIDES),
    *((f"{side}_ankle", f"{side}_heel") for side in SIDES),
)
_PARENT = {child: chain[i] for chain in _CHAINS for i, child in enumerate(chain[1:])}


def parents(joints: Sequence[str]) -> list[int]:
    """For each joint, the index of the nearest of `joints` towards the pelvis, or -1."""
    found = []
    for name in joints:
        parent = _PARENT.get(name)
        while parent is not None and parent not in joints:
            parent = _PARENT.get(parent)
        found.append(-1 if parent is None else joints.index(parent))
    return found


def bones(joints: Sequence[str]) -> list[tuple[int, int]]:
    """Index pairs that draw a stick figure. With no spine, the trunk is a box under the head."""
    linked = [(parent, child) for child, parent in enumerate(parents(joints)) if parent >= 0]
    if "pelvis" in joints:
        if "neck" not in joints or "chest" in joints:
            return linked
        # With no chest, arms drawn from further down the spine would make a V.
        neck = joints.index("neck")
        return [
            (neck if joints[a] in _TRUNK and joints[b].endswith(("collar", "shoulder")) else a, b)
            for a, b in linked
        ]
    head = "head" if "head" in joints else "nose"
    trunk = [("left_shoulder", "right_shoulder"), ("left_hip", "right_hip")]
    for side in SIDES:
        trunk.append((f"{side}_hip", f"{side}_shoulder"))
        trunk.append((f"{side}_shoulder", "neck" if "neck" in joints else head))
    return linked + [(joints.index(a), joints.index(b)) for a, b in trunk if a in joints and b in joints]
