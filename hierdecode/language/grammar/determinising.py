"""From a grammar's NFA to a small deterministic WordAutomaton with the same sentences."""

import heapq
import math
from collections import defaultdict

from hierdecode.io.errors import HierdecodeError
from hierdecode.language.arc_table import ArcTable
from hierdecode.language.automaton import WordAutomaton
from hierdecode.language.grammar.expansions import Nfa
from hierdecode.language.vocabulary import Vocabulary
from hierdecode.text.words import SENTENCE_END

MAX_STEPS = 3_000_000
# Two readings of the same words can drift apart in cost for ever, inside repeats. Past this many states that differ
# only in such costs, the first stands for the rest: the sentences stay exact, and their costs become approximate.
_MAX_TWINS = 32

_Subset = dict[int, float]  # nodes, each with what it costs beyond the best of them
_State = list[tuple[str, float, int]]  # word, cost, next state


def determinise(nfa: Nfa) -> tuple[Vocabulary, WordAutomaton]:
    """A sentence that the rules produce in several ways costs what the likeliest way does."""
    states, start = _merge_equal(_Subsets(nfa).states())
    vocabulary = Vocabulary.from_words(word for state in states for word, _, _ in state)
    ids = {word: id_ for id_, word in enumerate(vocabulary)}
    arcs = [[(ids[word], cost, following) for word, cost, following in state] for state in states]
    return vocabulary, ArcTable.from_arcs(arcs, ids[SENTENCE_END], len(vocabulary), start)


class _Subsets:
    def __init__(self, nfa: Nfa):
        live = _nodes_that_can_end(nfa)
        self._empty_arcs = [[(c, t) for word, c, t in arcs if word is None and t in live] for arcs in nfa.arcs]
        self._word_arcs = [[arc for arc in arcs if arc[0] is not None and arc[2] in live] for arcs in nfa.arcs]
        if not any(self._word_arcs):
            raise HierdecodeError("the grammar allows no words; give it a phrase or a rule with words")
        self._subsets: list[_Subset] = []
        self._twins: dict[tuple[int, ...], dict[tuple[float, ...], int]] = defaultdict(dict)
        self._steps = 0

    def states(self) -> list[_State]:
        self._state_of({0: 0.0})
        return [self._arcs_from(subset) for subset in self._subsets]  # which grows as it is read

    def _arcs_from(self, subset: _Subset) -> _State:
        reached = self._closure(subset)
        by_word: dict[str, _Subset] = defaultdict(dict)
        for node, paid in reached.items():
            for word, cost, target in self._word_arcs[node]:
                targets = by_word[str(word)]
                targets[target] = min(paid + cost, targets.get(target, math.inf))
            self._steps += 1 + len(self._word_arcs[node])
        if self._steps > MAX_STEPS:
            raise HierdecodeError("the grammar is too large or too ambiguous to compile; simplify it")
        arcs = [(SENTENCE_END, reached[1], 0)] if 1 in reached else []
        for word, targets in by_word.items():
            best = min(targets.values())
            arcs.append((word, best, self._state_of({node: cost - best for node, cost in targets.items()})))
        return sorted(arcs)

    def _closure(self, subset: _Subset) -> _Subset:
        reached: _Subset = {}
        heap = sorted((cost, node) for node, cost in subset.items())
        while heap:
            paid, node = heapq.heappop(heap)
            if node not in reached:
                reached[node] = paid
                for cost, target in self._empty_arcs[node]:
                    heapq.heappush(heap, (paid + cost, target))
        return reached

    def _state_of(self, subset: _Subset) -> int:
        nodes = tuple(sorted(subset))
        twins, costs = self._twins[nodes], tuple(round(subset[node], 6) for node in nodes)
        if costs not in twins:
            if len(twins) >= _MAX_TWINS:
                return next(iter(twins.values()))
            twins[costs] = len(self._subsets)
            self._subsets.append(subset)
        return twins[costs]


def _nodes_that_can_end(nfa: Nfa) -> set[int]:
    sources: list[list[int]] = [[] for _ in nfa.arcs]
    for source, arcs in enumerate(nfa.arcs):
        for _, _, target in arcs:
            sources[target].append(source)
    live, waiting = {1}, [1]
    while waiting:
        found = set(sources[waiting.pop()]) - live
        live |= found
        waiting += found
    return live


def _merge_equal(states: list[_State]) -> tuple[list[_State], int]:
    """Share the states that have the same arcs, so that the search can merge what follows them. Gives the start too."""
    same_as, seen = list(range(len(states))), dict[tuple[tuple[str, float, int], ...], int]()
    for state in reversed(range(len(states))):
        arcs = tuple((word, round(cost, 6), same_as[following]) for word, cost, following in states[state])
        same_as[state] = seen.setdefault(arcs, state)
    number = {state: new for new, state in enumerate(sorted(set(same_as)))}
    merged = [[(word, cost, number[same_as[to]]) for word, cost, to in states[state]] for state in number]
    return merged, number[same_as[0]]
