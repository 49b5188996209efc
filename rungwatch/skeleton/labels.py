"""What a user has said about a recording."""

from dataclasses import dataclass

from rungwatch.skeleton.recording import Recording

UNREVIEWED = "?"


@dataclass(frozen=True)
class Label:
    """One row of a labels file."""

    recording: str
    """A path that can be opened as it stands."""
    label: str | None
    """A class; `UNREVIEWED`; or None, for time in which nothing of interest happens."""
    start: float | None = None
    end: float | None = None
    """Seconds on the recording's clock. With neither, the row speaks of the whole recording."""
    subject: str | None = None
    person: str | None = None


@dataclass(frozen=True)
class Span:
    """A label that has been checked against its recording: it has times and, if an action, a track."""

    label: str
    start: float
    end: float
    person: str | None = None
    """None only for unreviewed time, where it means everybody."""
    subject: str | None = None


@dataclass(frozen=True, eq=False)
class LabelledRecording:
    """A recording and the truth about it. Time outside `actions` and `unreviewed` is ordinary activity."""

    recording: Recording
    actions: tuple[Span, ...] = ()
    unreviewed: tuple[Span, ...] = ()
    subject: str | None = None
    """Who performed, where a span does not say."""
    is_clip: bool = False
    """The whole recording is one trimmed example."""

    @property
    def subjects(self) -> set[str]:
        return {name for name in (self.subject, *(span.subject for span in self.actions)) if name}
