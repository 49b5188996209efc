"""`rungwatch info`"""

from pathlib import Path
from typing import Annotated

import typer

from rungwatch.cli.options import ReadOptions, with_read_options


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
    from rungwatch.cli.outputs import check_outputs
    from rungwatch.cli.printing import info as printing

    is_model = printing.is_model(path)
    if report and not is_model:
        raise typer.BadParameter("--report is for a model. To watch a recording, use: rungwatch label")
    if not is_model:
        printing.describe_file(path, options)
        return

    from rungwatch.detection.model_file import load_model

    check_outputs([report], [path])
    model = load_model(path)
    printing.describe_model(path, model)
    if report:
        from rungwatch.review.report import write_model_report

        write_model_report(report, model)
