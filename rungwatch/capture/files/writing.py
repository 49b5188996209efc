"""Writing the recording table."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
import polars as pl

from rungwatch.skeleton.recording import Recording
from rungwatch.tables import write_table


def recording_frame(recording: Recording) -> pl.DataFrame:
    """The recording table: `time`, `person`, and each joint's `_x`, `_y`, `_z` and `_conf`."""
    columns = [pl.Series("time", recording.time.round(6)), pl.Series("person", recording.person, pl.String)]
    positions = np.ascontiguousarray(recording.positions.transpose(1, 2, 0))
    for at, joint in enumerate(recording.joints):
        values = dict(zip("xyz", positions[at], strict=False))
        if recording.confidence is not None:
            values["conf"] = np.where(np.isnan(values["x"]), np.nan, recording.confidence[:, at])
        columns += [pl.Series(f"{joint}_{name}", value, nan_to_null=True) for name, value in values.items()]
    return pl.DataFrame(columns)


def write_recording(recording: Recording | Iterable[Recording], path: str | Path) -> None:
    """Write a recording, or its consecutive pieces, as `.csv`, `.csv.gz` or `.parquet`."""
    write_table(map(recording_frame, [recording] if isinstance(recording, Recording) else recording), path)
