"""Find unsafe ladder actions in skeleton streams.

    model = rungwatch.train("labels.csv", safe=["climb_up"]).model
    events = rungwatch.scan(model, "shift.csv").events

Names are imported on first use, so that a command pays only for what it needs.
"""

import importlib
from typing import Any

from rungwatch.version import __version__

_NAMES_BY_MODULE = {
    "errors": "RungwatchError",
    "skeleton.recording": "Recording",
    "skeleton.labels": "Label LabelledRecording Span",
    "capture.files": "ReadOptions from_array read_recording recording_frame write_recording",
    "capture.labels": "load_labelled read_labels write_labels",
    "capture.simulator": "Action Camera simulate study",
    "detection.detector": "Detector",
    "detection.events": "Event",
    "detection.model": "Model",
    "detection.model_file": "load_model save_model",
    "capture.sensors": "Reading Sensor",
    "live.alerts": "Alert",
    "live.dashboard": "Dashboard",
    "live.options": "WatchOptions",
    "live.running": "monitor record",
    "review.figures": (
        "plot_confusions plot_counts plot_distances plot_match plot_precision_recall plot_thresholds "
        "plot_timeline plot_trajectories plot_trend"
    ),
    "review.labelling": "serve_labeller",
    "review.report": "write_evaluation_report write_model_report write_scan_report",
    "templates.classic.options": "ClassicOptions",
    "workflows.archive": "scan",
    "workflows.clips": "write_clips",
    "workflows.coverage": "coverage_frame",
    "workflows.evaluation_file": "write_evaluation",
    "workflows.event_files": "events_frame read_events write_events",
    "workflows.summary": "summarise",
    "workflows.training": "train",
    "workflows.validation": "evaluate",
}
_MODULE_OF = {name: module for module, names in _NAMES_BY_MODULE.items() for name in names.split()}

__all__ = ["__version__", *_MODULE_OF]


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module 'rungwatch' has no attribute '{name}'")
    return getattr(importlib.import_module(f"rungwatch.{_MODULE_OF[name]}"), name)


def __dir__() -> list[str]:
    return sorted(__all__)
