import sys

from rungwatch.live.checkup import check_installation


def test_a_missing_part_comes_with_what_to_do(monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, "apprise", None)
    found = {finding.part: finding for finding in check_installation(tmp_path)}
    assert found["detection"].is_ready
    assert not found["webhooks, chat and mail"].is_ready
    assert 'pip install ".[alerts]"' in found["webhooks, chat and mail"].detail
    assert not found["light pose weights"].is_ready
    assert not list(tmp_path.iterdir())


def test_the_command_lists_the_parts_and_tries_a_source(rungwatch):
    listed, tried = rungwatch("doctor"), rungwatch("doctor", "--source", "demo", "--speed", 0)
    assert (listed.returncode, tried.returncode) == (0, 0)
    assert "ready    detection: numpy" in listed.stdout
    assert "30 frames a second. People in view: 1." in tried.stdout
