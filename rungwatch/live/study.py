"""Collecting one subject's examples: a prompt, a take, a trimmed label, and the next prompt."""

import contextlib
import queue
import re
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from rungwatch.capture.labels import class_name, read_labels, write_labels
from rungwatch.capture.sensors import Reading
from rungwatch.errors import RungwatchError
from rungwatch.live.feed import Outage
from rungwatch.live.recorder import Recorder
from rungwatch.live.station import Station
from rungwatch.live.trimming import trim_to_motion
from rungwatch.skeleton.labels import Label
from rungwatch.skeleton.recording import Recording, concatenate
from rungwatch.tables import read_table

ORDINARY = "ordinary"
PROMPTS = {
    "climb_up": "Climb up, facing the ladder, with both hands free.",
    "reach_side": "From the ladder, reach far to one side, then come back.",
    "climb_down": "Climb down, facing the ladder, with both hands free.",
    "backward_up": "Climb up with your back to the ladder.",
    "backward_down": "Climb down with your back to the ladder.",
    "carry_up": "Climb up with a load in one hand.",
    "carry_down": "Climb down with a load in one hand.",
    ORDINARY: "Do ordinary work for half a minute: walk, bend, lift and stand, but none of the classes.",
}
"""In this order, each take begins where the one before it ended."""
COMMANDS = ("next", "retake", "skip", "quit")
MAX_TAKE_SECONDS = 600.0
_LABEL_COLUMNS = {"recording", "start", "end", "label", "subject", "person"}


class LabelsFile:
    """Read again before each change, so that edits and other subjects' takes are kept."""

    def __init__(self, path: Path) -> None:
        self.path = path
        if path.is_file() and (others := set(read_table(path).keys) - _LABEL_COLUMNS):
            raise RungwatchError(
                f"{path}: has columns that adding to it would lose ({', '.join(sorted(others))}). "
                "Name another labels file with --labels."
            )

    def read(self) -> list[Label]:
        return read_labels(self.path) if self.path.is_file() else []

    def add(self, label: Label) -> None:
        write_labels([*self.read(), label], self.path)

    def remove(self, recording: Path) -> None:
        write_labels([kept for kept in self.read() if not _is_same(kept.recording, recording)], self.path)


