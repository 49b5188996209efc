"""The report: one HTML file that gives the answer first, and then the evidence for each event."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta
from pathlib import Path
from typing import Any

from rungwatch.capture.options import DEFAULT_OPTIONS, ReadOptions
from rungwatch.detection.model import Model
from rungwatch.progress import Progress, silent
from rungwatch.review.accuracy import confusions_of, precision_recall
from rungwatch.review.anonymity import anonymous_evaluation, anonymous_scans
from rungwatch.review.exports import export_tables
from rungwatch.review.footage import FootageChoice
from rungwatch.review.model_page import write_model_report
from rungwatch.review.pages import write_page
from rungwatch.review.report_data import Entry, report_data
from rungwatch.review.trends import by_day, by_hour_of_day, trend_frame
from rungwatch.workflows.evaluation import Evaluation
from rungwatch.workflows.scanning import Scan
from rungwatch.workflows.summary import summarise

__all__ = ["write_evaluation_report", "write_model_report", "write_scan_report"]


def write_scan_report(
    path: str | Path,
    model: Model,
    scans: Sequence[Scan],
    *,
    names: bool = True,
    pixels: bool = False,
    blur: bool = True,
    options: ReadOptions = DEFAULT_OPTIONS,
    simulated: bool = False,
    progress: Progress = silent,
) -> None:
    """Write the page for `scans`, which show their DTW distances if they were made with `traces=True`.

    Without `names`, recordings and people are numbered. With `pixels`, each event's footage is copied in,
    with heads blurred unless `blur` is off; `options` are those that the videos were scanned with.
    """
    shown = scans if names else anonymous_scans(scans)
    entries = [Entry(scan, model, original) for scan, original in zip(shown, scans, strict=True)]
    problems = [problem for scan in shown for problem in scan.problems]
    footage = FootageChoice(pixels, names, blur, options)
    _write(path, entries, model, footage, names, progress, notes=problems, simulated=simulated)


def write_evaluation_report(
    path: str | Path,
    evaluation: Evaluation,
    *,
    names: bool = True,
    pixels: bool = False,
    blur: bool = True,
    options: ReadOptions = DEFAULT_OPTIONS,
    simulated: bool = False,
    progress: Progress = silent,
) -> None:
    """Write the page of `write_scan_report`, with accuracy, misses and false alarms added."""
    shown = evaluation if names else anonymous_evaluation(evaluation)
    entries = [
        Entry(scan, case.model, original.candidates, case.truth, outcomes)
        for scan, case, original, outcomes in zip(
            shown.scans, shown.cases, evaluation.cases, shown.outcomes_by_case, strict=True
        )
    ]
    # The folds of a cross-validation need not all have learned every class.
    templates = {template.label: template for entry in entries for template in entry.model.templates}
    _write(
        path,
        entries,
        replace(entries[0].model, templates=tuple(templates.values())),
        FootageChoice(pixels, names, blur, options),
        names,
        progress,
        notes=shown.caveats,
        simulated=simulated,
        evaluation=shown,
        confusions=confusions_of(shown),
        curves={label: precision_recall(shown, label) for label in (None, *shown.labels)},
    )


def _write(
    path: str | Path,
    entries: Sequence[Entry],
    model: Model,
    footage: FootageChoice,
    names: bool,
    progress: Progress,
    **context: Any,
) -> None:
    scans = [entry.scan for entry in entries]
    summary, trend = summarise(model, scans), trend_frame(scans)
    tables = export_tables(summary, scans, trend)
    data = report_data(entries, Path(path).absolute().parent, footage, names, progress)
    # Verdicts are kept in the browser under this name, so they outlive a report that is written again.
    identity = hashlib.sha256(repr((Path(path).resolve(), tables["events"])).encode()).hexdigest()[:16]
    write_page(
        path,
        "review/report.html",
        data | {"tables": tables, "identity": identity},
        summary=summary,
        method=model.method,
        names=names,
        dates=_dates(scans),
        days=by_day(trend),
        hours=by_hour_of_day(trend),
        undated=sum(scan.source.started is None for scan in scans),
        **context,
    )


def _dates(scans: Sequence[Scan]) -> str:
    days = [
        (scan.source.started + timedelta(seconds=time)).date().isoformat()
        for scan in scans
        if scan.source.started
        for time in (scan.start, scan.end)
    ]
    return " to ".join(dict.fromkeys((min(days), max(days)))) if days else ""
