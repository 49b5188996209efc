"""Saving and opening `.rwm` files."""

from dataclasses import asdict
from pathlib import Path

import numpy as np

from rungwatch.detection.model import Model, Provenance, Template
from rungwatch.skeleton.body import BODY_JOINTS
from rungwatch.storage import damaged, read_archive, write_archive

KIND = "Rungwatch skeleton model"
FORMAT_VERSION = 1


def save_model(model: Model, path: str | Path) -> None:
    """Write the model, leaving any earlier file as it was if that fails."""
    header = {
        "method": model.method,
        "joints": model.joints,
        "provenance": asdict(model.provenance),
        "templates": [
            {
                "label": template.label,
                "unsafe": template.unsafe,
                "thresholds": template.thresholds,
                "example_distances": template.example_distances,
            }
            for template in model.templates
        ],
    }
    examples = {f"example{i}": template.example for i, template in enumerate(model.templates)}
    write_archive(path, KIND, FORMAT_VERSION, header, examples | model.parameters())


def load_model(path: str | Path) -> Model:
    """Open a model that `save_model` or `rungwatch train` wrote."""
    header, arrays = read_archive(path, KIND, FORMAT_VERSION)
    try:
        templates = tuple(
            Template(
                str(stored["label"]),
                bool(stored["unsafe"]),
                arrays.pop(f"example{i}"),
                {int(dims): float(threshold) for dims, threshold in stored["thresholds"].items()},
                tuple(map(float, stored["example_distances"])),
            )
            for i, stored in enumerate(header["templates"])
        )
        joints, made = tuple(header["joints"]), header["provenance"]
        _check(templates, joints)
        provenance = Provenance(
            tuple(made["subjects"]), tuple(made["fingerprints"]), made["settings"], made["rungwatch_version"]
        )
        return _method(header["method"]).from_parameters(templates, joints, provenance, arrays)
    except (AttributeError, LookupError, TypeError, ValueError) as error:
        raise damaged(path, KIND) from error


def _check(templates: tuple[Template, ...], joints: tuple[str, ...]) -> None:
    dims = set(templates[0].thresholds)
    if joints[: len(BODY_JOINTS)] != BODY_JOINTS or not dims or dims - {2, 3}:
        raise ValueError("joints")
    for template in templates:
        if not (
            set(template.thresholds) == dims
            and all(0 < threshold < np.inf for threshold in template.thresholds.values())
            and template.example.shape[1:] in ((len(joints), 2), (len(joints), 3))
            and len(template.example)
        ):
            raise ValueError(template.label)


def _method(name: str) -> type[Model]:
    # Imported on demand, so that a scan loads one method's kernels.
    if name == "classic":
        from rungwatch.detection.classic.model import ClassicModel

        return ClassicModel
    if name == "learned":
        from rungwatch.detection.learned.model import LearnedModel

        return LearnedModel
    raise ValueError(name)
