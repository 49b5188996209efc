"""`rungwatch convert`"""

from pathlib import Path
from typing import Annotated

import typer

from rungwatch.cli.console import note, progress_bar, say
from rungwatch.cli.options import ReadOptions, with_read_options


def register(app: typer.Typer) -> None:
    app.command()(convert)


@with_read_options
def convert(
    source: Annotated[
        str, typer.Argument(metavar="INPUT", help="A recording, a video or an OpenPose folder.")
    ],
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="OUTPUT", help=".csv, .csv.gz or .parquet.")
    ],
    *,
    options: ReadOptions,
) -> None:
    """Turn any recording or video into a recording table, in metres or pixels and seconds."""
    from rungwatch.capture.files import read_chunks, write_recording
    from rungwatch.capture.labels.reading import may_hold_labels
    from rungwatch.cli.outputs import check_outputs
    from rungwatch.errors import RungwatchError
    from rungwatch.skeleton.recording import Recording

    check_outputs([output], [source])
    if may_hold_labels(output):
        raise RungwatchError(f"{output}: holds labels, which would be lost. Choose another name to write.")
    rows, notes = 0, tuple[str, ...]()

    def counted(chunk: Recording) -> Recording:
        nonlocal rows, notes
        rows, notes = rows + len(chunk), chunk.source.notes
        return chunk

    with progress_bar() as progress:
        write_recording(map(counted, read_chunks(source, options, progress)), output)
    for text in notes:
        note(f"{source}: {text}")
    say(f"Wrote {rows:,} rows to {output}")
