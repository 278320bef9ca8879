"""The best path of a lattice, and the next best word sequences."""

from collections.abc import Iterator, Sequence
from itertools import filterfalse

import numpy as np

from hierdecode.io.errors import HierdecodeError
from hierdecode.lattice import _graph
from hierdecode.lattice._prefixes import PrefixSearch
from hierdecode.lattice.canonical import NO_WORD
from hierdecode.lattice.data import LatticeData
from hierdecode.lattice.hypothesis import Hypothesis, Word


def impossible(lattice: LatticeData) -> HierdecodeError:
    return HierdecodeError("every path has a score of -inf; rescore with a model that allows one", place=lattice.id)


def best_path(lattice: LatticeData) -> np.ndarray:
    path = _graph.best_path(lattice.source, lattice.target, lattice.totals(), lattice.node_count)
    if path is None:
        raise impossible(lattice)
    return path


def text_of(lattice: LatticeData, arcs: np.ndarray) -> str:
    return " ".join([lattice.words[word] for word in lattice.word.take(arcs).tolist() if word != NO_WORD])


def hypotheses(lattice: LatticeData) -> Iterator[Hypothesis]:
    """Of `distinct_paths`. They share their words, which on long lattices are most of the work."""
    known: dict[int, Word] = {}
    return (hypothesis_of(lattice, path, known) for path in distinct_paths(lattice))


def hypothesis_of(lattice: LatticeData, arcs: np.ndarray, known: dict[int, Word] | None = None) -> Hypothesis:
    """`known` holds words by their arcs, and gains this path's."""
    known = {} if known is None else known
    spoken = arcs[lattice.word[arcs] != NO_WORD].tolist()
    new = list(filterfalse(known.__contains__, spoken))
    texts = [lattice.words[index] for index in lattice.word[new].tolist()]
    times = (
        []
        if lattice.times is None
        else [lattice.times[ends[new]].tolist() for ends in (lattice.source, lattice.target)]
    )
    known.update(zip(new, map(Word, texts, *times), strict=True))
    words = tuple(map(known.__getitem__, spoken))
    acoustic, pronunciation, language = (
        float(column[arcs].sum()) for column in (lattice.acoustic, lattice.pronunciation, lattice.language)
    )
    weights = lattice.weights
    weighted = weights.lm_weight * (language + pronunciation) if weights.lm_weight else 0
    return Hypothesis(words, acoustic, pronunciation, language, acoustic + weighted - weights.word_penalty * len(words))


def parallel_paths(lengths: Sequence[int]) -> tuple[np.ndarray, np.ndarray]:
    """Sources and targets of paths with these numbers of arcs, which share only their first and last node."""
    last_arcs = np.cumsum(lengths) - 1
    source = np.arange(last_arcs[-1] + 1) - np.repeat(np.arange(len(lengths)), lengths)
    target = source + 1
    source[last_arcs + 1 - lengths] = 0
    target[last_arcs] = target[-1]
    return source, target


def distinct_paths(lattice: LatticeData) -> Iterator[np.ndarray]:
    """The best path of each word sequence, best first. The first is `best_path`, even among ties."""

    def spoken(path: np.ndarray) -> bytes:
        words = lattice.word[path]
        return words[words != NO_WORD].tobytes()

    best = best_path(lattice)
    yield best
    best_words = spoken(best)
    yield from (path for path in _prefix_search(lattice, lattice.totals()) if spoken(path) != best_words)


def realigned(lattice: LatticeData, paths: Sequence[np.ndarray], totals: np.ndarray) -> list[np.ndarray]:
    """For each path, the one with the same words that is best by other arc scores."""
    search = _prefix_search(lattice, totals)
    return [path if (best := search.best_like(path.astype(np.intp))) is None else best for path in paths]


def _prefix_search(lattice: LatticeData, totals: np.ndarray) -> PrefixSearch:
    return PrefixSearch(lattice.source, lattice.target, lattice.word, totals, lattice.end, len(lattice.words))
