"""`rungwatch label`"""

from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Annotated

import typer

from rungwatch.cli import choices
from rungwatch.cli.console import note, progress_bar, say
from rungwatch.cli.options import ReadOptions, with_read_options
from rungwatch.detection.events import DEFAULT_SENSITIVITY


def register(app: typer.Typer) -> None:
    app.command()(label)


@with_read_options
def label(
    inputs: Annotated[
        list[str],
        typer.Argument(metavar="INPUT...", help="Recordings, videos or folders; or a labels table to edit."),
    ],
    output: Annotated[
        Path | None,
        typer.Option(
            "--output",
            "-o",
            metavar="LABELS",
            help="The labels table to create or edit (default: labels.csv beside the first input, or in it).",
        ),
    ] = None,
    model: Annotated[
        Path | None, typer.Option(help="Offer this model's detections to accept, adjust or reject.")
    ] = None,
    sensitivity: choices.Sensitivity = DEFAULT_SENSITIVITY,
    classes: Annotated[
        list[str] | None, typer.Option(metavar="A,B", help="Classes to offer first, on keys 1 to 9.")
    ] = None,
    subject: Annotated[
        str | None, typer.Option(metavar="NAME", help="Who performs, where the labels do not say.")
    ] = None,
    zones: choices.Zones = None,
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")] = 0,
    browser: Annotated[bool, typer.Option(help="Open the page in a web browser.")] = True,
    *,
    options: ReadOptions,
) -> None:
    """Mark examples in a player, check a model's detections, or draw a ladder zone.

    Every change is saved at once. Time that you have not marked as reviewed is saved as '?'.
    """
    import time
    import webbrowser

    from rungwatch.cli.outputs import check_outputs
    from rungwatch.detection.model_file import load_model
    from rungwatch.review.labelling import serve_labeller
    from rungwatch.review.labelling.plan import outcome, plan

    recordings, labels = plan(inputs, output, options)
    check_outputs([labels], [*recordings, model, zones])
    with ExitStack() as serving, suppress(KeyboardInterrupt):
        with progress_bar() as progress:
            labeller = serve_labeller(
                recordings,
                labels,
                load_model(model) if model else None,
                classes=classes or (),
                subject=subject,
                sensitivity=sensitivity,
                zones=zones,
                options=options,
                port=port,
                progress=progress,
            )
            address = serving.enter_context(labeller)
        say(f"Label at {address}")
        note(f"Every change is saved to {labels}. Press Ctrl+C when you have finished.")
        if browser:
            webbrowser.open(address)
        while True:
            time.sleep(1)
    say(outcome(labels, options))
