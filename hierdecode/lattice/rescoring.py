"""Giving a lattice the scores of another language model."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any, Generic

import numpy as np

from hierdecode.io.errors import HierdecodeError
from hierdecode.language.ngram.model import LanguageModel
from hierdecode.lattice import _graph, _split
from hierdecode.lattice.canonical import MAX_ARCS, NO_WORD
from hierdecode.lattice.data import AnyLattice, LatticeData
from hierdecode.lattice.paths import distinct_paths, parallel_paths, realigned, text_of
from hierdecode.lattice.posteriors import pruned
from hierdecode.lattice.rescorers import WordModel
from hierdecode.lattice.steppers import checked_score, ngram_stepper, plugin_stepper
from hierdecode.lattice.weights import Config, Weights
from hierdecode.text.words import SENTENCE_END

RARE_COST = 14.0  # a word that costs more is rare, and the second pass must not talk it out of the sentence

_BEAM = 10.0  # in natural logs of the language model; the correction seldom makes up more


@dataclass(frozen=True)
class Expansion(Generic[AnyLattice]):
    """A graph in which each arc copies an arc of `base` and has one score from the new model.

    The model's work is done once; tuning then tries many interpolations on it.
    """

    base: AnyLattice
    weights: Weights
    interpolation: float
    source: np.ndarray
    target: np.ndarray
    original_arc: np.ndarray
    original_node: np.ndarray
    score: np.ndarray

    def lattice(self, interpolation: float | None = None) -> AnyLattice:
        share = self.interpolation if interpolation is None else interpolation
        if share == 1:
            return self._copy(language=self.score)
        return self._copy(language=_part(share, self.score) + (1 - share) * self.base.language[self.original_arc])

    def with_rest_kept(self) -> AnyLattice:
        """The model's scores as the language scores; what else those held moves to the pronunciation scores."""
        rest = (self.base.pronunciation + self.base.language)[self.original_arc] - self.score
        return self._copy(language=self.score, pronunciation=rest)

    def _copy(self, **columns: Any) -> AnyLattice:
        base, end = self.base, len(self.original_node) - 1
        source = self.source.astype(np.int32)
        order, first = _graph.group_by(source, end)
        arcs = self.original_arc.take(order)
        fields = {name: column.take(order) for name, column in columns.items()}
        fields.update(source=source.take(order), target=self.target.take(order).astype(np.int32, copy=False))
        fields.update(word=base.word.take(arcs), acoustic=base.acoustic.take(arcs))
        fields.setdefault("pronunciation", base.pronunciation.take(arcs))
        fields.update(times=None if base.times is None else base.times.take(self.original_node), end=end)
        fields.update(weights=self.weights, rescoring_weights=None)
        # With no dead end and no arc lost there is nothing to trim, and checking would double the time.
        is_whole = np.count_nonzero(first[1:] - first[:-1]) == end
        is_whole = is_whole and np.count_nonzero(np.bincount(arcs)) == base.arc_count
        return base._unchecked(**fields) if is_whole else replace(base, **fields)


def for_neural_model(lattice: AnyLattice) -> AnyLattice:
    """With its weights times its neural factor. Posteriors get no sharper for that, and rare words no costlier."""
    factor = lattice.neural_factor
    excess = np.nan_to_num(-lattice.language - lattice.pronunciation - RARE_COST, posinf=0).clip(0)
    pronunciation = lattice.pronunciation + (1 - 1 / factor) * excess * (lattice.word != NO_WORD)
    weights = Weights(factor * lattice.weights.lm_weight, factor * lattice.weights.word_penalty)
    return lattice._unchecked(
        weights=weights,
        pronunciation=pronunciation,
        posterior_scale=lattice.posterior_scale and lattice.posterior_scale / factor,
        neural_factor=1.0,
    )


def weights_for(lattice: LatticeData, config: Config) -> Weights:
    weights = lattice.rescoring_weights or lattice.weights
    if lattice.rescoring_weights and weights.lm_weight and config.lm_weight is not None:
        # This default penalty belongs with the model's cost per word, so it follows the model's weight.
        weights = Weights(config.lm_weight, weights.word_penalty * config.lm_weight / weights.lm_weight)
    return weights.overridden(config.lm_weight, config.word_penalty)


def _part(share: float, scores: np.ndarray) -> np.ndarray:
    return share * scores if share else np.zeros(len(scores))  # zero times minus infinity is NaN


def totals_without_model(lattice: LatticeData, weights: Weights, share: float) -> np.ndarray:
    kept = _part(weights.lm_weight, lattice.pronunciation + _part(1 - share, lattice.language))
    return lattice.acoustic + kept - weights.word_penalty * (lattice.word != NO_WORD)


