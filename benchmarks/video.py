"""Scanning video, beside a plain loop that runs both networks on every frame; and small, covered people.

It needs the light pose weights, and the sample clips in samples/video of $RUNGWATCH_REAL_DATA.
Name `speed`, `empty` or `reach` to run only that part.
"""

import os
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from itertools import repeat
from pathlib import Path

import av
import cv2
import numpy as np

from benchmarks import _scenes as scenes
from rungwatch.capture.files import read_recording
from rungwatch.capture.options import ReadOptions
from rungwatch.capture.simulator import SAFE, study
from rungwatch.capture.video.boxes import centre, length
from rungwatch.capture.video.light import LightStack
from rungwatch.capture.video.quality import LIKELY, SURE, USABLE, quality
from rungwatch.capture.video.weights import cache_folder, load_weights
from rungwatch.detection.model import Model
from rungwatch.detection.model_file import load_model
from rungwatch.errors import RungwatchError
from rungwatch.skeleton.recording import NOBODY, Recording
from rungwatch.templates.training import train_model
from rungwatch.threads import usable_cores
from rungwatch.workflows.archive import scan

SAMPLES = Path(os.environ.get("RUNGWATCH_REAL_DATA", Path(__file__).parents[2] / "shared")) / "samples/video"
LOOPS = 24
COCO_SIGMAS = np.repeat([0.079, 0.072, 0.062, 0.107, 0.087, 0.089], 2)
"""COCO's tolerances for shoulders, elbows, wrists, hips, knees and ankles."""
ON_THE_BODY = 0.3
"""The similarity from which a pose counts as that person's."""
JITTERS = [(0.9, 0.04), (1.1, -0.04), (1.2, 0.04), (0.95, -0.04), (1.05, 0)]
"""The zooms and shifts of the crops whose median is the reference pose."""
STAGINGS = [
    *((height, scenes.NO_BARS) for height in (250, 100, 60)),
    *((height, scenes.THIRD) for height in (250, 100)),
    *((250, bars) for bars in (scenes.HALF, scenes.HALF_LATER)),
]
"""How tall the people are in 1080p, and what covers them."""
FRESH = ReadOptions(cache=False)


def similarity(poses: np.ndarray, reference: np.ndarray, height: float) -> float:
    """The best COCO keypoint similarity (OKS) of any of the poses, over the reference's sure limb joints."""
    apart = ((poses[:, 5:, :2] - reference[5:, :2]) ** 2).sum(axis=2)
    area = 0.2 * height**2
    each = np.nan_to_num(np.exp(-apart / (8 * area * COCO_SIGMAS**2)))
    return float(each[:, reference[5:, 2] > 0.3].mean(axis=1).max(initial=0))


def poses_at(recording: Recording, moment: float) -> np.ndarray:
    """Everybody in the first frame from that moment on."""
    rows = recording.between(moment - 1e-3, np.inf)
    rows = rows[(rows.time == rows.time[:1].sum()) & (rows.person != NOBODY)]
    return np.dstack([rows.positions, rows.confidence])


def decoded_in_turn(path: Path) -> Iterator[np.ndarray]:
    with av.open(path) as container:
        yield from (frame.to_ndarray(format="bgr24") for frame in container.decode(video=0))


def decoded_by_opencv(path: Path) -> Iterator[np.ndarray]:
    """OpenCV decodes ahead on threads of its own, which makes its loop less plain and faster."""
    capture = cv2.VideoCapture(str(path))
    while (image := capture.read()[1]) is not None:
        yield image


def plain_loop(images: Iterator[np.ndarray]) -> None:
    stack = LightStack(*load_weights("light"), threads=usable_cores())
    for image in images:
        for box in stack.find(image):
            stack.estimate(image, box)


