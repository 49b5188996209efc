import os
from pathlib import Path

import pytest
from video_support import BlockStack

from rungwatch.capture.video import reading, stacks
from rungwatch.capture.video.weights import cache_folder, load_weights
from rungwatch.errors import RungwatchError


@pytest.fixture(autouse=True)
def cache(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("cache")
    monkeypatch.setenv("RUNGWATCH_CACHE", str(folder))
    return folder


@pytest.fixture
def stack(monkeypatch):
    """Videos are read with the stack that sees red blocks."""
    blocks = BlockStack()
    for module in (reading, stacks):
        monkeypatch.setattr(module, "open_stack", lambda options: blocks)
    return blocks


@pytest.fixture(scope="session")
def weights():
    folder = Path(os.environ.get("RUNGWATCH_MODELS") or cache_folder() / "models")
    try:
        load_weights("light", folder)
    except RungwatchError:
        pytest.skip("the pose weights are absent: set RUNGWATCH_MODELS to the folder that holds them")
    return folder
