"""Saving and opening `.rwm` files."""

from dataclasses import asdict
from pathlib import Path

from rungwatch.detection.model import Model, Provenance, Template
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
        made = header["provenance"]
        provenance = Provenance(
            tuple(made["subjects"]), tuple(made["fingerprints"]), made["settings"], made["rungwatch_version"]
        )
        return _method(header["method"]).from_parameters(
            templates, tuple(header["joints"]), provenance, arrays
        )
    except (AttributeError, LookupError, TypeError, ValueError) as error:
        raise damaged(path, KIND) from error


def _method(name: str) -> type[Model]:
    # Imported on demand, so that a scan loads one method's kernels.
    if name == "classic":
        from rungwatch.detection.classic.model import ClassicModel

        return ClassicModel
    if name == "learned":
        from rungwatch.detection.learned.model import LearnedModel

        return LearnedModel
    raise ValueError(name)
