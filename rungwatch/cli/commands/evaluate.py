"""`rungwatch evaluate`"""

from pathlib import Path
from typing import Annotated

import typer

from rungwatch.cli import choices
from rungwatch.cli.console import note, progress_bar, say
from rungwatch.cli.options import ReadOptions, with_read_options
from rungwatch.cli.startup import import_numba_without_scipy
from rungwatch.detection.events import DEFAULT_SENSITIVITY


def register(app: typer.Typer) -> None:
    app.command()(evaluate)


@with_read_options
def evaluate(
    labels: choices.LabelsFiles,
    model: Annotated[
        Path | None, typer.Option(help="The model to test. Without one, cross-validate by subject.")
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="JSON", help="Also write every figure and outcome."),
    ] = None,
    overlap: Annotated[
        str, typer.Option(metavar="IOU", help="How far an event must overlap an action: 0 to 1, or any.")
    ] = "0.3",
    sensitivity: choices.Sensitivity = DEFAULT_SENSITIVITY,
    recall: Annotated[
        float | None,
        typer.Option(min=0, max=1, help="Pick the sensitivity that finds this share of unsafe actions."),
    ] = None,
    false_alarms: Annotated[
        float | None,
        typer.Option(min=0, help="Pick the sensitivity for at most this many false alerts an hour."),
    ] = None,
    folds: Annotated[int, typer.Option(min=2, help="Cross-validation folds; at most one a subject.")] = 5,
    safe: choices.Safe = None,
    method: choices.Method = "learned",
    joints: choices.Joints = None,
    components: choices.Components = None,
    direction: choices.Direction = None,
    report: choices.Report = None,
    no_names: choices.NoNames = False,
    report_video: choices.ReportVideo = False,
    no_blur: choices.NoBlur = False,
    zones: choices.Zones = None,
    jobs: choices.Jobs = None,
    *,
    options: ReadOptions,
) -> None:
    """Measure precision and recall: of a model, or cross-validated by subject."""
    from rungwatch.cli.outputs import check_outputs, spare_recordings_and_labels
    from rungwatch.cli.printing.evaluations import say_evaluation
    from rungwatch.errors import RungwatchError
    from rungwatch.workflows import validation
    from rungwatch.workflows.evaluation_file import write_evaluation

    classic = choices.classic_switches(joints, components, direction)
    if (recall is not None) + (false_alarms is not None) + (sensitivity != DEFAULT_SENSITIVITY) > 1:
        raise typer.BadParameter("Give only one of --sensitivity, --recall and --false-alarms.")
    if model and (safe or classic or method == "classic"):
        raise typer.BadParameter("--model is tested as it was trained. Leave out the options of training.")
    if output and output.suffix.lower() != ".json":
        raise typer.BadParameter(f"The name of the output must end in .json, unlike {output}.")
    choices.check_report_switches(report, no_names, report_video)
    min_overlap = _min_overlap(overlap)
    check_outputs([output, report], [*labels, model, zones])
    spare_recordings_and_labels(output, report)
    import_numba_without_scipy()
    with progress_bar() as progress:
        evaluation = validation.evaluate(
            labels,
            model,
            method=method,
            safe=safe or (),
            classic=classic,
            folds=folds,
            sensitivity=sensitivity,
            min_overlap=min_overlap,
            traces=report is not None,
            zones=zones,
            options=options,
            jobs=jobs,
            progress=progress,
        )
    try:
        evaluation = evaluation if recall is None else evaluation.for_recall(recall)
        evaluation = evaluation if false_alarms is None else evaluation.for_false_alarms(false_alarms)
    except RungwatchError:
        say_evaluation(evaluation)  # The curve took long to make, and shows what can be had.
        raise
    say_evaluation(evaluation)
    if recall is not None or false_alarms is not None:
        say(f"\nScan or monitor with: --sensitivity {evaluation.sensitivity:g}")
    if output:
        write_evaluation(evaluation, output)
    if report:
        from rungwatch.review.report import write_evaluation_report

        with progress_bar() as progress:
            write_evaluation_report(
                report,
                evaluation,
                names=not no_names,
                pixels=report_video,
                options=options,
                blur=not no_blur,
                progress=progress,
            )
        note(f"Report: {report}")


def _min_overlap(text: str) -> float:
    try:
        return 0.0 if text.lower() == "any" else float(text)
    except ValueError as error:
        raise typer.BadParameter(f"--overlap is a number from 0 to 1, or any, not '{text}'.") from error
