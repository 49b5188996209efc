"""Who wore which recording."""

import unicodedata
from collections.abc import Iterable, Mapping
from pathlib import Path

from rungwatch.capture.labels.names import listed_path
from rungwatch.errors import RungwatchError
from rungwatch.tables import read_table
from rungwatch.wearables.readers import vtt


def read_workers(path: str | Path) -> dict[str, str]:
    """From a table with the columns recording and subject, such as a labels table."""
    table = read_table(path, lambda keys: "recording" in keys)
    recording, subject = table.find("recording"), table.find("subject", "worker", "participant")
    if not recording or not subject:
        raise RungwatchError(f"{path}: needs the columns 'recording' and 'subject'.")
    workers: dict[str, str] = {}
    spellings: dict[str, str] = {}
    for name, typed in table.read(text=[recording, subject]).drop_nulls().unique(maintain_order=True).rows():
        worker = spellings.setdefault(unicodedata.normalize("NFC", typed).casefold(), typed)
        if (earlier := workers.setdefault(listed_path(path, name), worker)) != worker:
            raise RungwatchError(f"{path}: gives {name} to both {earlier} and {worker}. Keep one.")
    return workers


def wearers(recordings: Iterable[str], workers: str | Mapping[str, str] | None) -> dict[str, str]:
    """A recording whose wearer is not known stands for a worker of its own."""
    if isinstance(workers, str):
        return dict.fromkeys(recordings, workers)
    listed = {Path(name).resolve(): worker for name, worker in (workers or {}).items()}
    return {
        name: listed.get(Path(name).resolve()) or (vtt.trial_of(Path(name)) or (name,))[0]
        for name in recordings
    }
