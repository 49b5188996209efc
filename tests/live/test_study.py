"""Recording labelled examples."""

import contextlib
from dataclasses import replace

import numpy as np
import pytest
from live_support import REACH, hidden, in_background, json_lines, started, until
from playwright.sync_api import expect

from rungwatch import Action, RungwatchError, WatchOptions, load_labelled, read_labels, simulate
from rungwatch.capture.simulator import together
from rungwatch.live.station import Station
from rungwatch.live.study import LabelsFile, Study
from rungwatch.live.trimming import trim_to_motion


def performance(worker, action, camera="kinect"):
    """A take of the action, with standing still before and after it, and the action's span."""
    rest = Action("rest", seconds=3)
    before = ["climb_up"] if action in ("reach_side", "climb_down") else []
    session = simulate(worker, [*before, rest, action, rest], camera)
    span = session.actions[-1]
    lead_in = 2.5 if before else 0.5  # From the floor, the simulated worker first walks to the ladder.
    return session.recording.between(span.start - lead_in, span.end + 2.5), span


@pytest.mark.parametrize("camera", ["kinect", "coco"])
@pytest.mark.parametrize("action", REACH)
def test_a_label_is_trimmed_to_the_motion(action, camera):
    for worker in (1, 2, 3):
        take, span = performance(worker, action, camera)
        motion = trim_to_motion(take)
        assert motion.start == pytest.approx(span.start, abs=0.8)
        assert span.end - 0.8 < motion.end < span.end + 1.3  # The hands let go after the last foot lands.
        assert motion.is_whole


def test_the_label_names_the_person_who_moved():
    still, moving = simulate(1, [Action("rest", seconds=30)]), simulate(2, ["climb_up"])
    both = together([still, moving]).recording.between(0, moving.recording.time[-1])
    assert trim_to_motion(both).person == "2"
    assert trim_to_motion(still.recording.between(5, 15)) is None


class Sitting:
    """Drives a study as an operator does."""

    def __init__(self, puppet, station, study, said):
        self.puppet, self.station, self.study, self.said = puppet, station, study, said

    def show(self, recording):
        """Play it, and wait until the study has had every frame."""
        clock = self.puppet.clock = getattr(self.puppet, "clock", 0) + 0.03
        shifted = replace(recording, time=recording.time - recording.time[0] + clock)
        self.puppet.clock += recording.duration
        self.puppet.play(shifted, tilt=clock)
        until(lambda: self.puppet.items.empty() and self._has_had(clock, shifted))

    def _has_had(self, mark, rows):
        latest = self.station.board.latest
        is_last = latest and np.array_equal(latest.rows.positions[-1], rows.positions[-1], equal_nan=True)
        return is_last and latest.tilt == mark

    def press(self, command):
        count = len(self.said)
        self.study.command(command)
        return until(lambda: self.said[count:])[0]

    def perform(self, take):
        self.show(take[:5])
        assert self.press("next").startswith("Recording")
        self.show(take[5:])
        return self.press("next")


@pytest.fixture
def sitting(puppet, tmp_path):
    @contextlib.contextmanager
    def sit(subject, classes, takes):
        watch, said, labels = WatchOptions(silence=600), [], LabelsFile(tmp_path / "labels.csv")
        with Station(puppet, watch) as station:
            study = Study(station, tmp_path, subject, classes, takes, labels, said.append)
            with in_background(study.run, watch):
                until(lambda: said and puppet.connections)
                yield Sitting(puppet, station, study, said)
        puppet.connections = 0

    return sit


