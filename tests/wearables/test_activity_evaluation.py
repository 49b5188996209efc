import shutil
from dataclasses import replace

import numpy as np
import pytest
from sklearn import metrics

from rungwatch import Label, RungwatchError, read_labels, wearables
from rungwatch.wearables import Settings, examples, splits, validation
from rungwatch.wearables.results import Result
from rungwatch.wearables.study import read_study

QUICK = Settings("coniot", "lda", places=["wrist"])


def examples_of(labels, settings=QUICK):
    return examples.make_examples(read_study(labels, settings))


def test_the_default_recognises_new_simulated_workers(crew):
    evaluation = wearables.evaluate(crew)
    assert list(evaluation.result.by_subject) == ["ana", "ben", "cho"]
    assert evaluation.result.accuracy > 0.9
    assert evaluation.shuffled is None


def test_nothing_is_fitted_on_the_subject_who_is_tested(crew, monkeypatch):
    learned, fit = [], validation.fit
    monkeypatch.setattr(
        validation, "fit", lambda some, *rest: learned.append(sorted(set(some.subject))) or fit(some, *rest)
    )
    wearables.evaluate(crew, QUICK)
    assert sorted(learned) == [["ana", "ben"], ["ana", "cho"], ["ben", "cho"]]


def test_shuffling_flatters_labels_that_mean_nothing(crew):
    rows = [replace(row, label=f"c{(i + i // 4) % 4}") for i, row in enumerate(read_labels(crew))]
    evaluation = wearables.evaluate(rows, replace(QUICK, classifier="knn"), shuffled=True)
    assert evaluation.result.accuracy < 0.2 < 0.8 < evaluation.shuffled.accuracy


def test_a_split_by_time_shares_no_sample(crew):
    windows, _ = examples_of(crew)
    folds = splits.by_time(windows).folds
    assert (np.sum([tested for _, tested in folds], axis=0) == 1).all()
    for learned, tested in folds:
        a, b = windows[learned], windows[tested]
        overlap = np.minimum.outer(a.end, b.end) - np.maximum.outer(a.start, b.start)
        assert (overlap[np.equal.outer(a.recording, b.recording)] < 1e-6).all()


def test_people_are_identified_by_time(crew):
    evaluation = wearables.evaluate(crew, Settings("handy", "tree", target="person"), tables=True, folds=2)
    assert (evaluation.result.classes, evaluation.result.rule) == (
        ["ana", "ben", "cho"],
        "split by time into 2 blocks",
    )
    assert evaluation.result.accuracy > 0.7
    assert (evaluation.recipe.window, evaluation.recipe.step) == (1, 0.5)
    assert [list(table.trials) for table in evaluation.comparisons] == [
        ["acc", "gyro", "acc + gyro"],
        ["time", "frequency"],
        ["hands_up", "painting", "resting", "walking"],
    ]


def test_coniot_tables_cross_places_with_modalities(crew):
    (table,) = wearables.evaluate(crew, Settings("coniot", "lda"), tables=True).comparisons
    modalities = ("acc", "tot_acc", "all_acc", "gyro", "all")
    assert list(table.trials) == [f"{place}, {m}" for place in ("hip", "wrist", "all") for m in modalities]


def test_the_default_tables_try_each_place_alone(crew):
    (table,) = wearables.evaluate(crew, Settings(step=4), tables=True, folds=2).comparisons
    alone = wearables.evaluate(crew, Settings(step=4, places=["wrist"]), folds=2).result
    assert list(table.trials) == ["hip", "wrist"]
    np.testing.assert_allclose(table.trials["wrist"]["default"].result.chances, alone.chances, atol=1e-4)


def test_unlabelled_unreviewed_and_overlapping_time(crew):
    ana = str(crew.with_name("ana.csv"))
    rows = [Label(ana, "work", 0, 30), Label(ana, "brief", 10, 16), Label(ana, "?", 50, 99)]
    windows, notes = examples_of(rows)
    at = dict(zip(windows.start.round().astype(int).tolist(), windows.activity.tolist(), strict=True))
    assert [at[start] for start in (7, 8, 13, 14, 27, 28, 45)] == [
        "work",
        "brief",
        "brief",
        "work",
        "work",
        "other",
        "other",
    ]
    assert max(at) == 45
    assert "--labelled-only" in notes[0]
    assert set(examples_of(rows, replace(QUICK, labelled_only=True))[0].activity) == {"work", "brief"}


def test_a_label_too_short_for_any_window_is_reported(crew):
    _, notes = examples_of([*read_labels(crew), Label(str(crew.with_name("ana.csv")), "jump", 3, 4)])
    assert "No window shows jump" in notes[0]


def test_thinning_keeps_rare_activities_and_the_true_proportions(crew, monkeypatch):
    monkeypatch.setattr(examples, "MOST_FEATURE_CELLS", 49 * 30)
    ana = str(crew.with_name("ana.csv"))
    windows, _ = examples_of([Label(ana, "common"), Label(ana, "rare", 20, 26)])
    assert len(windows) == 30
    assert windows.weight[windows.activity == "rare"].tolist() == [1] * 6
    assert windows.weight.sum() == pytest.approx(60)


