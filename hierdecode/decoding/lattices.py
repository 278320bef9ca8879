"""The search's word arcs as a Lattice."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from hierdecode.decoding.results import DecodedLattice, DecodedWord
from hierdecode.decoding.words import WordReader
from hierdecode.evidence.scorer import Segment
from hierdecode.lattice.canonical import NO_WORD
from hierdecode.lattice.lattice import Lattice, linear_lattice
from hierdecode.lattice.weights import Weights
from hierdecode.search.search import Span, WordArcs


def lattice_of(
    found: WordArcs | None, segment: Segment, reader: WordReader, weights: Weights, posterior_scale: float
) -> DecodedLattice:
    """With no arcs, a lattice of no words."""
    scorer = reader.scorer
    fields: dict[str, Any] = {
        "weights": weights,
        "time_unit": scorer.time_unit,
        "neural_factor": scorer.defaults.neural_factor,
    }
    if found is None:
        return DecodedLattice(Lattice([], [0], [1], [NO_WORD], [0], [0], times=segment.edges[[0, -1]], **fields), {})
    arcs, steps = found
    worded = arcs["pronunciation"] >= 0
    spans = np.column_stack([arcs["pronunciation"], steps[arcs["source"]], steps[arcs["target"]]])[worded]
    spans[spans[:, 0] != reader.guess, 1:] = 0  # only a guess is spelt by where it lies
    size = len(segment.edges)
    _, firsts, which = np.unique(spans @ np.array([size * size, size, 1]), return_index=True, return_inverse=True)
    read = list(zip(*reader.read(map(Span._make, spans[firsts].tolist()), segment), strict=True))
    word, pronunciation = np.full(len(arcs), NO_WORD), 0 - arcs["overlay"]
    word[worded] = which
    pronunciation[worded] -= np.array([cost for _, cost in read])[which]
    language = -arcs["language"]
    acoustic = weights.word_penalty * worded - arcs["cost"] - weights.lm_weight * (language + pronunciation)
    lattice = Lattice(
        [word.key for word, _ in read],
        *(arcs["source"], arcs["target"], word, acoustic, language, pronunciation),
        times=segment.edges[steps],
        end=len(steps) - 1,
        posterior_scale=posterior_scale,
        **fields,
    )
    # A known word's likeliest pronunciation stands for all that have its spelling.
    return DecodedLattice(lattice, {word.key: word for word, _ in sorted(read, key=_least_typical_first)})


def single_path(words: Sequence[DecodedWord], time_unit: str) -> DecodedLattice:
    """A lattice of these words alone, without scores."""
    times = [*(word.start or 0 for word in words), words[-1].end or 0]
    lattice = linear_lattice([word.key for word in words], times=times, time_unit=time_unit)
    return DecodedLattice(lattice, {word.key: word for word in words})


def end_to_end(parts: Sequence[DecodedLattice]) -> DecodedLattice:
    """One after another, each ending at the node where the next begins."""
    if len(parts) == 1:
        return parts[0]
    whole = Lattice.concatenate([part.lattice for part in parts])
    return DecodedLattice(whole, {key: word for part in parts for key, word in part.words.items()})


def _least_typical_first(read: tuple[DecodedWord, float]) -> tuple[bool, float]:
    return not read[0].guessed, -read[1]
