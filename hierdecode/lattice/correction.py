"""Exact language scores for a lattice that was found with a stand-in for its model."""

from dataclasses import replace
from typing import Any

import numpy as np

from hierdecode.language.ngram.model import LanguageModel
from hierdecode.lattice.bare import AnyLattice
from hierdecode.lattice.canonical import MAX_ARCS
from hierdecode.lattice.posteriors import pruned
from hierdecode.lattice.rescoring import split_nodes
from hierdecode.text.markers import SENTENCE_END

_BEAM = 10.0  # in natural logs of the language model; the correction seldom makes up more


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
