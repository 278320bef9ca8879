"""Work runs ahead and in groups, yet a pipe that falls silent must get its answers. PAUSE marks where it does."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextvars import copy_context
from operator import methodcaller
from typing import Any

PAUSE: Any = object()
_SILENCE_SECONDS = 0.02
_READ_AHEAD = 16


def with_pauses(items: Iterable[Any]) -> Iterator[Any]:
    """The items, read by a thread, with PAUSE wherever the next one keeps us waiting."""
    from queue import Empty, Queue
    from threading import Thread

    queue: Queue[tuple[bool, Any]] = Queue(_READ_AHEAD)

    def read() -> None:
        try:
            for item in items:
                queue.put((True, item))
            queue.put((False, None))
        except Exception as error:
            queue.put((False, error))

    Thread(target=copy_context().run, args=[read], daemon=True).start()
    while True:
        try:
            more, value = queue.get(timeout=_SILENCE_SECONDS)
        except Empty:
            yield PAUSE
            more, value = queue.get()
        if not more:
            break
        yield value
    if value:
        raise value


def grouped(items: Iterable[Any], size: int, weight: Callable[[Any], int] = lambda _: 1) -> Iterator[Any]:
    """Lists that weigh `size`. A PAUSE ends one early, and is passed on."""
    group, total = [], 0
    for item in items:
        if item is not PAUSE:
            group.append(item)
            total += weight(item)
        if group and (item is PAUSE or total >= size):
            yield group
            group, total = [], 0
        if item is PAUSE:
            yield PAUSE
    if group:
        yield group


def in_order(
    submit: Callable[[Any], Any], items: Iterable[Any], ahead: int, wait: Callable[[Any], Any] = methodcaller("result")
) -> Iterator[Any]:
    """The results of the futures that `submit` makes, of which at most `ahead` are waiting."""
    waiting: deque[Any] = deque()
    for item in items:
        if item is not PAUSE:
            waiting.append(submit(item))
        while waiting and (item is PAUSE or len(waiting) > ahead or waiting[0].done()):
            yield wait(waiting.popleft())
        if item is PAUSE:
            yield PAUSE
    while waiting:
        yield wait(waiting.popleft())