def test_figures_match_scikit_learn():
    random = np.random.default_rng(0)
    truth = random.choice(3, 300, p=[0.6, 0.3, 0.1])
    chances = random.dirichlet([1, 1, 1], 300) * 0.8 + 0.2 * np.eye(3)[truth]
    result = Result("", ["a", "b", "c"], truth, chances, np.full(300, "ana"), np.ones(300))
    expected = metrics.precision_recall_fscore_support(truth, chances.argmax(1), average="weighted")[:3]
    auc = metrics.roc_auc_score(truth, chances, multi_class="ovr", average="weighted")
    assert result.overall == pytest.approx((300, *expected, auc))
    assert metrics.auc(*zip(*result.roc("b"), strict=True)) == pytest.approx(
        result.by_class["b"].auc, abs=0.002
    )


def test_a_model_that_is_tested_on_its_teachers_says_so(crew, wrist_model):
    assert "learned from ana, ben, cho" in wearables.evaluate_model(crew, wrist_model).caveats[0]
    nameless = [replace(row, subject=None) for row in read_labels(crew)]
    assert "ana.csv" in wearables.evaluate_model(nameless, wrist_model).caveats[0]
    assert "split is by time" in wearables.evaluate(nameless, QUICK).caveats[0]


def test_a_copy_under_another_name_is_refused(crew, tmp_path):
    copy = shutil.copy(crew.with_name("ana.csv"), tmp_path / "dev.csv")
    with pytest.raises(RungwatchError, match="is a copy of"):
        wearables.evaluate([*read_labels(crew), Label(str(copy), "walking", subject="dev")], QUICK)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"places": ["knee"]}, "has no 'knee'. It has: hip_acc"),
        ({"not_recommended": ["jumping"]}, "no activity 'jumping'"),
        ({"target": "task"}, "needs --task"),
        ({"activities": ["walking"]}, "at least two classes"),
        ({"window": 70}, "No labelled time fills a window"),
        ({"window": 1000}, "must hold from"),
        ({"step": float("nan")}, "step must be from"),
    ],
)
def test_settings_that_cannot_work_are_refused(crew, change, cause):
    with pytest.raises(RungwatchError, match=cause):
        wearables.train(crew, replace(QUICK, **change))


@pytest.fixture
def pulses(tmp_path, write_e4):
    """Heart rates that tell the activity only once each worker's own range is allowed for."""
    random, rows = np.random.default_rng(0), []
    order = ["resting", "oiling", "moving"] * 4
    for worker, (low, extent) in enumerate([(50, 30), (85, 40), (70, 90)]):
        effort = np.repeat([("resting", "oiling", "moving").index(name) / 2 for name in order], 30)
        signals = {
            "HR": (1, low + extent * (effort + random.normal(0, 0.03, 360))),
            "EDA": (4, random.random(1480)),
        }
        folder = write_e4(
            tmp_path / f"w{worker}", signals | ({"TEMP": (4, np.full(1480, 33))} if worker else {})
        )
        rows += [
            Label(str(folder), name, 10 + 30 * i, 40 + 30 * i, f"w{worker}") for i, name in enumerate(order)
        ]
    return rows


def test_physio_scales_by_worker_and_works_in_two_stages(pulses):
    evaluation = wearables.evaluate(pulses, Settings("physio", "logistic"))
    assert evaluation.result.classes == ["moving", "non_productive", "oiling"]
    assert (evaluation.result.overall.windows, evaluation.result.accuracy) == (36, 1)
    assert [table.title for table in evaluation.comparisons] == [
        "Productive or not",
        "Task, in productive time",
    ]
    assert all(next(iter(ranking.merits)).endswith("wrist_hr") for ranking in evaluation.rankings)
    assert "has no wrist_temp" in evaluation.notes[0]


def test_a_physio_model_cuts_new_time_into_spans_like_its_examples(pulses):
    model = wearables.train(pulses[:24], Settings("physio")).model
    (prediction,) = wearables.predict(model, pulses[-1].recording)
    assert prediction.windows["label"].to_list() == ["non_productive", "oiling", "moving"] * 4


def test_physio_runs_on_real_sessions(shared):
    result = wearables.evaluate(shared / "data/e4/labels.csv", Settings("physio", "logistic")).result
    assert (len(result.by_subject), result.overall.windows) == (8, 24)
    assert result.by_class["stress"].auc > 0.9


def test_one_real_arm_sensor_carries_over_to_new_people(shared):
    rows = read_labels(shared / "data/dsads/labels.csv")
    settings = Settings(places=["right_arm"], step=2)
    model = wearables.train([row for row in rows if row.subject > "p2"], settings).model
    assert (
        wearables.evaluate_model([row for row in rows if row.subject <= "p2"], model).result.accuracy > 0.77
    )
