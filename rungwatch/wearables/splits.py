"""Which windows are tested together, and which are learned from meanwhile."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rungwatch.errors import RungwatchError
from rungwatch.wearables.examples import Examples

TIME_BLOCKS = 5
PAPER_FOLDS = 10


class Split(NamedTuple):
    rule: str
    folds: Sequence[tuple[np.ndarray, np.ndarray]]
    """Masks of the windows to learn from and of those to test."""


def by_subject(examples: Examples, folds: int | None = None) -> Split:
    subjects, numbers = np.unique(examples.subject, return_inverse=True)
    count = min(folds or len(subjects), len(subjects))
    rule = (
        "one subject left out at a time" if count == len(subjects) else f"subjects left out in {count} folds"
    )
    return Split(rule, [(numbers % count != fold, numbers % count == fold) for fold in range(count)])


def by_time(examples: Examples, folds: int | None = None) -> Split:
    """Each person's time at each activity is cut into blocks. No sample is both learned from and tested."""
    count, block = folds or TIME_BLOCKS, np.zeros(len(examples), int)
    kinds = np.unique(np.stack([examples.subject, examples.activity], 1), axis=0, return_inverse=True)[1]
    for kind in range(kinds.max() + 1):
        rows = np.flatnonzero(kinds == kind)
        block[rows] = np.arange(len(rows)) * count // len(rows)
    masks = [(~_overlap(examples, block == fold), block == fold) for fold in np.unique(block)]
    if not all(learned.any() for learned, _ in masks):
        raise RungwatchError("There is too little labelled time to hold some of it out. Label more.")
    return Split(f"split by time into {count} blocks", masks)


def shuffled(examples: Examples) -> Split:
    count = min(PAPER_FOLDS, len(examples))
    dealt = np.random.default_rng(0).permutation(len(examples)) % count
    return Split(f"shuffled {count}-fold", [(dealt != fold, dealt == fold) for fold in range(count)])


def _overlap(examples: Examples, is_tested: np.ndarray) -> np.ndarray:
    """The windows that share any time with a tested one."""
    overlaps = is_tested.copy()
    for recording in np.unique(examples.recording[is_tested]):
        own = examples.recording == recording
        starts, ends = (np.sort(times[own & is_tested]) for times in (examples.start, examples.end))
        begun = np.searchsorted(starts, examples.end[own] - 1e-4)
        overlaps[own] = begun > np.searchsorted(ends, examples.start[own] + 1e-4)
    return overlaps
