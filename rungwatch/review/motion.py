"""Skeletons in the compact form that the player reads."""

import base64
import zlib
from collections.abc import Iterable
from typing import Any

import numpy as np

from rungwatch.detection.model import Template
from rungwatch.detection.spans import Interval
from rungwatch.skeleton.body import BODY_JOINTS, HEAD, HIPS, SHOULDERS, bones
from rungwatch.skeleton.cleaning import FRAME_RATE
from rungwatch.skeleton.recording import Recording

TIME_STEP = 0.001
POSITION_STEPS = {2: 0.5, 3: 0.005}
"""Pixels and metres: finer than a player can show."""
BONES = [bone for bone in bones(BODY_JOINTS) if HEAD not in bone]


def scene_of(recording: Recording) -> dict[str, Any]:
    """What the stage needs to know to draw the 13 body joints of a recording."""
    return {
        "dims": recording.dims,
        "frameSize": recording.source.frame_size,
        "bones": BONES,
        "head": HEAD,
        "trunk": [*SHOULDERS, *HIPS[::-1]],
    }


def encode_motion(recording: Recording, rate: float | None = None) -> dict[str, Any]:
    """Everybody in a recording, for the player, with at most `rate` frames a second."""
    joints, tracks = recording.seen(), []
    for name, rows in recording.rows_by_person():
        if rate:
            rows = rows[np.diff(np.floor(recording.time[rows] * rate + 0.25), prepend=-np.inf) > 0]
        tracks.append(encode_track(name, recording.time[rows], joints[rows]))
    start, end = recording.time[[0, -1]].tolist() if len(recording) else (0.0, 0.0)
    return {"scene": scene_of(recording), "start": start, "end": end, "tracks": tracks}


def encode_template(template: Template) -> dict[str, Any]:
    """The example that stands for a class, on a clock of its own."""
    example = template.example[:, : len(BODY_JOINTS)]
    return encode_motion(Recording(np.arange(len(example)) / FRAME_RATE, example, BODY_JOINTS))


def encode_spans(spans: Iterable[Interval]) -> list[Interval]:
    return [(round(start, 3), round(end, 3)) for start, end in spans]


def encode_track(person: str, time: np.ndarray, joints: np.ndarray) -> dict[str, Any]:
    """One person's frames, of which the body joints are kept."""
    points = joints[:, : len(BODY_JOINTS)].reshape(len(time), -1)
    return {
        "person": person,
        "time": pack(time[:, None], TIME_STEP),
        "points": pack(points, POSITION_STEPS[joints.shape[2]]),
    }


def pack(table: np.ndarray, step: float) -> dict[str, Any]:
    """Round a (rows, columns) table to multiples of `step` and compress it. `packing.js` is the inverse.

    Each column is stored as its changes from row to row, which are small. Code 0 stands for no value.
    """
    known = np.isfinite(table)
    lowest = float(np.min(table, where=known, initial=np.inf)) if known.any() else 0.0
    codes = np.where(known, np.minimum((table - lowest) / step + 1.5, 2**29), 0).astype(np.int32)
    changes = np.ascontiguousarray(np.diff(codes, axis=0, prepend=np.int32(0)).T)
    unsigned = ((changes << 1) ^ (changes >> 31)).astype("<u4")
    width = max(1, (int(unsigned.max(initial=0)).bit_length() + 7) // 8)
    planes = unsigned.view(np.uint8).reshape(-1, 4).T[:width]
    packed = base64.b64encode(zlib.compress(planes.tobytes(), 4)).decode()
    return {"shape": table.shape, "lowest": lowest, "step": step, "bytes": packed}
