import hashlib
import os
import subprocess
import sys
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from rungwatch.capture.video.weights import WEIGHTS, Weights, load_weights
from rungwatch.errors import RungwatchError

CONTENTS = {"finder.onnx": b"finder", "poser.tflite": b"poser"}


@pytest.fixture
def makers(tmp_path, monkeypatch):
    """A stack named `test`, whose files are served from a folder on loopback."""
    for name, content in CONTENTS.items():
        (tmp_path / name).write_bytes(content)
    files = [Weights("a/b", "0", name, hashlib.sha256(data).hexdigest()) for name, data in CONTENTS.items()]
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as server:
        monkeypatch.setitem(WEIGHTS, "test", tuple(files))
        monkeypatch.setattr(
            Weights, "url", property(lambda w: f"http://127.0.0.1:{server.server_port}/{w.name}")
        )
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.delenv("RUNGWATCH_MODELS", raising=False)
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield tmp_path
        server.shutdown()


def test_weights_are_downloaded_once(makers):
    assert load_weights("test") == list(CONTENTS.values())
    for name in CONTENTS:
        (makers / name).unlink()
    assert load_weights("test") == list(CONTENTS.values())


@pytest.mark.parametrize("fault", [lambda path: path.unlink(), lambda path: path.write_bytes(b"other")])
def test_a_failed_download_is_not_kept_and_says_what_to_put_where(makers, cache, fault):
    fault(makers / "poser.tflite")
    with pytest.raises(RungwatchError) as raised:
        load_weights("test")
    assert all(text in str(raised.value) for text in ("/poser.tflite", str(cache / "models"), "--models"))
    assert [path.name for path in (cache / "models").iterdir()] == ["finder.onnx"]


def test_a_named_folder_is_checked_and_never_downloaded_into(makers):
    assert load_weights("test", makers) == list(CONTENTS.values())
    with pytest.raises(RungwatchError, match="lacks weights"):
        load_weights("test", makers / "elsewhere")
    (makers / "finder.onnx").write_bytes(b"cut o")
    with pytest.raises(RungwatchError, match=r"finder\.onnx: has the wrong checksum"):
        load_weights("test", makers)


def test_an_unknown_stack_lists_the_known():
    with pytest.raises(RungwatchError, match="light or accurate"):
        load_weights("best")


def test_telemetry_is_off_before_the_runtime_is_imported():
    script = """
import os, sys
from rungwatch.capture.video import networks, playback
assert "onnxruntime" not in sys.modules
networks.import_extra = lambda *_: sys.exit(os.environ["ORT_DISABLE_TELEMETRY"] != "1")
networks.open_onnx(b"", 1)
"""
    subprocess.run(
        [sys.executable, "-c", script], env=os.environ | {"ORT_DISABLE_TELEMETRY": "0"}, check=True
    )
