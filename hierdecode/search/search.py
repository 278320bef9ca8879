"""The search as Python sees it: begin, feed, finish."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from hierdecode.language.automaton import UNLISTED, WordAutomaton
from hierdecode.lattice.weights import Weights
from hierdecode.search._network import Network
from hierdecode.search._viterbi import Viterbi
from hierdecode.search.graph import Graph
from hierdecode.search.overlay import Overlay
from hierdecode.search.pruning import Pruning
from hierdecode.search.topology import Topology

WordArcs = tuple[np.ndarray, np.ndarray]  # a lattice's arcs, and its nodes' steps
LIVE_TOKEN = np.dtype(
    [("pruning_cost", "f8"), ("cost", "f8"), ("is_overlay", "?")]
    + [(name, "i4") for name in ("tree_node", "history", "overlay_state")]
)


class Span(NamedTuple):
    """A word, and the steps that it read."""

    pronunciation: int  # numbered through those of the graph, its loop, and those of the overlay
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
    alignment: np.ndarray  # the FRAME records of the arcs taken; empty unless asked for
    complete: bool  # if not, the input stopped where no sentence can, and this is the best beginning of one
    statistics: Statistics
    history: int  # the word automaton's state after the last word
    language_cost: float  # what the word automaton charged for the words
    end_cost: float  # and for ending there
    overlay_cost: float  # all that the overlay charged
    word_costs: list[tuple[float, float, float]]  # the path's at each word's end; the word's language and overlay costs

    def has_word_costing(self, cost: float) -> bool:
        """Whether the path's cost rises by at least so much over one word, or after the last."""
        if cost > self.cost:
            return False
        ends = [0, *(at_end for at_end, _, _ in self.word_costs), self.cost]
        return any(later - earlier >= cost for earlier, later in pairwise(ends))

    @property
    def columns(self) -> np.ndarray:
        """The column that each step was read as."""
        return self.alignment["column"][~self.alignment["is_deletion"]]


class Search:
    """Decodes one utterance at a time, and gets faster as it goes. Each thread needs its own."""

    def __init__(self, graph: Graph, automaton: WordAutomaton, weights: Weights, unknown_word: int = UNLISTED):
        """The graph's UNLISTED words are priced as `unknown_word`, and are impossible without one."""
        self.graph, self.weights, self._start = graph, weights, automaton.start
        self._viterbi = Viterbi(Network(graph, automaton, weights.lm_weight, weights.word_penalty, unknown_word))
        self._finals: list[tuple[float, int, int]] = []

    def run(self, topology: Topology, pruning: Pruning, cost_blocks: Iterable[np.ndarray], **options: Any) -> Outcome:
        self.begin(topology, pruning, **options)
        return self.read_all(cost_blocks)

    def read_all(self, cost_blocks: Iterable[np.ndarray]) -> Outcome:
        """Feed and finish. Pruning uses the later steps of each block, which is quicker than `feed`."""
        for costs in cost_blocks:
            self._viterbi.feed(np.ascontiguousarray(costs, np.float32), look_ahead=True)
        return self.finish()

    def begin(
        self,
        topology: Topology,
        pruning: Pruning,
        lattice: bool = False,
        alignment: bool = False,
        history: int | None = None,
        overlay: Overlay | None = None,
        may_guess: bool = True,
        before_guesses: Iterable[int] = (),
    ) -> None:
        """`history` is the word automaton's state, if not that of a sentence's start. `may_guess` opens the loop.

        After the automaton's states in `before_guesses`, the topology takes any word for a guess.
        """
        history, self._finals = self._start if history is None else history, []
        self._viterbi.begin(topology, overlay, pruning, history, may_guess, set(before_guesses), lattice, alignment)

    def feed(self, costs: np.ndarray) -> None:
        """Read `costs[steps, columns]`: negative natural logs, infinite where a column is impossible.

        The result does not depend on where the steps are cut into blocks.
        """
        self._viterbi.feed(np.ascontiguousarray(costs, np.float32), look_ahead=False)

    def partial(self) -> tuple[list[Span], int]:
        """The best words so far, and how many of them no later evidence can change."""
        leader = self._viterbi.leader()
        if leader is None:
            return [], 0
        return self._words(leader[1]), len(self._words(self._viterbi.settled_backpointer()))

    def live_tokens(self) -> np.ndarray:
        """Where each hypothesis stands in its tree of words. Its `cost` has nothing yet of the word in progress."""
        return np.array(self._viterbi.live_tokens(), LIVE_TOKEN)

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
        cost, last_word, last_frame = min(self._finals)
        words, alignment = self._words(last_word), viterbi.backpointers.frames_to(last_frame)
        statistics = Statistics(*viterbi.statistics())
        history, word_costs, ending = viterbi.costs_to(last_word)
        _, language, overlay = map(sum, zip((0, 0, 0), *word_costs, strict=True))
        end, end_overlay = ending if complete else (0, 0)
        costs = (language, end, overlay + end_overlay, word_costs)
        return Outcome(cost, words, alignment, complete, statistics, history, *costs)

    def endings(self) -> dict[int, tuple[float, list[Span]]]:
        """After a complete `finish`, the best cost and words for each state of the word automaton that may end."""
        by_state = {self._viterbi.costs_to(last)[0]: (cost, last) for cost, last, _ in sorted(self._finals)[::-1]}
        return {state: (cost, self._words(last)) for state, (cost, last) in by_state.items()}

    def word_arcs(self, beam: float) -> WordArcs:
        """If `begin` asked for a lattice. Before `finish`, it leads to the words that live hypotheses have ended."""
        from hierdecode.search._lattice_builder import build_lattice

        finals = self._finals or {final[1]: final for final in sorted(self._viterbi.live())[::-1]}.values()
        return build_lattice(self._viterbi.backpointers, self._viterbi.network, list(finals) or [(0.0, 0, 0)], beam)

    def _words(self, word_backpointer: int) -> list[Span]:
        return list(map(Span._make, self._viterbi.backpointers.words_to(word_backpointer)))
