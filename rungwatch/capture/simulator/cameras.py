"""What a Kinect, or a pose model on video, makes of a body."""

from dataclasses import dataclass

import numpy as np

from rungwatch.capture.simulator.curves import drift
from rungwatch.capture.simulator.figure import Joints, X, Y, Z, dot, rotation, unit
from rungwatch.errors import RungwatchError
from rungwatch.skeleton.body import SIDES
from rungwatch.skeleton.layouts import COCO_17, KINECT_22
from rungwatch.skeleton.recording import Recording, Source

FRAME_SIZE = (1280, 720)
INFERRED = 0.5
"""The confidence of a joint that the sensor guessed."""

_LAYOUTS = {"kinect": ("kinect22", KINECT_22), "coco": ("coco17", COCO_17)}
_AIM = np.array([0, 1.3, -0.5])
_LIMB_PARTS = {"arm": ("elbow", "wrist"), "leg": ("knee", "ankle", "foot")}
_LIMBS = {
    f"{side}_{limb}": tuple(f"{side}_{part}" for part in parts)
    for side in SIDES
    for limb, parts in _LIMB_PARTS.items()
}
_LIMB_JOINTS = {joint for joints in _LIMBS.values() for joint in joints}
_TRUNK_RADIUS = 0.14


@dataclass(frozen=True)
class Camera:
    """A sensor and where it stands. Angles are degrees, and whatever is None is left to chance."""

    kind: str = "kinect"
    """`kinect` for 22 joints in metres, or `coco` for 17 keypoints in pixels."""
    azimuth: float | None = None
    """Round the ladder: 0 is behind the climber and 90 is beside them."""
    elevation: float | None = None
    """How steeply it looks down."""
    distance: float | None = None
    roll: float | None = None
    fps: float = 30
    hidden: tuple[str, ...] = ()
    """Joints, or limbs such as `left_arm`, that are never seen."""
    clean: bool = False
    """Give the true positions, with none of the sensor's faults."""

    def __post_init__(self) -> None:
        if self.kind not in _LAYOUTS:
            raise RungwatchError(
                f"The simulator has no camera '{self.kind}'. Choose {' or '.join(_LAYOUTS)}."
            )
        if not 1 <= self.fps <= 240:
            raise RungwatchError(f"A simulated camera takes 1 to 240 frames a second, not {self.fps}.")
        if self.distance is not None and not self.distance >= 3:
            raise RungwatchError("A simulated camera must be at least 3 m away, or the worker walks into it.")
        known = (*_LIMBS, *_LAYOUTS[self.kind][1])
        if unknown := [name for name in self.hidden if name not in known]:
            raise RungwatchError(f"There is no '{unknown[0]}' to hide. Choose from: {', '.join(known)}.")


def film(camera: Camera, time: np.ndarray, world: Joints, rng: np.random.Generator) -> Recording:
    layout, names = _LAYOUTS[camera.kind]
    joints = _from_viewpoint(camera, world, rng)
    positions = np.stack([joints[name] for name in names], axis=1)
    confidence = np.ones(positions.shape[:2])
    if not camera.clean:
        positions, confidence = _tracked(positions, names, joints, time, rng)
        if camera.kind == "kinect":
            positions, confidence = _as_if_facing(positions, confidence, joints)
        else:
            confidence *= np.clip(0.85 + 0.06 * drift(rng, time, 0.3, len(names)), 0.5, 1)
            _hide_averted_face(confidence, joints)
    if camera.kind == "coco":
        positions = _pixels(positions)
    hidden = {joint for name in camera.hidden for joint in _LIMBS.get(name, (name,))}
    confidence[:, [name in hidden for name in names]] = 0
    positions[confidence == 0] = np.nan
    frame_size = FRAME_SIZE if camera.kind == "coco" else None
    source = Source(format="simulated", layout=layout, frame_size=frame_size)
    return Recording(time, positions, names, confidence=confidence, source=source)