def _too_large(lattice: LatticeData, max_arcs: int, remedy: str) -> HierdecodeError:
    return HierdecodeError(f"rescoring needs over {max_arcs:,} arcs; {remedy}", place=lattice.id)


def split_nodes(
    lattice: AnyLattice,
    model: LanguageModel | WordModel,
    weights: Weights,
    share: float,
    beam: float | None,
    max_arcs: int,
    spelt: set[str],
) -> Expansion[AnyLattice]:
    """A copy of each node for each of the model's states in which it is reached."""
    model = model.exact if isinstance(model, LanguageModel) and model.exact else model
    stepper = (
        ngram_stepper(lattice, model, spelt) if isinstance(model, LanguageModel) else plugin_stepper(lattice, model)
    )
    entering, first_entering = _graph.group_by(lattice.target, lattice.node_count)
    split = _split.split_nodes(
        lattice.source,
        lattice.word,
        entering,
        first_entering,
        len(lattice.words),
        stepper,
        lattice.acoustic if beam is None else totals_without_model(lattice, weights, share),  # only a beam reads them
        weights.lm_weight * share,
        math.inf if beam is None else beam,
        max_arcs,
    )
    if split is None:
        raise _too_large(lattice, max_arcs, "set a beam or narrow it, or prune the lattice")
    arcs, nodes = split
    if nodes[-1] != lattice.end:
        raise HierdecodeError("the model gives every path a score of -inf; let it allow one", place=lattice.id)
    return Expansion(lattice, weights, share, arcs["source"], arcs["target"], arcs["original"], nodes, arcs["score"])


def best_sentences(lattice: LatticeData, count: int, max_arcs: int) -> tuple[list[np.ndarray], list[str]]:
    """Their paths and their texts."""
    paths, size = [], 0
    for path in islice(distinct_paths(lattice), count):
        paths.append(path)
        if (size := size + len(path)) > max_arcs:
            raise _too_large(lattice, max_arcs, "rescore fewer sentences")
    return paths, [text_of(lattice, path) for path in paths]


def checked_scores(scores: Iterable[float], sentences: int) -> list[float]:
    checked = list(map(checked_score, scores))
    if len(checked) != sentences:
        raise HierdecodeError(f"the model gave {len(checked)} scores for {sentences} sentences; give one for each")
    return checked


def with_sentence_scores(
    lattice: AnyLattice, paths: list[np.ndarray], scores: Iterable[float], weights: Weights, share: float
) -> Expansion[AnyLattice]:
    """Only these paths, side by side."""
    scores = checked_scores(scores, len(paths))
    paths = realigned(lattice, paths, totals_without_model(lattice, weights, share))
    source, target = parallel_paths([len(path) for path in paths])
    original_arc, score = np.concatenate(paths), np.zeros(len(source))
    score[target == target[-1]] = scores
    original_node = np.zeros(target[-1] + 1, int)
    original_node[target] = lattice.target[original_arc]
    return Expansion(lattice, weights, share, source, target, original_arc, original_node, score)


class _Difference:
    """What the exact model adds to the automaton's score. The prices of words that both lack then stay as they were."""

    def __init__(self, model: LanguageModel):
        assert model.exact
        self._model, self._exact = model, model.exact
        self._ids: dict[str, int] = {}

    def start(self) -> tuple[Any, int]:
        return self._exact.start(), self._model.automaton.start

    def step(self, state: tuple[Any, int], word: str) -> tuple[float, tuple[Any, int]]:
        if word not in self._ids:
            (self._ids[word],) = self._model.word_ids([word])
        score, exact_state = self._exact.step(state[0], word)
        cost, rough_state = self._model.automaton.step(state[1], self._ids[word])
        return score + cost, (exact_state, rough_state)

    def finish(self, state: tuple[Any, int]) -> float:
        return self.step(state, SENTENCE_END)[0]


def corrected(lattice: AnyLattice, model: LanguageModel) -> AnyLattice:
    """The lattice as a search with `model.exact` would have scored it."""
    beam = _BEAM * max(lattice.weights.lm_weight, 1)
    lattice = pruned(lattice, beam)
    kept = replace(
        lattice, pronunciation=lattice.pronunciation + lattice.language, language=np.zeros(lattice.arc_count)
    )
    split = split_nodes(kept, _Difference(model), lattice.weights, 1, beam, MAX_ARCS, set())
    exact = replace(split, base=lattice, score=split.score + lattice.language[split.original_arc]).lattice()
    return replace(exact, rescoring_weights=lattice.rescoring_weights)
