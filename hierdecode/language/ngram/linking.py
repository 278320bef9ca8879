"""From n-grams with costs to an ArcTable, and back. Arc number `i` is n-gram number `i`."""

import math
from dataclasses import dataclass

import numpy as np

from hierdecode.io.errors import HierdecodeError
from hierdecode.language.arc_table import ArcTable
from hierdecode.language.ngram import _linking
from hierdecode.language.ngram.ngrams import NO_CONTEXT, Ngrams, first_of_runs
from hierdecode.language.ragged import offsets_of, spans

NEVER = 99 * math.log(10)  # the cost of what cannot happen, as ARPA files write it


@dataclass(frozen=True, eq=False)
class Linked:
    """An automaton, and what each word would meet if its arc were not there."""

    automaton: ArcTable
    lower_arc: np.ndarray  # int32[A]: the arc that the back-off state takes for the same word; -1 for unigrams
    lower_cost: np.ndarray  # float32[A]: the word's cost in the back-off state


def build_automaton(
    ngrams: Ngrams, costs: np.ndarray, start: int, end: int, backoff_costs: np.ndarray | None = None
) -> ArcTable:
    """`costs` and `backoff_costs` have one entry an n-gram; `start` and `end` are symbols.

    An infinite cost becomes NEVER, and a NaN cost what backing off would give. Without `backoff_costs`, they are
    chosen so that each state's probabilities sum to 1.
    """
    return link(ngrams, costs, start, end, backoff_costs).automaton


def link(ngrams: Ngrams, costs: np.ndarray, start: int, end: int, backoff_costs: np.ndarray | None = None) -> Linked:
    count, unigrams = len(ngrams), ngrams.symbol_count
    is_state = np.zeros(count, bool) if backoff_costs is None else (backoff_costs != 0) & (ngrams.symbol != end)
    is_state[ngrams.context[first_of_runs(ngrams.context)][1:]] = True
    histories = np.flatnonzero(is_state).astype(np.int32)
    first_arc = np.concatenate([[0], np.searchsorted(ngrams.context, histories), [count]]).astype(np.int32)
    arc_next = np.zeros(count, np.int32)
    arc_next[histories] = np.arange(1, len(histories) + 1)
    backoff_cost = np.zeros(len(histories) + 1, np.float32)
    if backoff_costs is not None:
        backoff_cost[1:] = _finite(backoff_costs[histories])
    if not (ngrams.symbol.min() >= 0 and ngrams.symbol.max() < unigrams == first_arc[1] and len(costs) == count):
        raise ValueError("the n-grams are inconsistent")
    arc_cost, backoff_state = _finite(costs), np.full(len(backoff_cost), -1, np.int32)
    lower_arc, lower_cost = np.full(count, -1, np.int32), np.zeros(count, np.float32)
    arrays = (first_arc, ngrams.symbol, arc_cost, arc_next, backoff_state, backoff_cost)
    _linking.link(*arrays, lower_arc, lower_cost, backoff_costs is None)
    return Linked(ArcTable(*arrays, int(arc_next[start]), end, unigrams), lower_arc, lower_cost)


def _finite(costs: np.ndarray) -> np.ndarray:
    finite = costs.astype(np.float32)
    finite[finite == np.inf] = NEVER
    return finite


def history_arcs(automaton: ArcTable) -> np.ndarray:
    """For each state of an n-gram model, the index of the n-gram that is its history; NO_CONTEXT for state 0."""
    arcs = np.full(automaton.state_count, NO_CONTEXT, np.int32)
    if not _linking.find_histories(automaton.first_arc, automaton.arc_next, arcs):
        raise HierdecodeError("the model's states are not the histories of an n-gram model; train or convert it again")
    return arcs


def ngrams_of(automaton: ArcTable) -> Ngrams:
    return Ngrams(np.repeat(history_arcs(automaton), np.diff(automaton.first_arc)), automaton.arc_word)


def state_spans(automaton: ArcTable, ngrams: Ngrams) -> list[slice]:
    """Where the states with histories of 0, 1, 2... symbols lie."""
    stops = np.searchsorted(history_arcs(automaton), [0, *(span.stop for span in ngrams.spans)]).tolist()
    return [slice(first, stop) for first, stop in zip([0, *stops], stops, strict=False) if first < stop]


class Histories:
    """`Histories(automaton)[state]` is the tuple of symbols that the state remembers."""

    def __init__(self, automaton: ArcTable):
        self._automaton = automaton
        self._arcs = history_arcs(automaton)

    def __getitem__(self, state: int) -> tuple[int, ...]:
        symbols = []
        while state:
            arc = self._arcs[state]
            symbols.append(int(self._automaton.arc_word[arc]))
            state = int(np.searchsorted(self._automaton.first_arc, arc, side="right")) - 1
        return tuple(reversed(symbols))


def fold(automaton: ArcTable, new_ids: np.ndarray, start: int) -> ArcTable:
    """Merged words add their probabilities, and merged histories are averaged by theirs. `start` is an old symbol."""
    old = ngrams_of(automaton)
    new, (new_index,) = Ngrams.union([(old, new_ids)], int(new_ids.max()) + 1)
    costs = automaton.arc_cost.astype(np.float64)
    probabilities = np.bincount(new_ids, np.exp(-costs[: old.symbol_count]), len(new))
    costs[start] = 0
    weights = np.exp(-np.minimum(old.along_paths(costs), 600))
    weights /= np.bincount(new_index, weights)[new_index]
    for shorter, span in zip(old.spans, new.spans[1:], strict=False):
        ngram, history = _members(new.context[span], new_index[shorter])
        pair, word = _members(new.symbol[span][ngram], new_ids)
        history = history[pair] + shorter.start
        word_costs = automaton.step_all(automaton.arc_next[history], word)[0]
        probabilities[span] = np.bincount(ngram[pair], weights[history] * np.exp(-word_costs.astype(np.float64)))
    with np.errstate(divide="ignore"):
        return build_automaton(new, -np.log(probabilities), new_ids[start], int(new_ids[automaton.end_word]))


def _members(wanted: np.ndarray, groups: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Every pair of indices `i, j` for which `wanted[i] == groups[j]`."""
    sizes = np.bincount(groups)
    repeats = sizes[wanted]
    members = np.argsort(groups, kind="stable")[spans(offsets_of(sizes)[wanted], repeats)]
    return np.repeat(np.arange(len(wanted)), repeats), members