def seconds(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def speed(folder: Path, model: Model) -> None:
    frames = (image for _, image in scenes.images(SAMPLES / scenes.SPORTS))
    once, looped = scenes.encode(folder / "once.mp4", frames, 30, as_camera=False), folder / "looped.mp4"
    duration = scenes.splice(looped, [once] * LOOPS)[-1]
    scan(model, once, options=FRESH)  # Loads the libraries, as the plain loops then need not.
    times = {
        "rungwatch scan": seconds(lambda: scan(model, looped)),
        "the same again, from the cache": seconds(lambda: scan(model, looped)),
        "plain loop, PyAV": seconds(lambda: plain_loop(decoded_in_turn(looped))),
        "plain loop, OpenCV": seconds(lambda: plain_loop(decoded_by_opencv(looped))),
    }
    print(f"Sports2D looped to {duration:.0f} s of H.264, 1768 x 994 at 30 frames a second")
    for name, took in times.items():
        relative = took / times["rungwatch scan"]
        print(f"  {name:32}{took:6.1f} s {duration / took:7.1f}x real time {relative:6.2f}x as long")
    compare_keypoints(once)


def compare_keypoints(path: Path) -> None:
    """The reference exists only for those whom the plain loop detects, which favours the plain loop."""
    stack, ours = LightStack(*load_weights("light")), read_recording(path, FRESH)
    scores, plain_count = [], 0
    for moment, image in scenes.images(path):
        for box in stack.find(image) if moment in ours.time else []:
            middle, half = centre(box), (box[2:4] - box[:2]) / 2
            crops = [np.r_[middle - half * zoom, middle + half * zoom] + by * half[1] for zoom, by in JITTERS]
            reference = np.median([stack.estimate(image, crop) for crop in crops], axis=0)
            plain = stack.estimate(image, box)
            plain_count += quality(plain) >= USABLE
            if quality(reference) >= LIKELY:
                both = plain[None], poses_at(ours, moment)
                scores.append([similarity(poses, reference, length(box)) for poses in both])
    found = np.array([pair for pair in scores if min(pair) >= ON_THE_BODY])
    plain_score, our_score = found.mean(axis=0)
    print(f"  of the plain loop's {len(scores)} poses, Rungwatch has {len(found)}")
    print(
        f"  similarity to the median of five crops: Rungwatch {our_score:.2f}, plain loop {plain_score:.2f}"
    )
    print(f"  poses in the same frames: Rungwatch {(ours.person != NOBODY).sum()}, plain loop {plain_count}")


def placed(visit: scenes.Visit, height: float, random: np.random.Generator) -> tuple[float, np.ndarray]:
    """The scale that makes the visit's people that tall, and a corner at which it fits the frame."""
    scale = height / visit.height
    size = np.array(next(scenes.images(SAMPLES / visit.clip))[1].shape[1::-1]) * scale
    return scale, random.integers(0, scenes.FULL_HD - size.astype(int) - 1)


def empty(folder: Path, model: Model) -> None:
    scene, random, fps = scenes.backdrop(SAMPLES), np.random.default_rng(0), 25
    nothing = scenes.encode(folder / "nothing.mp4", scenes.noisy(repeat(scene, 4 * fps)), fps)
    pieces = []
    for number, visit in enumerate(scenes.VISITS):
        frames = scenes.staged(SAMPLES, visit, scene, *placed(visit, (400, 100)[number % 2], random), fps)
        pieces += [*[nothing] * 10, scenes.encode(folder / f"{number}.mp4", scenes.noisy(frames), fps)]
    starts = scenes.splice(folder / "site.mp4", pieces)
    visits = [(starts[n], starts[n + 1]) for n, piece in enumerate(pieces) if piece != nothing]
    scan(model, pieces[-1], options=FRESH)
    took = seconds(lambda: scan(model, folder / "site.mp4"))
    (found,) = scan(model, folder / "site.mp4")
    overlaps = np.array([[s.start < end and s.end > start for start, end in visits] for s in found.sightings])
    busy = sum(end - start for start, end in visits) / starts[-1]
    print(f"{starts[-1]:.0f} s of noisy 1080p at {fps} frames a second")
    print(f"  people 100 or 400 px tall are there for {busy:.0%} of it")
    print(f"  {took:.1f} s, {starts[-1] / took:.1f}x real time")
    print(f"  visits seen: {overlaps.any(axis=0).sum()} of {len(visits)}", end="; ")
    print(f"sightings in the empty scene: {(~overlaps.any(axis=1)).sum()}")


def reach(folder: Path, _: Model) -> None:
    """The reference is Rungwatch's own sure poses in the clips as they are."""
    scene, stack = scenes.backdrop(SAMPLES), LightStack(*load_weights("light"))
    references = {clip: read_recording(SAMPLES / clip) for clip in {visit.clip for visit in scenes.VISITS}}
    print("People pasted into noisy 1080p: the share of their frames with a pose on them, and its similarity")
    print(f"  {'height':8}{'behind bars':18}{'Rungwatch':20}plain loop")
    for height, bars in STAGINGS:
        random, scores = np.random.default_rng(height), []
        for visit in scenes.VISITS:
            scale, corner = placed(visit, height, random)
            frames = scenes.noisy(scenes.staged(SAMPLES, visit, scene, scale, corner, 10, bars))
            ours = read_recording(scenes.encode(folder / "staged.mp4", frames, 10), FRESH)
            for moment, image in scenes.images(folder / "staged.mp4", bars.after):
                plain = np.reshape([stack.estimate(image, box) for box in stack.find(image)], (-1, 17, 3))
                for pose in poses_at(references[visit.clip], visit.start + moment):
                    if quality(pose) >= SURE:
                        moved = pose * [scale, scale, 1] + [*corner, 0]
                        scores.append([similarity(p, moved, height) for p in (poses_at(ours, moment), plain)])
        on_body = [own[own >= ON_THE_BODY] for own in np.transpose(scores)]
        cells = [f"{len(own) / len(scores):4.0%}  {own.sum() / max(len(own), 1):.2f}" for own in on_body]
        print(f"  {height:<8}{bars.name:18}{cells[0]:20}{cells[1]}", flush=True)


def main() -> None:
    try:
        load_weights("light")
    except RungwatchError as error:
        return print(f"Skipped. {error}")
    if not SAMPLES.is_dir():
        return print("Skipped. Set RUNGWATCH_REAL_DATA to the folder that holds samples/video.")
    given = os.environ.get("RUNGWATCH_TEST_MODEL")
    model = load_model(given) if given else train_model(study()[0], safe=SAFE).model
    with tempfile.TemporaryDirectory() as folder:
        os.environ["RUNGWATCH_MODELS"] = os.environ.get("RUNGWATCH_MODELS") or str(cache_folder() / "models")
        os.environ["RUNGWATCH_CACHE"] = folder
        for part in (speed, empty, reach):
            if part.__name__ in sys.argv or len(sys.argv) == 1:
                part(Path(folder), model)
    return None


if __name__ == "__main__":
    main()
