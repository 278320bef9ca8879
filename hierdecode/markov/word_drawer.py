"""Drawing the next word from a back-off model without pricing its whole vocabulary."""

import math
from collections.abc import Iterator
from functools import lru_cache
from itertools import accumulate
from random import Random
from typing import NamedTuple

import numpy as np

from hierdecode.language.automaton import NO_STATE
from hierdecode.language.ngram.model import LanguageModel

_MOST_REJECTIONS = 50
_NEVER_COST = 100.0  # ARPA files give what cannot happen a log10 of -99
_KEPT_STATES = 1024


class _Listed(NamedTuple):
    """The words that one state lists."""

    words: np.ndarray
    sums: np.ndarray  # running, of their weights beside the likeliest
    least_cost: float


class WordDrawer:
    """Rejection sampling: a word is drawn from any state on the back-off chain, and kept if no earlier one lists it."""

    def __init__(self, model: LanguageModel, temperature: float, random: Random):
        """At a temperature of 0 it takes the likeliest word, and at infinity any."""
        self._model, self._temperature, self._random = model, temperature, random
        self._markers = [model.start_word, model.unknown_word]
        self._listed = lru_cache(_KEPT_STATES)(self._list)
        self._likeliest = lru_cache(_KEPT_STATES)(self._draw_from_all)

    def __call__(self, state: int, may_end: bool) -> int:
        """Gives the sentence's end, though forbidden, where nothing else can follow."""
        if not self._temperature:
            return self._likeliest(state, may_end)
        automaton, chain = self._model.automaton, list(self._chain(state))
        levels = [self._listed(each) for each, _ in chain]
        costs = [backoff + level.least_cost for (_, backoff), level in zip(chain, levels, strict=True)]
        if min(costs) == math.inf:
            return automaton.end_word
        weights = self._weights(np.array(costs)).tolist()
        sums = list(accumulate(weight * level.sums.item(-1) for weight, level in zip(weights, levels, strict=True)))
        for _ in range(_MOST_REJECTIONS):
            depth = self._index(np.array(sums))
            word = levels[depth].words.item(self._index(levels[depth].sums))
            is_listed_above = any(len(automaton.successors(each, word, word + 1)[0]) for each, _ in chain[:depth])
            if not is_listed_above and (may_end or word != automaton.end_word):
                return word
        return self._draw_from_all(state, may_end)

    def _chain(self, state: int) -> Iterator[tuple[int, float]]:
        """The state and those that it backs off to, each with the cost of getting there."""
        paid = 0.0
        while state != NO_STATE:
            yield state, paid
            cost, state = self._model.automaton.back_off(state)
            paid += cost

    def _list(self, state: int) -> _Listed:
        words, costs = self._model.automaton.successors(state)
        kept = (costs < _NEVER_COST) & (words != self._markers[0]) & (words != self._markers[1])
        if not kept.any():
            return _Listed(words, np.zeros(1), math.inf)
        return _Listed(words[kept], np.cumsum(self._weights(costs[kept])), float(costs[kept].min()))

    def _draw_from_all(self, state: int, may_end: bool) -> int:
        automaton, (*longer, (_, backoff)) = self._model.automaton, self._chain(state)
        costs = self._model.unigram_costs + backoff
        for each, backoff in reversed(longer):
            words, own = automaton.successors(each)
            costs[words] = own + backoff
        costs[self._markers if may_end else [*self._markers, automaton.end_word]] = np.inf
        if costs.min() == np.inf:
            return automaton.end_word
        return self._index(np.cumsum(self._weights(costs))) if self._temperature else int(costs.argmin())

    def _weights(self, costs: np.ndarray) -> np.ndarray:
        """Beside the likeliest."""
        gaps = costs.astype(float) - costs.min()
        with np.errstate(over="ignore"):
            return np.exp(-np.minimum(gaps, _NEVER_COST) / self._temperature) * (gaps < _NEVER_COST)

    def _index(self, sums: np.ndarray) -> int:
        return int(sums.searchsorted((1 - self._random.random()) * sums[-1]))
