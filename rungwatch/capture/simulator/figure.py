"""From planned movements to joint positions, by forward and inverse kinematics."""

import numpy as np

from rungwatch.capture.simulator.curves import drift
from rungwatch.capture.simulator.performer import BOTH, OUTWARD, Performer
from rungwatch.skeleton.body import SIDES

X, Y, Z = range(3)
Joints = dict[str, np.ndarray]
"""(frames, 3) positions by name."""

_SPINE = (("spine", 0.22, 0.65), ("mid_spine", 0.28, 0.9), ("chest", 0.3, 1.1), ("neck", 0.28, 1.25))
"""Each joint, the share of the trunk's length below it, and the share of the trunk's lean there."""
_FACE = {"eye": (0.033, 0.025, 0.085), "ear": (0.075, 0, -0.005)}


def rotation(axis: int, degrees: np.ndarray | float) -> np.ndarray:
    """(..., 3, 3) right-handed rotations."""
    angle = np.radians(degrees)
    first, second = (axis + 1) % 3, (axis + 2) % 3
    matrix = np.zeros((*np.shape(angle), 3, 3))
    matrix[..., axis, axis] = 1
    matrix[..., first, first] = matrix[..., second, second] = np.cos(angle)
    matrix[..., second, first] = np.sin(angle)
    matrix[..., first, second] = -matrix[..., second, first]
    return matrix


def dot(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Dot products along the last axis, which is kept."""
    return np.einsum("...i,...i->...", a, b)[..., None]


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.sqrt(dot(vectors, vectors) + 1e-12)


def pose(body: Performer, time: np.ndarray, rng: np.random.Generator) -> Joints:
    """Every joint of both the Kinect's and COCO's layouts. `rng` gives the sway that nobody is without."""
    worker = body.worker

    def sway(period: float, *sizes: float) -> np.ndarray:
        return drift(rng, time, period, len(sizes)) * sizes * worker.restlessness

    heading = body.heading.at(time)[:, 0] + sway(1.7, 2.5)[:, 0]
    forward, left, twist = (body.trunk.at(time) + sway(1.1, 1.3, 1, 2.5)).T

    def trunk_axes(share: float) -> np.ndarray:
        leaning = rotation(Y, heading) @ rotation(Z, -share * left) @ rotation(X, share * forward)
        return leaning @ rotation(Y, share * twist)

    ankles = [curve.at(time) for curve in body.ankles]
    half_hips = trunk_axes(0.25)[:, :, X] * worker.hip_width / 2
    pelvis = body.pelvis.at(time) + sway(1.3, 0.008, 0.003, 0.008)
    for side in BOTH:
        _sink_to_reach(pelvis, ankles[side] - OUTWARD[side] * half_hips, worker.leg)
    joints = {"pelvis": pelvis}
    below = pelvis
    for name, length, share in _SPINE:
        chest = trunk_axes(share)
        below = joints[name] = below + chest[:, :, Y] * length * worker.trunk

    down, aside = (body.gaze.at(time) + sway(0.9, 4, 7)).T
    head = chest @ rotation(Y, aside) @ rotation(X, down - 0.3 * forward)
    joints["head"] = joints["neck"] + unit(head[:, :, Y] + chest[:, :, Y]) * (
        worker.neck - 0.08 * worker.trunk
    )
    joints["nose"] = joints["head"] + head @ (0, -0.01, 0.105)

    upright, level = rotation(Y, heading + twist), rotation(Y, heading)
    for side, name in enumerate(SIDES):
        mirror = np.array([OUTWARD[side], 1, 1])
        for part, offset in _FACE.items():
            joints[f"{name}_{part}"] = joints["head"] + head @ (mirror * offset)

        collar = joints["neck"] + chest @ (mirror * (0.03, -0.05 * worker.trunk, 0))
        girdle = worker.shoulder_width / 2 - 0.03
        shoulder = collar + chest[:, :, X] * OUTWARD[side] * girdle
        free = _arm_direction(body.arms[side].at(time) + sway(0.9, 2, 1.5, 0.008)) * mirror * worker.arm
        wrist = shoulder + np.einsum("fij,fj->fi", upright, free)
        grip = body.grips[side].at(time)
        wrist += grip * (body.holds[side].at(time) - wrist)
        # On its way to a hold, the hand swings clear of the body.
        wrist += grip * (1 - grip) * (upright @ (mirror * (0.15, 0, 0.3)))
        # The shoulder follows the hand a little: it shrugs for a high hold and rolls forward for a far one.
        shrug = collar + unit(shoulder - collar + 0.1 * (wrist - shoulder)) * girdle - shoulder
        shoulder, wrist = shoulder + shrug, wrist + (1 - grip) * shrug
        flare = np.radians(worker.elbow_flare + sway(1.5, 7))
        bend = chest[:, :, X] * OUTWARD[side] * np.sin(flare) - chest[:, :, Y] * np.cos(flare)
        elbow, wrist = _limb(shoulder, wrist, worker.upper_arm, worker.forearm, chest[:, :, Z], bend)

        hip = pelvis + OUTWARD[side] * half_hips
        splay = np.radians(worker.knee_splay + sway(1.5, 4))
        toes = level[:, :, X] * OUTWARD[side] * np.sin(splay) + level[:, :, Z] * np.cos(splay)
        knee, ankle = _limb(hip, ankles[side], worker.thigh, worker.shin, -level[:, :, Y], toes)
        foot = ankle + unit(toes + 0.45 * unit(ankle - knee)) * worker.foot

        placed = (collar, shoulder, elbow, wrist, hip, knee, ankle, foot)
        parts = ("collar", "shoulder", "elbow", "wrist", "hip", "knee", "ankle", "foot")
        joints |= {f"{name}_{part}": position for part, position in zip(parts, placed, strict=True)}
    return joints


def _sink_to_reach(pelvis: np.ndarray, foot: np.ndarray, leg: float) -> None:
    """Lower the pelvis, smoothly, until the leg is long enough. This also gives walking its bounce."""
    apart = (pelvis[:, X] - foot[:, X]) ** 2 + (pelvis[:, Z] - foot[:, Z]) ** 2
    highest = foot[:, Y] + np.sqrt(np.maximum(leg**2 - apart, (0.5 * leg) ** 2))
    softness = 0.006
    pelvis[:, Y] = -softness * np.logaddexp(-pelvis[:, Y] / softness, -highest / softness)


def _arm_direction(arm: np.ndarray) -> np.ndarray:
    """From (forward, outward, extension) to the wrist's offset in arm lengths: outward, up, forward."""
    forward, outward = np.radians(arm[:, 0]), np.radians(arm[:, 1])
    raised = np.hypot(forward, outward)
    spread = np.sinc(raised / np.pi)
    return np.stack([outward * spread, -np.cos(raised), forward * spread], axis=1) * arm[:, 2:]


def _limb(
    root: np.ndarray, goal: np.ndarray, upper: float, lower: float, neutral: np.ndarray, bend: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The middle and end joints of a limb that gets as near to `goal` as it can.

    When the limb points along `neutral` its middle joint points along `bend`. That direction is carried
    round with the limb, so the joint never flips.
    """
    axis = unit(goal - root)
    span = np.clip(dot(goal - root, axis), 0.3 * (upper + lower), 0.998 * (upper + lower))
    carried = unit(bend - dot(bend, axis) * (neutral + axis) / (1 + dot(neutral, axis) + 1e-9))
    along = (upper**2 - lower**2 + span**2) / (2 * span)
    return root + along * axis + np.sqrt(upper**2 - along**2) * carried, root + span * axis
