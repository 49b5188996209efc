"""An evaluation as JSON, for scripts."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

from rungwatch.storage import atomic_write
from rungwatch.wearables.comparisons import Trial
from rungwatch.wearables.evaluation import Evaluation
from rungwatch.wearables.results import Result

FORMAT_VERSION = 1


def write_evaluation(evaluation: Evaluation, path: str | Path) -> None:
    recipe = evaluation.recipe
    used = {"rate": recipe.rate, "window": recipe.window, "step": recipe.step}
    document = {
        "format_version": FORMAT_VERSION,
        "settings": asdict(evaluation.settings) | used | {"channels": list(map(str, recipe.channels))},
        "caveats": evaluation.caveats,
        **_trial(Trial(evaluation.result, evaluation.shuffled)),
        "comparisons": {
            comparison.title: {
                row: {classifier: _trial(trial) for classifier, trial in trials.items()}
                for row, trials in comparison.trials.items()
            }
            for comparison in evaluation.comparisons
        },
        "rankings": {
            ranking.title: {feature: merit._asdict() for feature, merit in ranking.merits.items()}
            for ranking in evaluation.rankings
        },
    }
    with atomic_write(path) as scratch:
        scratch.write_text(json.dumps(document) + "\n", encoding="utf-8")


def _trial(trial: Trial) -> dict[str, Any]:
    return _result(trial.result) | ({"shuffled": _result(trial.shuffled)} if trial.shuffled else {})


def _result(result: Result) -> dict[str, Any]:
    return {
        "split": result.rule,
        "accuracy": result.accuracy,
        **result.overall._asdict(),
        "subjects": result.by_subject,
        "classes": {name: row._asdict() | {"roc": result.roc(name)} for name, row in result.by_class.items()},
        "confusions": result.confusions.tolist(),
    }
