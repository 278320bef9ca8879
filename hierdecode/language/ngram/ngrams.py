"""A set of n-grams over integer symbols, as a tree in two flat arrays. Counts and costs are arrays beside it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

NO_CONTEXT = -1


@dataclass(frozen=True, eq=False)
class Ngrams:
    """Sorted by length, then by symbols. Every symbol is a unigram, and every prefix of an n-gram is present."""

    context: np.ndarray  # int32[N]: the index of the n-gram without its last symbol, or NO_CONTEXT
    symbol: np.ndarray  # int32[N]: its last symbol

    @classmethod
    def from_rows(cls, tables: Sequence[np.ndarray], symbol_count: int) -> tuple["Ngrams", list[np.ndarray]]:
        """From tables of one n-gram a row, each of any one width. Also gives the index of each table's rows."""
        builder = _Builder(symbol_count)
        indices = [table[:, 0].astype(np.int32) for table in tables]
        for column in range(1, max((table.shape[1] for table in tables), default=0)):
            longer = [number for number, table in enumerate(tables) if table.shape[1] > column]
            added = builder.add_level([(indices[number], tables[number][:, column]) for number in longer])
            for number, index in zip(longer, added, strict=True):
                indices[number] = index
        return builder.finish(), indices

    @classmethod
    def union(
        cls, parts: Sequence[tuple["Ngrams", np.ndarray]], symbol_count: int
    ) -> tuple["Ngrams", list[np.ndarray]]:
        """Merge sets, each given with the new id of each of its symbols. Also gives each n-gram's new index."""
        builder = _Builder(symbol_count)
        indices = [np.empty(len(ngrams), np.int32) for ngrams, _ in parts]
        for index, (_, new_ids) in zip(indices, parts, strict=True):
            index[: len(new_ids)] = new_ids
        for n in range(2, max(ngrams.order for ngrams, _ in parts) + 1):
            added = builder.add_level(
                [
                    (index[ngrams.context[ngrams.span(n)]], new_ids[ngrams.symbol[ngrams.span(n)]])
                    for index, (ngrams, new_ids) in zip(indices, parts, strict=True)
                ]
            )
            for index, (ngrams, _), level in zip(indices, parts, added, strict=True):
                index[ngrams.span(n)] = level
        return builder.finish(), indices

    def __len__(self) -> int:
        return len(self.symbol)

    @cached_property
    def spans(self) -> list[slice]:
        """Where the unigrams, the bigrams and so on lie."""
        bounds = [0]
        while bounds[-1] < len(self):
            bounds.append(int(np.searchsorted(self.context, np.int32(bounds[-1]))))
            if bounds[-1] <= bounds[-2]:
                raise ValueError("an n-gram precedes its context")
        return [slice(*pair) for pair in pairwise(bounds)]

    @property
    def order(self) -> int:
        return len(self.spans)

    @property
    def symbol_count(self) -> int:
        return self.spans[0].stop

    def span(self, n: int) -> slice:
        """Where the n-grams of length `n` lie; empty beyond the order."""
        return self.spans[n - 1] if n <= self.order else slice(len(self), len(self))

    def rows(self, n: int, indices: np.ndarray | slice | None = None) -> np.ndarray:
        """The symbols, int32[k, n], of the n-grams of length `n`: all, or those at `indices`."""
        indices = self.span(n) if indices is None else indices
        columns = []
        for _ in range(n):
            columns.append(self.symbol[indices])
            indices = self.context[indices]
        return np.stack(columns[::-1], axis=1)

    def subset(self, kept: np.ndarray) -> "Ngrams":
        """The n-grams where `kept` is true, which it must be for all unigrams and for the context of any kept."""
        new_index = np.hstack([np.cumsum(kept, dtype=np.int32) - 1, np.int32(NO_CONTEXT)])
        return Ngrams(new_index[self.context[kept]], self.symbol[kept])

    def along_paths(self, values: np.ndarray) -> np.ndarray:
        """For each n-gram, the sum of the values of it and of its prefixes."""
        sums = values.copy()
        for span in self.spans[1:]:
            sums[span] += sums[self.context[span]]
        return sums


class _Builder:
    def __init__(self, symbol_count: int):
        self._contexts = [np.full(symbol_count, NO_CONTEXT, np.int32)]
        self._symbols = [np.arange(symbol_count, dtype=np.int32)]

    def add_level(self, parts: Sequence[tuple[np.ndarray, np.ndarray]]) -> list[np.ndarray]:
        """Add the distinct pairs of context and symbol, and give the index that each pair got."""
        keys = np.concatenate([context.astype(np.int64) << 32 | symbol for context, symbol in parts])
        by_key = np.argsort(keys, kind="stable")  # merges runs that are already sorted
        keys = keys[by_key]
        first = first_of_runs(keys)
        indices = np.empty(len(keys), np.int32)
        indices[by_key] = np.cumsum(first, dtype=np.int32) + (sum(map(len, self._symbols)) - 1)
        keys = keys[first]
        self._contexts.append((keys >> 32).astype(np.int32))
        self._symbols.append(keys.astype(np.int32))
        return np.split(indices, np.cumsum([len(symbol) for _, symbol in parts])[:-1])

    def finish(self) -> Ngrams:
        return Ngrams(np.concatenate(self._contexts), np.concatenate(self._symbols))


def first_of_runs(values: np.ndarray) -> np.ndarray:
    """True where a value differs from the one before it."""
    first = np.ones(len(values), bool)
    np.not_equal(values[1:], values[:-1], out=first[1:])
    return first
