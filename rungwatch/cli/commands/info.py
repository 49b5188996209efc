"""`rungwatch info`"""

from pathlib import Path
from typing import Annotated

import typer

from rungwatch.cli.options import ReadOptions, with_read_options

_MAX_HEADER = 2**26


def register(app: typer.Typer) -> None:
    app.command()(info)


@with_read_options
def info(
    path: Annotated[
        str, typer.Argument(metavar="PATH", help="A recording, video, folder, labels file or model.")
    ],
    report: Annotated[
        Path | None,
        typer.Option(metavar="HTML", help="For a model: also write a page that plays its templates."),
    ] = None,
    *,
    options: ReadOptions,
) -> None:
    """Say what a file holds, and what is wrong with it."""
    from rungwatch.cli.outputs import check_outputs, spare_recordings_and_labels
    from rungwatch.cli.printing import info as printing
    from rungwatch.detection.model_file import KIND, load_model

    kind = _stored_kind(path) or (KIND if path.lower().endswith(".rwm") else None)
    if report and kind != KIND:
        raise typer.BadParameter("--report is for a skeleton model. To watch a recording: rungwatch label")
    if kind is None:
        printing.describe_file(path, options)
    elif kind == KIND:
        check_outputs([report], [path])
        spare_recordings_and_labels(report)
        printing.describe_model(path, model := load_model(path))
        if report:
            from rungwatch.review.report import write_model_report

            write_model_report(report, model)
    else:
        from rungwatch.wearables.model import load_model as load_wearable_model

        printing.describe_wearable_model(path, load_wearable_model(path))


def _stored_kind(path: str) -> str | None:
    """What a model file says that it is."""
    import json
    import zipfile
    import zlib

    try:
        with zipfile.ZipFile(path) as archive, archive.open("header.json") as header:
            return str(json.loads(header.read(_MAX_HEADER))["kind"])
    except (
        OSError,
        EOFError,
        LookupError,
        RuntimeError,
        TypeError,
        ValueError,
        zipfile.BadZipFile,
        zlib.error,
    ):
        return None
