"""Worker processes, for work that holds Python's lock too often for threads: training, and reading tables."""

import signal
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, wait
from contextlib import contextmanager
from typing import TypeVar

from rungwatch.progress import Progress, silent

POLL_SECONDS = 0.2
IDLE_SECONDS = 10
"""After which a worker ends, even if the scan that started it was killed."""

Result = TypeVar("Result")


@contextmanager
def worker_processes(
    count: int, stage: str
) -> Iterator[Callable[[Callable[[Progress], Result], Progress], Result]]:
    """Gives a way to run a task, for `count` + 1 threads: one works here, the rest in other processes."""
    if count < 1:
        yield lambda task, progress: task(progress)
        return
    # Unlike multiprocessing, loky does not run the user's script again in each worker.
    import loky

    pool = loky.ProcessPoolExecutor(
        count,
        timeout=IDLE_SECONDS,
        initializer=signal.signal,
        initargs=(signal.SIGINT, signal.SIG_IGN),
        env=dict.fromkeys(("POLARS_MAX_THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1"),
    )
    here = threading.Lock()

    def run(task: Callable[[Progress], Result], progress: Progress) -> Result:
        if here.acquire(blocking=False):
            try:
                return task(progress)
            finally:
                here.release()
        try:
            future = pool.submit(task, silent)
            while wait([future], POLL_SECONDS).not_done:
                progress(stage, 0)  # This is where an interrupted task stops.
            result = future.result()
        except BrokenExecutor:
            return task(progress)
        progress(stage, 1)
        return result

    try:
        yield run
    finally:
        pool.shutdown(kill_workers=True)
