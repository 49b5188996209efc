"""Accuracy of the demo's model on simulated ladder work, and on real recordings if they are at hand.

RUNGWATCH_REAL_DATA names the folder that holds `data/climb`, `data/msrc12` and `data/utkinect`.
"""

import os
from collections import Counter
from dataclasses import replace
from pathlib import Path

from rungwatch import Action, Camera, evaluate, load_labelled, simulate, study, train
from rungwatch.capture.simulator import SAFE
from rungwatch.detection.model import Model

WORKERS = range(101, 131)
VIEWS = {
    "Kinect": Camera(),
    "Kinect beside the ladder": Camera(azimuth=90),
    "Kinect looking down 25 degrees": Camera(elevation=25),
    "Kinect looking down 45 degrees": Camera(elevation=45),
    "Kinect at 10 fps": Camera(fps=10),
    "Kinect at 60 fps": Camera(fps=60),
    "Kinect, one leg never seen": Camera(hidden=("right_leg",)),
    "Kinect, one arm never seen": Camera(hidden=("left_arm",)),
    "video": Camera("coco"),
    "video looking down 45 degrees": Camera("coco", elevation=45),
    "video, one leg never seen": Camera("coco", hidden=("right_leg",)),
    "video, one arm never seen": Camera("coco", hidden=("left_arm",)),
}
SCRIPTS = {
    "12 rungs": [Action("climb_up", rungs=12)],
    "12 rungs with a pause of 5 s": [Action("climb_up", rungs=12, pause=5)],
    "a reach held for 20 s": ["climb_up", Action("reach_side", seconds=20)],
    "two reaches 1 s apart": ["climb_up", "reach_side", Action("rest", seconds=1), "reach_side"],
    "a reach and a load on the ground": ["reach_ground", "carry_ground"],
    "walking away and back": ["walk_away", "walk_closer"],
}


def simulated(model: Model) -> None:
    print(f"Simulated, {len(WORKERS)} new workers. Unsafe actions: precision, recall, up taken for down")
    for name, camera in VIEWS.items():
        result = evaluate([simulate(worker, camera=camera) for worker in WORKERS], model)
        opposite = sum(
            count
            for (labelled, found), count in result.confusions.items()
            if labelled and found and {labelled.split("_")[1], found.split("_")[1]} == {"up", "down"}
        )
        print(f"  {name:34}{result.unsafe.precision:.3f}  {result.unsafe.recall:.3f}  {opposite}")
    print("Workers with no miss and no false alarm: Kinect, and video looking down 35 degrees")
    for name, script in SCRIPTS.items():
        right = []
        for camera in (Camera(), Camera("coco", elevation=35)):
            totals = [evaluate([simulate(worker, script, camera)], model).total for worker in WORKERS]
            right.append(sum(total.fn + total.fp == 0 for total in totals))
        print(f"  {name:34}{right[0]}  {right[1]}")


def real(model: Model, folder: Path) -> None:
    climbs, *others = (
        load_labelled(folder / name / "labels.csv") for name in ("climb", "msrc12", "utkinect")
    )
    print("Real climbs (model-labelled), and what the demo's model calls them")
    called = Counter(evaluate(climbs, model).confusions)
    for (labelled, found), count in called.most_common():
        print(f"  {labelled or 'no climb':12}{found or 'missed':16}{count}")
    no_ladder = [replace(item, actions=()) for items in others for item in items]
    for name, judged in (("demo's model", model), ("model of the real climbs", train(climbs).model)):
        result = evaluate(no_ladder, judged)
        print(f"Events of the {name} in {result.observed_hours:.1f} h with no ladder: {result.total.fp}")


def main() -> None:
    model = train(study()[0], safe=SAFE).model
    simulated(model)
    if folder := os.environ.get("RUNGWATCH_REAL_DATA"):
        real(model, Path(folder) / "data")
    else:
        print("Real recordings were skipped: RUNGWATCH_REAL_DATA is not set.")


if __name__ == "__main__":
    main()
