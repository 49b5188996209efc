"""`rungwatch wearables`"""

from datetime import datetime, tzinfo
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from rungwatch.cli import choices
from rungwatch.cli.console import note, progress_bar

if TYPE_CHECKING:
    from rungwatch.wearables.settings import Settings

Labels = Annotated[
    list[Path], typer.Argument(metavar="LABELS...", help="Labels tables, or a VTT-ConIoT folder.")
]
Preset = Annotated[
    Literal["default", "coniot", "handy", "physio"],
    typer.Option(case_sensitive=False, help="default is the most accurate; the others each follow a paper."),
]
Target = Annotated[
    Literal["activity", "task", "recommended", "productive", "person"],
    typer.Option(case_sensitive=False, help="What to tell apart."),
]
Classifier = Annotated[
    str | None,
    typer.Option(help="svm, forest, extra_trees, xgboost, lda, logistic, knn, adaboost, tree or network."),
]
Window = Annotated[float | None, typer.Option(metavar="SECONDS", help="A window's length (default 5).")]
Step = Annotated[float | None, typer.Option(metavar="SECONDS", help="How far windows move (default 1).")]
Rate = Annotated[float | None, typer.Option(metavar="HZ", help="Resample to this rate (default 25).")]
Sensors = Annotated[list[str] | None, typer.Option(metavar="A,B", help="Such as acc,gyro or hr,eda; or all.")]
Places = Annotated[list[str] | None, typer.Option(metavar="A,B", help="Use only sensors worn there.")]
Activities = Annotated[list[str] | None, typer.Option(metavar="A,B", help="Use only time with these labels.")]
LabelledOnly = Annotated[
    bool, typer.Option("--labelled-only", help="Leave out unlabelled time, which otherwise is 'other'.")
]
Tasks = Annotated[list[str] | None, typer.Option(metavar="NAME=A,B", help="A task's activities. Repeat it.")]
NotRecommended = Annotated[list[str] | None, typer.Option(metavar="A,B", help="Activities to flag.")]
NonProductive = Annotated[
    list[str] | None, typer.Option(metavar="A,B", help="Activities that count as one class, non_productive.")
]
Timezone = Annotated[
    str | None, typer.Option(metavar="ZONE", help="Where it was recorded, such as Europe/Helsinki.")
]


def register(app: typer.Typer) -> None:
    group = typer.Typer(no_args_is_help=True, rich_markup_mode=None)
    for command in (train, predict, evaluate):
        group.command()(command)
    app.add_typer(group, name="wearables", help="Recognise work activities from worn sensors.")


def train(
    context: typer.Context,
    labels: Labels,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="MODEL", help="The model to write.")],
    preset: Preset = "default",
    target: Target = "activity",
    classifier: Classifier = None,
    window: Window = None,
    step: Step = None,
    rate: Rate = None,
    sensors: Sensors = None,
    places: Places = None,
    activities: Activities = None,
    labelled_only: LabelledOnly = False,
    task: Tasks = None,
    not_recommended: NotRecommended = None,
    non_productive: NonProductive = None,
    timezone: Timezone = None,
) -> None:
    """Learn activities from labelled recordings."""
    from rungwatch import wearables
    from rungwatch.cli.printing.wearables import say_training

    settings = _settings(context.params)
    _check_outputs([output], labels)
    with progress_bar() as progress:
        training = wearables.train(labels, settings, zone=_zone(timezone), progress=progress)
    wearables.save_model(training.model, output)
    say_training(training)
    note(f"Model: {output}")


def predict(
    model: Annotated[Path, typer.Argument(metavar="MODEL", help="From: rungwatch wearables train.")],
    inputs: Annotated[list[str], typer.Argument(metavar="INPUT...", help="Tables, E4 sessions or folders.")],
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="WINDOWS", help="Write each window's label.")
    ] = None,
    spans: Annotated[Path | None, typer.Option(metavar="EVENTS", help="Write the activity spans.")] = None,
    summary: Annotated[
        Path | None, typer.Option(metavar="TABLE", help="Write each worker's time at each activity.")
    ] = None,
    report: choices.Report = None,
    worker: Annotated[str | None, typer.Option(metavar="NAME", help="Who wore all the recordings.")] = None,
    workers: Annotated[
        Path | None, typer.Option(metavar="TABLE", help="Who wore each: columns recording and subject.")
    ] = None,
    not_recommended: NotRecommended = None,
    smooth: Annotated[
        float,
        typer.Option(min=0, metavar="SECONDS", help="Let windows this near vote too. Hides brief acts."),
    ] = 0.0,
    start: Annotated[
        datetime | None,
        typer.Option(
            formats=["%Y-%m-%d %H:%M", "%Y-%m-%d %H:%M:%S", "%Y-%m-%dT%H:%M:%S"],
            metavar="'YYYY-MM-DD HH:MM'",
            help="When recordings that hold no date began.",
        ),
    ] = None,
    timezone: Timezone = None,
    no_names: Annotated[
        bool, typer.Option("--no-names", help="In the page, number the workers and recordings instead.")
    ] = False,
) -> None:
    """Label each window of new recordings, and add up each worker's time."""
    from rungwatch import wearables
    from rungwatch.cli.outputs import check_outputs, spare_recordings_and_labels
    from rungwatch.cli.printing.wearables import say_timesheets
    from rungwatch.tables import check_table_path, write_table
    from rungwatch.wearables.readers import files_of, find_recordings
    from rungwatch.wearables.workers import read_workers
    from rungwatch.workflows.event_files import check_events_path, write_events

    if worker and workers:
        raise typer.BadParameter("Give only one of --worker and --workers.")
    for table in filter(None, (output, summary)):
        check_table_path(table)
    if spans:
        check_events_path(spans)
    loaded, recordings = wearables.load_model(model), find_recordings(inputs)
    check_outputs([output, spans, summary, report], [model, workers, *files_of(recordings)])
    spare_recordings_and_labels(output, spans, summary, report)
    loaded = loaded.flagging(not_recommended) if not_recommended else loaded
    who = read_workers(workers) if workers else worker
    with progress_bar() as progress:
        predictions = wearables.predict(
            loaded,
            recordings,
            workers=who,
            smooth=smooth,
            start=start,
            zone=_zone(timezone),
            progress=progress,
        )
    sheets = wearables.timesheets(predictions)
    if output:
        write_table(wearables.windows_frame(predictions), output)
    if spans:
        write_events((span for prediction in predictions for span in prediction.spans), spans)
    if summary:
        write_table(wearables.timesheet_frame(sheets), summary)
    say_timesheets(sheets, loaded)
    if report:
        wearables.write_activity_page(report, loaded, predictions, names=not no_names)
        note(f"Report: {report}")


