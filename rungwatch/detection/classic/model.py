"""A model of the classic method."""

from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from rungwatch.detection.classic.angles import AngleStream, reduced
from rungwatch.detection.classic.matcher import ClassicMatcher, Pattern
from rungwatch.detection.classic.warping import best_path
from rungwatch.detection.model import Matcher, Model, Provenance, Template
from rungwatch.skeleton.cleaning import FRAME_RATE, Frames

MAX_WINDOW = 60 * FRAME_RATE
"""Frames. The work for each frame of a scan grows with the square of this."""


@dataclass(frozen=True, eq=False)
class ClassicModel(Model):
    method: ClassVar[str] = "classic"

    bones: np.ndarray
    """Whose angles are compared: see `angles.bones_of`."""
    patterns: dict[int, tuple[Pattern, ...]]
    """For each kind of input (2D or 3D), one for each template."""

    def matcher(self, dims: int) -> Matcher:
        thresholds = [template.thresholds[dims] for template in self.templates]
        return ClassicMatcher(self._angles(dims), self.patterns[dims], thresholds)

    def align(self, template: int, frames: Frames, during: slice) -> np.ndarray:
        dims, example = frames.joints.shape[2], self.templates[template].example
        axes = self.patterns[dims][template].axes
        if example.shape[2] != dims:
            example = -example[..., :2]
        seen = reduced(self._angles(dims).push(frames.joints), axes)[..., during]
        shown = reduced(self._angles(dims).push(example), axes[0])
        return min((best_path(shown, side) for side in seen), key=lambda path: path[0])[1]

    def parameters(self) -> dict[str, np.ndarray]:
        arrays = {"bones": self.bones}
        for dims, patterns in self.patterns.items():
            for i, pattern in enumerate(patterns):
                arrays[f"axes{i}_{dims}d"], arrays[f"series{i}_{dims}d"] = pattern.axes, pattern.series
                arrays[f"lengths{i}_{dims}d"] = np.array([pattern.shortest, pattern.longest])
        return arrays

    @classmethod
    def from_parameters(
        cls,
        templates: tuple[Template, ...],
        joints: tuple[str, ...],
        provenance: Provenance,
        parameters: dict[str, np.ndarray],
    ) -> Self:
        # The kernels do not check their indices, so everything that they index by is checked here.
        bones = parameters["bones"].astype(np.int64)
        if bones.shape[1:] != (3,) or bones.min() < 0 or bones.max() >= len(joints):
            raise ValueError("bones")
        patterns = {
            dims: tuple(
                _stored_pattern(parameters, f"{i}_{dims}d", (len(bones) + 1) * dims)
                for i in range(len(templates))
            )
            for dims in templates[0].thresholds
        }
        return cls(templates, joints, provenance, bones, patterns)

    def _angles(self, dims: int) -> AngleStream:
        return AngleStream(self.bones, len(self.joints), dims)


def _stored_pattern(parameters: dict[str, np.ndarray], name: str, features: int) -> Pattern:
    axes, series = (np.ascontiguousarray(parameters[part + name], np.float32) for part in ("axes", "series"))
    shortest, longest = map(int, parameters["lengths" + name])
    dimensions, frames = series.shape
    if not (
        axes.shape in ((1, dimensions, features), (2, dimensions, features))
        and np.isfinite(series).all()
        and np.isfinite(axes).all()
        and 0 < shortest <= longest <= MAX_WINDOW
        and 0 < frames <= MAX_WINDOW
        and dimensions > 0
    ):
        raise ValueError(name)
    return Pattern(axes, series, shortest, longest)
