"""A model of the default method."""

from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, Self

import numpy as np

from rungwatch.detection.learned.matcher import LearnedMatcher, bank_of
from rungwatch.detection.learned.network import FIRST_PHASE, LOOK_AHEAD, PHASES, TAPS, Network, NetworkStream
from rungwatch.detection.learned.one_pass import Bank
from rungwatch.detection.model import Model, Provenance, Template
from rungwatch.skeleton.cleaning import Frames
from rungwatch.skeleton.features import FEATURES, FeatureStream

MOST_ROWS = 240


@dataclass(frozen=True, eq=False)
class LearnedModel(Model):
    method: ClassVar[str] = "learned"

    network: Network
    rows: np.ndarray
    """The length of each class's template."""
    climbs: np.ndarray
    """For each class, 1 if it is a climb up, -1 if a climb down, and otherwise 0."""

    @cached_property
    def _bank(self) -> Bank:
        return bank_of(self.rows)

    def matcher(self, dims: int) -> LearnedMatcher:
        return LearnedMatcher(self.network, self._bank, self.rows, self.climbs, dims)

    def align(self, template: int, frames: Frames, during: slice) -> np.ndarray:
        padded = np.concatenate([frames.joints, frames.joints[-1:].repeat(LOOK_AHEAD, axis=0)])
        chances = NetworkStream(self.network, padded.shape[2]).push(FeatureStream().push(padded))
        first = FIRST_PHASE + template * PHASES
        phases = chances[LOOK_AHEAD:][during, first : first + PHASES] + 1e-9
        progress = phases @ ((np.arange(PHASES) + 0.5) / PHASES) / phases.sum(axis=1)
        length = len(self.templates[template].example)
        return _warping_path((progress[:, None] - (np.arange(length) + 0.5) / length) ** 2)

    def parameters(self) -> dict[str, np.ndarray]:
        return vars(self.network) | {"rows": self.rows, "climbs": self.climbs}

    @classmethod
    def from_parameters(
        cls,
        templates: tuple[Template, ...],
        joints: tuple[str, ...],
        provenance: Provenance,
        parameters: dict[str, np.ndarray],
    ) -> Self:
        weights = [
            np.ascontiguousarray(parameters[name], np.float32) for name in ("inputs", "layers", "outputs")
        ]
        rows, climbs = parameters["rows"].astype(int), np.sign(parameters["climbs"]).astype(int)
        members, _, _, width = weights[0].shape
        # The kernels check no bounds, so every shape is checked here.
        expected = [
            (members, 2, FEATURES + 1, width),
            (members, len(TAPS), 3 * width + 1, width),
            (members, width + 1, FIRST_PHASE + PHASES * len(templates)),
            (len(templates),),
            (len(templates),),
        ]
        if [array.shape for array in (*weights, rows, climbs)] != expected or not members:
            raise ValueError("the arrays do not fit together")
        if not (
            all(np.isfinite(array).all() for array in weights)
            and PHASES <= rows.min() <= rows.max() <= MOST_ROWS
        ):
            raise ValueError("the arrays hold impossible values")
        return cls(templates, joints, provenance, Network(*weights), rows, climbs)


def _warping_path(cost: np.ndarray) -> np.ndarray:
    """For each row, its column on the cheapest path from corner to corner that never goes back."""
    frames, length = cost.shape
    if frames < 2:
        return np.zeros(frames, int)
    columns = np.arange(length)
    steps = (columns - columns[:, None]).astype(float)
    # Among equally good paths, the one with the steadiest pace looks right when played.
    pace = (length - 1) / (frames - 1)
    unsteady = np.where(steps < 0, np.inf, 5 * ((steps - pace) / length) ** 2)
    total, came_from = np.where(columns == 0, cost[0], np.inf), np.zeros(cost.shape, int)
    for t in range(1, frames):
        options = total[:, None] + unsteady
        came_from[t], total = options.argmin(axis=0), options.min(axis=0) + cost[t]
    path = np.full(frames, length - 1)
    for t in range(frames - 1, 0, -1):
        path[t - 1] = came_from[t, path[t]]
    return path