def evaluate(
    context: typer.Context,
    labels: Labels,
    model: Annotated[
        Path | None, typer.Option(help="The model to test. Without one, cross-validate by subject.")
    ] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="JSON", help="Also write every figure.")
    ] = None,
    report: choices.Report = None,
    folds: Annotated[int | None, typer.Option(min=2, help="Folds (default: one for each subject).")] = None,
    shuffled: Annotated[
        bool, typer.Option("--shuffled", help="Also give the papers' shuffled 10-fold, which leaks.")
    ] = False,
    tables: Annotated[
        bool, typer.Option("--tables", help="Also compare places, sensors and the preset's classifiers.")
    ] = False,
    preset: Preset = "default",
    target: Target = "activity",
    classifier: Classifier = None,
    window: Window = None,
    step: Step = None,
    rate: Rate = None,
    sensors: Sensors = None,
    places: Places = None,
    activities: Activities = None,
    labelled_only: LabelledOnly = False,
    task: Tasks = None,
    not_recommended: NotRecommended = None,
    non_productive: NonProductive = None,
    timezone: Timezone = None,
) -> None:
    """Measure accuracy on people who were left out of training."""
    from rungwatch import wearables
    from rungwatch.cli.printing.wearables import say_evaluation
    from rungwatch.wearables.evaluation_file import write_evaluation

    settings, zone = _settings(context.params), _zone(timezone)
    if model and (folds or shuffled or tables or settings != wearables.Settings()):
        raise typer.BadParameter("--model is tested as it was trained. Leave out the options of training.")
    if output and output.suffix.lower() != ".json":
        raise typer.BadParameter(f"The name of the output must end in .json, unlike {output}.")
    _check_outputs([output, report], labels, model)
    with progress_bar() as progress:
        if model:
            evaluation = wearables.evaluate_model(labels, model, zone=zone, progress=progress)
        else:
            evaluation = wearables.evaluate(
                labels, settings, folds=folds, shuffled=shuffled, tables=tables, zone=zone, progress=progress
            )
    say_evaluation(evaluation)
    if output:
        write_evaluation(evaluation, output)
    if report:
        wearables.write_evaluation_page(report, evaluation)
        note(f"Report: {report}")


def _settings(options: dict[str, Any]) -> "Settings":
    """Each setting has an option of its name, except that tasks come one at a time."""
    from dataclasses import fields

    from rungwatch.capture.labels import class_name
    from rungwatch.wearables.settings import Settings

    tasks: dict[str, list[str]] = {}
    for typed in options["task"] or ():
        name, _, members = typed.partition("=")
        if not name or not members:
            raise typer.BadParameter(f"--task takes NAME=A,B, unlike '{typed}'.")
        tasks.setdefault(name, []).append(members)
    chosen = {f.name: options[f.name] for f in fields(Settings) if options.get(f.name) not in (None, (), [])}
    if "classifier" in chosen:
        chosen["classifier"] = class_name(chosen["classifier"])
    return Settings(**chosen, tasks=tasks)


def _zone(name: str | None) -> tzinfo | None:
    from zoneinfo import ZoneInfo

    try:
        return ZoneInfo(name) if name else None
    except (KeyError, OSError, ValueError) as error:
        raise typer.BadParameter(f"There is no time zone '{name}'. Write it like Europe/Helsinki.") from error


def _check_outputs(outputs: list[Path | None], labels: list[Path], model: Path | None = None) -> None:
    from rungwatch.cli.outputs import check_outputs, spare_recordings_and_labels
    from rungwatch.wearables.readers import files_of
    from rungwatch.wearables.study import read_wearable_labels

    recordings = {row.recording for row in read_wearable_labels(labels)}
    check_outputs(outputs, [*labels, model, *files_of(recordings)])
    spare_recordings_and_labels(*outputs)
