"""The one error that users are shown."""

import importlib
from types import ModuleType


class RungwatchError(Exception):
    """Bad input or a failed device. The message names the file, the cause and the fix."""


def import_extra(module: str, extra: str) -> ModuleType:
    """Import an optional dependency, or say how to install it."""
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        raise RungwatchError(
            f"This needs the '{extra}' extra ({error.name} is not installed). "
            f'In the Rungwatch folder, run: pip install ".[{extra}]"'
        ) from error
