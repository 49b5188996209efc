"""Spreading independent pieces of work over this machine's cores."""

import queue
import threading
from collections.abc import Callable, Collection, Iterator, Sequence
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from typing import TypeVar

from rungwatch.errors import RungwatchError
from rungwatch.progress import Progress
from rungwatch.threads import usable_cores

POLL_SECONDS = 0.2

Result = TypeVar("Result")
Task = Callable[[Progress], Result]


def results_of(tasks: Sequence[Task[Result]], progress: Progress, jobs: int | None = None) -> list[Result]:
    """Each task's result, in order. Linear algebra keeps to one thread each, so `jobs` changes no figure."""
    from threadpoolctl import threadpool_limits

    results: dict[int, Result] = {}
    with threadpool_limits(1):
        run_on_cores(tasks, results.__setitem__, progress, jobs)
    return [results[number] for number in range(len(tasks))]


def run_on_cores(
    tasks: Sequence[Task[Result]], keep: Callable[[int, Result], None], progress: Progress, jobs: int | None
) -> None:
    """Run every task, `jobs` at a time, and pass each one's number and result to `keep` when it ends.

    `keep` runs in the calling thread. After an error or an interrupt, tasks stop when they next report.
    """
    if jobs is not None and jobs < 1:
        raise RungwatchError(f"The number of jobs must be at least 1, not {jobs}.")
    shares, total = [0.0] * len(tasks), 0.0
    lock, stopped = threading.Lock(), threading.Event()

    def report(number: int, stage: str, done: float) -> None:
        nonlocal total
        if stopped.is_set():
            raise CancelledError
        with lock:
            total += max(done - shares[number], 0)
            shares[number] = max(done, shares[number])
            progress(stage, total / len(tasks))

    threads = min(jobs or usable_cores(), len(tasks))
    if threads <= 1:
        for number, task in enumerate(tasks):
            keep(number, task(partial(report, number)))
        return
    pool = ThreadPoolExecutor(threads)
    try:
        numbers = {pool.submit(task, partial(report, number)): number for number, task in enumerate(tasks)}
        for future in _as_completed(numbers):
            keep(numbers[future], future.result())
    finally:
        stopped.set()
        pool.shutdown(cancel_futures=True)


def _as_completed(futures: Collection[Future[Result]]) -> Iterator[Future[Result]]:
    """The standard one waits without a limit, and on Windows Ctrl+C does not end such a wait."""
    done, left = queue.Queue[Future[Result]](), len(futures)
    for future in futures:
        future.add_done_callback(done.put)
    while left:
        with suppress(queue.Empty):
            yield done.get(timeout=POLL_SECONDS)
            left -= 1
