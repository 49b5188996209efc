"""Recordings in files: every format is read into one type, and one table is written."""

from rungwatch.capture.files.arrays import from_array
from rungwatch.capture.files.folders import find_recordings
from rungwatch.capture.files.reading import read_chunks, read_recording
from rungwatch.capture.files.writing import recording_frame, write_recording
from rungwatch.capture.options import ReadOptions

__all__ = [
    "ReadOptions",
    "find_recordings",
    "from_array",
    "read_chunks",
    "read_recording",
    "recording_frame",
    "write_recording",
]
