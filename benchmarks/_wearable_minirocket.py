"""The peer of `wearables`: aeon's MiniRocket and a ridge classifier on the same windows at the same rate.

_wearable_minirocket.py train LABELS -o MODEL
_wearable_minirocket.py predict MODEL INPUT -o WINDOWS
"""

import argparse
import sys
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
from aeon.transformations.collection.convolution_based import MiniRocket
from numpy.lib.stride_tricks import sliding_window_view
from scipy.signal import resample_poly
from sklearn.linear_model import RidgeClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

RATE, WINDOW, WINDOWS_AT_ONCE = 25, 5, 2048


def windows_of(path: Path) -> np.ndarray:
    """One for each second."""
    table = pd.read_csv(path, dtype=np.float32)
    factor = round(1 / (table["time"][1] - table["time"][0]) / RATE)
    values = resample_poly(table.drop(columns="time").to_numpy(), 1, factor, axis=0)
    return sliding_window_view(values, RATE * WINDOW, axis=0)[::RATE]


def train(labels: Path, output: Path) -> None:
    examples, truth = [], []
    for recording, rows in pd.read_csv(labels).groupby("recording"):
        windows = windows_of(labels.parent / recording)
        for row in rows.itertuples():
            examples.append(windows[int(row.start) : int(row.end) - WINDOW + 1])
            truth += [row.label] * len(examples[-1])
    model = make_pipeline(MiniRocket(n_jobs=-1, random_state=0), StandardScaler(), RidgeClassifier())
    joblib.dump(model.fit(np.concatenate(examples), np.array(truth)), output)


def predict(model: Path, recording: Path, output: Path) -> None:
    pipeline, windows = joblib.load(model), windows_of(recording)
    blocks = (windows[first : first + WINDOWS_AT_ONCE] for first in range(0, len(windows), WINDOWS_AT_ONCE))
    labels = np.concatenate([pipeline.predict(np.ascontiguousarray(block)) for block in blocks])
    starts = np.arange(len(labels))
    pd.DataFrame({"start": starts, "end": starts + WINDOW, "label": labels}).to_csv(output, index=False)


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("paths", nargs="+", type=Path)
    parser.add_argument("-o", dest="output", type=Path)
    options = parser.parse_args(sys.argv[2:])
    {"train": train, "predict": predict}[sys.argv[1]](*options.paths, options.output)
