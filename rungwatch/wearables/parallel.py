"""Running many small jobs at once."""

from collections.abc import Callable, Sequence
from contextlib import nullcontext
from functools import partial
from typing import TypeVar

from threadpoolctl import threadpool_limits

from rungwatch.progress import Progress
from rungwatch.workflows.cores import run_on_cores

Result = TypeVar("Result")


def results_on_cores(
    jobs: Sequence[Callable[[], Result]], stage: str, progress: Progress, at_once: int | None = None
) -> list[Result]:
    """In the order of `jobs`. Unless they run one at a time, each keeps to one core."""

    def run(job: Callable[[], Result], report: Progress) -> Result:
        report(stage, 0)
        result = job()
        report(stage, 1)
        return result

    results: dict[int, Result] = {}
    with nullcontext() if 1 in (at_once, len(jobs)) else threadpool_limits(1):
        run_on_cores([partial(run, job) for job in jobs], results.__setitem__, progress, at_once)
    return [results[number] for number in range(len(jobs))]
