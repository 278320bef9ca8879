"""Entropy pruning to a size in bytes.

Removing n-grams alone spoils a Kneser-Ney model, whose lower orders describe only what the higher ones miss. So the
n-grams go in stages, each handing its share of the text down to the arc that takes over, and after each stage the
probabilities are fitted again to those shares.
"""

from dataclasses import dataclass

import numpy as np

from hierdecode.language.arc_table import ArcTable
from hierdecode.language.ngram.linking import link, ngrams_of, state_spans
from hierdecode.language.ngram.ngrams import Ngrams

TABLE_BYTES = (12, 12)  # of an arc and of a state, in an ArcTable
_STAGES = (4, 2, 1.4, 1.15, 1)  # sizes on the way, as multiples of the last
_MIXING_STEPS = 8
_FITTING_STEPS = 4
_TINY = 1e-30


def prune(automaton: ArcTable, start: int, max_bytes: int, record_bytes: tuple[float, float] = TABLE_BYTES) -> ArcTable:
    """The model closest to `automaton` that fits `max_bytes`, or its unigrams if none does. `start` is a symbol."""
    max_arcs, state_size = max_bytes / record_bytes[0], record_bytes[1] / record_bytes[0]

    def size_of(table: ArcTable) -> float:
        return table.arc_count + state_size * table.state_count

    if size_of(automaton) <= max_arcs:
        return automaton
    model = _Model(ngrams_of(automaton), automaton.arc_cost, start, automaton.end_word)
    shares = model.long_run_shares()
    for stage in _STAGES:
        if size_of(model.automaton) > stage * max_arcs:
            kept = _most_useful(model.ngrams, model.gains(shares), stage * max_arcs, state_size)
            model, shares = model.without(~kept, shares)
            for _ in range(_FITTING_STEPS):
                model = model.closer_to(shares)
    return model.automaton


@dataclass(frozen=True, eq=False)
class _Shares:
    """The part of all text that is predicted from each state, and by each arc."""

    states: np.ndarray
    arcs: np.ndarray


