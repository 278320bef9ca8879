"""Finding the weights that give the fewest word errors on a set of lattices."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import pairwise, product

import numpy as np
from rapidfuzz.distance import Levenshtein

from hierdecode.io.errors import HierdecodeError
from hierdecode.io.progress import with_progress
from hierdecode.io.transcripts import comparable_words
from hierdecode.lattice import _graph
from hierdecode.lattice.canonical import NO_WORD
from hierdecode.lattice.config import Config
from hierdecode.lattice.lattice import Lattice
from hierdecode.lattice.rescorers import Rescorer
from hierdecode.lattice.rescoring import Expansion, expand
from hierdecode.lattice.weights import MAX_WEIGHT, Weights

_MAX_DECODINGS = 3
_INTERPOLATIONS = (1.0, 0.8, 0.6, 0.4, 0.2)
# A point is (log2 of the language weight over the starting one, word penalty over language weight).
_COARSE_OFFSETS = list(product(np.arange(-5, 5.5), np.arange(-9, 7, 3.0)))
_REFINING_STEPS = ((0.5, 1.5), (0.2, 0.6), (0.08, 0.25))
_NEIGHBOURS = list(product(range(-2, 3), repeat=2))


@dataclass(frozen=True)
class Tuned:
    config: Config
    errors: int
    errors_before: int  # with the weights that the lattices carry
    words: int


def tune(lattices: Sequence[Lattice], references: Sequence[str]) -> Tuned:
    """The best language weight and word penalty. Those of the first lattice stay unless others do better."""
    if not lattices or len(lattices) != len(references):
        raise HierdecodeError(f"{len(lattices)} lattices and {len(references)} references; give one of each, or more")
    chain, start = _Chain(lattices, references), lattices[0].weights
    errors_at = cache(chain.errors)
    unit = start.lm_weight or 1.0

    def weights_at(octaves: float, penalty: float) -> Weights:
        lm_weight = min(unit * 2**octaves, MAX_WEIGHT / 100)
        return Weights(float(f"{lm_weight:.3g}"), float(f"{np.clip(penalty, -100, 100) * lm_weight:.3g}"))

    origin = 0.0, start.word_penalty / unit
    point = _best_point([origin, *_COARSE_OFFSETS], origin, lambda point: errors_at(weights_at(*point)))
    for octave_step, penalty_step in with_progress(_REFINING_STEPS, "Tuning"):
        grid = [(point[0] + down * octave_step, point[1] + across * penalty_step) for down, across in _NEIGHBOURS]
        point = _best_point(grid, point, lambda point: errors_at(weights_at(*point)))
    best = min(start, weights_at(*point), key=errors_at)
    return Tuned(Config(best.lm_weight, best.word_penalty), errors_at(best), errors_at(start), chain.words)


def tune_rescoring(expansions: Sequence[Expansion], references: Sequence[str]) -> Tuned:
    """`tune` for a second model, whose share of the language score is searched too if there are old scores."""
    default = expansions[0].interpolation if expansions else 1.0
    has_old_scores = any(expansion.base.language.any() for expansion in expansions)
    shares = dict.fromkeys([default, *_INTERPOLATIONS] if has_old_scores else [default])
    results = {share: tune([expansion.lattice(share) for expansion in expansions], references) for share in shares}
    share = min(results, key=lambda share: results[share].errors)
    best = results[share]
    return Tuned(best.config.overridden(interpolation=share), best.errors, results[default].errors_before, best.words)


def tune_decoding(
    decode: Callable[[Config], Sequence[tuple[Lattice, str]]], start: Config, second_pass: Rescorer | None = None
) -> Tuned:
    """`decode` gives lattices and their references. Weights change the search too, so each proposal is decoded."""
    measured: list[Tuned] = []
    config = start
    for _ in range(_MAX_DECODINGS):
        lattices, references = zip(*decode(config), strict=True)
        config = config.overridden(lattices[0].weights.lm_weight, lattices[0].weights.word_penalty)
        if second_pass is None:
            proposal = tune(lattices, references)
        else:
            expansions = [expand(lattice, second_pass, config) for lattice in with_progress(lattices, "Rescoring")]
            config = config.overridden(interpolation=expansions[0].interpolation)
            proposal = tune_rescoring(expansions, references)
        measured.append(replace(proposal, config=config, errors=proposal.errors_before))
        if proposal.errors == proposal.errors_before:
            break
        config = proposal.config
    return replace(min(measured, key=lambda tuned: tuned.errors), errors_before=measured[0].errors)


def _best_point(
    points: list[tuple[float, float]], centre: tuple[float, float], errors: Callable[[tuple[float, float]], int]
) -> tuple[float, float]:
    """Errors are flat over wide areas; among equals, move least."""
    return min(points, key=lambda point: (errors(point), abs(point[0] - centre[0]) + abs(point[1] - centre[1]) / 3))


class _Chain:
    """All lattices end to end, so that one compiled pass finds every best path."""

    def __init__(self, lattices: Sequence[Lattice], references: Sequence[str]):
        first_nodes = np.cumsum([0, *(lattice.end for lattice in lattices)], dtype=np.int32)
        self.node_count = int(first_nodes[-1]) + 1
        self.first_arcs = np.cumsum([0, *(lattice.arc_count for lattice in lattices)])
        self.source = np.concatenate([each.source + first for each, first in zip(lattices, first_nodes, strict=False)])
        self.target = np.concatenate([each.target + first for each, first in zip(lattices, first_nodes, strict=False)])
        self.word = np.concatenate([lattice.word for lattice in lattices])
        self.is_word = self.word != NO_WORD
        self.acoustic = np.concatenate([lattice.acoustic for lattice in lattices])
        self.language = np.concatenate([lattice.language + lattice.pronunciation for lattice in lattices])
        self.vocabularies = [lattice.words for lattice in lattices]
        self.references = [comparable_words(reference) for reference in references]
        self.words = sum(map(len, self.references))
        self.errors_of = cache(self._count_errors)

    def errors(self, weights: Weights) -> int:
        totals = self.acoustic - weights.word_penalty * self.is_word
        if weights.lm_weight:
            totals += weights.lm_weight * self.language
        path = _graph.best_path(self.source, self.target, totals, self.node_count)
        if path is None:
            raise HierdecodeError("every path of some lattice has a score of -inf; leave it out")
        spoken = path[self.is_word[path]]
        words, bounds = self.word[spoken], np.searchsorted(spoken, self.first_arcs).tolist()
        return sum(
            self.errors_of(index, words[low:high].tobytes()) for index, (low, high) in enumerate(pairwise(bounds))
        )

    def _count_errors(self, index: int, words: bytes) -> int:
        text = " ".join(self.vocabularies[index][word] for word in np.frombuffer(words, np.int32).tolist())
        return Levenshtein.distance(self.references[index], comparable_words(text))
