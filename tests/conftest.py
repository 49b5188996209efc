import hashlib
import os
import subprocess
import sys
from pathlib import Path

import pytest

from rungwatch.capture.simulator import SAFE, study
from rungwatch.detection.model_file import load_model, save_model
from rungwatch.templates.training import train_model

pytest_plugins = ["browser"]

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


@pytest.fixture(scope="session")
def ladder_model_file(pytestconfig):
    """The demo's model, trained on simulation alone. Kept until the code that made it changes."""
    code = hashlib.sha256()
    for part in ("skeleton", "detection/learned", "templates/learned", "capture/simulator"):
        for path in sorted((ROOT / "rungwatch" / part).glob("*.py")):
            code.update(path.read_bytes())
    given = os.environ.get("RUNGWATCH_TEST_MODEL")
    path = Path(given or pytestconfig.cache.mkdir("models") / f"{code.hexdigest()[:16]}.rwm")
    if not path.exists():
        save_model(train_model(study()[0], safe=SAFE).model, path)
    return path


@pytest.fixture(scope="session")
def ladder_model(ladder_model_file):
    return load_model(ladder_model_file)
