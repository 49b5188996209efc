"""Which camera a file came from, and the date and time at which it starts."""

import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from rungwatch.capture.options import ReadOptions
from rungwatch.errors import RungwatchError

_STAMP = re.compile(
    r"(?<!\d)((?:19|20)\d\d)[-_.]?(\d\d)[-_.]?(\d\d)(?:[-_T. ]| at )?"
    r"(\d\d)[-_.:h]?(\d\d)[-_.:m]?(\d\d)(?:\d{3})?(?!\d)(?![-_ ]?[AP]M\b)",
    re.IGNORECASE,
)
_WILDCARDS = {"{camera}": "(?P<camera>.+?)", "*": ".*?"}
_DIRECTIVES = {"%Y": r"\d{4}", "%f": r"\d{1,6}", "%j": r"\d{3}", "%b": "[a-z]{3}", "%p": "[ap]m"} | {
    f"%{letter}": r"\d\d?" for letter in "ymdHIMS"
}
_FIRST_PLAUSIBLE_YEAR = 2001
"""A camera whose clock was never set writes 1904, 1970 or 2000."""


def identify(
    path: str | Path, options: ReadOptions, tags: Mapping[str, str] | None = None
) -> tuple[str | None, datetime | None]:
    """The camera and the local start time: from the options, else the file's name, else a video's tags."""
    file = Path(path)
    camera, started = _by_pattern(file, options.name_pattern) if options.name_pattern else _by_stamp(file)
    tags = {key.lower(): value for key, value in (tags or {}).items()}
    camera = options.camera or camera or tags.get("camera") or tags.get("service_name") or None
    # FFmpeg names every transport stream that was not given a name.
    return None if camera == "Service01" else camera, options.start or started or _by_tags(tags)


def _by_stamp(file: Path) -> tuple[str | None, datetime | None]:
    """Read a name such as gate_2026-03-04_14-00-00.mp4. Only year-first dates are beyond doubt."""
    if stamp := _STAMP.search(file.name):
        year, month, day, hour, minute, second = map(int, stamp.groups())
        with suppress(ValueError):
            before, after = (
                part.strip("-_. ") for part in (file.name[: stamp.start()], file.stem[stamp.end() :])
            )
            camera = before or (after if re.fullmatch(r"[^\W\d][\w -]+", after) else None)
            return camera, datetime(year, month, day, hour, minute, second)
    return None, None


def _by_pattern(file: Path, pattern: str) -> tuple[str | None, datetime | None]:
    """Match the end of the path, so that a pattern can take the camera or the date from a folder."""
    pieces = re.split(r"(\{camera\}|\*|%.)", pattern.replace("\\", "/"))
    directives = [piece for piece in pieces if piece.startswith("%")]
    fields = [piece for piece in pieces[1::2] if piece != "*"]
    if not fields or len(set(fields)) < len(fields) or not set(directives) <= set(_DIRECTIVES):
        raise RungwatchError(
            f"The name pattern '{pattern}' cannot be used. Write it with {{camera}} and "
            f"{' '.join(_DIRECTIVES)}, each at most once, and * for any other text."
        )
    expression = "".join(
        f"(?P<{piece[1]}>{_DIRECTIVES[piece]})"
        if piece in _DIRECTIVES
        else _WILDCARDS.get(piece, re.escape(piece))
        for piece in pieces
    )
    tail = "/".join(file.absolute().parts[-1 - "".join(pieces).count("/") :])
    if found := re.fullmatch(expression + r"(?:\.\w+){0,2}", tail, re.IGNORECASE):
        camera = found.groupdict().get("camera")
        if not {"%Y", "%y"} & set(directives):
            return camera, _by_stamp(file)[1]
        with suppress(ValueError):
            text = " ".join(found[directive[1]] for directive in directives)
            return camera, datetime.strptime(text, " ".join(directives))
    raise RungwatchError(
        f"{file}: '{tail}' does not fit the name pattern '{pattern}'. "
        "Correct --name-pattern; for gate_04.03.2026_1400.mp4 it is {camera}_%d.%m.%Y_%H%M."
    )


def _by_tags(tags: Mapping[str, str]) -> datetime | None:
    for key in ("com.apple.quicktime.creationdate", "creation_time"):
        with suppress(KeyError, ValueError):
            moment = datetime.fromisoformat(tags[key])
            if moment.year >= _FIRST_PLAUSIBLE_YEAR:
                # Apple's tag is in the camera's own time zone. The standard one is UTC.
                return (moment.astimezone() if key == "creation_time" else moment).replace(tzinfo=None)
    return None
