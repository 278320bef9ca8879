"""Values that are costly to make, kept for the next caller."""

import threading
from collections.abc import Callable, Hashable
from itertools import takewhile
from operator import eq
from typing import Any, Generic, TypeVar

Key = TypeVar("Key", bound=Hashable)
Value = TypeVar("Value")

CONTEXTS_KEPT = 6
_MANY = 200  # items


class Recent(Generic[Key, Value]):
    """Unlike with `lru_cache`, two threads never make one value, its owner is in no cycle, and a copy starts empty."""

    def __init__(self, size: int):
        self._size, self._lock = size, threading.RLock()
        self._values: dict[Key, Value] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return Recent, (self._size,)

    def get(self, key: Key, make: Callable[[], Value]) -> Value:
        with self._lock:
            self._values[key] = value = self._values.pop(key, None) or make()
            if len(self._values) > self._size:
                del self._values[next(iter(self._values))]
        return value


class Growing(Generic[Key, Value]):
    """Values that are made from a sequence item by item. A new one starts from a kept one that begins alike."""

    def __init__(self, size: int):
        self._size, self._lock = size, threading.RLock()
        self._values: list[tuple[tuple[Key, ...], Value]] = []

    def __reduce__(self) -> tuple[Any, ...]:
        return Growing, (self._size,)

    def get(self, items: tuple[Key, ...], empty: Value, extended: Callable[[Value, tuple[Key, ...]], Value]) -> Value:
        with self._lock:
            longest_first = sorted(self._values, key=lambda kept: -len(kept[0]))
            start = next((kept for kept in longest_first if kept[0] == items[: len(kept[0])]), ((), empty))
            self._keep(start)
            if len(items) - len(start[0]) > _MANY:  # a long beginning that differs only at its end will come again
                shared = max(sum(takewhile(bool, map(eq, kept, items))) for kept, _ in self._values)
                if shared - len(start[0]) > _MANY:
                    self._keep(start := (items[:shared], extended(start[1], items[len(start[0]) : shared])))
            if len(start[0]) < len(items):
                self._keep(start := (items, extended(start[1], items[len(start[0]) :])))
        return start[1]

    def _keep(self, entry: tuple[tuple[Key, ...], Value]) -> None:
        self._values = [*(kept for kept in self._values if kept is not entry), entry][-self._size :]
