"""Training the classic method."""

from collections.abc import Collection, Iterator
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from threadpoolctl import threadpool_limits

from rungwatch.detection.classic.angles import bones_of
from rungwatch.detection.classic.model import MAX_WINDOW, ClassicModel
from rungwatch.detection.model import Provenance, Template
from rungwatch.errors import RungwatchError
from rungwatch.progress import Progress
from rungwatch.skeleton.cleaning import FRAME_RATE
from rungwatch.templates.classic.contest import Contest
from rungwatch.templates.classic.options import ClassicOptions
from rungwatch.templates.classic.reel import Reel, reel_of
from rungwatch.templates.outcome import Expectation, Training
from rungwatch.templates.takes import TrainingSet
from rungwatch.templates.views import project
from rungwatch.threads import usable_cores

YAW, PITCH = 40, 35
"""Degrees to each side of the sensor, and above it, from which 3D takes are seen to learn 2D templates."""
_STAGE = "Choosing templates"


def fit_classic(
    examples: TrainingSet, safe: Collection[str], options: ClassicOptions, progress: Progress
) -> Training:
    """Learn a template and a threshold for each class; from 3D recordings, a second set for 2D input."""
    chosen, labels = options.chosen(examples.joints), examples.labels
    bones, views = bones_of(chosen, examples.joints), _views(examples)
    reels, own = {dims: reel_of(examples, seen, chosen) for dims, seen in views.items()}, max(views)
    _check(reels[own], labels, options)
    has_streams = any(take.ordinary.any() for take in examples.takes)
    poses = [
        joints[example.first : example.stop]
        for take, joints in zip(examples.takes, views[own], strict=True)
        for example in take.examples
    ]
    templates, winners, expectations, errors, ungrouped = [], [], [], {}, []
    for label, contests in zip(labels, _contests(reels, len(labels), options, progress), strict=True):
        best = {dims: contest.winner() for dims, contest in contests.items()}
        thresholds = {dims: candidate.threshold() for dims, candidate in best.items()}
        distances = best[own].classified.distance[best[own].classified.is_right]
        pose = poses[best[own].example].copy()
        templates.append(Template(label, label not in safe, pose, thresholds, tuple(distances.tolist())))
        winners.append({dims: candidate.pattern for dims, candidate in best.items()})
        expectations.append(_expectation(label, contests[own], has_streams))
        errors[label] = tuple(candidate.classified.error() for candidate in contests[own].candidates)
        ungrouped += [] if contests[own].spans_groups else [label]
    progress(_STAGE, 1.0)

    settings = {"joints": list(chosen), "components": options.components, "direction": options.direction}
    patterns = {dims: tuple(winner[dims] for winner in winners) for dims in reels}
    model = ClassicModel(tuple(templates), examples.joints, Provenance(settings=settings), bones, patterns)
    note = (
        f"One subject or recording holds every example of {', '.join(ungrouped)}, so examples were held out "
        "instead of people. Expect less on new people."
    )
    return Training(
        model, tuple(expectations), notes=(note,) if ungrouped else (), classification_errors=errors
    )


def _contests(
    reels: dict[int, Reel], classes: int, options: ClassicOptions, progress: Progress
) -> Iterator[dict[int, Contest]]:
    """Each class's contest in each view. They are held side by side, on every core."""

    def hold(label: int) -> dict[int, Contest]:
        return {dims: Contest(reel, label, options) for dims, reel in reels.items()}

    with threadpool_limits(1), ThreadPoolExecutor(usable_cores()) as threads:
        for label, contests in enumerate(threads.map(hold, range(classes))):
            progress(_STAGE, label / classes)
            yield contests


def _views(examples: TrainingSet) -> dict[int, list[np.ndarray]]:
    """Each take's joints for each kind of input that can be learned."""
    recorded = [take.frames.joints for take in examples.takes]
    angles = np.random.default_rng(0).uniform([-YAW, 0], [YAW, PITCH], (len(recorded), 2))
    flat = [
        joints if joints.shape[2] == 2 else project(joints, yaw, pitch)
        for joints, (yaw, pitch) in zip(recorded, angles, strict=True)
    ]
    return {2: flat} | ({3: recorded} if all(joints.shape[2] == 3 for joints in recorded) else {})


def _check(reel: Reel, labels: tuple[str, ...], options: ClassicOptions) -> None:
    inputs = len(reel.features) - (0 if options.direction == "before" else reel.dims)
    if options.components > inputs:
        raise RungwatchError(
            f"The chosen joints give {inputs} numbers a frame, too few for {options.components} components. "
            "Keep fewer components, or name more joints."
        )
    for i, label in enumerate(labels):
        usual = np.median(reel.lengths[reel.label == i])
        if usual > MAX_WINDOW:
            raise RungwatchError(
                f"Examples of '{label}' last about {usual / FRAME_RATE:.0f} s; the classic method's limit is "
                f"{MAX_WINDOW // FRAME_RATE} s. Mark each action's start and end, or use the default method."
            )


def _expectation(label: str, contest: Contest, has_streams: bool) -> Expectation:
    hits, misses, alarms = contest.held_out_counts().tolist()
    precision = hits / max(hits + alarms, 1) if has_streams else None
    return Expectation(label, len(contest.examples), precision, hits / (hits + misses))
