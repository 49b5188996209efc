import importlib.util

import numpy as np
import pytest

from rungwatch.detection.events import Event
from rungwatch.detection.scoring import ANY_OVERLAP, Judge, Tally
from rungwatch.detection.spans import merged, uncovered
from rungwatch.skeleton.labels import UNREVIEWED, LabelledRecording, Span
from rungwatch.skeleton.recording import Recording

EMPTY = Recording(np.zeros(0), np.zeros((0, 1, 3)), ("head",))


def event(label, start, end, person="1", score=0.9):
    return Event("recording", person, label, start, end, score, True)


def judged(actions, events, overlap=0.3, sensitivity=1, **truth):
    spans = tuple(Span(*action, "1") if len(action) == 3 else Span(*action) for action in actions)
    return Judge(LabelledRecording(EMPTY, spans, **truth), events, overlap).outcomes(sensitivity)


def counts(outcomes):
    tally = Tally.of(outcomes)
    return tally.tp, tally.fn, tally.fp


def test_a_second_event_on_one_action_is_a_false_alarm_and_the_closer_one_is_the_hit():
    outcomes = judged([("up", 0, 4)], [event("up", 0, 2), event("up", 1, 4)])
    assert counts(outcomes) == (1, 0, 1)
    assert [o.event.start for o in outcomes if o.kind == "hit"] == [1]


def test_one_event_finds_only_one_of_two_actions():
    assert counts(judged([("up", 0, 2), ("up", 2, 4)], [event("up", 0, 4)])) == (1, 1, 0)


def test_the_studys_rule_takes_any_overlap_and_counts_repeats_once():
    events = [event("up", 3.9, 6), event("up", 0, 0.2), event("up", 4, 5)]
    assert counts(judged([("up", 0, 4)], events)) == (0, 1, 3)
    assert counts(judged([("up", 0, 4)], events, ANY_OVERLAP)) == (1, 0, 1)


def test_an_event_on_another_person_finds_nothing():
    assert counts(judged([("up", 0, 4, "2")], [event("up", 0, 4, person="1")])) == (0, 1, 1)


def test_a_wrong_class_is_a_miss_and_a_false_alarm_that_name_each_other():
    outcomes = judged([("up", 0, 4)], [event("down", 0, 4)])
    assert {(o.kind, o.label, o.confused_with) for o in outcomes} == {
        ("miss", "up", "down"),
        ("false alarm", "down", "up"),
    }


def test_unreviewed_time_is_not_scored():
    events = [event("up", 11, 13), event("up", 19.5, 24), event("up", 31, 33), event("up", 31, 33, "2")]
    unreviewed = (Span(UNREVIEWED, 10, 20), Span(UNREVIEWED, 30, 40, "2"))
    outcomes = judged([], events, unreviewed=unreviewed)
    assert [(o.start, o.person) for o in outcomes] == [(19.5, "1"), (31, "1")]


def test_a_weak_event_counts_only_at_a_high_sensitivity():
    events = [event("up", 0, 4, score=0.3)]
    assert counts(judged([("up", 0, 4)], events, sensitivity=0.5)) == (0, 1, 0)
    assert counts(judged([("up", 0, 4)], events, sensitivity=0.8)) == (1, 0, 0)


def test_clips_give_recall_but_never_raise_precision():
    clip = judged([("up", 0, 4)], [event("up", 0, 4)], is_clip=True)
    stream = judged([("up", 0, 4)], [event("up", 0, 4), event("up", 8, 9)])
    assert (Tally.of(clip).recall, Tally.of(clip).precision, Tally.of(clip).f1) == (1, None, None)
    assert Tally.of(clip * 9 + stream).precision == 0.5


def test_an_undefined_figure_is_not_zero():
    assert (Tally().precision, Tally().recall, Tally().f1) == (None, None, None)
    assert (Tally(fn=2).precision, Tally(fn=2).recall, Tally(fn=2).f1) == (None, 0, 0)


def random_spans(rng, count):
    starts = rng.integers(0, 80, count) / 2
    return [(str(rng.choice(["up", "down"])), s, s + rng.integers(1, 12) / 2) for s in starts]


def obvious_hits(actions, found):
    pairs = []
    for e, (label, start, end) in enumerate(found):
        for a, (true_label, first, last) in enumerate(actions):
            overlap = (min(end, last) - max(start, first)) / (max(end, last) - min(start, first))
            if label == true_label and overlap >= 0.3:
                pairs.append((overlap, e, a))
    hits = 0
    while pairs:
        _, e, a = max(pairs)
        pairs, hits = [pair for pair in pairs if pair[1] != e and pair[2] != a], hits + 1
    return hits


@pytest.mark.parametrize("seed", range(30))
def test_matching_equals_the_obvious_loop(seed):
    rng = np.random.default_rng(seed)
    actions, found = random_spans(rng, 15), random_spans(rng, 25)
    hits = obvious_hits(actions, found)
    assert counts(judged(actions, [event(*span) for span in found])) == (hits, 15 - hits, 25 - hits)


def test_matching_agrees_with_the_independent_scorer(shared):
    pandas = pytest.importorskip("pandas")
    spec = importlib.util.spec_from_file_location("score", shared / "score.py")
    scorer = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(scorer)
    for seed in range(30):
        rng = np.random.default_rng(seed)
        actions, found = random_spans(rng, 15), random_spans(rng, 25)
        tables = [pandas.DataFrame(rows, columns=["label", "start", "end"]) for rows in (found, actions)]
        assert counts(judged(actions, [event(*span) for span in found]))[0] == scorer.hits(*tables)


def test_spans_merge_and_leave_gaps():
    spans = [(5, 7), (1, 3), (2, 4), (-3, -1), (9, 20)]
    assert merged(spans) == [(-3, -1), (1, 4), (5, 7), (9, 20)]
    assert uncovered(0, 10, spans) == [(0, 1), (4, 5), (7, 9)]
    assert uncovered(0, 8, spans) == [(0, 1), (4, 5), (7, 8)]