class _Model:
    def __init__(self, ngrams: Ngrams, costs: np.ndarray, start: int, end: int):
        linked = link(ngrams, costs, start, end)
        self.ngrams, self.start, self.automaton = ngrams, start, linked.automaton
        self.longer = slice(ngrams.symbol_count, None)  # all but the unigrams
        self.lower_arc = linked.lower_arc[self.longer]
        self.probability = np.exp(-self.automaton.arc_cost)
        self.backoff_weight = np.exp(-self.automaton.backoff_cost)
        self.backed_off = (np.exp(-linked.lower_cost) * self._per_arc(self.backoff_weight))[self.longer]
        self.levels = state_spans(self.automaton, ngrams)[:0:-1]  # longest histories first, without the empty one

    def long_run_shares(self) -> _Shares:
        """The shares in text that the model itself would generate."""
        automaton = self.automaton
        following = np.where(automaton.arc_word == automaton.end_word, automaton.start, automaton.arc_next)
        states: np.ndarray = np.zeros(automaton.state_count)
        states[0] = 1
        for _ in range(self.ngrams.order + _MIXING_STEPS):
            states = np.bincount(following, self._arc_shares(self._arrivals(states)), automaton.state_count)
        return _Shares(states, self._arc_shares(self._arrivals(states)))

    def gains(self, shares: _Shares) -> np.ndarray:
        """How much the cross-entropy would rise without each arc (Stolcke's criterion)."""
        own, lower = self.probability[self.longer] + _TINY, self.backed_off + _TINY
        left = np.maximum(1 - self._per_state(self.probability), 1e-7).astype(np.float32)
        left = self._per_arc(left)[self.longer]
        change = np.log1p(own / left) - np.log1p(lower / left)  # in the log of the back-off weight
        gains = np.full(len(self.ngrams), np.inf, np.float32)
        gains[self.longer] = shares.arcs[self.longer] * (np.log(own / lower) - change * (1 + left / own))
        return gains

    def without(self, dropped: np.ndarray, shares: _Shares) -> tuple["_Model", _Shares]:
        automaton, kept = self.automaton, ~dropped
        arcs = shares.arcs.copy()
        for span in self.ngrams.spans[:0:-1]:
            gone = np.flatnonzero(dropped[span]) + span.start
            arcs[: span.start] += np.bincount(self.lower_arc[gone - self.longer.start], arcs[gone], span.start)
        stays = self._per_state(kept) > 0
        states = self._passed_down(shares.states, ~stays)
        smaller = _Model(self.ngrams.subset(kept), automaton.arc_cost[kept], self.start, automaton.end_word)
        return smaller, _Shares(states[stays], arcs[kept])

    def closer_to(self, shares: _Shares) -> "_Model":
        """One step of EM. A word that backs off is a draw from the lower state, repeated while it hits an own arc."""
        arrivals = self._arrivals(shares.states)
        missing = shares.arcs - self._arc_shares(arrivals)
        absorbed = self._per_state(missing)
        totals = arrivals + absorbed - self._passed_down(absorbed, np.ones(len(absorbed)))
        draws = self._per_arc(arrivals) * self.probability + missing
        probability = (draws + _TINY * self.probability) / self._per_arc(np.maximum(totals, 0) + _TINY)
        costs = -np.log(np.clip(probability, _TINY, 1))
        costs[self.start] = np.inf
        return _Model(self.ngrams, costs, self.start, self.automaton.end_word)

    def _arrivals(self, states: np.ndarray) -> np.ndarray:
        """What each state's probabilities are multiplied by: its own share, and all that backs off to it."""
        return self._passed_down(states, self.backoff_weight)

    def _arc_shares(self, arrivals: np.ndarray) -> np.ndarray:
        shares = self._per_arc(arrivals)
        taken_above = np.bincount(self.lower_arc, shares[self.longer] * self.backed_off)
        shares *= self.probability
        shares[: len(taken_above)] -= taken_above
        return np.maximum(shares, 0, out=shares)

    def _passed_down(self, values: np.ndarray, factors: np.ndarray) -> np.ndarray:
        values = values.copy()
        for level in self.levels:
            below = self.automaton.backoff_state[level]
            values[: level.start] += np.bincount(below, values[level] * factors[level], level.start)
        return values

    def _per_arc(self, state_values: np.ndarray) -> np.ndarray:
        return np.repeat(state_values, np.diff(self.automaton.first_arc))

    def _per_state(self, arc_values: np.ndarray) -> np.ndarray:
        return np.add.reduceat(arc_values, self.automaton.first_arc[:-1], dtype=np.float64)


def _most_useful(ngrams: Ngrams, gains: np.ndarray, max_size: float, state_size: float) -> np.ndarray:
    """Which n-grams to keep: those worth the lowest price at which they fit. An arc's size is 1."""
    low, high = -16.0, 2.0  # in log10 of the price
    for _ in range(15):
        middle = (low + high) / 2
        fits = _worth(ngrams, gains, 10**middle, state_size)[1] <= max_size
        low, high = (low, middle) if fits else (middle, high)
    return _worth(ngrams, gains, 10**high, state_size)[0]


def _worth(ngrams: Ngrams, gains: np.ndarray, price: float, state_size: float) -> tuple[np.ndarray, float]:
    """The n-grams that repay their room, and their size. A context's arcs pay for its state too."""
    profit = gains - np.float32(price)
    is_state = np.zeros(len(ngrams), bool)
    for span in ngrams.spans[:0:-1]:
        useful = np.flatnonzero(profit[span] > 0) + span.start
        state_profit = np.bincount(ngrams.context[useful], profit[useful], span.start) - state_size * price
        is_state[: span.start] |= state_profit > 0
        profit[: span.start] += np.maximum(state_profit, 0)
    kept = profit > 0
    for span in ngrams.spans[1:]:
        kept[span] &= (is_state & kept)[ngrams.context[span]]
    return kept, float(np.count_nonzero(kept) + state_size * (1 + np.count_nonzero(is_state & kept)))
