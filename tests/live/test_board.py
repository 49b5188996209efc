"""What the dashboard is given to show."""

from rungwatch.live.alerts import Alert
from rungwatch.live.board import LISTED, Board


def test_warnings_do_not_push_out_an_alarm_that_nobody_has_seen():
    board = Board()
    board.list_alert(Alert("lost_at_height", "Go and look."))
    for _ in range(2 * LISTED):
        board.list_alert(Alert("warning", "A line was skipped."))
    listed = board.lists()["alerts"]
    assert [alert["kind"] for alert in listed] == ["warning"] * (LISTED - 1) + ["lost_at_height"]

    board.acknowledge(listed[-1]["id"])
    board.list_alert(Alert("warning", "A line was skipped."))
    assert [alert["kind"] for alert in board.lists()["alerts"]] == ["warning"] * LISTED
