"""Sentences and tables that the terminal and the pages share."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from rungwatch.wearables.channels import groups_of
from rungwatch.wearables.recipe import Recipe
from rungwatch.wearables.settings import Settings
from rungwatch.workflows.wording import duration

if TYPE_CHECKING:
    from rungwatch.wearables.comparisons import Comparison, Ranking
    from rungwatch.wearables.evaluation import Evaluation
    from rungwatch.wearables.results import Result

BEST_FEATURES = 5
_FIGURES = ["accuracy", "F1", "precision", "recall", "AUC"]


class TextTable(NamedTuple):
    title: str
    header: list[str]
    rows: list[list[str]]
    text_columns: int = 1


def method(settings: Settings, recipe: Recipe) -> str:
    windows = f"{recipe.window:g} s windows moved by {recipe.step:g} s"
    if recipe.by_span:
        windows = f"whole spans of about {duration(recipe.window)}"
    classifier = "" if settings.classifier == "default" else f" with {settings.classifier}"
    sensors = ", ".join(groups_of(recipe.channels))
    return f"Preset {recipe.preset}{classifier}: {windows}, at {recipe.rate:g} Hz, of {sensors}."


def figure(value: float | None) -> str:
    return "-" if value is None else f"{value:.3f}"


def evaluation_tables(evaluation: "Evaluation") -> Iterator[TextTable]:
    result = evaluation.result
    tests = [[test.rule, *_figures(test)] for test in (result, evaluation.shuffled) if test]
    yield TextTable("Overall", ["test", *_FIGURES], tests)
    if result.by_subject and evaluation.settings.target != "person":
        rows = [[name, figure(accuracy)] for name, accuracy in result.by_subject.items()]
        yield TextTable("By subject", ["subject", "accuracy"], [*rows, ["mean", _spread(result)]])
    rows = [[name, str(row.windows), *map(figure, row[1:])] for name, row in result.by_class.items()]
    count = "spans" if evaluation.recipe.by_span else "windows"
    yield TextTable("By class", ["class", count, "precision", "recall", "F1", "AUC"], rows)


def paper_tables(evaluation: "Evaluation") -> Iterator[TextTable]:
    yield from map(_comparison_table, evaluation.comparisons)
    yield from map(_ranking_table, evaluation.rankings)


def _comparison_table(comparison: "Comparison") -> TextTable:
    """A single row of classifiers has room for all their figures."""
    first = next(iter(comparison.trials.values()), {})
    if comparison.row_kind == "stage":
        rows = [
            [name, test.rule, *_figures(test)]
            for name, trial in first.items()
            for test in (trial.result, trial.shuffled)
            if test
        ]
        return TextTable(f"{comparison.title}, by classifier", ["classifier", "test", *_FIGURES], rows, 2)
    rows = []
    for name, trials in comparison.trials.items():
        rows.append([name, *(_spread(trial.result) for trial in trials.values())])
        if leaky := [figure(trial.shuffled.accuracy) for trial in trials.values() if trial.shuffled]:
            rows.append([f"{name} (shuffled)", *leaky])
    title = f"{comparison.title}: subjects' mean accuracy (standard deviation)"
    return TextTable(title, [comparison.row_kind, *first], rows)


def _ranking_table(ranking: "Ranking") -> TextTable:
    columns = []
    for measure in range(4):
        best = sorted(((merit[measure], name) for name, merit in ranking.merits.items()), key=lambda m: -m[0])
        columns.append([f"{name} ({value:.3g})" for value, name in best[:BEST_FEATURES]])
    header = ["information gain", "gain ratio", "ANOVA", "chi-squared"]
    return TextTable(
        f"{ranking.title}: the best features", header, [*map(list, zip(*columns, strict=True))], 4
    )


def _figures(result: "Result") -> list[str]:
    overall = result.overall
    return [
        figure(value)
        for value in (result.accuracy, overall.f1, overall.precision, overall.recall, overall.auc)
    ]


def _spread(result: "Result") -> str:
    return "{:.3f} ({:.3f})".format(*result.subject_mean)
