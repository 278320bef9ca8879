"""The search's word arcs as a Lattice."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from hierdecode.decoding.results import DecodedWord, Rivalry
from hierdecode.evidence.scorer import Segment
from hierdecode.lattice.canonical import NO_WORD
from hierdecode.lattice.lattice import Lattice
from hierdecode.search.search import Search, Span

if TYPE_CHECKING:
    from hierdecode.decoding.recognition import Recogniser


def rivalry_of(recogniser: "Recogniser", search: Search | None, segment: Segment) -> Rivalry:
    """With no search, a lattice of no words."""
    weights, unit = recogniser.weights, recogniser.scorer.time_unit
    if search is None:
        times = segment.edges[[0, -1]]
        return Rivalry(Lattice([], [0], [1], [NO_WORD], [0], [0], times=times, weights=weights, time_unit=unit), {})
    arcs, steps = search.word_arcs(recogniser.pruning.word_beam)
    worded = arcs["entry"] >= 0
    spans = np.column_stack([arcs["entry"], steps[arcs["source"]], steps[arcs["target"]]])[worded]
    spans[spans[:, 0] != len(recogniser.words.rows), 1:] = 0  # only a guess is spelt by where it lies
    size = len(segment.edges)
    _, firsts, which = np.unique(spans @ np.array([size * size, size, 1]), return_index=True, return_inverse=True)
    read = [recogniser.read_word(Span(*span), segment) for span in spans[firsts].tolist()]
    word, pronunciation = np.full(len(arcs), NO_WORD), np.zeros(len(arcs))
    word[worded], pronunciation[worded] = which, -np.array([cost for _, cost in read])[which]
    language = -arcs["language"]
    acoustic = weights.word_penalty * worded - arcs["cost"] - weights.lm_weight * (language + pronunciation)
    lattice = Lattice(
        [found.text for found, _ in read],
        *(arcs["source"], arcs["target"], word, acoustic, language, pronunciation),
        times=segment.edges[steps],
        end=len(steps) - 1,
        weights=weights,
        time_unit=unit,
        posterior_scale=recogniser.posterior_scale,
    )
    # A known word's likeliest pronunciation stands for all that have its spelling.
    return Rivalry(lattice, {found.text: found for found, _ in sorted(read, key=_least_typical_first)})


def end_to_end(parts: Sequence[Rivalry]) -> Rivalry:
    """One after another, each ending at the node where the next begins."""
    if len(parts) == 1:
        return parts[0]
    lattices = [part.lattice for part in parts]
    first_nodes = np.cumsum([0, *(lattice.end for lattice in lattices)])
    first_words = np.cumsum([0, *(len(lattice.words) for lattice in lattices)])
    columns = [
        (
            lattice.source + nodes,
            lattice.target + nodes,
            np.where(lattice.word == NO_WORD, NO_WORD, lattice.word + words),
            *(lattice.acoustic, lattice.language, lattice.pronunciation),
            np.asarray(lattice.times)[: None if lattice is lattices[-1] else -1],
        )
        for lattice, nodes, words in zip(lattices, first_nodes, first_words, strict=False)
    ]
    source, target, word, acoustic, language, pronunciation, times = map(np.concatenate, zip(*columns, strict=True))
    whole = Lattice(
        [text for lattice in lattices for text in lattice.words],
        *(source, target, word, acoustic, language, pronunciation, times),
        end=int(first_nodes[-1]),
        weights=lattices[0].weights,
        time_unit=lattices[0].time_unit,
        posterior_scale=max(lattices, key=lambda lattice: lattice.arc_count).posterior_scale,
    )
    return Rivalry(whole, {text: word for part in parts for text, word in part.words.items()})


def _least_typical_first(read: tuple[DecodedWord, float]) -> tuple[bool, float]:
    return not read[0].guessed, -read[1]
