"""Using more than one core. Readers, kernels and networks all release Python's lock, so threads do."""

import os
from collections import deque
from collections.abc import Generator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from typing import TypeVar

Item = TypeVar("Item")


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def made_ahead(items: Generator[Item, None, None], count: int = 1) -> Generator[Item, None, None]:
    """The same items, none of them None, made by another thread while the caller works on earlier ones."""
    with closing(items), ThreadPoolExecutor(1, "ahead") as maker:
        coming = deque(maker.submit(next, items, None) for _ in range(count))
        while (item := coming.popleft().result()) is not None:
            coming.append(maker.submit(next, items, None))
            yield item
