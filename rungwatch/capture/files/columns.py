"""What the columns of a skeleton table mean."""

import re
from dataclasses import dataclass
from functools import lru_cache

from rungwatch.capture.options import METRES

CONFIDENCE, SCORE, VISIBILITY, STATE = "conf", "score", "visibility", "state"
CONFIDENCE_KINDS = (CONFIDENCE, SCORE, VISIBILITY, STATE)
PERSON_KEYS = (
    *("person", "person_id", "personid", "track", "track_id", "trackid", "tracking_id", "trackingid"),
    *("body", "body_id", "bodyid", "skeleton_id", "skeletonid"),
)
JOINT_KEYS = (
    *("joint", "joint_name", "jointname", "joint_type", "jointtype", "keypoint", "landmark", "bodypart"),
    *("body_part", "joint_id", "joint_index", "keypoint_id", "landmark_id", "landmark_index"),
)

_KINDS = {
    **dict.fromkeys(("confidencelevel", "trackingstate", "state", "tracked"), STATE),
    **dict.fromkeys(("confidence", "conf", "likelihood"), CONFIDENCE),
    **dict.fromkeys(("score", "probability", "prob"), SCORE),
    **dict.fromkeys(("visibility", "vis"), VISIBILITY),
    **{axis: axis for axis in "xyz"},
}
_KIND_WORDS = _KINDS | {"c": CONFIDENCE, "p": SCORE, "s": SCORE, "v": VISIBILITY}
_FILLER = {"position", "positions", "pos", "joint", "joints", "landmark", "lm", "keypoint", "kp", "kpt", "px"}
_NOT_A_POSITION = re.compile("orient|rot(ation|_|$)|quat|angle|velocity|colou?r|depth|box")


@dataclass(frozen=True)
class Column:
    joint: str
    """As the table names or numbers it. Empty in long form, where a row names its joint."""
    kind: str
    """x, y, z, or one of `CONFIDENCE_KINDS`."""
    unit: str | None


@lru_cache(maxsize=4096)
def parse_column(key: str) -> Column | None:
    """Split a key such as `hip_center_x`, `hipcenterx`, `x_0` or `head_y_mm`."""
    words = [word for word in key.replace("tracking_state", "state").split("_") if word not in _FILLER]
    unit = words.pop() if len(words) > 1 and words[-1] in METRES else None
    if words[-2:] == ["confidence", "level"]:
        words[-2:] = ["state"]
    if not words or _NOT_A_POSITION.search("_".join(words)):
        return None
    if words[-1] in _KIND_WORDS:
        return Column("_".join(words[:-1]), _KIND_WORDS[words[-1]], unit)
    if words[0] in _KIND_WORDS:
        return Column("_".join(words[1:]), _KIND_WORDS[words[0]], unit)
    for ending, kind in _KINDS.items():
        if words[-1].endswith(ending):
            return Column("_".join(words).removesuffix(ending), kind, unit)
    return None


def is_wide_header(keys: list[str]) -> bool:
    """Whether several joints each have an x and a y column."""
    columns = [column for key in keys if (column := parse_column(key))]
    xs, ys = ({column.joint for column in columns if column.kind == axis} for axis in "xy")
    return len(xs & ys) > 1


def is_long_header(keys: list[str]) -> bool:
    """Whether a row holds the position of one joint."""
    kinds = {column.kind for key in keys if (column := parse_column(key)) and not column.joint}
    return kinds >= {"x", "y"} and any(key in JOINT_KEYS for key in keys)