def _from_viewpoint(camera: Camera, world: Joints, rng: np.random.Generator) -> Joints:
    """Positions in the camera's own axes: x to its left, y up, z ahead."""
    ranges = (
        ((-80, -4, 4, -2), (80, 12, 5, 2)) if camera.kind == "kinect" else ((-80, 0, 6, -2), (80, 25, 9, 2))
    )
    given = (camera.azimuth, camera.elevation, camera.distance, camera.roll)
    azimuth, elevation, distance, roll = (
        drawn if value is None else value for value, drawn in zip(given, rng.uniform(*ranges), strict=True)
    )
    axes = rotation(Y, azimuth) @ rotation(X, elevation) @ rotation(Z, roll)
    place = _AIM - distance * axes[:, Z]
    return {name: ((positions - place) @ axes).astype(np.float32) for name, positions in world.items()}


def _tracked(
    positions: np.ndarray, names: tuple[str, ...], joints: Joints, time: np.ndarray, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Add a tracker's errors: jitter, slow drift, guesses and spikes behind the trunk, and lost joints."""
    on_limb = np.array([name in _LIMB_JOINTS for name in names])
    inferred = on_limb & _behind_trunk(positions, joints)
    inferred |= on_limb & (drift(rng, time, 0.3, len(names)) > 2.2)
    size = (rng.uniform(0.6, 1.4) * np.where(on_limb, 1.5, 1) * np.where(inferred, 3, 1)).astype(np.float32)
    error = 0.003 * rng.standard_normal(positions.shape, np.float32) + 0.005 * drift(
        rng, time, 0.4, len(names), 3
    )
    error *= size[..., None]
    spikes = inferred & (rng.random(inferred.shape) < 0.02)
    error[spikes] += rng.normal(0, 0.12, (spikes.sum(), 3))
    lost = inferred & (drift(rng, time, 0.5, len(names)) > 1.2)
    return positions + error, np.select([lost, inferred], [0, INFERRED], 1)


def _behind_trunk(positions: np.ndarray, joints: Joints) -> np.ndarray:
    """(frames, joints) whether the line of sight passes through the trunk on its way to the joint."""
    sight = unit(positions)
    hidden = np.zeros(positions.shape[:2], bool)
    for name in ("pelvis", "mid_spine", "chest"):
        centre = joints[name][:, None]
        depth = dot(sight, centre)
        blocked = dot(centre, centre) - depth**2 < _TRUNK_RADIUS**2
        hidden |= (blocked & (dot(sight, positions) > depth + _TRUNK_RADIUS / 2))[..., 0]
    return hidden


def _as_if_facing(
    positions: np.ndarray, confidence: np.ndarray, joints: Joints
) -> tuple[np.ndarray, np.ndarray]:
    """A Kinect takes a back for a front: left and right swap, and the toes point at the sensor."""
    chest = unit(np.cross(joints["left_hip"] - joints["right_hip"], (0, 1, 0)))
    turned_away = dot(chest, unit(joints["pelvis"]))[:, 0]
    # Side on, it keeps to what it last believed.
    last_sure = np.maximum.accumulate(np.where(np.abs(turned_away) > 0.2, np.arange(len(turned_away)), 0))
    swapped = turned_away[last_sure] > 0
    for side in SIDES:
        ankle, foot = KINECT_22.index(f"{side}_ankle"), KINECT_22.index(f"{side}_foot")
        positions[swapped, foot, ::2] = 2 * positions[swapped, ankle, ::2] - positions[swapped, foot, ::2]
    other = [
        KINECT_22.index(name.replace("left", "right") if "left" in name else name.replace("right", "left"))
        for name in KINECT_22
    ]
    positions[swapped], confidence[swapped] = positions[swapped][:, other], confidence[swapped][:, other]
    return positions, confidence


def _hide_averted_face(confidence: np.ndarray, joints: Joints) -> None:
    for name, limit in (("nose", 0.45), ("eye", 0.3), ("ear", 0.6)):
        for column in (i for i, joint in enumerate(COCO_17) if joint.endswith(name)):
            normal = unit(joints[COCO_17[column]] - joints["head"])
            confidence[dot(normal, unit(joints["head"]))[:, 0] > limit, column] = 0


def _pixels(positions: np.ndarray) -> np.ndarray:
    """A pinhole view, framed so that the worker stays in it."""
    image = -positions[..., :2] / np.maximum(positions[..., 2:], 0.5)
    low, high = image.min(axis=(0, 1)), image.max(axis=(0, 1))
    focal_length = min(1.2 * FRAME_SIZE[0], *(0.9 * np.array(FRAME_SIZE) / (high - low)))
    return (image - (low + high) / 2) * focal_length + np.array(FRAME_SIZE) / 2
