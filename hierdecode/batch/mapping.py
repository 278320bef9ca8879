"""One task on many items, on threads or on a Dask cluster. Results come in order, a bounded number ahead."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any, TypeVar

from hierdecode.io.errors import HierdecodeError
from hierdecode.io.failures import attempt

Item = TypeVar("Item")
Done = TypeVar("Done")

_AHEAD_PER_WORKER = 16


def try_each(
    task: Callable[[Item], Done], items: Iterable[Item | HierdecodeError], jobs: int = 1, scheduler: Any = None
) -> Iterator[Done | HierdecodeError]:
    """`map_in_order`, with an error in the place of each item that is bad or fails. `good_items` sorts them."""
    return map_in_order(partial(attempt, task), items, jobs, scheduler)


def map_in_order(
    task: Callable[[Item], Done], items: Iterable[Item], jobs: int = 1, scheduler: Any = None
) -> Iterator[Done]:
    """`scheduler` is a Dask scheduler's address, or a Client."""
    if scheduler is not None:
        from hierdecode.batch.cluster import map_on_cluster

        yield from map_on_cluster(task, items, scheduler)
    elif jobs == 1:
        yield from map(task, items)
    else:
        from concurrent.futures import ThreadPoolExecutor

        pool = ThreadPoolExecutor(jobs)
        try:
            yield from in_order((pool.submit(task, item) for item in items), _AHEAD_PER_WORKER * jobs)
        finally:
            pool.shutdown(wait=False, cancel_futures=True)


def in_order(futures: Iterable[Any], ahead: int) -> Iterator[Any]:
    waiting: deque[Any] = deque()
    for future in futures:
        waiting.append(future)
        while waiting and (len(waiting) > ahead or waiting[0].done()):
            yield waiting.popleft().result()
    while waiting:
        yield waiting.popleft().result()
