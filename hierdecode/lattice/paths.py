"""The best path of a lattice, and the next best word sequences."""

import heapq
import math
from collections.abc import Iterator, Sequence
from itertools import count
from typing import Any

import numpy as np

from hierdecode.io.errors import HierdecodeError
from hierdecode.lattice import _graph
from hierdecode.lattice.bare import BareLattice
from hierdecode.lattice.canonical import NO_WORD
from hierdecode.lattice.hypothesis import Hypothesis, Word

_FINISH = -2
# For each node that a word sequence can lead to: its best score there, and the arcs behind it as a linked list.
Frontier = dict[int, tuple[float, Any]]


def impossible(lattice: BareLattice) -> HierdecodeError:
    return HierdecodeError("every path has a score of -inf; rescore with a model that allows one", place=lattice.id)


def best_path(lattice: BareLattice) -> np.ndarray:
    path = _graph.best_path(lattice.source, lattice.target, lattice.totals(), lattice.node_count)
    if path is None:
        raise impossible(lattice)
    return path


def hypothesis_of(lattice: BareLattice, path: np.ndarray | Sequence[int]) -> Hypothesis:
    arcs = np.asarray(path)
    spoken = arcs[lattice.word[arcs] != NO_WORD]
    texts = [lattice.words[index] for index in lattice.word[spoken].tolist()]
    if lattice.times is None:
        words = tuple(map(Word, texts))
    else:
        starts, ends = lattice.times[lattice.source[spoken]], lattice.times[lattice.target[spoken]]
        words = tuple(map(Word, texts, starts.tolist(), ends.tolist()))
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


def distinct_paths(lattice: BareLattice) -> Iterator[np.ndarray]:
    """The best path of each word sequence, best first. The first is `best_path`, even among ties."""

    def spoken(path: np.ndarray) -> bytes:
        words = lattice.word[path]
        return words[words != NO_WORD].tobytes()

    best = best_path(lattice)
    yield best
    best_words = spoken(best)
    yield from (path for path in _PrefixSearch(lattice, lattice.totals()).paths() if spoken(path) != best_words)


def realigned(lattice: BareLattice, paths: Sequence[np.ndarray], totals: np.ndarray) -> list[np.ndarray]:
    """For each path, the one with the same words that is best by other arc scores."""
    return list(map(_PrefixSearch(lattice, totals).best_like, paths))


class _PrefixSearch:
    """A* over word prefixes, which determinises only the part of the lattice that it visits.

    The estimate of the rest is exact, so a prefix that leaves the queue can be finished greedily: every pop gives
    a sentence, however many scores tie.
    """

    def __init__(self, lattice: BareLattice, totals: np.ndarray):
        self.end = lattice.end
        self.rest = _graph.backward(lattice.source, lattice.target, totals, lattice.node_count, lattice.end).tolist()
        self.first = _graph.group_by(lattice.source, lattice.node_count)[1].tolist()
        self.target, self.word, self.total = lattice.target.tolist(), lattice.word.tolist(), totals.tolist()

    def paths(self) -> Iterator[np.ndarray]:
        tickets = count()
        queue: list[tuple[float, int, Frontier, int]] = []
        frontier: Frontier = {0: (0.0, None)}
        while True:
            promises = self._close(frontier)
            word = max(promises, key=promises.__getitem__)
            for other, promise in promises.items():
                if other != word:
                    heapq.heappush(queue, (-promise, next(tickets), frontier, other))
            while word == _FINISH:
                yield self._unwind(frontier[self.end][1])
                if not queue:
                    return
                _, _, frontier, word = heapq.heappop(queue)
            frontier = self._advance(frontier, word)

    def best_like(self, path: np.ndarray) -> np.ndarray:
        frontier: Frontier = {0: (0.0, None)}
        self._close(frontier)
        for arc in path.tolist():
            if self.word[arc] != NO_WORD:
                frontier = self._advance(frontier, self.word[arc])
                self._close(frontier)
        return self._unwind(frontier[self.end][1]) if self.end in frontier else path

    def _close(self, frontier: Frontier) -> dict[int, float]:
        """Extend the frontier over arcs without words. Returns the best total after each next word."""
        target, word, total, rest = self.target, self.word, self.total, self.rest
        promises: dict[int, float] = {}
        waiting = sorted(frontier)
        while waiting:
            node = heapq.heappop(waiting)
            score, trail = frontier[node]
            if node == self.end:
                promises[_FINISH] = score
            for arc in range(self.first[node], self.first[node + 1]):
                goal, reached = target[arc], score + total[arc]
                if word[arc] != NO_WORD:
                    if reached + rest[goal] > promises.get(word[arc], -math.inf):
                        promises[word[arc]] = reached + rest[goal]
                elif goal not in frontier:
                    if reached > -math.inf:
                        frontier[goal] = reached, (arc, trail)
                        heapq.heappush(waiting, goal)
                elif reached > frontier[goal][0]:
                    frontier[goal] = reached, (arc, trail)
        return promises

    def _advance(self, frontier: Frontier, next_word: int) -> Frontier:
        advanced: Frontier = {}
        for node, (score, trail) in frontier.items():
            for arc in range(self.first[node], self.first[node + 1]):
                if self.word[arc] == next_word:
                    goal, reached = self.target[arc], score + self.total[arc]
                    if goal not in advanced or reached > advanced[goal][0]:
                        advanced[goal] = reached, (arc, trail)
        return advanced

    @staticmethod
    def _unwind(trail: Any) -> np.ndarray:
        arcs = []
        while trail:
            arc, trail = trail
            arcs.append(arc)
        return np.array(arcs[::-1])
