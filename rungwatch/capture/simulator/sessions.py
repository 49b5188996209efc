"""Labelled recordings of simulated workers."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from rungwatch.capture.simulator.cameras import Camera, film
from rungwatch.capture.simulator.figure import pose
from rungwatch.capture.simulator.performer import Performer
from rungwatch.capture.simulator.script import Action, Director, whole_session
from rungwatch.capture.simulator.workers import draw_worker
from rungwatch.errors import RungwatchError
from rungwatch.skeleton.labels import LabelledRecording, Span
from rungwatch.skeleton.recording import Recording

TRAINING_WORKERS = range(1, 17)
TEST_WORKERS = range(101, 111)
METRES_APART = 4


def simulate(
    worker: int,
    actions: Sequence[str | Action] | None = None,
    camera: str | Camera = "kinect",
    seed: int = 0,
) -> LabelledRecording:
    """Record one worker doing `actions`, or else a whole session with every class at least twice.

    Whatever an action needs first is done and labelled too: a reach from the floor begins with a `climb_up`.
    The motion depends on the worker, the actions and the seed, and not on the camera.

    >>> [span.label for span in simulate(1, ["reach_side", Action("carry_down", rungs=2)]).actions]
    ['climb_up', 'reach_side', 'carry_down']
    """
    if worker < 0 or seed < 0:
        raise RungwatchError("A simulated worker's number and seed must not be negative.")
    camera = Camera(camera) if isinstance(camera, str) else camera
    planning, swaying, filming = np.random.default_rng([worker, seed, 1]).spawn(3)
    body = Performer(draw_worker(worker), planning)
    director = Director(body)
    script = whole_session(planning) if actions is None else actions
    director.perform([Action(action) if isinstance(action, str) else action for action in script])
    time = np.arange(int(body.now * camera.fps) + 1) / camera.fps
    name = f"worker{worker:02}"
    recording = film(camera, time, pose(body, time, swaying), filming).named(name)
    labels = tuple(replace(span, subject=name) for span in director.labels)
    return LabelledRecording(recording, labels, subject=name)


def study(
    camera: str | Camera = "kinect", seed: int = 0
) -> tuple[list[LabelledRecording], list[LabelledRecording]]:
    """Whole sessions of 16 workers to train on, and of 10 others to test on."""
    return (
        [simulate(worker, camera=camera, seed=seed) for worker in TRAINING_WORKERS],
        [simulate(worker, camera=camera, seed=seed) for worker in TEST_WORKERS],
    )


def together(sessions: Sequence[LabelledRecording]) -> LabelledRecording:
    """Put simulated workers side by side in one recording, as persons 1, 2 and so on."""
    recordings = [session.recording for session in sessions]
    if len({recording.joints for recording in recordings}) != 1:
        raise RungwatchError("Workers can share a recording only if one kind of camera saw them all.")
    source = replace(recordings[0].source, name="+".join(recording.source.name for recording in recordings))
    shift = np.array([METRES_APART, 0, 0])
    if source.frame_size:
        width, height = source.frame_size
        shift, source = np.array([width, 0]), replace(source, frame_size=(width * len(sessions), height))
    number = np.repeat(np.arange(len(sessions)), [len(recording) for recording in recordings])
    time = np.concatenate([recording.time for recording in recordings])
    positions = (
        np.concatenate([recording.positions for recording in recordings]) + number[:, None, None] * shift
    )
    confidence = np.concatenate([np.asarray(recording.confidence) for recording in recordings])
    order = np.argsort(time, kind="stable")
    people = (number[order] + 1).astype(str)
    labels: list[Span] = []
    for person, session in enumerate(sessions, 1):
        labels += [replace(span, person=str(person)) for span in session.actions]
    return LabelledRecording(
        Recording(time[order], positions[order], recordings[0].joints, people, confidence[order], source),
        tuple(sorted(labels, key=lambda span: span.start)),
    )
