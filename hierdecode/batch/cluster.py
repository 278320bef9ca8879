"""Batches on Dask. A task goes to each worker once, with its models; Dask runs again what a lost worker held."""

import uuid
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from typing import Any

from hierdecode.batch.ordering import in_order
from hierdecode.io.errors import SetupError, needs_extra

with needs_extra("dask"):
    from distributed import Client, KilledWorker, WorkerPlugin, get_worker
    from distributed.client import ClosedClientError
    from distributed.comm import CommClosedError

_AHEAD_PER_THREAD = 4
_PATIENCE_SECONDS = 10
_RESUME = "then repeat the run (with -o FILE, --resume continues it)"


class _Resident(WorkerPlugin):
    """Dask hands a plugin to every worker, also to those that join or restart later."""

    def __init__(self, task: Callable[[Any], Any]):
        self.task = task


def map_on_cluster(task: Callable[[Any], Any], items: Iterable[Any], scheduler: Any) -> Iterator[Any]:
    with ExitStack() as stack:
        client = scheduler if isinstance(scheduler, Client) else stack.enter_context(_connect(scheduler))
        name = f"hierdecode-{uuid.uuid4()}"
        with _watching():
            _await_worker(client)
            client.register_plugin(_Resident(task), name=name)
            stack.callback(_unregister, client, name)
            ahead = _AHEAD_PER_THREAD * sum(client.nthreads().values())

        def submit(item: Any) -> Any:
            with _watching():
                _check_connection(client)
                return client.submit(_run, name, _Opaque(item), pure=False)

        yield from in_order(submit, items, ahead, partial(_result, client))


@contextmanager
def _watching() -> Iterator[None]:
    try:
        yield
    except KilledWorker:
        raise SetupError(f"the cluster's workers keep dying; give them more memory, {_RESUME}") from None
    except (CancelledError, ClosedClientError, CommClosedError, ConnectionError):
        raise SetupError(f"the Dask scheduler is lost; start it again, {_RESUME}") from None


def _check_connection(client: Any) -> None:
    if client.status != "running":
        raise ConnectionError


def _await_worker(client: Any) -> None:
    _check_connection(client)
    try:
        client.sync(client.scheduler.identity, callback_timeout=_PATIENCE_SECONDS)
    except OSError:  # a scheduler that went without a word
        raise ConnectionError from None
    try:
        client.wait_for_workers(1, timeout=_PATIENCE_SECONDS)
    except TimeoutError:
        raise SetupError(f"the cluster has no workers; start some with `dask worker`, {_RESUME}") from None


def _result(client: Any, future: Any) -> Any:
    """Dask itself would wait for ever for a new worker."""
    with _watching():
        while True:
            try:
                return future.result(timeout=_PATIENCE_SECONDS / 5)
            except TimeoutError:
                _await_worker(client)


class _Opaque:
    """Keeps Dask from taking an item's tuples for tasks."""

    def __init__(self, item: Any):
        self.item = item


def _connect(address: str) -> Any:
    try:
        return Client(address, timeout=_PATIENCE_SECONDS, set_as_default=False)
    except (OSError, ValueError):
        raise SetupError(f"no Dask scheduler answers at {address}; start one with `dask scheduler`") from None


def _run(name: str, sent: _Opaque) -> Any:
    return get_worker().plugins[name].task(sent.item)


def _unregister(client: Any, name: str) -> None:
    with suppress(OSError, ValueError, CancelledError):  # the cluster may be gone by now
        _check_connection(client)
        client.unregister_worker_plugin(name)
