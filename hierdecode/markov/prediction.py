"""The likeliest next words, and completions of a half-typed one."""

import math
from bisect import bisect_right
from functools import cached_property
from typing import NamedTuple

import numpy as np

from hierdecode.language.ngram.linking import Histories
from hierdecode.language.ngram.model import LanguageModel
from hierdecode.text.sentences import split_sentences

_REMEMBERED_CHARACTERS = 1000
_HALF_TYPED_ODDS = 20


class Prediction(NamedTuple):
    word: str
    probability: float
    order: int  # the n of the n-gram that it came from


class Predictor:
    def __init__(self, model: LanguageModel | None = None):
        self.model = LanguageModel.load() if model is None else model
        self._no_words = [self.model.start_word, self.model.unknown_word, self.model.automaton.end_word]

    def predict(self, text: str, count: int = 5) -> list[Prediction]:
        """The words that may follow the text, likeliest first."""
        return self._likeliest(state_after(self.model, text), "", count)

    def complete(self, text: str, count: int = 5) -> list[Prediction]:
        """The words that begin with the half-typed one at the end of the text, with their probability in its place."""
        before, typed = split_typed(text)
        return self._likeliest(state_after(self.model, before), typed, count)

    def seems_half_typed(self, text: str) -> bool:
        """Whether the text ends in letters that are far likelier to begin a word than to be one."""
        before, typed = split_typed(text)
        if not typed or not (best := self.complete(text, 1)):
            return False
        if (word := self.model.vocabulary.id_of(typed)) < 0:
            return True
        cost = self.model.automaton.advance(state_after(self.model, before), word)[0]
        return best[0].probability > _HALF_TYPED_ODDS * math.exp(-cost)

    def _likeliest(self, state: int, prefix: str, count: int) -> list[Prediction]:
        automaton, (low, high) = self.model.automaton, self.model.vocabulary.prefix_range(prefix)
        settled = np.zeros(automaton.word_count, bool)  # by a longer history
        settled[self._no_words] = True
        found: list[tuple[float, int, int]] = []
        backoff = 0.0
        while state >= 0 and count > 0:
            first, stop = automaton.first_arc[state : state + 2]
            arcs: slice | np.ndarray
            if state == 0 and not prefix:
                to_beat = sorted(found)[count - 1][0] - backoff if len(found) >= count else math.inf
                arcs = self._by_cost[: bisect_right(self._by_cost.data, to_beat, key=automaton.arc_cost.item)]
                arcs = arcs[: count + np.count_nonzero(settled)]
            else:
                arcs = slice(*(first + automaton.arc_word[first:stop].searchsorted(np.array([low, high], np.int32))))
            words = automaton.arc_word[arcs].astype(np.intp)
            costs = np.where(settled[words], np.inf, automaton.arc_cost[arcs])
            settled[words] = True
            limit = np.partition(costs, count)[count] if len(costs) > count else np.inf
            cheapest = np.flatnonzero(costs <= limit)
            order = len(self._histories[state]) + 1
            pairs = zip(costs[cheapest].tolist(), words[cheapest].tolist(), strict=True)
            found += [(backoff + cost, word, order) for cost, word in pairs if cost < math.inf]
            backoff, state = backoff + float(automaton.backoff_cost[state]), int(automaton.backoff_state[state])
        best = sorted(found)[:count]
        return [Prediction(self.model.vocabulary[word], math.exp(-cost), order) for cost, word, order in best]

    @cached_property
    def _histories(self) -> Histories:
        return Histories(self.model.automaton)

    @cached_property
    def _by_cost(self) -> np.ndarray:
        return np.argsort(self.model.automaton.arc_cost[: self.model.automaton.word_count], kind="stable")


def split_typed(text: str) -> tuple[str, str]:
    """The text before the letters at its end, and those in lower case."""
    start = len(text)
    while start and (text[start - 1].isalpha() or (text[start - 1] in "'’" and text[start - 2 : start - 1].isalpha())):
        start -= 1
    return text[:start], text[start:].lower().replace("’", "'")


def state_after(model: LanguageModel, text: str) -> int:
    """The model's state after the text's last, unfinished sentence."""
    # A capital after the text reveals whether it ends a sentence.
    sentence = split_sentences(text[-_REMEMBERED_CHARACTERS:].rpartition("\n")[2] + " X")[-1][:-1]
    state = model.automaton.start
    for word in model.word_ids(model.words_of(sentence)[-model.order :]):
        state = model.automaton.advance(state, word)[1]
    return state
