"""Training with all its options, and choosing the order by held-out perplexity."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from hierdecode.io.errors import HierdecodeError
from hierdecode.language.ngram.corpus import Corpus
from hierdecode.language.ngram.model import LanguageModel
from hierdecode.language.ngram.training import choose_vocabulary, estimate
from hierdecode.language.written.model import WrittenModel

TRIED_ORDERS = range(1, 7)
_HELD_OUT_EVERY = 10


class Trial(NamedTuple):
    order: int
    ngrams: int
    size_in_bytes: int
    train_perplexity: float
    held_out_perplexity: float  # of the words that the training part has


@dataclass(frozen=True)
class Recipe:
    groups: Sequence[tuple[Corpus, float]]  # each with its weight
    min_count: int = 1
    max_bytes: int | None = None
    language: str | None = None
    written: tuple[WrittenModel, ...] = ()

    def train(self, order: int) -> LanguageModel:
        vocabulary = choose_vocabulary([corpus for corpus, _ in self.groups], self.min_count)
        automaton = estimate(self.groups, vocabulary, order)
        model = LanguageModel(vocabulary, automaton, order, self.language, written=self.written)
        return model if self.max_bytes is None else model.pruned(self.max_bytes)

    def try_orders(self) -> Iterator[Trial]:
        """Train without every tenth sentence and measure on those, until a higher order no longer does better."""
        if min(corpus.sentence_count for corpus, _ in self.groups) < 2:
            raise HierdecodeError("one sentence leaves none to hold out; give more text, or a number for --order")
        parts = [corpus.split(min(_HELD_OUT_EVERY, corpus.sentence_count)) for corpus, _ in self.groups]
        weights = [weight for _, weight in self.groups]
        train, held_out = zip(*parts, strict=True)
        recipe = replace(self, groups=list(zip(train, weights, strict=True)))
        trials: list[Trial] = []
        for order in TRIED_ORDERS:
            model = recipe.train(order)
            perplexities = (_perplexity(model, corpora, weights) for corpora in (train, held_out))
            trials.append(Trial(order, model.automaton.arc_count, model.size_in_bytes, *perplexities))
            yield trials[-1]
            if order - best_order(trials) >= 2:
                return


def best_order(trials: Sequence[Trial]) -> int:
    return min(trials, key=lambda trial: round(trial.held_out_perplexity, 1)).order


def _perplexity(model: LanguageModel, corpora: Sequence[Corpus], weights: Sequence[float]) -> float:
    """The geometric mean over the groups, by their weights."""
    shares = (weight / sum(weights) for weight in weights)
    return math.prod(
        model.perplexity(corpus).known_perplexity ** share for corpus, share in zip(corpora, shares, strict=True)
    )