class Study:
    """Each take is a file of its own, so what happens between takes is never taken for ordinary work."""

    def __init__(
        self,
        station: Station,
        folder: Path,
        subject: str,
        classes: Sequence[str],
        takes: int,
        labels: LabelsFile,
        tell: Callable[[str], object],
    ) -> None:
        self._station, self._labels, self._tell, self._takes = station, labels, tell, takes
        self._subject, self._folder = subject.strip(), folder / _file_name(subject)
        self._classes = list(dict.fromkeys(class_name(name) for name in classes if name.strip()))
        if not self._subject or not self._classes:
            raise RungwatchError("A study needs a subject and at least one class.")
        own = [label for label in labels.read() if (label.subject or "").lower() == self._subject.lower()]
        self._subject = next((label.subject for label in own if label.subject), self._subject)
        self.kept = Counter(label.label or ORDINARY for label in own)
        """This subject's takes of each class, with those of earlier sittings."""
        self._skipped: Counter[str] = Counter()
        self._commands: queue.SimpleQueue[str] = queue.SimpleQueue()
        self._take: list[Recording] | None = None
        self._last: tuple[str, Path] | None = None
        self._current, self._outcome = self._next_class(), ""

    def command(self, name: str) -> None:
        """May be called from any thread. `next` starts a take, or ends and keeps it."""
        if name not in COMMANDS:
            raise RungwatchError(f"A study's commands are {', '.join(COMMANDS)}.")
        self._commands.put(name)

    def run(self) -> None:
        self._prompt("")
        try:
            for item in self._station.follow():
                if self._take is not None and isinstance(item, Outage):
                    self._discard("The frames stopped, so that take was not kept.")
                elif self._take is not None and isinstance(item, Reading) and item.rows.joints:
                    self._take.append(item.rows)
                    if item.rows.time[-1] - self._take[0].time[0] > MAX_TAKE_SECONDS:
                        self._discard("That take was never ended, so it was not kept.")
                while not self._commands.empty():
                    if (name := self._commands.get()) == "quit":
                        return
                    self._obey(name)
        finally:
            if self._take is not None and (saved := self._station.stop_recording()) and saved.rows:
                self._tell(f"The unfinished take is in {saved.file.path}, with no label.")

    def panel(self) -> dict[str, Any]:
        return {
            "study": {
                "subject": self._subject,
                "current": self._current,
                "prompt": PROMPTS.get(self._current or "", ""),
                "recording": self._take is not None,
                "outcome": self._outcome,
                "takes": self._takes,
                "kept": [[name, self.kept[name]] for name in self._classes],
            }
        }

    def _obey(self, name: str) -> None:
        try:
            if name == "retake":
                self._retake()
            elif self._current is None:
                self._station.watch.stop.set()
            elif name == "skip":
                self._skipped[self._current] += 1
                self._discard(f"Skipped {self._current}.")
            elif self._take is None:
                self._start(self._current)
            else:
                self._keep(self._current, self._take)
        except RungwatchError as error:
            self._prompt(str(error), self._current)

    def _start(self, name: str) -> None:
        if self._station.outage or not self._station.board.view()["people"]:
            raise RungwatchError("Nobody is in view, so the take has not started.")
        path = self._folder / f"{_file_name(name)}-{self.kept[name] + 1:02}.csv"
        self._station.outputs.recorder, self._take, self._outcome = Recorder(path), [], ""
        self._tell(f"Recording {name}. Press Enter when it is done.")

    def _keep(self, name: str, chunks: list[Recording]) -> None:
        motion = trim_to_motion(concatenate(chunks)) if chunks else None
        if motion is None:
            return self._discard("Nobody was seen to move, so that take was not kept.")
        if not motion.is_whole and name != ORDINARY:
            return self._discard("The subject was out of view for part of the action, so it was not kept.")
        saved, self._take = self._station.stop_recording(), None
        if saved is None or (file := saved.file).problem or file.dropped:
            raise RungwatchError("That take could not be written whole. Free some space, and do it again.")
        if name == ORDINARY:
            self._labels.add(Label(str(file.path), None, subject=self._subject))
        else:
            start, end = round(motion.start, 3), round(motion.end, 3)
            self._labels.add(Label(str(file.path), name, start, end, self._subject, motion.person))
        self.kept[name] += 1
        self._last = name, file.path
        self._prompt(f"Kept {name}: {motion.end - motion.start:.1f} s of motion by person {motion.person}.")

    def _retake(self) -> None:
        if self._take is not None:
            return self._discard("That take was thrown away.")
        if self._last is None:
            raise RungwatchError("There is no take to do again.")
        name, path = self._last
        self._labels.remove(path)
        self.kept[name] -= 1
        self._last = None
        _delete(path)
        self._prompt(f"The last take of {name} was thrown away.", name)

    def _discard(self, why: str) -> None:
        self._take = None
        if saved := self._station.stop_recording():
            _delete(saved.file.path)
        self._prompt(why)

    def _next_class(self) -> str | None:
        done = self.kept + self._skipped
        name = min(self._classes, key=done.__getitem__)
        return name if done[name] < self._takes else None

    def _prompt(self, outcome: str, name: str | None = None) -> None:
        self._current, self._outcome = name or self._next_class(), outcome
        if self._current is None:
            ahead = f"{self._subject} has done every take. Enter finishes, r retakes the last one."
        else:
            ahead = (
                f"{self._subject}, {self._current}, take {self.kept[self._current] + 1} of {self._takes}. "
                f"{PROMPTS.get(self._current, '')}\n"
                "Get in position. Enter starts, r retakes the last one, s skips, q quits."
            )
        self._tell(f"{outcome}\n\n{ahead}".strip())


def _file_name(text: str) -> str:
    return re.sub(r"[^\w-]+", "_", text.strip().lower())[:60]


def _is_same(recording: str, path: Path) -> bool:
    return Path(recording).resolve() == path.resolve()


def _delete(path: Path) -> None:
    with contextlib.suppress(OSError):  # With no label it does no harm.
        path.unlink()
