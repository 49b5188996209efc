"""What `train` tells its user."""

from collections.abc import Sequence
from itertools import zip_longest
from statistics import fmean

from rungwatch.cli.console import say, say_table
from rungwatch.templates.outcome import Training
from rungwatch.workflows.wording import percent

ENOUGH_EXAMPLES = 10
ROWS_SHOWN = 20


def say_training(training: Training) -> None:
    _say_classes(training)
    _say_classification_errors(training.classification_errors)
    _say_places(
        "These examples do not look like their class. Check their labels and times:",
        ("labelled", "looks like"),
        [(d.recording, d.start, d.end, d.label, d.looks_like or "nothing") for d in training.doubts],
    )
    _say_places(
        "Strong matches in unlabelled time. Label any that are examples you forgot, and train again:",
        ("class", "person", "score"),
        [(e.recording, e.start, e.end, e.label, e.person, f"{e.score:.2f}") for e in training.unlabelled],
    )
    if training.notes:
        say("\n" + "\n".join(training.notes))


def _say_classes(training: Training) -> None:
    templates, expected = training.model.templates, {each.label: each for each in training.expectations}
    rows = []
    for template in templates:
        own = expected.get(template.label)
        figures = (own.examples, percent(own.precision), percent(own.recall)) if own else ("-", "-", "-")
        rows.append((template.label, "yes" if template.unsafe else "no", *figures))
    say_table(("class", "alerts", "examples", "expected precision", "expected recall"), rows, text_columns=2)
    say("\nThe expected figures are from the training examples; `rungwatch evaluate` gives a strict test.")
    if any(each.precision is None for each in training.expectations):
        say("Precision is unknown where there is no continuous recording to raise a false alarm in.")
    if all(template.unsafe for template in templates):
        say("Every class will alert. Name those that should only be counted with --safe.")
    else:
        say(f"Will alert: {', '.join(t.label for t in templates if t.unsafe) or 'no class'}.")
    if few := [f"{e.label} ({e.examples})" for e in training.expectations if e.examples < ENOUGH_EXAMPLES]:
        say(f"Too few examples: {', '.join(few)}. Aim for {ENOUGH_EXAMPLES} or more, by several people.")


def _say_classification_errors(errors: dict[str, tuple[float, ...]]) -> None:
    if not errors:
        return
    say("\nClassification error with each example as its class's template:")
    rows = [(n, *map(percent, row)) for n, row in enumerate(zip_longest(*errors.values()), 1)]
    mean = ("mean", *(percent(fmean(shares) if shares else None) for shares in errors.values()))
    say_table(("example", *errors), [*rows, mean])


def _say_places(title: str, header: Sequence[str], places: Sequence[tuple]) -> None:
    if not places:
        return
    say(f"\n{title}")
    rows = [(name, f"{start:.1f}", f"{end:.1f}", *rest) for name, start, end, *rest in places[:ROWS_SHOWN]]
    say_table(("recording", "start", "end", *header), rows)
    if len(places) > ROWS_SHOWN:
        say(f"... and {len(places) - ROWS_SHOWN} more.")
