"""Training and scanning with the classic method, on simulated workers."""

from dataclasses import replace

import numpy as np
import pytest
from tslearn.metrics import dtw

from rungwatch.capture.files import write_recording
from rungwatch.capture.labels import write_labels
from rungwatch.capture.simulator import Action, Camera, simulate, study
from rungwatch.detection.classic.angles import AngleStream, bones_of, reduced
from rungwatch.detection.classic.matcher import REACH
from rungwatch.detection.detector import Detector
from rungwatch.detection.model_file import load_model, save_model
from rungwatch.detection.scoring import Judge, Tally
from rungwatch.errors import RungwatchError
from rungwatch.skeleton.body import BODY_JOINTS
from rungwatch.skeleton.cleaning import stretches
from rungwatch.skeleton.labels import Label, LabelledRecording, Span
from rungwatch.templates.classic.options import ClassicOptions
from rungwatch.templates.training import train_model
from rungwatch.templates.views import rotation

SHORT = ["climb_up", "reach_side", "climb_down", "walk", "climb_up", "reach_side", "climb_down"]


@pytest.fixture(scope="module")
def workers():
    return study()


@pytest.fixture(scope="module")
def trained(workers):
    return train_model(workers[0], "classic", safe=["climb_up"])


@pytest.fixture(scope="module")
def few():
    return [simulate(worker, SHORT) for worker in (1, 2, 3)]


def train(data, **switches):
    return train_model(data, "classic", classic=ClassicOptions(**switches))


def events_in(model, recording):
    detector = Detector(model)
    return detector.push(recording).closed + detector.finish().closed


def tally(model, sessions):
    return Tally.of(o for s in sessions for o in Judge(s, events_in(model, s.recording)).outcomes())


def test_it_finds_most_actions_of_new_workers_and_expects_to(workers, trained):
    found = tally(trained.model, workers[1])
    assert found.f1 > 0.65
    assert np.mean([each.recall for each in trained.expectations]) == pytest.approx(found.recall, abs=0.2)
    assert [t.label for t in trained.model.templates if not t.unsafe] == ["climb_up"]


def test_direction_tells_up_from_down_as_in_the_study(workers, trained):
    without = train(workers[0], direction="off").model
    assert tally(without, workers[1]).f1 < tally(trained.model, workers[1]).f1 - 0.1


def test_a_scans_distances_are_the_literal_ones(workers, trained):
    model, session = trained.model, workers[1][0]
    index, span = (
        model.labels.index("reach_side"),
        next(s for s in session.actions if s.label == "reach_side"),
    )
    recording = session.recording.between(span.start - 3, span.end + 2)
    (trace,), (frames,) = Detector(model).push(recording).traces, stretches(recording)
    pattern, ceiling = model.patterns[3][index], REACH * model.templates[index].thresholds[3]
    sides = reduced(AngleStream(model.bones, 13, 3).push(frames.joints), pattern.axes)
    stops = range(pattern.longest, len(frames), 8)
    lengths = range(pattern.shortest, pattern.longest + 1)
    literal = np.array(
        [min(dtw(pattern.series.T, side.T[t - n : t]) for side in sides for n in lengths) for t in stops]
    ) / np.sqrt(pattern.series.shape[1])
    assert (literal < ceiling).any()
    found = trace.distance[np.array(stops) - 1, index]
    np.testing.assert_allclose(found, np.where(literal <= ceiling, literal, np.inf), rtol=1e-4)


@pytest.mark.parametrize("side", ["left", "right"])
def test_one_template_finds_a_reach_to_either_side(trained, side):
    session = simulate(101, [Action("reach_side", side=side, seconds=1.5)])
    assert [e.label for e in events_in(trained.model, session.recording)].count("reach_side") == 1


def test_a_climb_longer_than_every_window_is_one_event(trained):
    session = simulate(2, [Action("backward_up", rungs=16)], Camera(azimuth=0, elevation=0, clean=True))
    (climb,), model = session.actions, trained.model
    (event,) = [e for e in events_in(model, session.recording) if e.label == "backward_up"]
    assert event.end - event.start > 0.7 * (climb.end - climb.start)
    assert event.end - event.start > model.patterns[3][model.labels.index("backward_up")].longest / 15


def test_a_model_trained_in_3d_scans_keypoints(trained):
    assert tally(trained.model, [simulate(worker, camera="coco") for worker in (101, 102)]).f1 > 0.3


def test_a_model_trained_on_keypoints_says_what_to_do_with_3d(few):
    flat = [simulate(worker, SHORT, "coco") for worker in (1, 2, 3)]
    model = train(flat).model
    assert tally(model, flat).f1 > 0.5
    with pytest.raises(RungwatchError, match="Train a model on 3D"):
        events_in(model, few[0].recording)


def test_clips_alone_give_a_model_that_ignores_standing_still(few):
    clips = [
        LabelledRecording(s.recording.between(span.start, span.end), (span,), subject=s.subject, is_clip=True)
        for s in few
        for span in s.actions
    ]
    training = train(clips)
    assert all(each.precision is None for each in training.expectations)
    assert tally(training.model, few).recall > 0.5
    assert not events_in(training.model, simulate(1, [Action("rest", seconds=20)]).recording)


