from collections.abc import Iterator

from numpy import ndarray

class PrefixSearch:
    def __init__(
        self, source: ndarray, target: ndarray, word: ndarray, totals: ndarray, end: int, word_count: int
    ) -> None: ...
    def __iter__(self) -> Iterator[ndarray]: ...
    def best_like(self, path: ndarray) -> ndarray | None: ...
