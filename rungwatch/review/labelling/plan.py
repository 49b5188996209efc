"""Which recordings and labels file a command line means, and what came of labelling them."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from rungwatch.capture.files import find_recordings
from rungwatch.capture.labels.reading import labels_format
from rungwatch.capture.options import ReadOptions
from rungwatch.capture.video import is_video
from rungwatch.errors import RungwatchError
from rungwatch.review.labelling.labels_file import LabelsFile
from rungwatch.skeleton.labels import UNREVIEWED
from rungwatch.workflows.wording import counted

DEFAULT_NAME = "labels.csv"


def plan(inputs: Sequence[str], output: Path | None, options: ReadOptions) -> tuple[list[str], Path]:
    """The recordings to open, and the labels table to edit."""
    first = Path(inputs[0])
    if is_video(first) or labels_format(first) not in ("table", "events"):
        recordings = find_recordings(inputs)
        is_holder = first.is_dir() and recordings[0] != inputs[0]  # An OpenPose folder is itself a recording.
        return recordings, output or (first if is_holder else first.parent) / DEFAULT_NAME
    if output and output.resolve() != first.resolve():
        raise RungwatchError(f"{first}: is a labels table, which is edited in place. Leave out -o.")
    listed = dict.fromkeys(row.recording for row in LabelsFile(first, options).read())
    if not (recordings := find_recordings([*inputs[1:], *listed])):
        raise RungwatchError(f"{first}: lists no recording. Name some after it.")
    return recordings, first


def outcome(labels: Path, options: ReadOptions) -> str:
    rows = LabelsFile(labels, options).read()
    if not rows:
        return "Nothing was labelled."
    examples = Counter(row.label for row in rows if row.label not in (None, UNREVIEWED))
    lines = [f"{labels}: {counted(examples.total(), 'example')}"]
    lines += [f"  {count:4} {label}" for label, count in examples.most_common()]
    if unfinished := {row.recording for row in rows if row.label == UNREVIEWED}:
        lines.append(
            f"Time that is not marked as reviewed remains in {counted(len(unfinished), 'recording')}. "
            "It is neither trained on nor scored."
        )
    return "\n".join(lines)
