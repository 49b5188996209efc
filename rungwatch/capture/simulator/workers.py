"""What makes one simulated worker differ from the next."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Worker:
    """Lengths are metres between joint centres and angles are degrees."""

    thigh: float
    shin: float
    ankle_height: float
    foot: float
    hip_width: float
    trunk: float
    shoulder_width: float
    neck: float
    upper_arm: float
    forearm: float
    pace: float
    """Scales the time that everything takes."""
    stride: float
    """A walking step, in leg lengths."""
    stance: float
    """Distance between the feet."""
    stoop: float
    arm_swing: float
    elbow_flare: float
    knee_splay: float
    restlessness: float
    likes_rails: float
    likes_diagonal_gait: float
    likes_both_feet_on_each_rung: float
    """Each liking is the chance of climbing that way."""
    standoff: float
    """How far the hips stay from the ladder."""

    @property
    def leg(self) -> float:
        return self.thigh + self.shin

    @property
    def arm(self) -> float:
        return self.upper_arm + self.forearm

    @property
    def hip_height(self) -> float:
        return self.ankle_height + 0.99 * self.leg


def draw_worker(number: int) -> Worker:
    """The same number always gives the same person, and no two numbers share a parameter."""
    between = np.random.default_rng(number).uniform
    height = between(1.55, 1.95)
    # Proportions vary more than people's do, because trackers disagree on where a joint is.
    return Worker(
        thigh=height * between(0.225, 0.26),
        shin=height * between(0.215, 0.25),
        ankle_height=height * between(0.04, 0.05),
        foot=height * between(0.07, 0.09),
        hip_width=height * between(0.08, 0.13),
        trunk=height * between(0.26, 0.31),
        shoulder_width=height * between(0.18, 0.225),
        neck=height * between(0.105, 0.145),
        upper_arm=height * between(0.155, 0.185),
        forearm=height * between(0.125, 0.155),
        pace=between(0.8, 1.25),
        stride=between(0.58, 0.76),
        stance=between(0.13, 0.3),
        stoop=between(-3, 7),
        arm_swing=between(8, 24),
        elbow_flare=between(3, 32),
        knee_splay=between(0, 18),
        restlessness=between(0.6, 1.5),
        likes_rails=between(0.2, 0.9),
        likes_diagonal_gait=between(0.2, 0.9),
        likes_both_feet_on_each_rung=between(0, 0.45),
        standoff=between(0.3, 0.43),
    )
