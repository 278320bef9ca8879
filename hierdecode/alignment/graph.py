"""The search for a row of links, each of which is said in one of several ways, or passed over."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from hierdecode.language.arc_table import Arc, ArcTable
from hierdecode.language.automaton import NO_STATE
from hierdecode.lattice.weights import Weights
from hierdecode.lexicon.lexicon import Pronunciation
from hierdecode.search.forced import EXTRA_SPEECH, Aligner
from hierdecode.search.graph import UnitLoop


class Way(NamedTuple):
    words: Sequence[Sequence[Pronunciation]]  # each word's variants
    cost: float = 0.0


class GraphWord(NamedTuple):
    link: int  # for extra speech, the link after it
    way: int  # or EXTRA_SPEECH
    word: int


class AlignmentGraph:
    """State i lies before link i, and the last one after them all.

    `skips[i]` has the cost of going on from a later state instead. With `unit_costs`, any sounds may come at each
    state, at its cost in `extra_costs`. They lead to a twin of the state, in which more of them are free.
    """

    def __init__(
        self,
        links: Sequence[Sequence[Way]],
        skips: Sequence[Mapping[int, float]],
        units: int,
        weights: Weights,
        unit_costs: np.ndarray | None = None,
        extra_costs: Sequence[float] = (),
    ):
        self._graph_words = [
            GraphWord(link, number, word)
            for link, ways in enumerate(links)
            for number, way in enumerate(ways)
            for word in range(len(way.words))
        ]
        end, extra = len(self._graph_words), len(self._graph_words) + 1
        openings: list[list[Arc]] = [[] for _ in links] + [[(end, 0.0, len(links))]]
        inner: list[list[Arc]] = []
        for word_id, (link, number, word) in enumerate(self._graph_words):
            way = links[link][number]
            if word:
                inner.append([])
            target = link + 1 if word == len(way.words) - 1 else len(openings) + len(inner)
            (inner[-1] if word else openings[link]).append((word_id, 0.0 if word else way.cost, target))
        arcs = [
            [
                (word, cost + own, to)
                for at, cost in sorted({**row, state: 0.0}.items())
                for word, own, to in openings[at]
            ]
            for state, row in enumerate(skips)
        ] + inner
        backoffs = [NO_STATE] * len(arcs) + list(range(len(extra_costs)))
        for state, cost in enumerate(extra_costs):
            arcs[state].append((extra, cost, len(arcs)))
            arcs.append([(extra, 0.0, len(arcs))])
        words = [links[link][way].words[word] for link, way, word in self._graph_words]
        loop = None if unit_costs is None else UnitLoop(extra, unit_costs)
        self.aligner = Aligner(words, units, weights, loop, ArcTable.from_arcs(arcs, end, extra + 1, backoffs=backoffs))

    def words_at(self, positions: Iterable[int]) -> list[GraphWord]:
        """Where each word of a path lies in the transcript."""
        found, following = [], 0
        for position in positions:
            found.append(
                GraphWord(following, EXTRA_SPEECH, 0) if position == EXTRA_SPEECH else self._graph_words[position]
            )
            following = found[-1].link + (position != EXTRA_SPEECH)
        return found
