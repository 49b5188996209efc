"""`rungwatch train`"""

from pathlib import Path
from typing import Annotated

import typer

from rungwatch.cli import choices
from rungwatch.cli.console import progress_bar, say
from rungwatch.cli.options import ReadOptions, with_read_options


def register(app: typer.Typer) -> None:
    app.command()(train)


@with_read_options
def train(
    labels: choices.LabelsFiles,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="MODEL", help="The model file to write.")],
    safe: choices.Safe = None,
    method: choices.Method = "learned",
    joints: choices.Joints = None,
    components: choices.Components = None,
    direction: choices.Direction = None,
    report: choices.Report = None,
    *,
    options: ReadOptions,
) -> None:
    """Learn templates and thresholds from labelled examples."""
    from rungwatch.cli.outputs import check_outputs, spare_recordings_and_labels
    from rungwatch.cli.printing.training import say_training
    from rungwatch.detection.model_file import save_model
    from rungwatch.workflows import training

    classic = choices.classic_switches(joints, components, direction)
    check_outputs([output, report], labels)
    spare_recordings_and_labels(output, report)
    with progress_bar() as progress:
        trained = training.train(
            labels, method, safe=safe or (), classic=classic, options=options, progress=progress
        )
    save_model(trained.model, output)
    say_training(trained)
    say(f"\nSaved the {method} model to {output}")
    if report:
        from rungwatch.review.report import write_model_report

        write_model_report(report, trained.model)
        say(f"Report: {report}")
