import pytest
from playwright.sync_api import expect

import rungwatch as api


@pytest.mark.parametrize("kind", ["learned", "classic 2D"])
def test_the_page_shows_each_template_with_its_examples_and_trajectory(
    visit, rungwatch, ladder_model, kind, tmp_path
):
    model = ladder_model
    if kind != "learned":
        takes = [api.simulate(worker, ["reach_side", "climb_down"], "coco") for worker in (1, 2, 3)]
        model = api.train(takes, "classic", classic=api.ClassicOptions(components=2, direction="off")).model
    api.save_model(model, tmp_path / "model.rwm")
    assert rungwatch("info", tmp_path / "model.rwm", "--report", tmp_path / "model.html").returncode == 0
    page = visit(tmp_path / "model.html")
    expect(page.locator(".template h2")).to_have_text(model.labels)
    expect(page.locator(".strip i")).to_have_count(sum(len(t.example_distances) for t in model.templates))
    first = model.templates[0]
    expect(page.locator(".strips tbody tr").first).to_contain_text(f"{first.thresholds[model.dims[-1]]:.3g}")
    pictures = page.locator(".template canvas").evaluate_all("all => all.map(canvas => canvas.toDataURL())")
    assert len(set(pictures)) == 2 * len(model.labels)