def test_subjects_add_to_one_labels_file_and_can_come_back(sitting, tmp_path):
    take, span = performance(1, "reach_side")
    with sitting("Ana", ["reach_side", "ordinary"], 2) as ana:
        assert "Ana, reach_side, take 1 of 2. From the ladder" in ana.said[0]
        assert "Nobody is in view" in ana.press("next")
        assert "Ana, ordinary, take 1 of 2" in ana.perform(take)
        assert "Ana, reach_side, take 2 of 2" in ana.perform(simulate(1, ["walk", "bend"]).recording)
    with sitting("Ben", ["reach_side"], 1) as ben:
        assert "Ben has done every take" in ben.perform(performance(2, "reach_side")[0])
    with sitting("ana", ["reach_side", "ordinary"], 2) as ana:
        assert "Ana, reach_side, take 2 of 2" in ana.said[0]

    labels = read_labels(tmp_path / "labels.csv")
    assert [(row.subject, row.label) for row in labels] == [
        ("Ana", "reach_side"),
        ("Ana", None),
        ("Ben", "reach_side"),
    ]
    assert labels[0].end - labels[0].start == pytest.approx(span.end - span.start, abs=1)
    assert [len(each.actions) for each in load_labelled(tmp_path / "labels.csv")] == [1, 0, 1]


def test_a_retake_removes_its_label_and_its_file(sitting, tmp_path):
    with sitting("Ana", ["reach_side", "climb_down"], 1) as ana:
        ana.perform(performance(1, "reach_side")[0])
        assert "Ana, reach_side, take 1 of 1" in ana.press("retake")
        assert not list(tmp_path.glob("ana/*"))
        ana.perform(performance(1, "reach_side")[0])
        assert "Ana has done every take" in ana.press("skip")
    assert [row.label for row in read_labels(tmp_path / "labels.csv")] == ["reach_side"]


def test_a_spoilt_take_is_not_kept_and_is_asked_for_again(sitting, puppet, tmp_path):
    take, span = performance(1, "reach_side")
    with sitting("Ana", ["reach_side", "climb_down"], 1) as ana:
        gone = hidden(take, np.abs(take.time - (span.start + span.end) / 2) < 0.5)
        assert "out of view" in ana.perform(gone)
        assert "Nobody was seen to move" in ana.perform(take[:50])
        ana.press("next")
        puppet.items.put(RungwatchError("puppet: unplugged."))
        until(lambda: "The frames stopped" in ana.said[-1])
        assert "reach_side, take 1" in ana.said[-1]
    assert not list(tmp_path.rglob("*.csv"))


def test_a_labels_file_with_columns_of_its_own_is_left_alone(tmp_path):
    (tmp_path / "labels.csv").write_text("recording,start,end,label,remark\na.csv,1,2,reach,windy\n")
    with pytest.raises(RungwatchError, match=r"would lose \(remark\)"):
        LabelsFile(tmp_path / "labels.csv")


def test_a_study_is_run_from_the_page(page, tmp_path):
    page.expected_errors.append("net::ERR_")
    take, slow = performance(1, "reach_side")[0], {"timeout": 60_000}
    arguments = "--subject", "Ana", "--classes", "reach_side", "--takes", 1, "--port", 0, "--silence", 10
    with started("record", "--source=-", "-o", tmp_path, *arguments) as run:
        page.goto(next(line.split()[-1] for line in run.stderr if line.startswith("Dashboard")))
        print(json_lines(take[:5]), file=run.stdin, flush=True)
        expect(page.locator("#state")).to_have_text("Watching", **slow)
        expect(page.locator("#take")).to_have_text("Ana: reach_side, take 1 of 1")
        page.keyboard.press("Enter")
        expect(page.locator("#take")).to_contain_text("Recording", **slow)
        print(json_lines(take[5:-1]) + json_lines(take[-1:], tilt=7), file=run.stdin, flush=True)
        expect(page.locator("#health")).to_contain_text("7° down", **slow)
        page.click("#next")
        expect(page.locator("#outcome")).to_contain_text("Kept reach_side", **slow)
        page.click("#next")
        assert run.wait() == 0
    assert [row.subject for row in read_labels(tmp_path / "labels.csv")] == ["Ana"]
