"""The search as Python sees it: begin, feed, finish."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from hierdecode.language.automaton import WordAutomaton
from hierdecode.lattice.weights import Weights
from hierdecode.search._network import Network
from hierdecode.search._viterbi import Viterbi
from hierdecode.search.graph import Graph
from hierdecode.search.topology import Topology

BLIND_BEAM = 1.12  # widens the pruning enough to make up for feeding without look-ahead

WordArcs = tuple[np.ndarray, np.ndarray]  # a lattice's arcs, and its nodes' steps


@dataclass(frozen=True)
class Pruning:
    """Beams are in the units of the total score."""

    beam: float = np.inf
    word_beam: float = np.inf  # for word ends, which are many and seldom win from behind
    max_tokens: int = 1_000_000
    lattice_beam: float = np.inf  # if the lattice should hold less than `word_beam` lets through
    cache_bytes: int = 32 << 20  # of the network that is kept; it changes the speed, and no result

    def widened(self, factor: float) -> "Pruning":
        tokens = min(self.max_tokens * min(factor, 100) ** 3, Pruning.max_tokens)
        beams = {name: getattr(self, name) * factor for name in ("beam", "word_beam", "lattice_beam")}
        return replace(self, **beams, max_tokens=max(round(tokens), 20))


EXACT = Pruning(max_tokens=5000)  # for one given sentence, which has fewer states


class Span(NamedTuple):
    """An entry of the graph, and the steps that it read."""

    entry: int
    start: int
    end: int


@dataclass(frozen=True)
class Statistics:
    steps: int = 0
    tokens: int = 0
    most_tokens: int = 0
    word_ends: int = 0

    def __add__(self, other: "Statistics") -> "Statistics":
        most = max(self.most_tokens, other.most_tokens)
        return Statistics(self.steps + other.steps, self.tokens + other.tokens, most, self.word_ends + other.word_ends)


@dataclass(frozen=True, eq=False)
class Outcome:
    cost: float
    words: list[Span]
    moves: np.ndarray  # records of time, state, column and unit; empty unless asked for
    complete: bool  # if not, the input stopped where no sentence can, and this is the best beginning of one
    statistics: Statistics
    history: int  # the word automaton's state after the last word
    language_cost: float  # what the word automaton charged for the words
    end_cost: float  # and for ending there

    @property
    def columns(self) -> np.ndarray:
        """The column that each step was read as."""
        return self.moves["column"][self.moves["column"] >= 0]


class Search:
    """Decodes one utterance at a time, and gets faster as it goes. Each thread needs its own."""

    def __init__(self, graph: Graph, automaton: WordAutomaton, weights: Weights, after_unlisted: int = 0):
        self.graph, self.weights, self._start = graph, weights, automaton.start
        network = Network(graph, automaton, weights.lm_weight, weights.word_penalty, after_unlisted)
        self._viterbi = Viterbi(network)
        self.history = self._start  # the word automaton's state when the utterance began
        self._finals: list[tuple[float, int, int]] = []

    def run(self, topology: Topology, pruning: Pruning, cost_blocks: Iterable[np.ndarray], **records: Any) -> Outcome:
        self.begin(topology, pruning, **records)
        for costs in cost_blocks:
            self.feed(costs, look_ahead=True)
        return self.finish()

    def begin(
        self,
        topology: Topology,
        pruning: Pruning,
        lattice: bool = False,
        moves: bool = False,
        history: int | None = None,
    ) -> None:
        """`history` is the word automaton's state, if not that of a sentence's start."""
        self.history = history = self._start if history is None else history
        self._finals = []
        self._viterbi.network.tidy(pruning.cache_bytes)
        self._viterbi.begin(topology, pruning.beam, pruning.word_beam, pruning.max_tokens, lattice, moves, history)

    def feed(self, costs: np.ndarray, look_ahead: bool = False) -> None:
        """Read `costs[steps, columns]`: negative natural logs, infinite where a column is impossible.

        With `look_ahead`, pruning uses the later of these steps. That is quicker, but depends on where blocks are cut.
        """
        costs = np.ascontiguousarray(costs, np.float32)
        if not costs.min(initial=0) > -1e20:
            raise ValueError("a cost is NaN or minus infinity")
        self._viterbi.feed(costs, look_ahead)

    def partial(self) -> tuple[list[Span], int]:
        """The best words so far, and how many of them no later evidence can change."""
        leader = self._viterbi.leader()
        if leader is None:
            return [], 0
        return self._words(leader[1]), len(self._words(self._viterbi.settled_trace()))

    @property
    def pause_steps(self) -> int:
        """For how long the best hypothesis has been between words."""
        leader = self._viterbi.leader()
        return leader[3] if leader else 0

    def finish(self, end_limit: float = np.inf) -> Outcome:
        """`end_limit` caps the cost of the sentence's end, where it may in truth go on."""
        viterbi = self._viterbi
        viterbi.network.end_limit = end_limit
        self._finals = viterbi.finish()
        complete = bool(self._finals)
        if not complete:
            self._finals = [(viterbi.leader() or (0.0, 0, 0))[:3]]
        cost, trace, move = min(self._finals)
        statistics = Statistics(viterbi.time, viterbi.token_count, viterbi.most_tokens, viterbi.word_count)
        moves, (history, language, end) = viterbi.backpointers.moves_to(move), viterbi.language_of(trace)
        return Outcome(cost, self._words(trace), moves, complete, statistics, history, language, end if complete else 0)

    def word_arcs(self, beam: float) -> WordArcs:
        """If `begin` asked for a lattice. Before `finish`, it leads to the words that live hypotheses have ended."""
        from hierdecode.search._lattice_builder import build_lattice

        finals = (
            self._finals
            or {trace: (cost, trace, move) for cost, trace, move in sorted(self._viterbi.live())[::-1]}.values()
        )
        return build_lattice(self._viterbi.backpointers, self._viterbi.network, list(finals) or [(0.0, 0, 0)], beam)

    def _words(self, trace: int) -> list[Span]:
        return [Span(*word) for word in self._viterbi.backpointers.words_to(trace)]