@pytest.mark.parametrize(
    ("switches", "bones", "dimensions"),
    [
        ({}, 13, 6),
        ({"direction": "off"}, 13, 3),
        ({"direction": "before", "components": 5}, 13, 5),
        ({"joints": "toes"}, 15, 6),
        ({"joints": "all", "components": 1}, 22, 4),
        ({"joints": "Left Wrist, left_elbow"}, 2, 6),
        ({"joints": ["13", "neck"]}, 14, 6),
    ],
)
def test_each_switch_shapes_a_model_that_is_stored_whole(few, tmp_path, switches, bones, dimensions):
    model = train(few, **switches).model
    assert len(model.bones) == bones
    for pattern in model.patterns[3]:
        assert len(pattern.series) == dimensions
        assert pattern.axes[..., -3:].any() == (switches.get("direction") != "off")
    save_model(model, tmp_path / "model.rwm")
    opened = load_model(tmp_path / "model.rwm")
    assert opened.provenance == model.provenance
    assert events_in(opened, few[0].recording) == events_in(model, few[0].recording) != []


@pytest.mark.parametrize(
    ("switches", "message"),
    [
        ({"direction": "up"}, "off, before or after"),
        ({"components": 0}, "from 1 up"),
        ({"joints": " , "}, "No joints"),
        ({"joints": "tail"}, "no joint 'tail'"),
        ({"joints": "head", "components": 4}, "Keep fewer components"),
    ],
)
def test_bad_switches_are_explained(few, switches, message):
    with pytest.raises(RungwatchError, match=message):
        train(few, **switches)


def test_examples_longer_than_the_limit_are_refused(workers):
    spans = (Span("shift", 0, 70, "1"), Span("shift", 71, 140, "1"))
    with pytest.raises(RungwatchError, match="limit is 60 s"):
        train([replace(workers[0][0], actions=spans)])


def test_two_examples_by_one_person_are_enough_but_flagged(few):
    training = train(few[:1])
    assert "Expect less on new people" in training.notes[0]
    assert tally(training.model, few[:1]).recall >= 0.5


@pytest.mark.parametrize("times", [[(5, 9), (7, 11)], [(5, 9), (5, 9)], [(5, 5.3), (7, 30)]], ids=str)
def test_overlapping_or_unlike_examples_give_a_model_that_does_not_match_everything(few, times):
    session = replace(few[0], actions=tuple(Span("odd", start, end, "1") for start, end in times))
    events = events_in(train([session]).model, session.recording)
    assert sum(event.end - event.start for event in events) < 0.8 * session.recording.duration


@pytest.mark.parametrize("camera", ["kinect", "coco"])
def test_a_match_is_aligned_with_the_whole_example_in_order(trained, camera):
    session, index = simulate(101, ["reach_side"], camera), trained.model.labels.index("reach_side")
    (frames,), span = stretches(session.recording), session.actions[1]
    paired = trained.model.align(index, frames, slice(*np.searchsorted(frames.time, [span.start, span.end])))
    assert (np.diff(paired) >= 0).all()
    assert paired[0] < paired[-1] == len(trained.model.templates[index].example) - 1


def test_the_same_input_gives_the_same_file(few, tmp_path):
    for name in "ab":
        save_model(train(few).model, tmp_path / name)
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes()


def test_the_error_table_exposes_classes_that_cannot_be_told_apart(few):
    def halved(span, i):
        return replace(span, label=f"up{i % 2}") if span.label == "climb_up" else span

    muddled = [replace(s, actions=tuple(halved(span, i) for i, span in enumerate(s.actions))) for s in few]
    errors = train(muddled).classification_errors
    assert np.mean(errors["reach_side"]) < np.mean(errors["up0"] + errors["up1"])
    assert all(0 <= share <= 1 for shares in errors.values() for share in shares)


@pytest.mark.parametrize("dims", [2, 3])
def test_angles_do_not_depend_on_size_place_or_heading(few, dims):
    joints = stretches(few[0].recording)[0].joints
    moved = (joints @ rotation(70, 0) if dims == 3 else joints) * 1.7 + 3
    bones = bones_of(BODY_JOINTS, BODY_JOINTS)
    first, second = (AngleStream(bones, 13, dims).push(each[..., :dims]) for each in (joints, moved))
    np.testing.assert_allclose(first, second, atol=2e-3)


def test_the_command_takes_the_switches_and_prints_the_error_table(rungwatch, few, tmp_path):
    labels = []
    for session in few:
        path = tmp_path / f"{session.subject}.csv"
        write_recording(session.recording, path)
        labels += [Label(str(path), s.label, s.start, s.end, s.subject) for s in session.actions]
    write_labels(labels, tmp_path / "labels.csv")
    switches = "--method", "classic", "--joints", "toes", "--components", "4", "--direction", "before"
    done = rungwatch("train", tmp_path / "labels.csv", "-o", tmp_path / "model.rwm", *switches)
    assert done.returncode == 0 and "Classification error" in done.stdout
    settings = load_model(tmp_path / "model.rwm").provenance.settings
    assert (settings["joints"][-1], settings["components"], settings["direction"]) == (
        "right_foot",
        4,
        "before",
    )
