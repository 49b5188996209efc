"""From the names that sensors, rigs and people give to joints, to Rungwatch's."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import takewhile

from rungwatch.tables import column_key

_TRUNK = {
    "pelvis": "pelvis hips hip hipcenter hipcentre spinebase midhip waist root",
    "spine": "spine spinemid spinenavel lowerspine abdomen abdomenlower",
    "mid_spine": "midspine middlespine",
    "chest": "chest spineshoulder spinechest chestupper thorax spine3 spine2 spine1",
    "neck": "neck shouldercenter shouldercentre necklower neck1",
    "head": "head",
    "head_top": "headtop headtip headtopend",
    "nose": "nose",
}
# Rigs name bones, and a bone's position is the joint at which it starts. Earlier lines choose first.
_LIMBS = {
    "shoulder": "upperarm uparm arm shldr shldrbend humerus shoulder",
    "collar": "collar clavicle shoulder",
    "elbow": "elbow forearm lowerarm lowarm forearmbend radius",
    "wrist": "wrist hand",
    "hand": "hand",
    "hand_tip": "handtip",
    "thumb": "thumb",
    "hip": "upleg upperleg thigh thighbend femur hip",
    "knee": "knee shin lowerleg lowleg leg calf tibia",
    "ankle": "ankle foot",
    "foot": "foot toebase toe toes footindex bigtoe",
    "heel": "heel",
    "eye": "eye",
    "ear": "ear",
}
_NEXT_JOINT = {"shoulder": "elbow", "hip": "knee"}
_PARTS = "|".join(alias for aliases in _LIMBS.values() for alias in aliases.split())
_SIDED = re.compile(rf"(left|right|l|r)({_PARTS})|({_PARTS})(left|right|l|r)")


@lru_cache(maxsize=32)
def _known_joints(keys: tuple[str, ...]) -> dict[int, str]:
    squashed = [key.replace("_", "") for key in keys]
    known = {}
    for joint, aliases in _TRUNK.items():
        if alias := next((alias for alias in aliases.split() if alias in squashed), None):
            known[squashed.index(alias)] = joint
    parts: dict[str, dict[str, int]] = {}
    for at, name in enumerate(squashed):
        if match := _SIDED.fullmatch(name):
            side = "left" if (match[1] or match[4])[0] == "l" else "right"
            parts.setdefault(match[2] or match[3], {}).setdefault(side, at)
    for joint, aliases in _LIMBS.items():
        # Beside an elbow, a shoulder is the joint; beside a forearm, it may be the collar bone.
        wanted = [joint] * (_NEXT_JOINT.get(joint) in parts) + aliases.split()
        if alias := next((alias for alias in wanted if alias in parts), None):
            known |= {at: f"{side}_{joint}" for side, at in parts.pop(alias).items()}
    return known


def known_joints(names: Sequence[str]) -> dict[int, str]:
    """Rungwatch's name for each of one skeleton's joints that it knows, by position in `names`."""
    words = [column_key(name.rpartition(":")[2]).split("_") for name in names]
    named = [name for name in words if name != [""]]
    # Such as Bip01 or Character1.
    prefix = takewhile(lambda column: len(set(column)) == 1, zip(*named, strict=False))
    shared = len(list(prefix)) if len(named) > 6 else 0
    return dict(sorted(_known_joints(tuple("_".join(name[shared:]) for name in words)).items()))


def standard_names(names: Sequence[str]) -> tuple[str, ...]:
    """Rungwatch's name for every joint. One that it does not know keeps its own."""
    known = known_joints(names)
    standard: list[str] = []
    for at, name in enumerate(names):
        chosen = known.get(at) or column_key(name) or "joint"
        if at not in known and (chosen in known.values() or chosen in standard):
            chosen = f"{chosen}_other_{at}"
        standard.append(chosen)
    return tuple(standard)
