"""Recognise work activities from worn sensors.

    from rungwatch import wearables

    model = wearables.train("labels.csv").model
    spans = wearables.predict(model, "shift.csv")[0].spans

Names are imported on first use, so that predicting never loads scikit-learn.
"""

import importlib
from typing import Any

_NAMES_BY_MODULE = {
    "evaluation": "evaluate evaluate_model",
    "model": "WearableModel load_model save_model",
    "pages": "write_activity_page write_evaluation_page",
    "prediction": "Prediction predict windows_frame",
    "readers": "read_signals",
    "settings": "Settings",
    "signals": "Signals",
    "simulation": "simulate_shift",
    "timesheet": "Timesheet timesheet_frame timesheets",
    "training": "train",
}
_MODULE_OF = {name: module for module, names in _NAMES_BY_MODULE.items() for name in names.split()}

__all__ = [*_MODULE_OF]


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module '{__name__}' has no attribute '{name}'")
    return getattr(importlib.import_module(f"{__name__}.{_MODULE_OF[name]}"), name)
