"""One task on many items, on threads or on a Dask cluster. Results come in order, a bounded number ahead."""

from collections.abc import Callable, Iterable, Iterator
from contextvars import copy_context
from functools import partial
from typing import Any, TypeVar

from hierdecode.batch.ordering import PAUSE, in_order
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
    """`scheduler` is a Dask scheduler's address, or a Client. A PAUSE comes out once all before it is done."""
    if scheduler is not None:
        from hierdecode.batch.cluster import map_on_cluster

        yield from map_on_cluster(task, items, scheduler)
    elif jobs == 1:
        yield from (item if item is PAUSE else task(item) for item in items)
    else:
        from concurrent.futures import ThreadPoolExecutor

        pool = ThreadPoolExecutor(jobs)
        try:
            yield from in_order(
                lambda item: pool.submit(copy_context().run, task, item), items, _AHEAD_PER_WORKER * jobs
            )
        finally:
            pool.shutdown(wait=False, cancel_futures=True)
