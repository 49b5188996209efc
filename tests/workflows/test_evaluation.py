from dataclasses import replace

import numpy as np
import pytest

from rungwatch.errors import RungwatchError
from rungwatch.skeleton.labels import UNREVIEWED, LabelledRecording, Span
from rungwatch.workflows.archive import scan
from rungwatch.workflows.intervals import share_interval
from rungwatch.workflows.training import train
from rungwatch.workflows.validation import evaluate


@pytest.fixture(scope="module")
def crossed(sessions):
    return evaluate(sessions, method="classic", folds=4)


def said(evaluation, words):
    return any(words in caveat for caveat in evaluation.caveats)


def clips_of(sessions):
    return [
        LabelledRecording(s.recording.between(a.start, a.end), (a,), subject=s.subject, is_clip=True)
        for s in sessions
        for a in s.actions
    ]


def test_no_fold_has_seen_the_subject_that_it_is_tested_on(crossed):
    assert crossed.folds == 4
    for case in crossed.cases:
        assert len(case.model.provenance.subjects) == 3
        assert case.truth.subject not in case.model.provenance.subjects
    assert crossed.caveats == []
    assert crossed.total.tp + crossed.total.fn == 24
    assert crossed.total.recall > 0.5


def test_the_number_of_cores_changes_nothing(crossed, sessions):
    assert evaluate(sessions, method="classic", folds=4, jobs=1).outcomes == crossed.outcomes


def test_copies_and_shared_subjects_are_held_out_together(sessions):
    copy = replace(sessions[0], recording=sessions[0].recording.named("copy"), subject="somebody else")
    shared = replace(sessions[1], actions=tuple(replace(a, subject="worker103") for a in sessions[1].actions))
    cases = evaluate([sessions[0], shared, *sessions[2:], copy], method="classic").cases
    assert cases[0].model is cases[4].model
    assert cases[1].model is cases[2].model
    assert len({id(case.model) for case in cases}) == 3


@pytest.mark.parametrize("subject", [None, "ana"])
def test_without_two_subjects_recordings_are_held_out_and_that_is_said(sessions, subject):
    data = [
        replace(s, subject=subject, actions=tuple(replace(a, subject=None) for a in s.actions))
        for s in sessions
    ]
    evaluation = evaluate(data, method="classic", folds=2)
    assert said(evaluation, "Whole subjects could not be held out")
    assert not any(case.trained_on for case in evaluation.cases)


def test_one_recording_cannot_be_cross_validated(sessions):
    with pytest.raises(RungwatchError, match="at least two different recordings"):
        evaluate(sessions[:1])


def test_a_class_that_one_subject_alone_shows_counts_as_missed(sessions):
    renamed = tuple(replace(a, label="rare") if a.label == "reach_side" else a for a in sessions[0].actions)
    evaluation = evaluate([replace(sessions[0], actions=renamed), *sessions[1:]], method="classic", folds=2)
    assert (evaluation.tallies["rare"].tp, evaluation.tallies["rare"].fn) == (0, 2)
    assert said(evaluation, "too few examples to learn rare")


def test_training_recordings_and_subjects_are_flagged_under_any_name(sessions):
    model = train(sessions[:3], "classic").model
    renamed = replace(sessions[0], recording=sessions[0].recording.named("renamed"))
    evaluation = evaluate([renamed, sessions[3]], model)
    assert said(evaluation, "trained on 1 of these 2 recordings (renamed)")
    assert said(evaluation, "these subjects: worker101")
    assert evaluate(sessions[3:], model).caveats == []
    assert said(evaluate([replace(sessions[3], subject="WORKER102")], model), "these subjects: WORKER102")


def test_trimmed_clips_give_no_precision(sessions):
    evaluation = evaluate(clips_of(sessions), method="classic", folds=2)
    assert evaluation.total.recall > 0
    assert evaluation.total.precision is evaluation.false_alarms_per_hour is None
    assert evaluation.interval("precision") is None
    assert said(evaluation, "trimmed clips")
    with pytest.raises(RungwatchError, match="needs continuous recordings"):
        evaluation.for_false_alarms(1)


def test_hidden_and_unreviewed_time_do_not_dilute_the_false_alarm_rate(crossed, sessions):
    recording = sessions[0].recording
    hidden = np.where((recording.time < 10)[:, None, None], np.nan, recording.positions)
    item = replace(
        sessions[0], recording=replace(recording, positions=hidden), unreviewed=(Span(UNREVIEWED, 5, 20),)
    )
    evaluation = evaluate([item], crossed.cases[0].model)
    assert evaluation.observed_hours * 3600 == pytest.approx(recording.duration - 20, abs=0.2)


@pytest.mark.parametrize("sensitivity", [0.2, 0.5, 0.83])
def test_each_point_of_the_curve_is_what_a_scan_there_finds(ladder_model, sessions, sensitivity):
    evaluation = evaluate(sessions, ladder_model)
    direct = scan(ladder_model, [session.recording for session in sessions], sensitivity=sensitivity)
    point = next(point for point in evaluation.curve if point.sensitivity == sensitivity)
    assert [s.events for s in evaluation.at(sensitivity).scans] == [s.events for s in direct]
    assert point.tally == evaluation.at(sensitivity).total
    assert point.tally.tp + point.tally.fp == len(direct.events)


def test_a_point_is_picked_for_a_recall_or_a_false_alarm_rate(crossed):
    picked = crossed.for_recall(0.6)
    assert crossed.at(picked.sensitivity - 0.01).total.recall < 0.6 <= picked.total.recall
    assert said(picked, "picked on these same recordings")
    quiet = crossed.for_false_alarms(0)
    assert quiet.total.fp == 0
    assert quiet.total.tp == max(point.tally.tp for point in crossed.curve if point.tally.fp == 0)
    with pytest.raises(RungwatchError, match="No sensitivity reaches"):
        replace(crossed, min_overlap=1).for_recall(1)


def test_safe_classes_do_not_lift_a_wanted_recall(ladder_model, sessions):
    def with_unseen_reach(session):
        return replace(session, actions=(*session.actions, Span("reach_side", 0, 1, "1")))

    evaluation = evaluate([with_unseen_reach(session) for session in sessions], ladder_model)
    assert "climb_up" not in evaluation.unsafe_labels
    assert evaluation.unsafe.recall <= 2 / 3 < 0.7 < evaluation.total.recall
    with pytest.raises(RungwatchError, match="No sensitivity reaches"):
        evaluation.for_recall(0.7)


def test_the_table_has_a_row_for_each_class(crossed):
    table = crossed.table()
    assert table["label"].to_list() == ["climb_down", "climb_up", "reach_side"]
    assert (table["tp"].sum(), table["fp"].sum()) == (crossed.total.tp, crossed.total.fp)
    assert crossed.curve[50].tallies == crossed.tallies


def test_confusions_account_for_every_action_and_event(crossed):
    loose = crossed.at(0.9)
    assert loose.total.fp > 0
    assert sum(n for (truth, _), n in loose.confusions.items() if truth) == loose.total.tp + loose.total.fn
    assert sum(n for (_, found), n in loose.confusions.items() if found) == loose.total.tp + loose.total.fp


def test_intervals_allow_for_small_counts_and_for_people_who_differ():
    assert share_interval([(5, 5), (5, 5)]) == pytest.approx((0.7225, 1), abs=1e-3)
    alike, unlike = share_interval([(50, 100)] * 6), share_interval([(10, 100), (90, 100)] * 3)
    assert unlike[0] < alike[0] - 0.1
    assert unlike[1] > alike[1] + 0.1
    assert share_interval([(0, 0)]) is None
