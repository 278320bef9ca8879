"""A few values that are costly to make, kept for the next caller."""

import threading
from collections.abc import Callable, Hashable
from typing import Any, Generic, TypeVar

Key = TypeVar("Key", bound=Hashable)
Value = TypeVar("Value")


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
