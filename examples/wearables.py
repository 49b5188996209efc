"""Train on four simulated workers' wrist sensors, measure it, and report on a fifth worker's shift.

It leaves the recordings, labels.csv, wearables.rwm and activities.html in the current folder.
"""

from datetime import datetime

from rungwatch import Label, wearables, write_labels

ACTIVITIES = ("walking", "climbing", "painting", "hands_up", "kneeling", "resting")

labels = []
for number, worker in enumerate(("ana", "ben", "cho", "dev")):
    wearables.simulate_shift([(name, 20) for name in ACTIVITIES], number).write_csv(f"{worker}.csv")
    labels += [Label(f"{worker}.csv", name, 20 * i, 20 * i + 20, worker) for i, name in enumerate(ACTIVITIES)]
write_labels(labels, "labels.csv")

settings = wearables.Settings(not_recommended=["hands_up", "kneeling"])
result = wearables.evaluate("labels.csv", settings).result
print(f"Accuracy on simulated workers, {result.rule}: {result.accuracy:.3f}")

model = wearables.train("labels.csv", settings).model
wearables.save_model(model, "wearables.rwm")

bouts = [("walking", 120), ("climbing", 30), ("hands_up", 240), ("painting", 400), ("resting", 90)]
wearables.simulate_shift(bouts, worker=9).write_csv("shift.csv")
predictions = wearables.predict(model, "shift.csv", workers="eli", start=datetime(2026, 3, 4, 8, 52))
print(wearables.timesheet_frame(wearables.timesheets(predictions)).write_csv())
wearables.write_activity_page("activities.html", model, predictions)
