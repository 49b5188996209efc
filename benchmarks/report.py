"""A report on eight simulated hours with about 1,000 events: its size, and how soon it can be used."""

import shutil
import statistics
import sys
import tempfile
import time
from pathlib import Path

from playwright.sync_api import sync_playwright

import rungwatch
from rungwatch.capture.simulator import ORDINARY, SAFE
from rungwatch.skeleton.body import BODY_JOINTS
from rungwatch.skeleton.recording import Recording, concatenate

HOURS, EVENTS = 8, 1000
OPENINGS = 5
CHOOSE_AN_EVENT = """async () => {
  const cursor = document.querySelector("#timeline .cursor");
  const [start, before] = [performance.now(), cursor.style.cssText];
  document.querySelectorAll("#list button")[40].click();
  while (cursor.style.cssText === before) await new Promise(requestAnimationFrame);
  return (performance.now() - start) / 1000;
}"""


def long_shift() -> Recording:
    """Ladder sessions among other work, one after another in a single recording."""
    sessions = [rungwatch.simulate(worker) for worker in range(101, 109)]
    chores = [rungwatch.simulate(worker, ORDINARY * 2) for worker in range(101, 109)]
    pieces, now, actions = [], 0.0, 0
    while now < HOURS * 3600:
        is_due = actions / EVENTS <= now / (HOURS * 3600)
        session = (sessions if is_due else chores)[len(pieces) % 8]
        rows = session.recording
        pieces.append(Recording(rows.time + now, rows.seen(), BODY_JOINTS))
        now, actions = now + rows.duration + 2, actions + len(session.actions)
    return concatenate(pieces).named("shift")


def main() -> None:
    """The one optional argument is a model that `rungwatch demo` wrote, which saves training one."""
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        print("Skipped: chromium is not on the PATH.")
        return
    given = sys.argv[1:]
    model = (
        rungwatch.load_model(given[0]) if given else rungwatch.train(rungwatch.study()[0], safe=SAFE).model
    )
    scans = rungwatch.scan(model, long_shift(), traces=True)
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        path = Path(folder, "report.html")
        start = time.perf_counter()
        rungwatch.write_scan_report(path, model, scans, simulated=True)
        written = time.perf_counter() - start
        browser = playwright.chromium.launch(executable_path=chromium)
        timings = []
        for _ in range(OPENINGS):
            page = browser.new_page(viewport={"width": 1366, "height": 850})
            tools = page.context.new_cdp_session(page)
            tools.send("Performance.enable")
            start = time.perf_counter()
            page.goto(path.as_uri())
            page.wait_for_selector("body[data-ready]")
            waited = time.perf_counter() - start
            metrics = {
                each["name"]: each["value"] for each in tools.send("Performance.getMetrics")["metrics"]
            }
            timings.append((waited, metrics["ProcessTime"], page.evaluate(CHOOSE_AN_EVENT)))
            page.close()
        opening, busy, choosing = map(statistics.median, zip(*timings, strict=True))
        print(f"{scans[0].recorded / 3600:.1f} simulated hours, {len(scans.events)} events")
        print(f"size                {path.stat().st_size / 1e6:6.1f} MB")
        print(f"writing it          {written:6.2f} s")
        print(f"open until usable   {opening:6.2f} s (median of {OPENINGS}; {busy:.2f} s of the page's CPU)")
        print(f"choosing an event   {choosing:6.2f} s")


if __name__ == "__main__":
    main()
