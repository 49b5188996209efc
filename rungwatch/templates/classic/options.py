"""The switches of the classic method."""

from collections.abc import Sequence
from dataclasses import dataclass

from rungwatch.errors import RungwatchError
from rungwatch.skeleton.body import BODY_JOINTS
from rungwatch.skeleton.labels import LabelledRecording

DIRECTIONS = ("off", "before", "after")
_NAMED_SETS = {"13": BODY_JOINTS, "toes": (*BODY_JOINTS, "left_foot", "right_foot")}


@dataclass(frozen=True)
class ClassicOptions:
    """The defaults are the ladder study's best setting."""

    joints: str | Sequence[str] = "13"
    """Whose angles are compared: "13", "toes", "all", or joint names as a list or with commas between."""
    components: int = 3
    """How many principal components are kept."""
    direction: str = "after"
    """Whether movement direction is "off", or joins the angles "before" the PCA or "after" it."""

    def __post_init__(self) -> None:
        if self.direction not in DIRECTIONS:
            raise RungwatchError(f"The direction must be off, before or after, not '{self.direction}'.")
        if not isinstance(self.components, int) or self.components < 1:
            raise RungwatchError(f"The components must be a whole number from 1 up, not {self.components}.")
        if not self._names():
            raise RungwatchError("No joints are named. Give 13, toes, all, or names with commas between.")

    def joints_to_read(self, data: Sequence[LabelledRecording]) -> tuple[str, ...]:
        """The 13 body joints, which always give size and heading, and then the other chosen ones."""
        layouts = [item.recording.joints for item in data] or [()]
        # Where there is no head the nose stands in for it, and is not a further joint.
        common = [
            name
            for name in layouts[0]
            if all(name in layout and (name != "nose" or "head" in layout) for layout in layouts)
        ]
        return tuple(dict.fromkeys((*BODY_JOINTS, *self.chosen(common))))

    def chosen(self, available: Sequence[str]) -> tuple[str, ...]:
        """The joints whose angles are compared, given those that "all" stands for."""
        sets = {**_NAMED_SETS, "all": available}
        return tuple(dict.fromkeys(joint for name in self._names() for joint in sets.get(name, [name])))

    def _names(self) -> list[str]:
        names = self.joints.split(",") if isinstance(self.joints, str) else self.joints
        return ["_".join(name.lower().split()) for name in names if name.strip()]
