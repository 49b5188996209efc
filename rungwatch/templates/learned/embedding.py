"""Training one network for each fold. Each is blind to its own fold, and together they are the embedding."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
from threadpoolctl import threadpool_limits

from rungwatch.detection.learned.network import Network
from rungwatch.progress import Progress
from rungwatch.skeleton.features import FEATURES
from rungwatch.templates.learned.learner import Learner
from rungwatch.templates.learned.practice import CROP, Crops, Practice
from rungwatch.threads import usable_cores

CROPS_A_STEP = 16
STEPS_A_ROUND = 50
FRESH_CROPS = 200
"""Made for each half of a batch in each round. Making a crop costs more than learning from it."""
ROUNDS_KEPT = 6
SEED = 0


def learn_embedding(
    practice: Practice, views: tuple[int, ...], folds: int, steps: int, progress: Progress
) -> Network:
    """The result is the same on any number of cores: each job has its own seed and one thread."""
    rounds = steps // STEPS_A_ROUND
    learners = [Learner(practice.states, SEED + fold) for fold in range(folds)]
    halves = (views[0], views[-1])
    flat = halves.count(2) * CROPS_A_STEP // 2 * CROP

    def make(round_: int) -> list[Crops]:
        rng = np.random.default_rng([SEED, round_])
        return [practice.crops(dims, FRESH_CROPS, rng) for dims in halves]

    def learn(round_: int, pools: list[list[Crops]], fold: int) -> None:
        rng = np.random.default_rng([SEED, round_, fold, 1])
        picks = [_picks([pool[half] for pool in pools], fold, rng) for half in range(2)]
        for step in range(STEPS_A_ROUND):
            batch = [crop for half in picks for crop in half[step::STEPS_A_ROUND]]
            features = np.concatenate([crops.features[row] for crops, row in batch])
            targets = np.concatenate([crops.targets[row] for crops, row in batch])
            learners[fold].step(features, flat, targets, (round_ + step / STEPS_A_ROUND) / rounds)

    with threadpool_limits(1), ThreadPoolExecutor(usable_cores()) as threads:
        fresh = make(0)
        pools: list[list[Crops]] = []
        scales = {dims: _scale(crops) for dims, crops in zip(halves, fresh, strict=True)}
        for round_ in range(rounds):
            progress("Learning the embedding", round_ / rounds)
            for dims, crops in zip(halves, fresh, strict=True):
                crops.features[:] = (crops.features - scales[dims][0]) * scales[dims][1]
            pools = [*pools, fresh][-ROUNDS_KEPT:]
            following = threads.submit(make, round_ + 1)
            for job in [threads.submit(learn, round_, pools, fold) for fold in range(folds)]:
                job.result()
            fresh = following.result()

    parts = ("inputs", "layers", "outputs")
    network = Network(*(np.stack([getattr(learner, part) for learner in learners]) for part in parts))
    for dims, (centre, gain) in scales.items():
        weights = network.inputs[:, dims - 2]
        weights[:, :-1] *= gain[:, None]
        weights[:, -1] -= np.einsum("f,mfw->mw", centre, weights[:, :-1])
    return network


def _picks(pools: list[Crops], fold: int, rng: np.random.Generator) -> list[tuple[Crops, int]]:
    """Half of a round's crops, from outside the fold unless it has them all."""
    everything = [(crops, row) for crops in pools for row in range(len(crops.fold))]
    allowed = [(crops, row) for crops, row in everything if crops.fold[row] != fold] or everything
    return [allowed[i] for i in np.resize(rng.permutation(len(allowed)), STEPS_A_ROUND * CROPS_A_STEP // 2)]


def _scale(crops: Crops) -> tuple[np.ndarray, np.ndarray]:
    """What to subtract from each feature and then multiply it by. One that hardly varies is not blown up."""
    features = crops.features.reshape(-1, FEATURES)
    return features.mean(axis=0), 1 / (features.std(axis=0) + np.float32(0.08))
