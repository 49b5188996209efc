"""The reading options that every command shares, declared once."""

import functools
import inspect
import re
from collections.abc import Callable
from datetime import datetime
from pathlib import Path
from typing import Annotated, Any

import typer

from rungwatch.capture.options import FORMATS, METRES, SECONDS, UP_AXES, ReadOptions
from rungwatch.errors import RungwatchError
from rungwatch.skeleton.layouts import LAYOUTS

__all__ = ["ReadOptions", "with_read_options"]

_FORMAT_OF_TOOL = {"alphapose": "coco", "mediapipe": "table", "vtt": "table", "csv": "table"}


def _option(metavar: str, help: str, **settings: Any) -> Any:
    return typer.Option(metavar=metavar, help=help, **settings)


def _read_options(
    format: Annotated[str | None, _option("NAME", f"If not recognised: {', '.join(FORMATS)}.")] = None,
    layout: Annotated[str | None, _option("NAME", f"Order of nameless joints: {', '.join(LAYOUTS)}.")] = None,
    fps: Annotated[
        float | None, _option("RATE", "Frames a second, for files that only count frames.")
    ] = None,
    time_unit: Annotated[str | None, _option("NAME", f"Of time stamps: {', '.join(SECONDS)}.")] = None,
    unit: Annotated[str | None, _option("NAME", f"Of 3D positions: {', '.join(METRES)}.")] = None,
    up: Annotated[str | None, _option("AXIS", f"The 3D axis that points up: {', '.join(UP_AXES)}.")] = None,
    frame_size: Annotated[str | None, _option("WxH", "Image size, for keypoints from 0 to 1.")] = None,
    camera: Annotated[str | None, _option("TEXT", "The camera's name.")] = None,
    start: Annotated[str | None, _option("DATE", "When recording began: '2024-05-31 07:30:00'.")] = None,
    name_pattern: Annotated[
        str | None, _option("TEXT", "Camera and start from file names: '{camera}_%Y%m%d_%H%M%S'.")
    ] = None,
    recording: Annotated[str | None, _option("PATH", "What an annotation tool's labels are about.")] = None,
    label_fps: Annotated[float | None, _option("RATE", "Label Studio's frame rate, if not --fps.")] = None,
    tier: Annotated[list[str] | None, _option("TEXT", "Read only this ELAN tier. May be repeated.")] = None,
    models: Annotated[
        Path | None, _option("DIR", "Pose weights for video.", envvar="RUNGWATCH_MODELS")
    ] = None,
    pose: Annotated[str, _option("NAME", "Pose model for video: light or accurate.")] = ReadOptions.pose,
    pose_rate: Annotated[
        float, _option("RATE", "Most video frames a second to use.")
    ] = ReadOptions.pose_rate,
    cache: Annotated[bool, typer.Option(help="Keep the poses found in a video for next time.")] = True,
) -> ReadOptions:
    return ReadOptions(
        format=format and _FORMAT_OF_TOOL.get(format.lower(), format.lower()),
        layout=layout and re.sub(r"[\W_]|v(?=[12]$)", "", layout.lower()),
        fps=fps,
        time_unit=time_unit and time_unit.lower(),
        unit=unit and unit.lower(),
        up=up and up.lower(),
        frame_size=_frame_size(frame_size) if frame_size else None,
        camera=camera,
        start=_start(start) if start else None,
        name_pattern=name_pattern,
        recording=recording,
        label_fps=label_fps,
        tiers=tuple(tier or ()),
        models=models,
        pose=pose,
        pose_rate=pose_rate,
        cache=cache,
    )


def with_read_options(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the shared flags in place of its keyword `options`, which receives their values."""
    own = [p for p in inspect.signature(command).parameters.values() if p.name != "options"]
    shared = [p.replace(kind=p.KEYWORD_ONLY) for p in inspect.signature(_read_options).parameters.values()]

    @functools.wraps(command)
    def run(**arguments: Any) -> None:
        try:
            options = _read_options(**{p.name: arguments.pop(p.name) for p in shared})
        except RungwatchError as error:
            raise typer.BadParameter(str(error)) from error
        command(**arguments, options=options)

    run.__signature__ = inspect.Signature(own + shared)  # type: ignore[attr-defined]
    run.__annotations__ = {p.name: p.annotation for p in own + shared}
    return run


def _frame_size(text: str) -> tuple[int, int]:
    if not (size := re.fullmatch(r"([1-9]\d{0,5}) *[xX,] *([1-9]\d{0,5})", text.strip())):
        raise RungwatchError(f"--frame-size is a width and a height such as 1920x1080, not '{text}'.")
    return int(size[1]), int(size[2])


def _start(text: str) -> datetime:
    try:
        return datetime.fromisoformat(text.strip()).replace(tzinfo=None)
    except ValueError as error:
        raise RungwatchError(
            f"--start is a date and time such as '2024-05-31 07:30:00', not '{text}'."
        ) from error
