"""Alerts through Apprise to a real server on loopback."""

import base64
import socket
import sys

import pytest
from live_support import HOOK_PATH, json_lines, log_of, piped, replayed, until, watching

from rungwatch import RungwatchError
from rungwatch.live import announcer


def test_a_plain_web_address_gets_each_alert_once_with_its_login_and_query(model, reach, webhook):
    replayed(model, reach, {"alerts": [webhook.url]})
    (message,) = webhook.messages
    assert "Unsafe action: reach_side" in message["message"]
    assert message["path"] == HOOK_PATH
    assert message["login"] == f"Basic {base64.b64encode(b'user:hunter2').decode()}"


def test_a_receiver_that_hangs_holds_up_nothing(model, puppet, reach, webhook):
    webhook.answering.clear()
    puppet.play(reach)
    with watching(model, puppet, {"alerts": [webhook.url]}) as told:
        until(lambda: webhook.attempts)
        puppet.play(reach)
        told.wait_for("unsafe_action", 2)
        assert not webhook.messages
        webhook.answering.set()
    assert sum("reach_side" in line for line in webhook.lines) == 2


def test_a_function_that_exits_still_gets_the_later_alerts(model, reach):
    kinds = []
    replayed(model, piped(json_lines(reach)), {"on_alert": lambda a: sys.exit(kinds.append(a.kind))})
    assert kinds == ["unsafe_action", "stopped"]


def test_a_failed_delivery_is_shown_and_tried_until_it_arrives(model, puppet, reach, webhook):
    webhook.status = 503
    puppet.play(reach)
    with watching(model, puppet, {"alerts": [webhook.url]}) as told:
        until(lambda: webhook.attempts >= 3 and "receiver 1 (JSON) failed" in str(told))
        webhook.status = 200
        until(lambda: "works again" in str(told))
    assert ["reach_side" in line for line in webhook.lines] == [True, False]
    assert "has stopped" in webhook.lines[-1]


def test_a_dead_receiver_spares_the_others_and_no_secret_is_shown_or_stored(
    rungwatch, model_file, reach, webhook, tmp_path
):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        dead = f"json://user:hunter2@127.0.0.1:{deaf.getsockname()[1]}/s3cret"
        arguments = (
            "--source",
            "-",
            "--alert",
            dead,
            "--alert",
            webhook.url,
            "--no-dashboard",
            "--silence",
            10,
        )
        done = rungwatch("monitor", model_file, *arguments, input=json_lines(reach), cwd=tmp_path)

    assert done.returncode == 0
    assert "reach_side" in webhook.lines[0]
    assert "never reached receiver 1 (JSON): 2" in done.stdout
    assert "never reached" in log_of(tmp_path / "monitor-events.csv", "warning")[-1]["message"]
    everything = done.stdout + done.stderr + "".join(path.read_text() for path in tmp_path.iterdir())
    assert "hunter2" not in everything
    assert "s3cret" not in everything


def test_a_url_that_cannot_work_is_refused_at_once_and_not_quoted(model, reach, tmp_path):
    with pytest.raises(RungwatchError, match="URL of receiver 1") as refusal:
        replayed(model, reach, {"alerts": ["pigeon://hunter2@loft"]}, events=tmp_path / "events.csv")
    assert "hunter2" not in str(refusal.value)
    assert not list(tmp_path.iterdir())


def test_the_heartbeat_stops_while_nothing_is_watched(model, puppet, reach, webhook, monkeypatch):
    monkeypatch.setattr(announcer, "SECONDS_BETWEEN_HEARTBEATS", 0)
    puppet.items.put(RungwatchError("puppet: unplugged."))
    with watching(model, puppet, {"heartbeat": webhook.url, "wait": True}) as told:
        told.wait_for("not_watching")
        until(lambda: puppet.connections == 2)
        assert not webhook.attempts
        puppet.play(reach)
        until(lambda: len(webhook.lines) >= 2)
    assert all(line.endswith("Watching.") for line in webhook.lines)


def test_a_callback_that_raises_stops_nothing(model, reach, caplog):
    replayed(model, reach, {"on_alert": lambda alert: 1 / 0})
    assert "reach_side" in caplog.text


@pytest.mark.parametrize(("status", "exit_status"), [(200, 0), (404, 1)])
def test_doctor_sends_a_test_alert(rungwatch, webhook, status, exit_status):
    webhook.status = status
    done = rungwatch("doctor", "--alert", webhook.url)
    assert (done.returncode, webhook.attempts) == (exit_status, 1)
    assert "s3cret" not in done.stdout + done.stderr
