"""Running a scan's tasks on a Dask cluster, which runs a task again if its worker dies."""

import time
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError
from typing import TypeVar

from rungwatch.detection.model import Model
from rungwatch.errors import RungwatchError, import_extra
from rungwatch.progress import Progress, silent

CONNECT_SECONDS = 10
POLL_SECONDS = 0.1

Result = TypeVar("Result")


def run_on_cluster(
    tasks: Sequence[Callable[[Model, Progress], Result]],
    model: Model,
    keep: Callable[[int, Result | None], None],
    progress: Progress,
    address: str,
) -> None:
    """Pass each task's number to `keep` exactly once, with its result, or None if it kept killing workers."""
    distributed = import_extra("distributed", "cluster")
    try:
        client = distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise RungwatchError(
            f"{address}: no Dask scheduler answers there. Start one with `dask scheduler`, and give the "
            "address that it prints."
        ) from error
    with client:
        # Unlike scattered data, a task's result is made again if the worker that holds it dies.
        shared = client.submit(_unchanged, model, pure=False)
        waiting = {f: n for n, f in enumerate(client.map(_call, tasks, model=shared, pure=False))}
        ended = distributed.as_completed(waiting, loop=client.loop)
        try:
            while waiting:
                for future in ended.next_batch(block=False):
                    try:
                        result = future.result()
                    except distributed.KilledWorker:
                        result = None
                    keep(waiting.pop(future), result)
                stage = "Scanning on the cluster" if client.nthreads() else "Waiting for a worker"
                progress(stage, 1 - len(waiting) / len(tasks))
                time.sleep(POLL_SECONDS)
        except (CancelledError, OSError, ImportError) as error:
            raise RungwatchError(
                f"{address}: the cluster failed ({error}). Check that the scheduler runs and that every "
                "worker has this release of Rungwatch, then run the same command to resume."
            ) from error


def _unchanged(model: Model) -> Model:
    return model


def _call(task: Callable[[Model, Progress], Result], model: Model) -> Result:
    return task(model, silent)
