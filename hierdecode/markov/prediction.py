"""The likeliest next words, and completions of a half-typed one."""

import math
from bisect import bisect_left, bisect_right
from functools import cached_property
from itertools import islice
from typing import NamedTuple

import numpy as np

from hierdecode.language.automaton import MAX_ORDER, NO_STATE
from hierdecode.language.cache import Cache, ContextRequest, read_context
from hierdecode.language.ngram.model import LanguageModel
from hierdecode.language.recent import CONTEXTS_KEPT, Growing
from hierdecode.markov.chain import MarkovChain
from hierdecode.markov.samplers import state_after
from hierdecode.markov.units import Words, shown

_HALF_TYPED_ODDS = 20


class Prediction(NamedTuple):
    word: str
    probability: float
    order: int  # the n of the n-gram that it came from


class Predictor:
    def __init__(self, model: LanguageModel | None = None):
        self.model = LanguageModel.load() if model is None else model
        self._caches = Growing[str, Cache](CONTEXTS_KEPT)
        self._no_words = [self.model.start_word, self.model.unknown_word, self.model.automaton.end_word]

    def predict(self, text: str, count: int = 5, *, context: ContextRequest = None) -> list[Prediction]:
        """The words that may follow the text, likeliest first. `context` is earlier text."""
        return self._in_context(text, "", count, read_context(context))

    def complete(self, text: str, count: int = 5, *, context: ContextRequest = None) -> list[Prediction]:
        """The words that begin with the half-typed one at the end of the text, with their probability in its place."""
        return self._in_context(*split_typed(text), count, read_context(context))

    def seems_half_typed(self, text: str, context: ContextRequest = None) -> bool:
        """Whether the text ends in letters that are far likelier to begin a word than to be one."""
        before, typed = split_typed(text)
        if not typed or not (best := self.complete(text, 1, context=context)):
            return False
        if best[0].word == typed:
            return False
        if (word := self.model.vocabulary.id_of(typed)) < 0:
            return True
        cost = self.model.automaton.step(state_after(self.model, before), word)[0]
        return best[0].probability > _HALF_TYPED_ODDS * math.exp(-cost)

    def _in_context(self, before: str, prefix: str, count: int, context: tuple[str, ...]) -> list[Prediction]:
        state, model = state_after(self.model, before), self.model
        plain = self._likeliest(state, prefix, count)
        if not context:
            return plain
        cache = self._caches.get(context, Cache.empty(model), Cache.extended)
        words, gains = cache.gains(model.words_of(before[-100:])[-2:] if state != model.automaton.start else [])
        ids = np.r_[cache.model_ids, model.word_ids(words[len(cache.words) :])].astype(np.int32)
        costs, unigram_costs = model.automaton.step_all(np.full(len(ids), state), ids)[0], model.unigram_costs[ids]
        lifts = np.r_[cache.word_costs, unigram_costs[len(cache.words) :]] - unigram_costs
        own = np.exp(-costs) * (ids != model.unknown_word)
        mixed = np.exp(-costs - lifts + gains)
        total = float(1 + mixed.sum() - own.sum())
        best = (at for at in np.argsort(-mixed, kind="stable").tolist() if words[at].startswith(prefix))
        found = {each.word: each._replace(probability=each.probability / total) for each in plain}
        for at in islice(best, count):
            order = self._order(state, ids.item(at)) if own[at] else 1
            found[words[at]] = Prediction(words[at], mixed.item(at) / total, order)
        for at in (at for at, word in enumerate(words) if word in found):
            found[words[at]] = found[words[at]]._replace(probability=mixed.item(at) / total)
        return sorted(found.values(), key=lambda each: -each.probability)[:count]

    def _order(self, state: int, word: int) -> int:
        while not len(self.model.automaton.successors(state, word, word + 1)[0]):
            state = self.model.automaton.back_off(state)[1]
        return bisect_left(self._last_states, state) + 1

    def _likeliest(self, state: int, prefix: str, count: int) -> list[Prediction]:
        automaton, (low, high) = self.model.automaton, self.model.vocabulary.prefix_range(prefix)
        settled = np.zeros(automaton.word_count, bool)  # by a longer history
        settled[self._no_words] = True
        found: list[tuple[float, int, int]] = []
        backoff, unigram_costs = 0.0, self.model.unigram_costs
        while state != NO_STATE and count > 0:
            if state == 0 and not prefix:
                to_beat = sorted(found)[count - 1][0] - backoff if len(found) >= count else math.inf
                words = self._by_cost[: bisect_right(self._by_cost.data, to_beat, key=unigram_costs.item)]
                words = words[: count + np.count_nonzero(settled)]
                costs = unigram_costs[words]
            else:
                words, costs = automaton.successors(state, low, high)
            costs = np.where(settled[words], np.inf, costs)
            settled[words] = True
            limit = np.partition(costs, count)[count] if len(costs) > count else np.inf
            cheapest = np.flatnonzero(costs <= limit)
            order = bisect_left(self._last_states, state) + 1
            pairs = zip(costs[cheapest].tolist(), words[cheapest].tolist(), strict=True)
            found += [(backoff + cost, word, order) for cost, word in pairs if cost < math.inf]
            cost, state = automaton.back_off(state)
            backoff += cost
        best = sorted(found)[:count]
        return [Prediction(self.model.vocabulary[word], math.exp(-cost), order) for cost, word, order in best]

    @cached_property
    def _last_states(self) -> list[int]:
        """Of those that remember no word, one word and so on. States are in the order of the arcs that create them."""
        automaton, lasts = self.model.automaton, [0]
        while lasts[-1] < automaton.state_count - 1 and len(lasts) < MAX_ORDER:
            for state in range(lasts[-1], -1, -1):
                words = automaton.successors(state)[0]
                if (last := automaton.step_all(np.full(len(words), state), words)[1].max(initial=0)) > lasts[-1]:
                    break
            lasts.append(int(last))
        return lasts

    @cached_property
    def _by_cost(self) -> np.ndarray:
        return np.argsort(self.model.unigram_costs, kind="stable")


class ChainPredictor:
    """The same for a chain, whose table it agrees with: the words are its symbols, and </s> is the finish."""

    def __init__(self, chain: MarkovChain):
        self.chain = chain

    def predict(self, text: str, count: int = 5) -> list[Prediction]:
        return self._following(text)[:count]

    def complete(self, text: str, count: int = 5) -> list[Prediction]:
        before, typed = split_typed(text)
        return [each for each in self._following(before) if each.word.lower().replace("’", "'").startswith(typed)][
            :count
        ]

    def seems_half_typed(self, text: str) -> bool:
        """Whether it ends in no word of the chain, but in the beginning of one that may stand there."""
        typed = split_typed(text)[1]
        if not (typed and isinstance(self.chain.unit, Words)) or typed in (word.lower() for word in self.chain.symbols):
            return False
        return bool(self.complete(text, 1))

    def _following(self, text: str) -> list[Prediction]:
        chain = self.chain
        context = chain.graph.context(chain.sampler.begin(text)[0])
        following = chain.probabilities(list(context))
        return [Prediction(shown([symbol], chain.unit), p, len(context) + 1) for symbol, p in following.items()]


def split_typed(text: str) -> tuple[str, str]:
    """The text before the letters at its end, and those in lower case."""
    start = len(text)
    while start and (text[start - 1].isalpha() or (text[start - 1] in "'’" and text[start - 2 : start - 1].isalpha())):
        start -= 1
    return text[:start], text[start:].lower().replace("’", "'")
