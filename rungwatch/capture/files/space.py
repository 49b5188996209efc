"""Bringing positions to metres with y up, or to pixels, by measuring the people in them."""

import numpy as np

from rungwatch.capture.files.rows import ANY_UNIT, Rows
from rungwatch.capture.options import METRES, ReadOptions
from rungwatch.errors import RungwatchError
from rungwatch.skeleton.body import ANKLES, HIPS, KNEES, SHOULDERS

ADULT_HEIGHTS = (1.3, 2.2)
"""Metres."""
_HEIGHTS_TAKEN_AS_METRES = (0.4, 6.0)
_USUAL_HEIGHT = 1.72
_BONES = {
    ((1, 3), (2, 4)): 0.165,
    ((3, 5), (4, 6)): 0.145,
    ((7, 9), (8, 10)): 0.245,
    ((9, 11), (10, 12)): 0.235,
    ((1, 7), (2, 8)): 0.275,
}
"""The left and right upper arm, forearm, thigh, shin and side of the trunk, as shares of the height."""
_TO_Y_UP = {"-y": "-x -y z", "z": "x z -y", "-z": "x -z y", "x": "-y x z", "-x": "y -x z"}
"""Rotations: negating or swapping axes alone would mirror the body."""
_ROWS_MEASURED = 1000


