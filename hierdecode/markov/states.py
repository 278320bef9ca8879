"""A chain as a first-order one whose states are its contexts: its matrix and its stationary distribution."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from hierdecode.io.errors import HierdecodeError
from hierdecode.language.ngram.linking import Histories
from hierdecode.language.ragged import spans
from hierdecode.markov.ngram_table import NgramTable
from hierdecode.markov.sequences import END, END_ID, START, START_ID

MAX_MATRIX_STATES = 10_000
FINISHED = -1  # the state after END


@dataclass(frozen=True, eq=False)
class StateGraph:
    """The states of the automaton that a walk can visit, and the arcs between them."""

    table: NgramTable

    @cached_property
    def states(self) -> np.ndarray:
        """The start first, and FINISHED last if the chain can finish."""
        table = self.table
        if table.is_counted:
            is_whole = table.ngrams.along_paths((table.ngrams.symbol == START_ID).astype(np.int8)) > 0
            is_whole[table.ngrams.span(table.order + 1)] = True
            found = 1 + np.flatnonzero(is_whole[table.first_arc[1:-1]]) if table.order else [0]
            return np.hstack([found, FINISHED])
        weighted = np.flatnonzero(table.totals)
        longest = weighted[table.first_arc[weighted] >= table.ngrams.span(table.order + 1).start]
        reached = {table.automaton.start, *longest.tolist()}
        frontier = reached
        while frontier := set(self.arcs_from(np.array([*frontier - {FINISHED}], int))[2].tolist()) - reached:
            reached = reached | frontier
        return np.array(sorted(reached, key=lambda state: (state == FINISHED, state)))

    def label(self, state: int) -> Any:
        """START, END, or the context: a plain symbol in a chain of order 1, else a tuple."""
        if state == FINISHED:
            return END
        context = self.context(state)
        return context[0] if context == (START,) or self.table.order == 1 else context

    def context(self, state: int) -> tuple[Any, ...]:
        return tuple(self.table.symbols[symbol] for symbol in self._histories[state])

    def arcs_from(self, states: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        """Each possible step out of these states: its arc, its source, its target and its probability."""
        table = self.table
        first = table.first_arc[states]
        lengths = table.first_arc[states + 1] - first
        arcs, sources = spans(first, lengths), np.repeat(states, lengths)
        possible = table.weights[arcs] > 0
        arcs, sources = arcs[possible], sources[possible]
        targets = np.where(table.ngrams.symbol[arcs] == END_ID, FINISHED, table.arc_next[arcs])
        return arcs, sources, targets, table.weights[arcs] / table.totals[sources]

    def matrix(self) -> tuple[np.ndarray, np.ndarray]:
        """The states and their transition matrix. END leads back to the start; with no END, there is no START."""
        states, count = self.states, len(self.states)
        if count > MAX_MATRIX_STATES:
            raise HierdecodeError(f"{count:,} states are over the {MAX_MATRIX_STATES:,} of a matrix; use `transitions`")
        finishes = states[-1] == FINISHED
        _, sources, targets, probabilities = self.arcs_from(states[states != FINISHED])
        place = np.zeros(self.table.automaton.state_count + 1, int)
        place[states] = np.arange(count)
        matrix = np.zeros((count, count))
        np.add.at(matrix, (place[sources], place[targets]), probabilities)
        if finishes:
            matrix[-1, 0] = 1
            return states, matrix
        kept = np.array([START not in self.context(state) for state in states])
        return states[kept], matrix[np.ix_(kept, kept)]

    def stationary(self) -> tuple[np.ndarray, np.ndarray]:
        """The states and the share of the time that is spent in each."""
        if self.table.is_counted:  # the corpus is one closed walk, so its visits are already in balance
            visits = np.hstack([self.table.totals[self.states[:-1]], self.table.weights[END_ID]])
            return self.states, visits / visits.sum()
        from scipy.sparse.csgraph import connected_components

        states, matrix = self.matrix()
        count, classes = connected_components(matrix > 0, connection="strong")
        sources, targets = (classes[ends] for ends in matrix.nonzero())
        closed = np.setdiff1d(np.arange(count), sources[sources != targets])
        if len(closed) > 1:
            raise HierdecodeError(
                f"the chain has {len(closed)} parts that it never leaves, so many stationary distributions; "
                "link the parts, or make a chain of each"
            )
        inside = classes == closed[0]
        equations = matrix[np.ix_(inside, inside)].T.copy()
        np.fill_diagonal(equations, 0)
        np.fill_diagonal(equations, -equations.sum(axis=0))  # more exact than p - 1 where p is near 1
        equations[-1] = 1
        shares = np.zeros(len(states))
        shares[inside] = np.linalg.solve(equations, np.arange(inside.sum()) == inside.sum() - 1)
        return states, shares

    @cached_property
    def _histories(self) -> Histories:
        return Histories(self.table.automaton)
