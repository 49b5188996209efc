"""Cutting takes into parts, and choosing which are held out together."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from rungwatch.skeleton.cleaning import FRAME_RATE
from rungwatch.templates.takes import Example, Take

FOLDS = 4
LONGEST = 15 * FRAME_RATE
"""A take is cut to about this many frames, so that each part can be varied in its own way."""


@dataclass(frozen=True, eq=False)
class Folds:
    takes: list[Take]
    fold_of: dict[str, int]
    """For each take's group."""
    notes: list[str]

    @property
    def count(self) -> int:
        return max(self.fold_of.values()) + 1


def folds_of(takes: Sequence[Take]) -> Folds:
    """Hold out whole groups. One that alone shows some class is held out by recording, or else by example."""
    parts = [part for take in takes for part in shortened(take)]
    lonely = _lonely(parts)
    notes = [
        f"Only one subject or recording shows {', '.join(sorted(lonely))}, so the thresholds and expected "
        "figures come from that same person. Expect less on other people, and add examples of them."
    ] * bool(lonely)
    parts = [replace(part, group=part.recording) if part.group in lonely.values() else part for part in parts]
    lonely = _lonely(parts)
    parts = [
        replace(piece, group=f"{part.group} {part.person} {piece.frames.time[0]}")
        if part.group in lonely.values()
        else piece
        for part in parts
        for piece in (_between_examples(part) if part.group in lonely.values() else [part])
    ]
    return Folds(parts, _balanced(parts), notes)


def shortened(take: Take) -> list[Take]:
    """Cut as far from examples as the length allows."""
    frames = np.arange(len(take.frames))
    busy = np.isin(frames, [0, frames[-1]])
    for example in take.examples:
        busy[example.first : example.stop] = True
    clearance = np.minimum(
        frames - np.maximum.accumulate(np.where(busy, frames, 0)),
        np.minimum.accumulate(np.where(busy, frames, len(frames))[::-1])[::-1] - frames,
    )
    cuts, earliest = [0], LONGEST // 2
    while len(frames) - earliest > LONGEST:
        cut = earliest + int(clearance[earliest : earliest + LONGEST // 2].argmax())
        if clearance[cut]:
            cuts.append(cut)
        earliest = max(cut, earliest) + LONGEST // 2
    return _cut(take, [*cuts, len(frames)])


def _between_examples(take: Take) -> list[Take]:
    stops = np.maximum.accumulate([example.stop for example in take.examples], dtype=int)
    gaps = zip(stops, take.examples[1:], strict=False)
    cuts = [int(stop + following.first) // 2 for stop, following in gaps if stop <= following.first + 1]
    return _cut(take, [0, *cuts, len(take.frames)])


def _cut(take: Take, cuts: list[int]) -> list[Take]:
    parts = []
    for first, stop in pairwise(cuts):
        inside = [example for example in take.examples if first <= example.first < stop]
        examples = tuple(Example(e.label, e.first - first, min(e.stop, stop) - first) for e in inside)
        if examples or take.ordinary[first:stop].any():
            parts.append(
                replace(
                    take,
                    frames=take.frames[first:stop],
                    examples=examples,
                    ordinary=take.ordinary[first:stop],
                )
            )
    return parts


def _lonely(takes: Sequence[Take]) -> dict[str, str]:
    """The classes that one group alone shows, each with that group."""
    groups = defaultdict(set)
    for take in takes:
        for example in take.examples:
            groups[example.label].add(take.group)
    return {label: min(shown_by) for label, shown_by in groups.items() if len(shown_by) == 1}


def _balanced(takes: Sequence[Take]) -> dict[str, int]:
    """Put each group where its classes are scarcest, so that no fold takes a whole class."""
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for take in takes:
        counts[take.group].update(example.label for example in take.examples)
        counts[take.group][""] += len(take.frames)
    totals = sum(counts.values(), Counter[str]())
    held: list[Counter[str]] = [Counter() for _ in range(min(FOLDS, len(counts)))]
    fold_of = {}
    for group, own in sorted(
        counts.items(), key=lambda item: -max(n / totals[k] for k, n in item[1].items())
    ):
        fold_of[group] = int(
            np.argmin([sum(n * fold[k] / totals[k] ** 2 for k, n in own.items()) for fold in held])
        )
        held[fold_of[group]].update(own)
    return fold_of
