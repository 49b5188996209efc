"""Joint positions from a tree of offsets and rotations."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

_AT_REST = [np.eye(3, dtype=np.float32)[:, axis, None] for axis in range(3)]


@dataclass(frozen=True, eq=False)
class Link:
    parent: int
    """An earlier link, or -1."""
    offset: Sequence[float | np.ndarray] | np.ndarray
    """x, y and z in the parent's frame, each fixed or (frames,)."""
    rotations: Sequence[tuple[int, np.ndarray]]
    """Axis and (frames,) degrees. Each turns about the axes that the ones before it left."""


def joint_positions(links: Sequence[Link], wanted: Sequence[int], frames: int) -> np.ndarray:
    """(frames, wanted, 3). Links that lead to no wanted joint, such as fingers, cost nothing."""
    needed, parents = set(wanted), set()
    for at in reversed(range(len(links))):
        if at in needed:
            needed.add(links[at].parent)
            parents.add(links[at].parent)
    # A link's frame is its origin and its three axes, each (3, frames), so a turn mixes just two of them.
    origins, axes = {-1: np.zeros((3, frames), np.float32)}, {-1: _AT_REST}
    with np.errstate(invalid="ignore", over="ignore"):
        for at in sorted(needed - {-1}):
            link = links[at]
            steps = (
                axis * step for axis, step in zip(axes[link.parent], link.offset, strict=True) if np.any(step)
            )
            origins[at] = sum(steps, origins[link.parent])
            if at in parents:
                axes[at] = _turned(axes[link.parent], link.rotations)
    return np.stack([origins[at] for at in wanted]).transpose(2, 0, 1)


def _turned(axes: list[np.ndarray], rotations: Sequence[tuple[int, np.ndarray]]) -> list[np.ndarray]:
    axes = list(axes)
    for axis, degrees in rotations:
        radians = degrees * np.float32(np.pi / 180)
        cos, sin, a, b = np.cos(radians), np.sin(radians), (axis + 1) % 3, (axis + 2) % 3
        axes[a], axes[b] = axes[a] * cos + axes[b] * sin, axes[b] * cos - axes[a] * sin
    return axes
