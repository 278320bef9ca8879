"""Batches on Dask. A task goes to each worker once, with its models; Dask runs again what a lost worker held."""

import uuid
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, suppress
from itertools import chain, islice
from typing import Any

from hierdecode.batch.mapping import in_order
from hierdecode.io.errors import HierdecodeError, needs_extra

with needs_extra("dask"):
    from distributed import Client, KilledWorker, WorkerPlugin, get_worker

_ITEMS_PER_TASK = 8
_AHEAD_PER_THREAD = 4
_PATIENCE_SECONDS = 10


class _Resident(WorkerPlugin):
    """Dask hands a plugin to every worker, also to those that join or restart later."""

    def __init__(self, task: Callable[[Any], Any]):
        self.task = task


def map_on_cluster(task: Callable[[Any], Any], items: Iterable[Any], scheduler: Any) -> Iterator[Any]:
    with ExitStack() as stack:
        client = scheduler if isinstance(scheduler, Client) else stack.enter_context(_connect(scheduler))
        name = f"hierdecode-{uuid.uuid4()}"
        try:
            client.wait_for_workers(1, timeout=_PATIENCE_SECONDS)
            client.register_plugin(_Resident(task), name=name)
            stack.callback(_unregister, client, name)
            remaining = iter(items)
            groups = iter(lambda: list(islice(remaining, _ITEMS_PER_TASK)), [])
            futures = (client.submit(_run, name, _Opaque(group), pure=False) for group in groups)
            yield from chain.from_iterable(in_order(futures, _AHEAD_PER_THREAD * sum(client.nthreads().values())))
        except (TimeoutError, KilledWorker):
            raise HierdecodeError("the cluster has no workers, or they keep dying; see `dask worker`") from None


class _Opaque:
    """Keeps Dask from taking the items' tuples for tasks."""

    def __init__(self, items: list[Any]):
        self.items = items


def _connect(address: str) -> Any:
    try:
        return Client(address, timeout=_PATIENCE_SECONDS, set_as_default=False)
    except (OSError, ValueError):
        raise HierdecodeError(f"no Dask scheduler answers at {address}; start one with `dask scheduler`") from None


def _run(name: str, group: _Opaque) -> list[Any]:
    return list(map(get_worker().plugins[name].task, group.items))


def _unregister(client: Any, name: str) -> None:
    with suppress(OSError, ValueError):  # the cluster may be gone, and the results are already delivered
        client.unregister_worker_plugin(name)
