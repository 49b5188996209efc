"""The options that train, scan and evaluate share, declared once."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

if TYPE_CHECKING:
    from rungwatch.templates.classic.options import ClassicOptions

LabelsFiles = Annotated[
    list[Path],
    typer.Argument(metavar="LABELS...", help="Tables of recording, start, end, label and subject."),
]
Safe = Annotated[
    list[str] | None, typer.Option(metavar="A,B", help="Classes that are counted but raise no alert.")
]
Method = Annotated[
    Literal["learned", "classic"],
    typer.Option(case_sensitive=False, help="learned is the more accurate; classic is the ladder study's."),
]
Joints = Annotated[
    str | None, typer.Option(help="Classic method: 13 (the default), toes, all, or names with commas.")
]
Components = Annotated[int | None, typer.Option(help="Classic method: principal components (default 3).")]
Direction = Annotated[
    str | None,
    typer.Option(help="Classic method: add movement direction after the PCA (the default), before, or off."),
]
Sensitivity = Annotated[
    float,
    typer.Option(min=0, max=1, metavar="S", help="Higher finds more actions and raises more false alarms."),
]
Jobs = Annotated[
    int | None, typer.Option("--jobs", "-j", min=1, metavar="N", help="Cores to use (default: all).")
]
Zones = Annotated[
    Path | None,
    typer.Option(metavar="JSON", help="Each camera's ladder zone (default: zones.json beside a recording)."),
]
Report = Annotated[Path | None, typer.Option(metavar="HTML", help="Also write a page that shows the result.")]
NoNames = Annotated[
    bool, typer.Option("--no-names", help="In the page, number the files, people and subjects instead.")
]
ReportVideo = Annotated[bool, typer.Option("--report-video", help="Put each event's footage in the page.")]
NoBlur = Annotated[bool, typer.Option("--no-blur", help="Leave heads unblurred in exported footage.")]


def check_report_switches(report: Path | None, no_names: bool, report_video: bool) -> None:
    if (no_names or report_video) and not report:
        raise typer.BadParameter("--no-names and --report-video change only the page that --report writes.")


def classic_switches(
    joints: str | None, components: int | None, direction: str | None
) -> "ClassicOptions | None":
    """None unless the user has set one."""
    from rungwatch.templates.classic.options import ClassicOptions

    switches: dict = {"joints": joints, "components": components, "direction": direction}
    chosen = {name: value for name, value in switches.items() if value is not None}
    return ClassicOptions(**chosen) if chosen else None
