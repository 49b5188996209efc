"""Deciding which recordings are held out together."""

from collections import Counter
from collections.abc import Sequence

from rungwatch.errors import RungwatchError
from rungwatch.skeleton.labels import LabelledRecording


def independent_groups(data: Sequence[LabelledRecording], fingerprints: Sequence[str]) -> list[str]:
    """Name each recording's group. Recordings that share a subject, or are copies, are in the same one.

    If that leaves all the actions in one group, subjects cannot be held out, and only copies are joined.
    """
    groups = _groups(data, fingerprints, by_subject=True)
    return groups if _groups_with_actions(data, groups) > 1 else _groups(data, fingerprints, by_subject=False)


def keeps_subjects_apart(data: Sequence[LabelledRecording], groups: Sequence[str]) -> bool:
    """Whether everybody who performs an action is named, and is in one group only."""
    pairs = {(name, group) for item, group in zip(data, groups, strict=True) for name in item.subjects}
    all_named = all(span.subject or item.subject for item in data for span in item.actions)
    return all_named and len(pairs) == len({name for name, _ in pairs})


def split(data: Sequence[LabelledRecording], groups: Sequence[str], folds: int) -> list[list[int]]:
    """The recordings that each fold holds out: whole groups, dealt so that every class is spread out."""
    if folds < 2:
        raise RungwatchError(f"Cross-validation needs at least 2 folds, not {folds}.")
    if _groups_with_actions(data, groups) < 2:
        raise RungwatchError(
            "Cross-validation needs actions marked in at least two different recordings, one to learn from "
            "and one to test. Mark more, or give a model to test."
        )
    members: dict[str, list[int]] = {}
    for number, group in enumerate(groups):
        members.setdefault(group, []).append(number)
    classes = {
        group: Counter(span.label for number in numbers for span in data[number].actions)
        for group, numbers in members.items()
    }
    dealt: list[tuple[Counter[str], list[int]]] = [(Counter(), []) for _ in range(min(folds, len(members)))]
    for group in sorted(members, key=lambda group: -classes[group].total()):
        own = classes[group]
        held, numbers = min(
            dealt, key=lambda fold: (sum(fold[0][label] * n for label, n in own.items()), len(fold[1]))
        )
        held.update(own)
        numbers.extend(members[group])
    return [numbers for _, numbers in dealt]


def _groups(data: Sequence[LabelledRecording], fingerprints: Sequence[str], by_subject: bool) -> list[str]:
    leader = list(range(len(data)))

    def root(number: int) -> int:
        while leader[number] != number:
            number = leader[number]
        return number

    first_with: dict[tuple[str, str], int] = {}
    for number, item in enumerate(data):
        ties = [("subject", subject) for subject in item.subjects if by_subject]
        for tie in (*ties, ("motion", fingerprints[number])):
            low, high = sorted((root(number), root(first_with.setdefault(tie, number))))
            leader[high] = low
    # Recordings that are built in memory may share a name, so an unnamed group is numbered too.
    names = [
        min(item.subjects) if by_subject and item.subjects else f"{item.recording.source.name} ({number + 1})"
        for number, item in enumerate(data)
    ]
    return [names[root(number)] for number in range(len(data))]


def _groups_with_actions(data: Sequence[LabelledRecording], groups: Sequence[str]) -> int:
    return len({group for item, group in zip(data, groups, strict=True) if item.actions})
