"""Reading an hour of one person at 30 frames a second, in each format, beside other readers of it."""

import json
import sys
import time
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import polars as pl

from rungwatch import Camera, ReadOptions, read_recording, simulate
from rungwatch.cli.console import say_table
from tests import format_writers as write

FRAMES = 3600 * write.FPS
OPTIONAL = ("pybvh", "pymotion")
OPTIONS = ReadOptions(fps=write.FPS)


def hour_of(camera: str) -> np.ndarray:
    """One simulated session, forwards and backwards, so that nobody jumps where it repeats."""
    body = simulate(101, camera=Camera(camera, clean=True)).recording.seen().astype(float)
    return np.resize(np.concatenate([body, body[::-1]]), (FRAMES, *body.shape[1:]))


def rigid_bvh(_: np.ndarray, folder: Path) -> Path:
    """Three channels a joint, since not all the peers read six."""
    random = np.random.default_rng(0)
    values = 40 * np.sin(np.arange(FRAMES)[:, None] / random.uniform(10, 90, 69))
    return write.kinect_rig(folder / "rig.bvh", random.uniform(-30, 30, (22, 3)), ["ZXY"] * 22, values)


def with_pybvh(path: Path) -> np.ndarray:
    import pybvh

    return pybvh.read_bvh_file(path).joint_positions()


def with_pymotion(path: Path) -> np.ndarray:
    from pymotion.io.bvh import BVH
    from pymotion.ops.skeleton import fk

    file = BVH()
    file.load(str(path))
    rotations, positions, parents, offsets, *_ = file.get_data()
    return fk(rotations, positions[:, 0], offsets, parents)[0]


def with_numpy(path: Path) -> np.ndarray:
    """NTU has no packaged reader. This one assumes one body a frame, and checks nothing."""
    lines = [line for line in path.read_text().splitlines() if line.count(" ") == 11]
    return np.loadtxt(lines, np.float32, usecols=(0, 1, 2, 11))


def line_by_line(path: Path) -> np.ndarray:
    """The way in which action-recognition code usually reads NTU."""
    with path.open() as file:
        joints = []
        for _ in range(int(next(file))):
            for _ in range(int(next(file))):
                next(file)
                joints.append([list(map(float, next(file).split()[:3])) for _ in range(int(next(file)))])
    return np.array(joints, np.float32)


def with_json(path: Path) -> np.ndarray:
    return np.array([body["keypoints"] for body in json.loads(path.read_text())], np.float32)


def with_json_files(folder: Path) -> np.ndarray:
    frames = (json.loads(file.read_text())["people"] for file in sorted(folder.iterdir()))
    return np.array([body["pose_keypoints_2d"] for people in frames for body in people], np.float32)


def with_pivot(path: Path) -> pd.DataFrame:
    return pd.read_csv(path).pivot(index="time", columns="joint")


CASES = {
    "bvh": (rigid_bvh, "kinect", {"pybvh": with_pybvh, "pymotion": with_pymotion}),
    "csv": (write.table, "kinect", {"pandas": pd.read_csv, "polars": pl.read_csv}),
    "parquet": (write.parquet, "kinect", {"polars": pl.read_parquet}),
    "long": (write.long_form, "kinect", {"pandas": with_pivot}),
    "kinect": (write.kinect1_bare, "kinect", {"numpy": np.loadtxt}),
    "ntu": (write.ntu, "kinect", {"numpy": with_numpy, "line by line": line_by_line}),
    "coco": (write.coco, "coco", {"json": with_json}),
    "openpose": (write.openpose, "coco", {"json": with_json_files}),
}


def seconds(read: Callable[[Path], object], path: Path) -> tuple[float, float]:
    """The best wall and CPU time of three runs, or of one if that is slow."""
    runs = []
    while len(runs) < 3 and sum(wall for wall, _ in runs) < 6:
        wall, cpu = time.perf_counter(), time.process_time()
        read(path)
        runs.append((time.perf_counter() - wall, time.process_time() - cpu))
    return min(wall for wall, _ in runs), min(cpu for _, cpu in runs)


def main() -> None:
    bodies, rows = {camera: hour_of(camera) for camera in ("kinect", "coco")}, []
    for name in sys.argv[1:] or CASES:
        writer, camera, peers = CASES[name]
        with TemporaryDirectory() as folder:
            path = writer(bodies[camera], Path(folder))
            wall, cpu = seconds(lambda path: read_recording(path, OPTIONS), path)
            rows.append([name, "rungwatch", f"{wall:.2f}", f"{cpu:.2f}", ""])
            for peer, read in peers.items():
                if peer not in OPTIONAL or find_spec(peer):
                    its_wall, its_cpu = seconds(read, path)
                    rows.append(["", peer, f"{its_wall:.2f}", f"{its_cpu:.2f}", f"{its_cpu / cpu:.1f}x"])
                else:
                    rows.append(["", f"{peer} (not installed)", "", "", ""])
    say_table(["format", "reader", "wall s", "CPU s", "CPU against ours"], rows, text_columns=2)


if __name__ == "__main__":
    main()
