import json
import zipfile
from pathlib import Path

import numpy as np
import pytest
from sklearn.neighbors import KNeighborsClassifier

from rungwatch import RungwatchError, wearables
from rungwatch.wearables.classifiers import default, fitted
from rungwatch.wearables.classifiers.standard import estimator, fit_standard
from rungwatch.wearables.settings import CLASSIFIERS

STORED = Path(__file__).parent / "stored"


def blobs(count, rows=90):
    classes = np.arange(rows) % count
    return (np.random.default_rng(rows).normal(size=(rows, 4)) + np.eye(4)[classes]).astype(
        np.float32
    ), classes


@pytest.mark.parametrize("count", [2, 4])
@pytest.mark.parametrize("name", CLASSIFIERS[1:])
def test_arrays_answer_as_the_library_does(name, count):
    (features, classes), (new, _) = blobs(count), blobs(count, 50)
    arrays = {}
    parts = fitted.taken_apart(fit_standard(name, features, classes), arrays)
    chances = fitted.put_together(json.loads(json.dumps(parts)), arrays)(new)
    library = KNeighborsClassifier() if name == "knn" else estimator(name)
    if name == "svm":
        assert (
            chances.argmax(1) == library.set_params(break_ties=True).fit(features, classes).predict(new)
        ).all()
    else:
        np.testing.assert_allclose(chances, library.fit(features, classes).predict_proba(new), atol=1e-4)


@pytest.mark.parametrize("width", [10, 100])
def test_the_discriminant_is_the_textbook_one_whichever_way_it_is_solved(width):
    classes = np.arange(40) % 2
    features = np.random.default_rng(0).normal(size=(40, width)) + classes[:, None]
    means = np.array([features[classes == kind].mean(0) for kind in (0, 1)])
    within = np.cov((features - means[classes]).T, ddof=0)
    deviation = np.sqrt(np.diag(within) + default.LEAST_VARIANCE)
    ridge = default.LEAST_RIDGE * np.diag(deviation * deviation.mean())
    expected = (
        np.linalg.solve(within + ridge, means.T) * (1 + default.LEAST_RIDGE) / default.LEAST_TEMPERATURE
    )
    np.testing.assert_allclose(default._discriminant(features, classes).weights, expected, atol=1e-8)


def test_a_saved_model_answers_the_same(crew, wrist_model, tmp_path):
    wearables.save_model(wrist_model, tmp_path / "a.rwm")
    before, after = (
        wearables.predict(m, crew.with_name("ana.csv"))[0] for m in (wrist_model, tmp_path / "a.rwm")
    )
    assert before.windows.equals(after.windows)
    assert before.spans == after.spans


@pytest.mark.parametrize("name", ["default", "coniot"])
def test_models_stored_in_format_1_still_answer_as_they_did(name):
    (prediction,) = wearables.predict(STORED / f"{name}.rwm", STORED / "shift.csv.gz")
    expected = json.loads((STORED / "answers.json").read_text())[name]
    assert prediction.windows["label"].to_list() == expected["label"]
    assert prediction.windows["score"].to_list() == pytest.approx(expected["score"], abs=0.01)


def test_the_default_features_are_those_that_stored_models_learned_from():
    recipe = wearables.load_model(STORED / "default.rwm").recipe
    (stretch,) = recipe.align(wearables.read_signals(STORED / "shift.csv.gz")).stretches
    features = recipe.describe(stretch.cut(recipe.windows(stretch)[:1]))[0, ::37]
    assert features == pytest.approx(json.loads((STORED / "answers.json").read_text())["features"], abs=0.03)


@pytest.mark.parametrize(
    "spoil",
    [
        lambda header: header["classifier"].update(kind="os.system"),
        lambda header: header["classes"].pop(),
        lambda header: header["recipe"]["channels"].pop(),
        lambda header: header["recipe"].update(window=1e9),
        lambda header: header["recipe"].update(rate=0),
        lambda header: header.pop("settings"),
    ],
)
def test_a_damaged_model_is_refused(tmp_path, spoil):
    with zipfile.ZipFile(STORED / "coniot.rwm") as good, zipfile.ZipFile(tmp_path / "a.rwm", "w") as bad:
        header = json.loads(good.read("header.json"))
        spoil(header)
        for name in good.namelist():
            bad.writestr(name, json.dumps(header) if name == "header.json" else good.read(name))
    with pytest.raises(RungwatchError, match="damaged"):
        wearables.load_model(tmp_path / "a.rwm")


def test_an_activity_that_its_task_hides_from_flagging_is_named(crew):
    tasks = {"arm_work": ["painting", "hands_up"]}
    settings = wearables.Settings(target="task", tasks=tasks, not_recommended=["hands_up", "walking"])
    training = wearables.train(crew, settings)
    assert training.model.not_recommended == ("walking",)
    assert [note.split()[0] for note in training.notes if "not be flagged" in note] == ["hands_up"]
