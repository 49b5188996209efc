"""Judge a first model's events, train again with the verdicts, and lose its false alarms.

The workers are simulated, and the simulator's truth stands in for the person who reviews the report.
"""

from dataclasses import replace

import rungwatch
from rungwatch import Label
from rungwatch.capture.simulator import ORDINARY
from rungwatch.detection.spans import uncovered

SHIFT = ["reach_side", *ORDINARY, "reach_side"]


def session(worker, script):
    """Only the reaches are of interest."""
    simulated = rungwatch.simulate(worker, script)
    return replace(simulated, actions=tuple(span for span in simulated.actions if span.label == "reach_side"))


def rows(path, recording, actions, watched):
    """As the labeller and the report write them: whatever nobody watched is '?', and not ordinary work."""
    unreviewed = uncovered(0, recording.duration, watched)
    return [Label(path, span.label, span.start, span.end) for span in actions] + [
        Label(path, "?", start, end) for start, end in unreviewed
    ]


# A first model, from a few marked examples and no ordinary work at all.
examples = []
for worker in (1, 2, 3):
    take, path = session(worker, ["reach_side"] * 3), f"take{worker}.csv"
    rungwatch.write_recording(take.recording, path)
    examples += rows(path, take.recording, take.actions, [(span.start, span.end) for span in take.actions])
rungwatch.write_labels(examples, "labels.csv")
first = rungwatch.train("labels.csv").model

# Scan a site. In report.html, each event is judged with A or X, and "Export verdicts" writes verdicts.csv.
site = {f"site{worker}.csv": session(worker, SHIFT) for worker in (101, 102)}
for path, shift in site.items():
    rungwatch.write_recording(shift.recording, path)
scans = rungwatch.scan(first, list(site), traces=True)
rungwatch.write_scan_report("report.html", first, scans, simulated=True)
verdicts = []
for scan, shift in zip(scans, site.values(), strict=True):
    real = [s for s in shift.actions if any(e.start < s.end and s.start < e.end for e in scan.events)]
    verdicts += rows(scan.name, shift.recording, real, [(e.start, e.end) for e in (*scan.events, *real)])
rungwatch.write_labels(verdicts, "verdicts.csv")

second = rungwatch.train(["labels.csv", "verdicts.csv"]).model

others = [session(worker, SHIFT) for worker in (103, 104)]
false_alarms = {"before": 0, "after": 0}
for when, model in (("before", first), ("after", second)):
    for who, shifts in (("the reviewed shifts", list(site.values())), ("two other workers", others)):
        tally = rungwatch.evaluate(shifts, model).total
        false_alarms[when] += tally.fp
        found = f"{tally.tp} of {tally.tp + tally.fn} reaches"
        print(f"{when:6} {who:20} {found}, {tally.fp} false alarms (simulated)")
assert false_alarms["after"] <= false_alarms["before"] / 2
