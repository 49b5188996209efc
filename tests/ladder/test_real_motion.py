"""The default method against real recordings, which are absent from the project."""

from dataclasses import replace

import pytest

from rungwatch import evaluate, load_labelled, train


@pytest.fixture(scope="module")
def climbs(shared):
    return load_labelled(shared / "data/climb/labels.csv")


@pytest.fixture(scope="module")
def no_ladder(shared):
    sets = [load_labelled(shared / "data" / name / "labels.csv") for name in ("msrc12", "utkinect")]
    return [replace(item, actions=()) for items in sets for item in items]


def test_a_model_of_climbs_is_quiet_on_unfamiliar_activity(climbs, no_ladder):
    assert evaluate(no_ladder, train(climbs).model).false_alarms_per_hour <= 1


def test_the_simulated_model_is_quiet_on_unfamiliar_activity(ladder_model, no_ladder):
    result = evaluate(no_ladder, ladder_model)
    assert result.per_hour(result.unsafe.fp) <= 1


def test_the_simulated_model_finds_real_ascents(ladder_model, climbs):
    assert evaluate(climbs, ladder_model).tallies["climb_up"].recall >= 0.72
