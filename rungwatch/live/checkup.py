"""What is installed, what is missing, and what to do about it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from importlib import metadata
from pathlib import Path

from rungwatch.capture.sensors import azure, kinect2
from rungwatch.errors import RungwatchError, import_extra


@dataclass(frozen=True)
class Finding:
    part: str
    is_ready: bool
    detail: str
    """Versions if it is ready, or else the cause and the fix."""


def check_installation(models: Path | None = None) -> Iterator[Finding]:
    """Load each optional part as its command would. Nothing is downloaded and no device is opened."""
    checks: dict[str, Callable[[], str]] = {
        "detection": partial(_versions, "numpy", "numba", "polars", "scikit-learn"),
        "video and cameras": _video,
        "light pose weights": partial(_weights, "light", models),
        "accurate pose weights": partial(_weights, "accurate", models),
        "Kinect v2": lambda: kinect2.load_library() and _versions("pykinect2", "comtypes"),
        "Azure Kinect": lambda: azure.load_library() and _versions("pykinect-azure"),
        "webhooks, chat and mail": partial(_extra, "alerts", "apprise"),
        "clusters": partial(_extra, "cluster", "distributed"),
    }
    for part, check in checks.items():
        try:
            yield Finding(part, True, check())
        except RungwatchError as error:
            yield Finding(part, False, str(error).removeprefix("kinect2: ").removeprefix("azure: "))
        except (ImportError, OSError) as error:
            yield Finding(part, False, f"It does not load ({error}). Install it again.")


def _versions(*packages: str) -> str:
    return ", ".join(f"{package} {metadata.version(package)}" for package in packages)


def _extra(extra: str, package: str) -> str:
    import_extra(package, extra)
    return _versions(package)


def _video() -> str:
    for module in ("rungwatch.capture.video.stacks", "av", "cv2"):
        import_extra(module, "video")
    return _versions("av", "onnxruntime", "ai-edge-litert")


def _weights(stack: str, models: Path | None) -> str:
    weights = import_extra("rungwatch.capture.video.weights", "video")
    folder = models or weights.cache_folder() / "models"
    if not models and not all((folder / file.name).is_file() for file in weights.weights_of(stack)):
        raise RungwatchError(
            "They are downloaded on first use. With no internet, name their folder with --models DIR."
        )
    weights.load_weights(stack, folder)
    return f"in {folder}"
