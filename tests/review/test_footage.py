import base64
import io
from dataclasses import replace

import av
import numpy as np
import pytest
from matplotlib.image import imread
from playwright.sync_api import expect
from video_support import SIZE, BlockStack, film, walker

import rungwatch as api
from rungwatch.capture.video import reading
from rungwatch.capture.zones import find_zone


def timed_walker(time):
    """The brightness of the bottom strip tells the time."""
    image = walker(time)
    image[160:] = round(40 * time)
    return image


@pytest.fixture(autouse=True)
def block_stack(monkeypatch, tmp_path_factory):
    monkeypatch.setenv("RUNGWATCH_CACHE", str(tmp_path_factory.mktemp("cache")))
    monkeypatch.setattr(reading, "open_stack", lambda options: BlockStack())


@pytest.fixture
def report(ladder_model, tmp_path):
    video = film(tmp_path / "bay #1.mp4", timed_walker, 6)
    (scan,) = api.scan(ladder_model, video)
    event = api.Event(scan.name, scan.sightings[0].person, "reach_side", 3, 4, 0.9, True)

    def write(**options):
        path = tmp_path / "out" / "report.html"
        api.write_scan_report(path, ladder_model, [replace(scan, events=(event,))], **options)
        return path

    return write


@pytest.fixture
def comes_to_show(page):
    """Wait for the frame of some time in a range. A screenshot, since a page cannot read a local video."""

    def check(earliest, latest):
        for _ in range(100):
            shot = imread(io.BytesIO(page.locator("#player canvas").first.screenshot()))
            height, width = shot.shape[:2]
            strip = shot[round(height / 2 + 80 * min(width / SIZE[0], height / SIZE[1])), width // 2, 0]
            if earliest <= (shown := strip * 255 / 40) <= latest:
                return
            page.wait_for_timeout(100)
        pytest.fail(f"the frame of {shown:.1f} s is shown")

    return check


@pytest.fixture
def shows_footage(seek, comes_to_show):
    def check(*times):
        for time in times:
            seek(time)
            comes_to_show(time - 0.2, time + 0.2)

    return check


def test_a_report_holds_no_pixels_and_plays_the_video_from_where_it_lies(
    report, visit, data_of, shows_footage
):
    (recording,) = data_of(path := report())["recordings"]
    assert not any("mp4" in moment["replay"] for moment in recording["moments"])
    visit(path).get_by_role("button", name="Whole frame").click()
    shows_footage(4.4, 2)


def test_a_report_whose_video_has_gone_says_so(report, visit, page, tmp_path):
    path = report()
    (tmp_path / "bay #1.mp4").unlink()
    page.expected_errors.append("ERR_FILE_NOT_FOUND")
    expect(visit(path).locator("#player figcaption").first).to_contain_text("not where it was")


def test_a_report_without_names_does_not_point_to_the_video(report, data_of):
    assert (
        "bay" not in report(names=False).read_text("utf-8").split('id="page-data"')[1].split('"moments"')[0]
    )


def test_footage_is_copied_in_on_request_with_heads_blurred(report, visit, data_of, shows_footage, tmp_path):
    def detail_of_head(path):
        (event,) = [m for m in data_of(path)["recordings"][0]["moments"] if m["label"]]
        with av.open(io.BytesIO(base64.b64decode(event["replay"]["mp4"]))) as clip:
            image = next(clip.decode(video=0)).to_ndarray(format="gray").astype(float)
        return np.abs(np.diff(image[42:52, 90:100])).mean()

    sharp, path = detail_of_head(report(pixels=True, blur=False)), report(pixels=True)
    assert detail_of_head(path) < sharp / 2
    (tmp_path / "bay #1.mp4").unlink()
    visit(path).get_by_role("button", name="Whole frame").click()
    shows_footage(4.4, 2)


@pytest.mark.parametrize(("name", "codec"), [("bay.mp4", "libx264"), ("bay.avi", "mpeg4")])
def test_the_labeller_plays_the_video_and_saves_a_zone_drawn_on_it(
    labeller, shows_footage, comes_to_show, tmp_path, name, codec
):
    video = film(tmp_path / name, timed_walker, 6, codec=codec)
    page = labeller(video)
    shows_footage(5, 1)
    page.keyboard.press("Space")
    comes_to_show(3, 6.1)

    page.click("#zone")
    canvas, corners = page.locator("#player canvas"), np.array([[100, 20], [200, 20], [200, 150]])
    view = np.array([canvas.bounding_box()[side] for side in ("width", "height")])
    for x, y in view / 2 + (corners - np.divide(SIZE, 2)) * min(view / SIZE):
        canvas.click(position={"x": x, "y": y})
    page.click("#zone-save")
    expect(page.locator("#zone")).to_have_text("Edit ladder zone")
    assert np.allclose(find_zone(api.read_recording(video).source).corners, corners, atol=1)
