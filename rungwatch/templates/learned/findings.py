"""What the held-out trial has to tell the user."""

import numpy as np

from rungwatch.detection.events import Event, score_of
from rungwatch.detection.model import Model
from rungwatch.templates.learned.trials import Trial
from rungwatch.templates.outcome import Doubt, Expectation

STRONG_SCORE = 0.65


def expectations(trial: Trial, model: Model, dims: int) -> tuple[Expectation, ...]:
    has_streams = any(not one.take.is_clip for one in trial.tried)
    expected = []
    for number, template in enumerate(model.templates):
        threshold = template.thresholds[dims]
        own = [one for one in trial.tried if one.template == number]
        found = [one for one in own if one.distance <= threshold]
        in_streams = sum(not one.take.is_clip for one in found)
        false = sum(
            not one.take.is_clip and one.match.template == number and one.match.distance <= threshold
            for one in trial.strays
        )
        precision = in_streams / (in_streams + false) if has_streams and in_streams + false else None
        expected.append(Expectation(template.label, len(own), precision, len(found) / len(own)))
    return tuple(expected)


def unlabelled_matches(trial: Trial, model: Model, dims: int) -> tuple[Event, ...]:
    events = []
    for stray in trial.strays:
        match, template = stray.match, model.templates[stray.match.template]
        score = score_of(match.distance, template.thresholds[dims])
        if stray.is_unlabelled and score >= STRONG_SCORE:
            take = stray.take
            events.append(
                Event(
                    take.recording,
                    take.person,
                    template.label,
                    match.start,
                    match.end,
                    score,
                    template.unsafe,
                )
            )
    return tuple(sorted(events, key=lambda event: -event.score))


def doubts(trial: Trial, model: Model) -> tuple[Doubt, ...]:
    """Examples in which the held-out network found another class, or nothing at all."""
    missed = [one for one in trial.tried if np.isinf(one.distance)]
    return tuple(
        Doubt(
            one.take.recording,
            one.start,
            one.end,
            model.labels[one.template],
            None if one.taken_for is None else model.labels[one.taken_for],
        )
        for one in sorted(missed, key=lambda one: one.taken_for is None)
    )
