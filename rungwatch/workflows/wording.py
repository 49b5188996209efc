"""Figures as people read them."""

from collections.abc import Iterable, Sequence

NAMES_SHOWN = 5


def duration(seconds: float) -> str:
    if seconds < 59.95:
        return f"{seconds:.1f} s"
    if round(seconds) < 3600:
        return "{} min {:02d} s".format(*divmod(round(seconds), 60))
    return "{} h {:02d} min".format(*divmod(round(seconds / 60), 60))


def percent(share: float | None) -> str:
    return "-" if share is None else f"{share:.1%}"


def rate(per_hour: float | None) -> str:
    return "-" if per_hour is None else f"{per_hour:.1f}"


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


def some_of(names: Sequence[str]) -> str:
    """The first few names, for a sentence."""
    return ", ".join(names[:NAMES_SHOWN]) + (", ..." if len(names) > NAMES_SHOWN else "")


def remarks_on(files: Iterable[tuple[str, Iterable[str]]]) -> list[str]:
    """Sentences from each file's name and remarks. One that is true of many files is made once."""
    about: dict[str, list[str]] = {}
    for name, remarks in files:
        for remark in remarks:
            about.setdefault(remark.removeprefix(f"{name}: "), []).append(name)
    return [
        f"{some_of(names)}{f' ({len(names)} recordings)' if len(names) > NAMES_SHOWN else ''}: {remark}"
        for remark, names in about.items()
    ]
