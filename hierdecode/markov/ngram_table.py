"""What a chain holds: its symbols, and a weight for each n-gram of them. Counting, merging and storing."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from hierdecode.io import storage
from hierdecode.io.errors import HierdecodeError
from hierdecode.language.arc_table import ArcTable
from hierdecode.language.ngram.counting import count_ngrams
from hierdecode.language.ngram.linking import build_automaton
from hierdecode.language.ngram.ngrams import NO_CONTEXT, Ngrams
from hierdecode.markov.sequences import (
    BOUNDARIES,
    END_ID,
    START_ID,
    Sequences,
    fingerprints_of,
    new_numbering,
    numbered,
)

FORMAT = storage.StoredFormat("Markov chain", 1)
MAX_ORDER = 30


def check_order(order: int, least: int = 0) -> None:
    if not (isinstance(order, int) and least <= order <= MAX_ORDER):
        raise HierdecodeError(f"a chain cannot have the order {order!r}; choose one from {least} to {MAX_ORDER}")


@dataclass(frozen=True, eq=False, repr=False)
class NgramTable:
    symbols: list[Any]  # START, END, then the rest
    order: int
    ngrams: Ngrams  # up to order + 1 symbols long
    weights: np.ndarray  # int64 counts, or float64 where probabilities were given
    fingerprints: np.ndarray  # of the sequences that were counted

    @classmethod
    def count(cls, sequences: Sequences, order: int) -> "NgramTable":
        check_order(order)
        symbols, ids = sequences.symbols, sequences.ids
        if (ids == END_ID).all():
            raise HierdecodeError("the corpus is empty; give at least one sentence, line or sequence")
        if (ids == START_ID).any():
            raise HierdecodeError("a sequence holds START; leave it out, since it is added to each")
        fingerprints = fingerprints_of(sequences)
        framed = np.insert(ids, np.hstack([0, np.flatnonzero(ids == END_ID)[:-1] + 1]), START_ID)
        del sequences, ids  # counting is the peak of memory
        counted = count_ngrams(framed, order + 1, len(symbols), START_ID, END_ID)
        counted.counts[START_ID] = 0  # it follows nothing
        return cls(symbols, order, counted.ngrams, counted.counts, fingerprints)

    @property
    def is_counted(self) -> bool:
        return self.weights.dtype == np.int64

    @cached_property
    def ids(self) -> dict[Any, int]:
        return {symbol: number for number, symbol in enumerate(self.symbols)}

    @cached_property
    def automaton(self) -> ArcTable:
        """Its states are the contexts, and arc `i` is n-gram `i`. Only its links are used, not its costs."""
        return build_automaton(self.ngrams, (costs := np.zeros(len(self.ngrams), np.float32)), START_ID, END_ID, costs)

    @property
    def first_arc(self) -> np.ndarray:
        """Where each context's n-grams begin, and where the last one's end."""
        return self.automaton.first_arc

    @cached_property
    def totals(self) -> np.ndarray:
        """The weight of each state's arcs."""
        return np.add.reduceat(self.weights, self.first_arc[:-1])

    @cached_property
    def arc_next(self) -> np.ndarray:
        """The state that each arc leads to."""
        return self.automaton.arc_next if self.totals.all() else self._weighted_states[self.automaton.arc_next]

    @cached_property
    def _weighted_states(self) -> np.ndarray:
        """Given probabilities leave some contexts with no weight. Those stand for a shorter one."""
        states = np.arange(len(self.totals), dtype=np.int32)
        while len(empty := np.flatnonzero(self.totals[states] == 0)):
            states[empty] = self.automaton.backoff_state[states[empty]]
        return states

    def state_after(self, context: list[Any]) -> int:
        """The longest seen ending of the context."""
        state = 0
        for symbol in context:
            state = self.automaton.step(state, self.ids[symbol])[1] if symbol in self.ids else 0
        return int(self._weighted_states[state])

    def arcs(self, state: int) -> slice:
        return slice(*self.first_arc[state : state + 2].tolist())

    def merged(self, other: "NgramTable") -> "NgramTable":
        if not (self.is_counted and other.is_counted):
            raise HierdecodeError("a chain of given probabilities has no counts to add to; build it from sequences")
        if self.order != other.order:
            raise HierdecodeError(f"the chains have the orders {self.order} and {other.order}; give them the same")
        numbering = new_numbering()
        parts = [(table.ngrams, numbered(table.symbols, numbering)) for table in (self, other)]
        ngrams, (ours, theirs) = Ngrams.union(parts, len(numbering))
        weights = np.zeros(len(ngrams), np.int64)
        weights[ours] += self.weights
        weights[theirs] += other.weights
        return NgramTable(
            list(numbering), self.order, ngrams, weights, np.union1d(self.fingerprints, other.fingerprints)
        )

    def save(self, path: Path, unit: str | None) -> None:
        arrays = {"context": self.ngrams.context, "symbol": self.ngrams.symbol, "weights": self.weights}
        symbols = list(map(_storable, self.symbols[len(BOUNDARIES) :]))
        metadata = {"order": self.order, "unit": unit, "symbols": symbols}
        storage.save(path, FORMAT, arrays | {"fingerprints": self.fingerprints}, metadata)

    @classmethod
    def from_stored(cls, stored: storage.Stored) -> "NgramTable":
        arrays, symbols = stored.arrays, [*BOUNDARIES, *map(_restored, stored.metadata["symbols"])]
        ngrams = Ngrams(arrays["context"], arrays["symbol"])
        table = cls(symbols, stored.metadata["order"], ngrams, arrays["weights"], arrays["fingerprints"])
        check_order(table.order)
        if not table._is_consistent():
            raise ValueError("the chain's arrays are inconsistent")
        return table

    def _is_consistent(self) -> bool:
        context, symbol, weights, count = self.ngrams.context, self.ngrams.symbol, self.weights, len(self.symbols)
        return bool(
            context.dtype == symbol.dtype == np.int32
            and weights.dtype in (np.int64, np.float64)
            and context.shape == symbol.shape == weights.shape == (len(weights),)
            and (self.fingerprints.dtype, self.fingerprints.ndim) == (np.uint64, 1)
            and len(self.ids) == count <= len(symbol)
            and np.array_equal(symbol[:count], np.arange(count))
            and (context[:count] == NO_CONTEXT).all()
            and ((context[count:] >= 0) & (context[count:] < np.arange(count, len(context)))).all()
            and ((symbol[count:] > START_ID) & (symbol[count:] < count)).all()
            and (np.diff(context.astype(np.int64) * count + symbol) > 0).all()
            and self.ngrams.order <= self.order + 1
            and weights[START_ID] == 0 <= weights.min()
            and 0 < weights[:count].sum(dtype=float) <= weights.sum(dtype=float) < 2**62
        )


def _storable(symbol: Any) -> Any:
    if isinstance(symbol, tuple):
        return list(map(_storable, symbol))
    value = symbol.item() if isinstance(symbol, np.generic) else symbol
    if value is not None and not isinstance(value, str | int | float):
        raise HierdecodeError(f"the symbol {symbol!r} cannot be saved; use strings, numbers, None or tuples of them")
    return value


def _restored(value: Any) -> Any:
    return tuple(map(_restored, value)) if isinstance(value, list) else value
