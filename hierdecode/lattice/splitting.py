"""Splitting the words of a lattice, so that "42" or "worn-out" can be compared with the words that are said."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain

import numpy as np

from hierdecode.lattice import _graph
from hierdecode.lattice.canonical import NO_WORD
from hierdecode.lattice.data import AnyLattice, LatticeData


def split_words(lattice: AnyLattice, parts: Sequence[Sequence[str]]) -> AnyLattice:
    """With each word replaced by its parts, if any. The first has the scores, and they share its time evenly."""
    if all(len(each) == 1 and each[0] == word for each, word in zip(parts, lattice.words, strict=True)):
        return lattice
    numbers = iter(range(sum(map(len, parts))))
    source, target, word, arc, part = one_label_an_arc(lattice, [[next(numbers) for _ in each] for each in parts])
    is_first = part == 0
    scores = {name: np.where(is_first, getattr(lattice, name)[arc], 0) for name in ("language", "pronunciation")}
    # The parts of a word pay one word penalty between them.
    refund = lattice.weights.word_penalty * ((word != NO_WORD) * 1.0 - (is_first & (lattice.word[arc] != NO_WORD)))
    times = None
    if lattice.times is not None:
        start, end = lattice.times[[lattice.source[arc], lattice.target[arc]]]
        times = np.full(target.max() + 1, lattice.times[0])
        times[target] = start + (end - start) * (part + 1) / np.bincount(arc)[arc]
    acoustic = np.where(is_first, lattice.acoustic[arc], 0) + refund
    arcs = {"source": source, "target": target, "word": word, "acoustic": acoustic, **scores}
    return replace(lattice, words=tuple(chain.from_iterable(parts)), **arcs, times=times, end=int(target.max()))


def one_label_an_arc(lattice: LatticeData, labels: Sequence[Sequence[int]]) -> list[np.ndarray]:
    """A word with several labels becomes a row of arcs. Gives sources, targets, labels, old arcs and places in rows."""
    labels = [each or [NO_WORD] for each in [*labels, []]]
    sizes = np.array([len(each) for each in labels])
    arc = np.repeat(np.arange(lattice.arc_count), sizes[lattice.word])
    place = np.arange(len(arc)) - np.searchsorted(arc, arc)
    label = np.concatenate(labels)[(np.cumsum(sizes) - sizes)[lattice.word[arc]] + place]
    # A row's inner nodes are numbered just after its source, so that arcs still lead upwards.
    nodes, origin, is_inner = np.arange(lattice.node_count), lattice.source[arc], place > 0
    renumbered = nodes + np.searchsorted(origin[is_inner], nodes)
    source = np.where(is_inner, origin + np.cumsum(is_inner), renumbered[origin]).astype(np.int32)
    target = np.where(np.roll(is_inner, -1), np.roll(source, -1), renumbered[lattice.target[arc]])
    order, _ = _graph.group_by(source, int(renumbered[-1]))
    return [column[order].astype(np.int32) for column in (source, target, label, arc, place)]
