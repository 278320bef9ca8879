"""Static interpolation: several n-gram models become one that has the n-grams of all."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from hierdecode.language.arc_table import ArcTable
from hierdecode.language.ngram.linking import build_automaton, ngrams_of
from hierdecode.language.ngram.ngrams import Ngrams

_FITTING_ROUNDS = 200
_LEAST_FITTED_WEIGHT = 0.001  # so that a model which the sample had no use for keeps its words


@dataclass(frozen=True, eq=False)
class Component:
    automaton: ArcTable
    weight: float
    new_ids: np.ndarray  # int32: each of its symbols' id in the mixture
    unknown: int  # its symbol that stands, in a history, for those it lacks


def interpolate(
    components: Sequence[Component], symbol_count: int, start: int, end: int, history_weight: float = 0
) -> ArcTable:
    """Each listed n-gram gets the weighted mean of the models' probabilities; back-off weights share out the rest.

    A model gives no probability to a symbol it lacks. With a `history_weight` above 0, a model's weight after a
    history grows with the probability that it gives the history, to that power: at 1 this is Bayes' rule.
    """
    ngrams = Ngrams.union([(ngrams_of(part.automaton), part.new_ids) for part in components], symbol_count)[0]
    contexts = ngrams.spans[-1].start
    mixed, total_weight = np.zeros(len(ngrams), np.float32), np.zeros(contexts + 1, np.float32)
    exponent = math.frexp(max(part.weight for part in components))[1]  # brings weights within float32, exactly
    for part in components:
        costs = _costs_in(part, ngrams)
        weight = math.ldexp(part.weight, -exponent)
        weights = np.full(contexts + 1, weight, np.float32)  # after each context; the last is the empty one
        if history_weight:
            history_costs = costs.copy()
            history_costs[start] = 0
            weights[:-1] *= np.exp(-history_weight * np.minimum(ngrams.along_paths(history_costs)[:contexts], 60))
        total_weight += weights
        np.exp(np.negative(costs, out=costs), out=costs)
        mixed += np.multiply(costs, weights[ngrams.context], out=costs)
    mixed /= total_weight[ngrams.context]
    with np.errstate(divide="ignore"):
        return build_automaton(ngrams, -np.log(mixed), start, end)


def fit_weights(probabilities: np.ndarray) -> tuple[float, ...]:
    """By expectation-maximisation, from `probabilities[model, word]`. Words that no model has do not count."""
    probabilities = probabilities[:, probabilities.any(axis=0)]
    weights = np.full(len(probabilities), 1 / len(probabilities))
    for _ in range(_FITTING_ROUNDS):
        before, weights = weights, weights * (probabilities / (weights @ probabilities)).mean(axis=1)
        if np.abs(weights - before).max() < 1e-5:
            break
    return tuple(weights.clip(_LEAST_FITTED_WEIGHT).round(3).tolist())


def _costs_in(part: Component, ngrams: Ngrams) -> np.ndarray:
    own_ids = np.full(ngrams.symbol_count, part.unknown, np.int32)
    own_ids[part.new_ids] = np.arange(len(part.new_ids))
    costs, states = np.empty(len(ngrams), np.float32), np.zeros(len(ngrams) + 1, np.int32)
    for span in ngrams.spans:  # the extra last state is that of the empty context
        costs[span], states[span] = part.automaton.step_all(states[ngrams.context[span]], own_ids[ngrams.symbol[span]])
    if len(part.new_ids) < ngrams.symbol_count:
        lacking = np.ones(ngrams.symbol_count, bool)
        lacking[part.new_ids] = False
        costs[lacking[ngrams.symbol]] = np.inf
    return costs
