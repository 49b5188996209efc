import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent


@pytest.fixture(scope="session")
def shared():
    """The folder that holds `data/` and `samples/`, which are other people's and are not in the project."""
    folder = Path(os.environ.get("RUNGWATCH_REAL_DATA", ROOT.parent / "shared"))
    if not (folder / "data").is_dir():
        pytest.skip("real recordings are absent: set RUNGWATCH_REAL_DATA to the folder that holds them")
    return folder


@pytest.fixture(scope="session")
def rungwatch():
    """Run the command as a user would. Whatever happens, it must not show a traceback."""

    def run(*arguments, **options):
        command = [sys.executable, "-m", "rungwatch", *map(str, arguments)]
        done = subprocess.run(command, capture_output=True, encoding="utf-8", **options)
        assert "Traceback" not in done.stderr, done.stderr
        return done

    return run
