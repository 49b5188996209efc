"""Runs on Windows Python: prints what the Kinect v2 source reads until it fails."""

import ctypes
import gc
import json

from rungwatch.capture.sensors import kinect2
from rungwatch.errors import RungwatchError

kinect2.PATIENCE, kinect2.WAKING_SECONDS = 3.0, 5.0
frames = []
try:
    for reading in kinect2.Kinect2().readings():
        rows = reading.rows
        frames.append(
            {
                "time": rows.time[0],
                "people": rows.person.tolist(),
                "positions": rows.positions.tolist(),
                "confidence": rows.confidence.tolist(),
                "tilt": reading.tilt,
                "floor": reading.floor,
            }
        )
except RungwatchError as error:
    message = str(error)
gc.collect()
print(json.dumps({"frames": frames, "error": message, "leaked": ctypes.CDLL("Kinect20").LiveObjects()}))
