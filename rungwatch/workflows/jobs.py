"""Getting the jobs of a scan done: from the journal, on this machine's cores, or on a cluster."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import partial
from itertools import compress

from rungwatch.capture.video import is_video
from rungwatch.detection.model import Model
from rungwatch.errors import RungwatchError
from rungwatch.progress import Progress
from rungwatch.threads import usable_cores
from rungwatch.workflows.cluster import run_on_cluster
from rungwatch.workflows.cores import run_on_cores
from rungwatch.workflows.inputs import InputFile
from rungwatch.workflows.journal import Journal
from rungwatch.workflows.processes import worker_processes
from rungwatch.workflows.scanning import Scan, failed_scan

BYTES_WORTH_PROCESSES = 200_000_000
"""About three seconds of work. A process takes one to start."""


@dataclass(frozen=True)
class Job:
    files: list[InputFile]
    identity: str
    task: Callable[[Model, Progress], list[Scan]]
    """Gives one scan for each of the files."""


@dataclass(frozen=True)
class Runner:
    model: Model
    journal: Journal
    cores: int | None
    scheduler: str | None
    keep_going: bool
    progress: Progress

    def run(self, jobs: Sequence[Job]) -> list[list[Scan]]:
        results = [self.journal.recall(job.identity) or [] for job in jobs]
        due = [number for number, result in enumerate(results) if not result]

        def keep(place: int, scans: list[Scan] | None) -> None:
            job = jobs[due[place]]
            died = "every worker that tried it died. Scan it without the cluster to see why."
            scans = scans or [failed_scan(file.name, died) for file in job.files]
            results[due[place]] = scans
            errors = [scan.error for scan in scans if scan.error]
            if not errors:
                self.journal.remember(job.identity, scans)
            elif not self.keep_going:
                raise RungwatchError(errors[0])

        if due and self.scheduler:
            tasks = [jobs[number].task for number in due]
            run_on_cluster(tasks, self.model, keep, self.progress, self.scheduler)
        else:
            self._run_here([jobs[number] for number in due], keep)
        return [
            [replace(scan, chunks=file.chunks) for scan, file in zip(scans, job.files, strict=True)]
            for job, scans in zip(jobs, results, strict=True)
        ]

    def _run_here(self, jobs: Sequence[Job], keep: Callable[[int, list[Scan]], None]) -> None:
        # A video stays in this process, from where it can report its progress. It scales well in threads.
        tables = [not any(is_video(file.path) for file in job.files) for job in jobs]
        size = sum(file.size() for job in compress(jobs, tables) for file in job.files)
        workers = min(self.cores or usable_cores(), sum(tables)) - 1
        tasks = [partial(job.task, self.model) for job in jobs]
        files, finished = sum(len(job.files) for job in jobs), 0

        def count(place: int, scans: list[Scan]) -> None:
            nonlocal finished
            finished += len(scans)
            keep(place, scans)

        def report(stage: str, done: float) -> None:
            self.progress(f"Scanned {finished} of {files} files" if len(jobs) > 1 else stage, done)

        with ExitStack() as stack:
            # On two cores threads are as fast, and need no time to start.
            if workers > 1 and size >= BYTES_WORTH_PROCESSES:
                run = stack.enter_context(worker_processes(workers, "Scanning"))
                tasks = [
                    partial(run, task) if table else task for task, table in zip(tasks, tables, strict=True)
                ]
            run_on_cores(tasks, count, report, self.cores)
