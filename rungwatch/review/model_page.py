"""The page that shows what a model has learned."""

from pathlib import Path

import numpy as np

from rungwatch.detection.model import Model, Template
from rungwatch.review.motion import encode_template
from rungwatch.review.pages import write_page
from rungwatch.review.trajectories import shares_components, trajectories
from rungwatch.skeleton.cleaning import FRAME_RATE


def write_model_report(path: str | Path, model: Model) -> None:
    """Write a page that plays each template, with its trajectory, example distances and threshold."""
    paths = trajectories(model)
    data = {
        "isShared": shares_components(model),
        "templates": [
            {"motion": encode_template(template), "path": own.astype(float).round(3).tolist()}
            for template, own in zip(model.templates, paths, strict=True)
        ],
    }
    ratios = [example_ratios(template).tolist() for template in model.templates]
    write_page(path, "review/model.html", data, model=model, ratios=ratios, frame_rate=FRAME_RATE)


def example_ratios(template: Template) -> np.ndarray:
    """The examples' distances in thresholds, in order. Infinite for one that found no match."""
    ratios = np.divide(template.example_distances, template.thresholds[template.example.shape[2]])
    return np.sort(np.where(np.isnan(ratios), np.inf, ratios))
