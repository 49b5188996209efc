"""One self-contained HTML page from a template, plain JavaScript modules and data.

Web files are named `package/file` and live in `rungwatch/package/web/`.
"""

import base64
import re
from collections.abc import Mapping
from importlib import resources
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup

from rungwatch.storage import atomic_write
from rungwatch.version import __version__
from rungwatch.workflows.wording import counted, duration, rate

_IMPORT = re.compile(r'^(?:import|\}).* from "(\w+/[\w-]+\.js)";', re.MULTILINE)


def render_page(template: str, data: Mapping[str, Any], **context: Any) -> str:
    """Fill a template that extends `review/page.html`. Its script reads `data` with `pageData()`."""
    return _environment.get_template(template).render(data=data, **context)


def write_page(path: str | Path, template: str, data: Mapping[str, Any], **context: Any) -> None:
    """Write a page that opens offline, leaving any earlier file as it was if that fails."""
    page = render_page(template, data, **context)
    with atomic_write(path) as scratch:
        scratch.write_text(page, encoding="utf-8", errors="replace")


def percent(share: float | None) -> str:
    """Whole percents, except where rounding would claim all or nothing."""
    if share is None:
        return "undefined"
    if 0 < share < 0.01:
        return "<1%"
    return ">99%" if 0.99 < share < 1 else f"{share:.0%}"


def _web_file(name: str) -> str:
    package, file = name.split("/")
    return (resources.files(f"rungwatch.{package}") / "web" / file).read_text(encoding="utf-8")


def _import_map(script: str) -> dict[str, dict[str, str]]:
    """A module and all that it imports, as data URLs: a page opened from disk may not load module files."""
    urls: dict[str, str] = {}
    wanted = [script]
    while wanted:
        name = wanted.pop()
        if name not in urls:
            source = f"{_web_file(name)}//# sourceURL={name}\n"
            urls[name] = f"data:text/javascript;base64,{base64.b64encode(source.encode()).decode()}"
            wanted += _IMPORT.findall(source)
    return {"imports": urls}


_environment = jinja2.Environment(
    loader=jinja2.FunctionLoader(_web_file), autoescape=True, trim_blocks=True, lstrip_blocks=True
)
_environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
_environment.filters.update(counted=counted, duration=duration, percent=percent, rate=rate)
_environment.globals.update(
    import_map=_import_map, stylesheet=lambda name: Markup(_web_file(name)), version=__version__
)
