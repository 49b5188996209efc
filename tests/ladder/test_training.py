"""What training with the default method makes, and what it tells the user."""

from dataclasses import replace

import numpy as np
import pytest

from rungwatch import Action, LabelledRecording, RungwatchError, evaluate, simulate, train
from rungwatch.skeleton.labels import UNREVIEWED, Span
from rungwatch.templates.learned import embedding
from rungwatch.workflows.scanning import scan_recording

SCRIPT = [Action("climb_up", rungs=2), "reach_side", "climb_down", "walk"] * 2


def clips_of(session):
    time = session.recording.time
    for span in session.actions:
        clip = session.recording[(span.start <= time) & (time <= span.end)]
        yield LabelledRecording(clip, (span,), subject=session.subject, is_clip=True)


def test_clips_alone_give_a_model_for_streams_and_no_claim_of_precision():
    training = train([clip for worker in range(1, 5) for clip in clips_of(simulate(worker, SCRIPT))])
    assert all(expected.precision is None for expected in training.expectations)
    assert evaluate([simulate(worker, SCRIPT) for worker in range(101, 107)], training.model).total.f1 >= 0.8


def test_a_forgotten_and_a_mislabelled_example_are_named():
    sessions = [simulate(worker, SCRIPT) for worker in range(1, 8)]
    first, second, third = sessions[:3]
    forgotten, wrong, unreviewed = first.actions[0], second.actions[0], third.actions[0]
    sessions[:3] = (
        replace(first, actions=first.actions[1:]),
        replace(second, actions=(replace(wrong, label="reach_side"), *second.actions[1:])),
        replace(third, actions=third.actions[1:], unreviewed=(Span(UNREVIEWED, 0, unreviewed.end + 1),)),
    )
    training = train(sessions)
    named = [(event.recording, event.label, event.start < forgotten.end) for event in training.unlabelled]
    assert ("worker01", "climb_up", True) in named
    assert not [e for e in training.unlabelled if e.recording == "worker03" and e.start < unreviewed.end]
    assert ("worker02", "reach_side", "climb_up") in [
        (doubt.recording, doubt.label, doubt.looks_like) for doubt in training.doubts
    ]


def test_the_same_input_gives_the_same_model_on_any_number_of_cores(monkeypatch):
    sessions = [simulate(worker, ["climb_up", "climb_down"], "coco") for worker in (1, 2)]
    models = []
    for cores in (1, 3):
        monkeypatch.setattr(embedding, "usable_cores", lambda cores=cores: cores)
        models.append(train(sessions).model)
    for name, values in models[0].parameters().items():
        np.testing.assert_array_equal(values, models[1].parameters()[name])
    with pytest.raises(RungwatchError, match="Train a model on 3D"):
        scan_recording(models[0], simulate(1, ["climb_up"]).recording)