def height(body: np.ndarray) -> float:
    """How tall the person is, from bone lengths. `body` is (rows, the 13 joints, dims). NaN if unseen."""
    body = body[:: len(body) // _ROWS_MEASURED + 1].astype(np.float64)
    measured = usual = 0.0
    for pair, share in _BONES.items():
        lengths = np.concatenate([np.linalg.norm(body[:, a] - body[:, b], axis=1) for a, b in pair])
        if len(lengths := np.sort(lengths[lengths > 0])):
            measured, usual = measured + lengths[len(lengths) // 2], usual + share
    return float(measured / usual) if usual else np.nan


def uprightness(body: np.ndarray) -> np.ndarray:
    """(rows with a whole trunk, dims) unit vectors from the legs, or else the hips, to the shoulders."""
    low = _middle(body, ANKLES)
    for pair in (KNEES, HIPS):
        low = np.where(np.isnan(low), _middle(body, pair), low)
    up = _middle(body, SHOULDERS) - low
    length = np.linalg.norm(up, axis=1)
    return up[length > 0] / length[length > 0, None]


class Space:
    """One recording's scale and axes, settled on the first rows that show a body."""

    def __init__(self, where: str, options: ReadOptions) -> None:
        self._where, self._options = where, options
        self._scale: float | np.ndarray = 1.0
        self._up, self._drops_depth = "y", False
        self.is_settled = False
        self.frame_size = options.frame_size
        self.notes: list[str] = []

    def settle(self, rows: Rows, body: np.ndarray, pelvis: np.ndarray | None) -> None:
        """`body` is the 13 joints of `rows`; `pelvis` is theirs as the file had it, zeros included."""
        size = height(body)
        if np.isnan(size):
            return
        self.is_settled = True
        hips = _middle(body, HIPS)
        shown = np.isfinite(hips[:, 0])
        if shown.sum() > 2:
            self._check_travels(rows.positions, hips[shown], None if pelvis is None else pelvis[shown], size)
        if body.shape[2] == 3:
            up = uprightness(body)
            # MediaPipe's z is a guess at depth from the hips, and shares no scale with the room.
            is_flat = shown.any() and np.abs(hips[shown, 2]).max() < 0.03 * size
            is_image = rows.layout == "mediapipe" or (len(up) and up[:, 1].mean() < -0.5)
            self._drops_depth = bool(is_flat and is_image)
            if not self._drops_depth:
                self._scale, self._up = self._metres(size, rows.unit), self._options.up or self._up_axis(up)
                return
        if np.nanmedian(np.abs(body[..., :2])) < 1.5 and size < 4:
            self.frame_size = rows.frame_size or self.frame_size
            if self.frame_size is None:
                raise FrameSizeUnknown(
                    f"{self._where}: x and y are shares of the image's width and height, which it does not "
                    "give. Pass them, as in --frame-size 1920x1080."
                )
            self._scale = np.array(self.frame_size, np.float32)

    def apply(self, positions: np.ndarray) -> np.ndarray:
        if self._drops_depth:
            positions = positions[..., :2]
        if self._up != "y":
            axes = _TO_Y_UP[self._up].split()
            signs = np.array([-1 if axis[0] == "-" else 1 for axis in axes], np.float32)
            positions = positions[..., ["xyz".index(axis[-1]) for axis in axes]] * signs
        return positions if np.all(self._scale == 1) else positions * self._scale

    def _check_travels(
        self, positions: np.ndarray, hips: np.ndarray, pelvis: np.ndarray | None, size: float
    ) -> None:
        """Refuse positions from which the body's own movement has been taken out."""
        if any(centre is not None and np.abs(centre).max() < 0.025 * size for centre in (hips, pelvis)):
            cause = "are centred on the hips"
        elif pelvis is not None and _is_set_on_floor(positions, pelvis):
            cause = "are centred on the hips and set on the floor in every frame"
        else:
            return
        raise RungwatchError(
            f"{self._where}: the positions {cause}, so they cannot show a climb. Export positions in the "
            "room or the image (from MediaPipe, the landmarks and not the world landmarks)."
        )

    def _metres(self, size: float, stated: str | None) -> float:
        if unit := (stated if stated in METRES else self._options.unit):
            return METRES[unit]
        low, high = ADULT_HEIGHTS if stated == ANY_UNIT else _HEIGHTS_TAKEN_AS_METRES
        if low <= size <= high:
            return 1.0
        for unit in ("cm", "mm"):
            if ADULT_HEIGHTS[0] <= size * METRES[unit] <= ADULT_HEIGHTS[1]:
                self.notes.append(
                    f"Positions were read as {unit}, which makes the person {size * METRES[unit]:.2f} m tall."
                )
                return METRES[unit]
        if stated == ANY_UNIT:
            self.notes.append(
                f"The file has no unit, so the person was scaled to {_USUAL_HEIGHT} m. --unit overrides this."
            )
            return _USUAL_HEIGHT / size
        raise RungwatchError(
            f"{self._where}: the person is {size:.3g} units tall, which is implausible in m, cm and mm. "
            f"Pass --unit {' or '.join(METRES)}."
        )

    def _up_axis(self, up: np.ndarray) -> str:
        """Another axis is chosen only if the person is never near upright along y: a camera may be tilted.

        Only z and -y are in common use. Someone along any other axis is more likely lying down.
        """
        if not len(up) or np.mean(up[:, 1] > 0.35) > 0.05:
            return "y"
        mean = up.mean(axis=0)
        at = int(np.abs(mean).argmax())
        axis = "-" * bool(mean[at] < 0) + "xyz"[at]
        if abs(mean[at]) < 0.6 or axis not in ("z", "-y"):
            return "y"
        self.notes.append(f"The person stands along {axis}, which was turned to be y. --up overrides this.")
        return axis


class FrameSizeUnknown(RungwatchError):
    """The keypoints are shares of an image whose shape nobody has given."""


def _is_set_on_floor(positions: np.ndarray, pelvis: np.ndarray) -> bool:
    """As MMPose's 3D lifting leaves it: the pelvis on one axis, along which the lowest joint is at zero."""
    axes = np.flatnonzero(np.nan_to_num(pelvis).any(axis=0))
    if len(axes) != 1 or positions.shape[2] != 3:
        return False
    return not np.nan_to_num(np.fmin.reduce(positions[:, :, axes[0]], axis=1)).any()


def _middle(body: np.ndarray, pair: tuple[int, int]) -> np.ndarray:
    return (body[:, pair[0]].astype(np.float64) + body[:, pair[1]]) / 2
