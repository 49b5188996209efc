"""What `evaluate` and `demo` tell their user."""

from rungwatch.cli.console import say, say_table
from rungwatch.detection.scoring import Tally
from rungwatch.workflows.evaluation import Evaluation
from rungwatch.workflows.wording import counted, duration, percent, rate

CURVE_ROWS = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9)
CONFUSIONS_SHOWN = 15
_COUNTS = ("actions", "TP", "FN", "FP", "precision", "recall", "F1")


def say_evaluation(evaluation: Evaluation) -> None:
    how = f"Cross-validated in {evaluation.folds} folds" if evaluation.folds else "Tested"
    say(f"{how} on {counted(len(evaluation.cases), 'recording')}, at sensitivity {evaluation.sensitivity:g}.")
    say(evaluation.rule + "\n")
    groups: list[tuple[str, tuple[str, ...], Tally]] = [
        (label, (label,), tally) for label, tally in evaluation.tallies.items()
    ]
    if _has_safe_classes(evaluation):
        groups.append(("all unsafe", evaluation.unsafe_labels, evaluation.unsafe))
    rows = [
        (
            name,
            *_counts(tally),
            _range(evaluation.interval("precision", labels)),
            _range(evaluation.interval("recall", labels)),
        )
        for name, labels, tally in [*groups, ("all", evaluation.labels, evaluation.total)]
    ]
    say_table(("class", *_COUNTS, "precision 95% CI", "recall 95% CI"), rows)
    if evaluation.observed_hours:
        alerts = f" ({rate(evaluation.per_hour(evaluation.unsafe.fp))} of unsafe classes)"
        say(
            f"\n{rate(evaluation.false_alarms_per_hour)} false alarms per observed hour"
            f"{alerts if _has_safe_classes(evaluation) else ''}, in "
            f"{duration(evaluation.observed_hours * 3600)} of reviewed time with somebody in view."
        )
    _say_confusions(evaluation)
    _say_curve(evaluation)
    if evaluation.caveats:
        say("\n" + "\n".join(f"Note: {caveat}" for caveat in evaluation.caveats))


def say_detection_table(evaluation: Evaluation) -> None:
    """The ladder study's table, of the unsafe classes."""
    rows = [(label, *_counts(evaluation.tallies[label])) for label in evaluation.unsafe_labels]
    say_table(("class", *_COUNTS), [*rows, ("total", *_counts(evaluation.unsafe))])


def _has_safe_classes(evaluation: Evaluation) -> bool:
    return evaluation.unsafe_labels != evaluation.labels


def _counts(tally: Tally) -> tuple[object, ...]:
    only_clips = 0 < tally.clip_tp + tally.clip_fn == tally.tp + tally.fn and not tally.fp
    figures = percent(tally.precision), percent(tally.recall), "-" if tally.f1 is None else f"{tally.f1:.3f}"
    return tally.tp + tally.fn, tally.tp, tally.fn, "-" if only_clips else tally.fp, *figures


def _range(interval: tuple[float, float] | None) -> str:
    return "-" if interval is None else f"{100 * interval[0]:.0f}-{interval[1]:.0%}"


def _say_confusions(evaluation: Evaluation) -> None:
    errors = [(pair, count) for pair, count in evaluation.confusions.items() if pair[0] != pair[1]]
    if not errors:
        return
    errors.sort(key=lambda error: -error[1])
    rows = [(truth or "(nothing)", found or "(nothing)", count) for (truth, found), count in errors]
    say("\nConfusions:")
    say_table(("labelled", "found", "times"), rows[:CONFUSIONS_SHOWN], text_columns=2)
    if len(rows) > CONFUSIONS_SHOWN:
        say(f"... and {len(rows) - CONFUSIONS_SHOWN} rarer ones. --report and --output hold them all.")


def _say_curve(evaluation: Evaluation) -> None:
    which = "The unsafe classes" if _has_safe_classes(evaluation) else "All classes"
    say(f"\n{which} at other sensitivities, with no retraining:")
    rows = [
        (
            f"{point.sensitivity:.2f}",
            *_counts(point.unsafe)[-3:],
            rate(evaluation.per_hour(point.unsafe.fp)),
            "<" if point.sensitivity == evaluation.sensitivity else "",
        )
        for point in evaluation.curve
        if point.sensitivity in (*CURVE_ROWS, evaluation.sensitivity)
    ]
    say_table(("sensitivity", *_COUNTS[-3:], "false alarms/h", ""), rows, text_columns=0)
