"""A ladder, and the ways in which people climb one."""

import math
from dataclasses import dataclass

import numpy as np

from rungwatch.capture.simulator.performer import BOTH, Performer


@dataclass(frozen=True)
class Ladder:
    angle: float
    """Degrees from the floor."""
    spacing: float
    width: float

    @property
    def rise(self) -> float:
        """The height gained with each rung."""
        return self.spacing * math.sin(math.radians(self.angle))

    def point(self, x: float, height: float, clearance: float = 0) -> np.ndarray:
        """A point on the ladder, or `clearance` metres in front of it."""
        return np.array([x, height, height / math.tan(math.radians(self.angle)) - clearance])


@dataclass(frozen=True)
class Style:
    """Lengths are metres and angles are degrees."""

    on_rails: bool
    diagonal: bool
    """Each hand moves with the opposite foot, not with the one on its own side."""
    standoff: float
    lowest_hand: float
    highest_hand: float
    """The heights above the shoulder between which a hand stays where it is."""
    arm_room: float
    """How far the shoulders stay behind the wrists, which decides the lean."""
    backward_lean: float
    hands_behind: tuple[int, ...]
    """The hands that hold the rails when facing away."""


def draw_ladder(body: Performer) -> Ladder:
    """From as flat as a stepladder to a fixed, upright one."""
    return Ladder(min(body.between(62, 93), 90), body.between(0.25, 0.31), body.between(0.38, 0.56))


def draw_style(body: Performer, ladder: Ladder) -> Style:
    between, worker = body.between, body.worker
    on_rails = body.chance(worker.likes_rails)
    highest = between(*body.deal(((-0.55, -0.25), (-0.25, 0.2), (0.2, 0.65)))) + (0 if on_rails else 0.1)
    return Style(
        on_rails=on_rails,
        diagonal=body.chance(worker.likes_diagonal_gait),
        # On an upright ladder the hips hang back, or there would be no room for the arms.
        standoff=worker.standoff + between(-0.03, 0.03) + 0.004 * (ladder.angle - 70),
        lowest_hand=max(highest - between(0.6, 1.6), -0.9) * worker.arm,
        highest_hand=highest * worker.arm,
        arm_room=between(0.45, 0.7) * worker.arm,
        backward_lean=between(0, 12) - (90 - ladder.angle) * between(0.2, 0.8),
        hands_behind=body.pick([BOTH, BOTH, BOTH, (0,), (1,), ()]),
    )
