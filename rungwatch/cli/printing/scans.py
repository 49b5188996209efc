"""What `scan` tells its user."""

from collections.abc import Sequence

from rungwatch.cli.console import note, say, say_table
from rungwatch.detection.model import Model
from rungwatch.workflows.scanning import Scan
from rungwatch.workflows.summary import summarise
from rungwatch.workflows.wording import counted, duration, percent, rate, remarks_on

REMARKS_SHOWN = 20


def say_scans(model: Model, scans: Sequence[Scan]) -> None:
    """The counts, and always the time that they do not speak for. Every failed file is listed."""
    summary = summarise(model, scans)
    if summary.in_view:
        rows = [
            (
                each.label,
                "yes" if each.unsafe else "no",
                each.events,
                rate(each.per_hour),
                percent(each.share),
            )
            for each in (*summary.classes, summary.unsafe)
        ]
        say_table(("class", "unsafe", "events", "per hour in view", "share"), rows, text_columns=2)
        say()
    say(
        f"{counted(summary.recordings, 'recording')}: {duration(summary.recorded)} recorded, "
        f"{duration(summary.in_view)} with somebody in view, {duration(summary.unobserved)} unobserved."
    )
    if not summary.in_view:
        say("Nobody was observed, so this scan says nothing about safety.")
    if recalled := sum(scan.recalled for scan in scans):
        note(f"Reused the results of {counted(recalled, 'unchanged recording')} scanned before.")
    remarks = remarks_on((scan.name, scan.problems) for scan in scans if not scan.error)
    for remark in remarks[:REMARKS_SHOWN]:
        note(remark)
    if len(remarks) > REMARKS_SHOWN:
        note(f"... and {len(remarks) - REMARKS_SHOWN} more remarks. --coverage lists them all.")
    if summary.failed:
        say(f"INCOMPLETE: {counted(summary.failed, 'recording')} could not be scanned in full.")
    note_failures(scans)


def note_failures(scans: Sequence[Scan]) -> None:
    for scan in scans:
        if scan.error:
            kept = f" Its first {duration(scan.recorded)} was scanned." if scan.recorded else ""
            note(f"Error: {scan.error}{kept}")
