"""`rungwatch demo`"""

from pathlib import Path
from typing import Annotated

import typer

from rungwatch.cli.console import note, progress_bar, say


def register(app: typer.Typer) -> None:
    app.command()(demo)


def demo(
    folder: Annotated[
        Path, typer.Option("--output", "-o", metavar="DIR", help="Where to leave the files.")
    ] = Path("rungwatch-demo"),
) -> None:
    """Simulate a ladder study, train by both methods, and scan new workers."""
    note("Simulating a ladder study and training on it. The first run also compiles the kernels.")

    from rungwatch.cli.printing.evaluations import say_detection_table
    from rungwatch.review.report import write_evaluation_report
    from rungwatch.workflows.demo import run_demo
    from rungwatch.workflows.summary import summarise
    from rungwatch.workflows.wording import duration

    with progress_bar() as progress:
        evaluations = run_demo(folder, progress)
        learned = evaluations["learned"]
        write_evaluation_report(folder / "report.html", learned, simulated=True, progress=progress)
    model = learned.cases[0].model
    summary = summarise(model, learned.scans)
    say(
        f"SIMULATED study: trained on {len(model.provenance.subjects)} workers, tested on "
        f"{len(learned.cases)} others, who also climb safely and do other work.\n"
        f"{duration(summary.recorded)} recorded, {duration(summary.in_view)} with somebody in view, "
        f"{duration(summary.unobserved)} unobserved.\n{learned.rule}"
    )
    for method, title in (("classic", "Classic method"), ("learned", "Default (learned) method")):
        say(f"\n{title}, unsafe actions (simulated):")
        say_detection_table(evaluations[method])
    say("\nThese figures are from simulated workers and do not predict those of a real site.")
    say(f"Open {folder / 'report.html'} to watch the events. Then try:")
    say(f"  rungwatch scan {_quoted(folder / 'model.rwm')} {_quoted(folder / 'new')}")
    say(f"  rungwatch evaluate {_quoted(folder / 'new-labels.csv')} --model {_quoted(folder / 'model.rwm')}")


def _quoted(path: Path) -> str:
    return f'"{path}"' if " " in str(path) else str(path)
