"""Train, scan and evaluate from Python. The workers are simulated; the files are as a real study's are."""

import rungwatch

SCRIPT = ["climb_up", "reach_side", "climb_down", "walk"] * 3


def record(workers: range, folder: str) -> None:
    """Stands in for a sensor and the labeller: writes a recording of each worker, and labels.csv."""
    labels = []
    for worker in workers:
        session, path = rungwatch.simulate(worker, SCRIPT), f"{folder}/worker{worker}.csv"
        rungwatch.write_recording(session.recording, path)
        labels += [rungwatch.Label(path, a.label, a.start, a.end, a.subject) for a in session.actions]
    rungwatch.write_labels(labels, f"{folder}/labels.csv")


record(range(1, 4), "example/study")
record(range(101, 103), "example/site")

model = rungwatch.train("example/study/labels.csv", safe=["climb_up", "climb_down"]).model
rungwatch.save_model(model, "example/model.rwm")

scans = rungwatch.scan(model, "example/site")
for event in scans.events:
    if event.unsafe:
        print(f"{event.recording}: {event.label} from {event.start:.1f} to {event.end:.1f} s")

evaluation = rungwatch.evaluate("example/site/labels.csv", model)
print("\nOn simulated workers whom the model has not seen:")
for label, tally in evaluation.tallies.items():
    print(f"{label}: {tally.tp} found, {tally.fn} missed, {tally.fp} false alarms")
