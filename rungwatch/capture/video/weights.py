"""The pose networks' weights: where their makers keep them, and getting them onto this computer."""

import hashlib
import os
import threading
from dataclasses import dataclass
from pathlib import Path

import platformdirs

from rungwatch.errors import RungwatchError, import_extra

_ONE_DOWNLOAD_AT_A_TIME = threading.Lock()


@dataclass(frozen=True)
class Weights:
    """One file in a GitHub or Hugging Face repository, pinned to a revision and a checksum."""

    repository: str
    revision: str
    path: str
    sha256: str
    on_hub: bool = False

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2]

    @property
    def url(self) -> str:
        if self.on_hub:
            return f"https://huggingface.co/{self.repository}/resolve/{self.revision}/{self.path}"
        return f"https://raw.githubusercontent.com/{self.repository}/{self.revision}/{self.path}"


WEIGHTS = {
    "light": (
        Weights(
            "dog-qiuqiu/FastestDet",
            "50473cd155cb088aa4a99e64ff6a4b3c24fa07e1",
            "example/onnx-runtime/FastestDet.onnx",
            "31cb14c017fce347cb4c846ec62fdf00d76bb3beecdf4be21e7116ac67feb880",
        ),
        Weights(
            "google-coral/test_data",
            "104342d2d3480b3e66203073dac24f4e2dbb4c41",
            "movenet_single_pose_lightning_ptq.tflite",
            "cd7cc22fa946e5d146a7b98d496853e1923e22828d3972d579973f27f91bb105",
        ),
    ),
    "accurate": (
        Weights(
            "opencv/object_detection_yolox",
            "78c368f74ce73ee28fc7a1be418a598c71b58b52",
            "object_detection_yolox_2022nov.onnx",
            "c5c2d13e59ae883e6af3b45daea64af4833a4951c92d116ec270d9ddbe998063",
            on_hub=True,
        ),
        Weights(
            "Tau-J/RTMPose",
            "cd4d7095f5cfc9cfc4f46289bee91ea4a1e1d9fd",
            "rtmposev1/onnx_sdk/rtmpose-m_simcc-body7_pt-body7_420e-256x192-e48f03d0_20230504.zip",
            "f7fbb6c5c11a1bb70f3d445e4ddec5d144ea89ad5649c081ef976f9b24a0b741",
            on_hub=True,
        ),
    ),
}
"""Each stack's person detector and pose network."""


def cache_folder() -> Path:
    """Where downloaded weights and estimated poses are kept."""
    return Path(os.environ.get("RUNGWATCH_CACHE") or platformdirs.user_cache_dir("rungwatch", False))


def weights_of(stack: str) -> tuple[Weights, Weights]:
    if stack not in WEIGHTS:
        raise RungwatchError(f"There is no pose stack '{stack}'. Choose --pose {' or '.join(WEIGHTS)}.")
    return WEIGHTS[stack]


def load_weights(stack: str, models: str | Path | None = None) -> list[bytes]:
    """The stack's files, checked. They are downloaded unless the user has named a folder of them."""
    named = models or os.environ.get("RUNGWATCH_MODELS")
    folder = Path(named) if named else cache_folder() / "models"
    with _ONE_DOWNLOAD_AT_A_TIME:
        missing = [weights for weights in weights_of(stack) if not (folder / weights.name).is_file()]
        if missing and named:
            raise _fetch_by_hand(f"{folder}: lacks weights of the '{stack}' pose stack.", missing, folder)
        for index, weights in enumerate(missing):
            try:
                _download(weights, folder)
            except (OSError, ValueError) as error:
                problem = f"The '{stack}' pose weights could not be downloaded ({type(error).__name__})."
                raise _fetch_by_hand(problem, missing[index:], folder) from error
    return [_checked(weights, folder) for weights in weights_of(stack)]


def _download(weights: Weights, folder: Path) -> None:
    """Both hosts serve plain files, so no hub client is needed, and none can report on its use."""
    pooch = import_extra("pooch", "video")
    pooch.retrieve(weights.url, f"sha256:{weights.sha256}", weights.name, folder)


def _checked(weights: Weights, folder: Path) -> bytes:
    path = folder / weights.name
    try:
        content = path.read_bytes()
    except OSError as error:
        raise _fetch_by_hand(f"{path}: cannot be read ({error.strerror}).", [weights], folder) from error
    if hashlib.sha256(content).hexdigest() != weights.sha256:
        raise _fetch_by_hand(f"{path}: has the wrong checksum, so it is damaged.", [weights], folder)
    return content


def _fetch_by_hand(problem: str, files: list[Weights], folder: Path) -> RungwatchError:
    listed = "".join(f"\n  {weights.url}" for weights in files)
    return RungwatchError(
        f"{problem} Download the following on any computer, keep the names, and put them in {folder} "
        f"(or in another folder, named with --models DIR):{listed}"
    )
