"""A first look at a file, shared by all the formats that might claim it."""

import json
import re
from functools import cached_property
from pathlib import Path

from rungwatch.capture.files.columns import is_long_header, is_wide_header
from rungwatch.errors import RungwatchError
from rungwatch.tables import Table, read_table
from rungwatch.tables.reading import BINARY_TABLES
from rungwatch.tables.text import first_bytes

OPENPOSE_FILES = "[!.]*_keypoints.json"
OPENPOSE_FRAME = re.compile(r"(.*?)([0-9]{1,12})_keypoints\.json")
_JSON_START = re.compile(r'[{\[]\s*(["{\[\]}]|$)')
_HEAD_BYTES = 2**16


class Probe:
    def __init__(self, path: str | Path) -> None:
        self.name = str(path)
        self.path = Path(path)
        self.is_folder = self.path.is_dir()

    @cached_property
    def head(self) -> str:
        """The start of the file as text, without leading space. Empty for a folder."""
        if self.is_folder:
            return ""
        start = first_bytes(self.name, _HEAD_BYTES)
        if not start.strip():
            raise RungwatchError(f"{self.name}: is empty. Check that it was saved or copied in full.")
        return start.decode(json.detect_encoding(start), "replace").lstrip()

    @cached_property
    def is_json(self) -> bool:
        """By its start, or by its name if the start is spoilt."""
        is_named = self.path.suffix.lower() == ".json" and not self.is_folder
        return bool(_JSON_START.match(self.head)) or (is_named and '{"' in "".join(self.head.split()))

    @property
    def may_be_table(self) -> bool:
        return not (self.is_folder or self.is_json or self.is_foreign)

    @property
    def is_foreign(self) -> bool:
        """Binary, and neither Parquet nor a workbook."""
        return "\0" in self.head[:1000] and not first_bytes(self.name, 4).startswith(BINARY_TABLES)

    @cached_property
    def table(self) -> Table:
        return read_table(self.name, lambda keys: is_wide_header(keys) or is_long_header(keys))

    def has_json_key(self, *keys: str) -> bool:
        return self.is_json and any(f'"{key}"' in self.head for key in keys)
