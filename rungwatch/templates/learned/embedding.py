"""Training one network for each fold. Each is blind to its own fold, and together they are the embedding."""

import os
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
from threadpoolctl import threadpool_limits

from rungwatch.detection.learned.network import Network
from rungwatch.progress import Progress
from rungwatch.skeleton.features import FEATURES
from rungwatch.templates.learned.learner import Learner
from rungwatch.templates.learned.practice import CROP, Crops, Practice

CROPS_A_STEP = 16
STEPS_A_ROUND = 100
SEED = 0
THREADS = os.cpu_count()


def learn_embedding(
    practice: Practice, views: tuple[int, ...], folds: int, steps: int, progress: Progress
) -> Network:
    """The result is the same on any number of cores: each job has its own seed and one thread."""
    rounds = max(steps // STEPS_A_ROUND, 1)
    learners = [Learner(practice.states, SEED + fold) for fold in range(folds)]
    # Input with one kind of coordinates is still made by two jobs.
    jobs = (views * 2)[:2]
    wanted = CROPS_A_STEP // 2 * STEPS_A_ROUND

    def make(round_: int, job: int) -> Crops:
        return practice.crops(jobs[job], wanted, np.random.default_rng([SEED, round_, job]))

    def learn(round_: int, pool: list[Crops], fold: int) -> None:
        rng = np.random.default_rng([SEED, round_, fold, 1])
        picks = [_picks(crops, fold, rng) for crops in pool]
        flat = jobs.count(2) * CROPS_A_STEP // 2 * CROP
        for step in range(STEPS_A_ROUND):
            features = np.concatenate(
                [crops.features[rows[step]] for crops, rows in zip(pool, picks, strict=True)]
            )
            targets = np.concatenate(
                [crops.targets[rows[step]] for crops, rows in zip(pool, picks, strict=True)]
            )
            done = (round_ + step / STEPS_A_ROUND) / rounds
            learners[fold].step(
                features.reshape(-1, FEATURES), flat, targets.reshape(-1, practice.states), done
            )

    with threadpool_limits(1), ThreadPoolExecutor(THREADS) as threads:
        for round_ in range(rounds):
            progress("Learning the embedding", round_ / rounds)
            pool = list(threads.map(partial(make, round_), range(2)))
            if round_ == 0:
                scales = {dims: _scale(crops) for dims, crops in zip(jobs, pool, strict=True)}
            for dims, crops in zip(jobs, pool, strict=True):
                crops.features.__isub__(scales[dims][0]).__imul__(scales[dims][1])
            list(threads.map(partial(learn, round_, pool), range(folds)))

    network = Network(
        *(np.stack([getattr(one, part) for one in learners]) for part in ("inputs", "layers", "outputs"))
    )
    for dims, (centre, gain) in scales.items():
        weights = network.inputs[:, dims - 2]
        weights[:, :-1] *= gain[:, None]
        weights[:, -1] -= np.einsum("f,mfw->mw", centre, weights[:, :-1])
    return network


def _picks(crops: Crops, fold: int, rng: np.random.Generator) -> np.ndarray:
    """(steps, crops): rows from outside the fold, unless it has them all."""
    rows = np.flatnonzero(crops.fold != fold)
    rows = rng.permutation(rows if len(rows) else len(crops.fold))
    return np.resize(rows, (STEPS_A_ROUND, CROPS_A_STEP // 2))


def _scale(crops: Crops) -> tuple[np.ndarray, np.ndarray]:
    """What to subtract from each feature and then multiply it by. One that hardly varies is not blown up."""
    features = crops.features.reshape(-1, FEATURES)
    return features.mean(axis=0), 1 / (features.std(axis=0) + np.float32(0.08))
