"""Label Studio's video timelines, from a JSON or JSON-MIN export or a webhook."""

import re
from pathlib import Path
from typing import Annotated, Any

import msgspec

from rungwatch.capture.json_files import read_json
from rungwatch.capture.labels.names import annotated_recording, class_name
from rungwatch.capture.options import ReadOptions
from rungwatch.errors import RungwatchError
from rungwatch.skeleton.labels import Label

KIND = "a Label Studio timeline export"
MAX_BYTES = 2**24
_RATE = re.compile(r"""framerate\s?=\s?["']([1-9]\d{0,3}(\.\d{1,9})?)["']""", re.IGNORECASE)
_UPLOAD_PREFIX = re.compile(r"(?<=/)[0-9a-f]{8}-(?=[^/]{1,255}$)")

_Frame = Annotated[float, msgspec.Meta(ge=0, le=1e9)]


class _Range(msgspec.Struct):
    start: _Frame
    end: _Frame


class _Region(msgspec.Struct):
    ranges: list[_Range]
    timelinelabels: list[str]


def read(path: str | Path, options: ReadOptions) -> list[Label]:
    content = read_json(path, dict | list[dict], KIND, MAX_BYTES)
    try:
        tasks = [
            task for item in ([content] if isinstance(content, dict) else content) if (task := _task(item))
        ]
        timed = [
            (data, config, msgspec.convert([value for value in values if "ranges" in value], list[_Region]))
            for data, config, values in tasks
        ]
    except (AttributeError, LookupError, TypeError, ValueError) as error:
        raise RungwatchError(f"{path}: is not {KIND} ({error}). Export the project as JSON.") from error
    if not any(regions for _, _, regions in timed):
        raise RungwatchError(
            f"{path}: holds no timeline labels, so it is not {KIND}. Label with <TimelineLabels>."
        )
    labels = []
    for media, config, regions in timed:
        recording, rate = annotated_recording(path, media, options), _rate(config, path, options)
        # Frames count from 1, and a range includes its last.
        labels += [
            Label(
                recording,
                class_name(name) or None,
                (min(span.start, span.end) - 1) / rate,
                max(span.start, span.end) / rate,
            )
            for region in regions
            for span in region.ranges
            for name in region.timelinelabels
        ] or [Label(recording, None)]
    return labels


def _task(item: dict[str, Any]) -> tuple[str | None, str, list[dict[str, Any]]] | None:
    """The video, the labelling set-up and the regions of one task. None if nobody has annotated it."""
    project = item.get("project")
    config = str(project.get("label_config", "")) if isinstance(project, dict) else ""
    if "annotation" in item or "annotations" in item:
        done = [
            one
            for one in item.get("annotations") or [item.get("annotation")]
            if one and not one.get("was_cancelled")
        ]
        if not done:
            return None
        chosen = next((one for one in done if one.get("ground_truth")), done[-1])
        data = (item["task"] if "annotation" in item else item).get("data", {})
        values = [result.get("value", {}) for result in chosen["result"]]
    elif "annotation_id" in item or any(isinstance(value, list) for value in item.values()):
        data = item
        values = [
            region
            for value in item.values()
            if isinstance(value, list)
            for region in value
            if isinstance(region, dict)
        ]
    else:
        return None
    texts = [
        text
        for key, text in sorted(data.items(), key=lambda entry: "video" not in entry[0])
        if isinstance(text, str) and "." in text
    ]
    media = _UPLOAD_PREFIX.sub("", texts[0].rpartition("?d=")[2]) if texts else None
    return media, config, values


def _rate(config: str, path: str | Path, options: ReadOptions) -> float:
    if stated := _RATE.search(config):
        return float(stated[1])
    if rate := options.label_fps or options.fps:
        return rate
    raise RungwatchError(
        f"{path}: counts frames and does not give their rate. Pass --label-fps with the frameRate of the "
        "project's <Video> tag. If the tag has none it is 24, whatever the video's own rate."
    )
