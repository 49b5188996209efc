import io
from dataclasses import replace
from datetime import datetime

import pytest
from matplotlib import pyplot

import rungwatch as api


@pytest.fixture(autouse=True)
def offscreen():
    pyplot.switch_backend("agg")
    yield
    pyplot.close("all")


@pytest.fixture(scope="module")
def evaluation(session, ladder_model):
    source = replace(session.recording.source, name=r"$\shift$.csv", started=datetime(2026, 5, 4, 8))
    dated = replace(session, recording=replace(session.recording, source=source))
    return api.evaluate([dated], ladder_model, traces=True)


def test_every_figure_can_be_saved_whatever_the_recording_is_called(evaluation, ladder_model):
    (scan,) = evaluation.scans
    for figure in (
        api.plot_timeline(scan),
        api.plot_trend([scan]),
        api.plot_distances(ladder_model, scan),
        api.plot_match(ladder_model, scan, scan.events[0]),
        api.plot_precision_recall(evaluation),
        api.plot_thresholds(ladder_model),
        api.plot_trajectories(ladder_model),
    ):
        figure.savefig(file := io.BytesIO(), format="png", dpi=20)
        assert pyplot.imread(io.BytesIO(file.getvalue())).std() > 0.01


def test_the_counts_and_confusions_are_the_evaluations(evaluation, ladder_model):
    (scan,) = evaluation.scans
    bars = api.plot_counts(ladder_model, [scan]).axes[0].patches
    assert sum(bar.get_width() for bar in bars) == len(scan.events)
    cells = api.plot_confusions(evaluation).axes[0].texts
    assert sorted(int(cell.get_text()) for cell in cells) == sorted(evaluation.confusions.values())


def test_the_distance_falls_below_the_threshold_inside_the_shaded_range(evaluation, ladder_model, session):
    figure = api.plot_distances(ladder_model, evaluation.scans[0], session)
    axes = figure.axes[ladder_model.labels.index("reach_side")]
    time, ratio = axes.lines[0].get_data()
    shaded = axes.collections[0].get_paths()[0].vertices[:, 0]
    assert ratio.min() < 1
    assert shaded.min() < time[ratio.argmin()] < shaded.max() + 1


def test_what_a_figure_lacks_is_named(ladder_model, session):
    (scan,) = api.scan(ladder_model, session.recording)
    with pytest.raises(api.RungwatchError, match="traces=True"):
        api.plot_distances(ladder_model, scan)
    with pytest.raises(api.RungwatchError, match="No recording has a date"):
        api.plot_trend([scan])
