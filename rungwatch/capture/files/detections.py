"""What the JSON formats share: lists of bodies in numbered frames."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import msgspec
import numpy as np

from rungwatch.capture.json_files import decode_json
from rungwatch.errors import RungwatchError

BODIES_A_CHUNK = 4096
_MAX_BODY_BYTES = 2**16


@dataclass(frozen=True, eq=False)
class Placed:
    """A chunk's rows. `body` is each row's place in the file's list of bodies, or -1 in an empty frame."""

    frame: np.ndarray
    body: np.ndarray
    share_read: float

    def numbers(
        self, lists: Sequence[msgspec.Raw], shape: tuple[int, ...], path: str | Path, kind: str
    ) -> np.ndarray:
        """(rows, *shape) from each body's undecoded list, NaN in an empty frame."""
        values = np.full((len(self.body), *shape), np.nan, np.float32)
        bodies = self.body[self.body >= 0]
        if len(bodies):
            found = decode_numbers([lists[at] for at in bodies], len(shape), path, kind)
            if found.shape[1:] != shape:
                raise _uneven(path)
            values[self.body >= 0] = found
        return values


def in_chunks(
    frame_of_body: Sequence[int], path: str | Path, every_frame: Sequence[int] = ()
) -> Iterator[Placed]:
    """Bodies in order of frame, with a row for each of `every_frame` that has none."""
    if not all(0 <= frame < 2**40 for frame in (*frame_of_body, *every_frame)):
        raise RungwatchError(f"{path}: its frames are not numbered 0, 1, 2 and so on. Number them so.")
    filled = np.array(frame_of_body, np.int64)
    empty = np.setdiff1d(np.array(every_frame, np.int64), filled)
    frames, bodies = np.r_[filled, empty], np.r_[np.arange(len(filled)), np.full(len(empty), -1)]
    order = np.argsort(frames, kind="stable")
    frames, bodies, first = frames[order], bodies[order], 0
    while first < len(frames):
        last = np.searchsorted(frames, frames[min(first + BODIES_A_CHUNK, len(frames)) - 1], "right")
        last = min(int(last), first + 2 * BODIES_A_CHUNK)
        yield Placed(frames[first:last], bodies[first:last], last / len(frames))
        first = last


def decode_numbers(lists: Sequence[msgspec.Raw], depth: int, path: str | Path, kind: str) -> np.ndarray:
    """Equally shaped lists of numbers, nested one or two deep, as one array."""
    if max(map(len, lists)) > _MAX_BODY_BYTES:
        raise RungwatchError(f"{path}: one body has far more numbers than any layout. It is not {kind}.")
    shape = list[list[float | None]] if depth == 1 else list[list[list[float | None]]]
    try:
        with np.errstate(over="ignore"):
            return np.array(decode_json(b"[" + b",".join(lists) + b"]", shape, path, kind), np.float32)
    except ValueError as error:
        raise _uneven(path) from error


def joint_count(body: msgspec.Raw, path: str | Path, kind: str) -> int:
    """Of a flat list of x, y and confidence."""
    count, rest = divmod(decode_numbers([body], 1, path, kind).size, 3)
    if rest:
        raise RungwatchError(
            f"{path}: its keypoints are not triples of x, y and confidence. It is not {kind}."
        )
    return count


def nobody_found(path: str | Path) -> RungwatchError:
    return RungwatchError(f"{path}: holds no people at all. Check the pose tool's input and settings.")


def _uneven(path: str | Path) -> RungwatchError:
    return RungwatchError(
        f"{path}: its bodies do not all have the same joints. Export it from one pose model."
    )
