"""Find unsafe ladder actions in skeleton streams."""

from rungwatch.version import __version__

__all__ = ["__version__"]
