"""The peer of `scan`: aeon's MiniRocket and a linear classifier over sliding windows of a pandas table.

_minirocket.py train LABELS -o MODEL
_minirocket.py scan MODEL INPUT... -o EVENTS
"""

import argparse
from collections.abc import Iterator
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
from aeon.transformations.collection.convolution_based import MiniRocket
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler

PARTS = ("hip", "shoulder", "elbow", "wrist", "knee", "ankle")
JOINTS = [*(f"{side}_{part}" for part in PARTS for side in ("left", "right")), "head"]
COLUMNS = [f"{joint}_{axis}" for joint in JOINTS for axis in "xyz"]
RATE, STRIDE, SAMPLES, KERNELS = 15, 3, 24, 2500
WINDOWS_AT_ONCE = 8192
ORDINARY = "-"


def channels_of(path: str | Path) -> tuple[np.ndarray, np.ndarray]:
    """Steady times, and for each the joints' places about the hips and their velocities."""
    table = pd.read_csv(path, usecols=["time", *COLUMNS]).ffill().bfill()
    time = np.arange(table["time"].min(), table["time"].max(), 1 / RATE)
    joints = np.column_stack([np.interp(time, table["time"], table[name]) for name in COLUMNS])
    pose = joints - np.tile((joints[:, :3] + joints[:, 3:6]) / 2, len(JOINTS))
    return time, np.hstack([pose, np.gradient(joints, time, axis=0)]).astype(np.float32)


def cut(channels: np.ndarray, windows: np.ndarray) -> np.ndarray:
    """(windows, channels, SAMPLES) from each window's first and last frame."""
    frames = np.linspace(windows[:, 0], windows[:, 1], SAMPLES, axis=1).round().astype(int)
    return np.ascontiguousarray(channels[frames].transpose(0, 2, 1))


def sliding(frames: int, lengths: np.ndarray, stride: int) -> np.ndarray:
    starts = [np.arange(0, frames - length, stride) for length in lengths]
    return np.vstack([np.column_stack([first, first + n]) for first, n in zip(starts, lengths, strict=True)])


def train(labels_file: Path) -> tuple[Pipeline, np.ndarray]:
    labels = pd.read_csv(labels_file)
    lengths = (RATE * (labels["end"] - labels["start"]).quantile([0.15, 0.5, 0.85])).to_numpy(int)
    examples, classes = [], []
    for name, rows in labels.groupby("recording"):
        time, channels = channels_of(labels_file.parent / name)
        actions = np.searchsorted(time[:-1], rows[["start", "end"]].to_numpy())
        windows = np.vstack([actions, sliding(len(time), lengths, RATE)])
        firsts, lasts = np.stack(np.broadcast_arrays(windows[:, None], actions)).transpose(3, 0, 1, 2)
        overlap = (lasts.min(axis=0) - firsts.max(axis=0)) / (lasts.max(axis=0) - firsts.min(axis=0))
        named = np.where(
            overlap.max(axis=1) > 0.6, rows["label"].to_numpy()[overlap.argmax(axis=1)], ORDINARY
        )
        examples.append(cut(channels, windows))
        classes.append(named)
    steps = MiniRocket(KERNELS, n_jobs=-1, random_state=0), StandardScaler(), LogisticRegression(C=0.05)
    return make_pipeline(*steps).fit(np.vstack(examples), np.concatenate(classes)), lengths


def scan(classifier: Pipeline, lengths: np.ndarray, path: str) -> Iterator[tuple]:
    time, channels = channels_of(path)
    windows = sliding(len(time), lengths, STRIDE)
    batches = np.array_split(windows, len(windows) // WINDOWS_AT_ONCE + 1)
    chances = np.vstack([classifier.predict_proba(cut(channels, batch)) for batch in batches])
    classes, scores = classifier.classes_[chances.argmax(axis=1)], chances.max(axis=1)
    sure, taken = np.flatnonzero((classes != ORDINARY) & (scores > 0.8)), np.zeros(len(time), bool)
    for best in sure[np.argsort(-scores[sure])]:
        first, last = windows[best]
        if taken[first:last].mean() < 0.3:
            taken[first:last] = True
            yield path, classes[best], time[first], time[last], scores[best]


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("command", choices=["train", "scan"])
    parser.add_argument("paths", nargs="+")
    parser.add_argument("-o", dest="output", required=True)
    given = parser.parse_args()
    if given.command == "train":
        joblib.dump(train(Path(given.paths[0])), given.output)
    else:
        model = joblib.load(given.paths[0])
        events = [event for path in given.paths[1:] for event in scan(*model, path)]
        table = pd.DataFrame(events, columns=["recording", "label", "start", "end", "score"])
        table.to_csv(given.output, index=False)
