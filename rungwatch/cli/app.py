"""The `rungwatch` program."""

import gc
import importlib
import io
import pkgutil
import sys
from typing import Annotated, NoReturn

import typer

from rungwatch.cli import commands
from rungwatch.errors import RungwatchError
from rungwatch.version import __version__

app = typer.Typer(
    no_args_is_help=True, add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False
)


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"rungwatch {__version__}")
        raise typer.Exit


@app.callback()
def _program(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Find unsafe ladder actions in skeleton recordings, video and live sensors.

    Start with: rungwatch demo
    """


for _command in pkgutil.iter_modules(commands.__path__):
    importlib.import_module(f"{commands.__name__}.{_command.name}").register(app)


def main() -> None:
    # The collector would otherwise walk all that numba imports again and again, and once more at exit.
    gc.set_threshold(100_000)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        app(prog_name="rungwatch")
    except RungwatchError as error:
        _fail(str(error))
    except OSError as error:
        _fail(f"{error}. Check the disk's free space and permissions.")
    except RuntimeError as error:
        if "cannot cache" not in str(error):
            raise
        _fail("There is no folder to keep compiled code in. Set NUMBA_CACHE_DIR to one that can be written.")
    finally:
        gc.freeze()


def _fail(message: str) -> NoReturn:
    print(f"Error: {message}", file=sys.stderr)
    sys.exit(1)
