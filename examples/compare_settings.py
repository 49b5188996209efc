"""Cross-validate settings of the classic method, then pick a sensitivity. The workers are simulated."""

import rungwatch

SCRIPT = ["climb_up", "reach_side", "climb_down", "backward_up", "backward_down", "walk"]
SETTINGS = {
    "the study's": rungwatch.ClassicOptions(),
    "no direction": rungwatch.ClassicOptions(direction="off"),
    "6 components": rungwatch.ClassicOptions(components=6),
}

sessions = [rungwatch.simulate(worker, SCRIPT) for worker in range(1, 7)]
evaluations = {
    name: rungwatch.evaluate(sessions, method="classic", classic=switches, folds=3)
    for name, switches in SETTINGS.items()
}
for name, evaluation in evaluations.items():
    low, high = evaluation.interval("recall")
    print(f"{name:14} F1 {evaluation.total.f1:.2f}, recall from {low:.0%} to {high:.0%} (simulated)")

quiet = evaluations["the study's"].for_false_alarms(per_hour=0)
print(
    f"\nAt sensitivity {quiet.sensitivity:g} there is no false alarm, and recall is {quiet.total.recall:.0%}."
)
print(*quiet.caveats, sep="\n")
