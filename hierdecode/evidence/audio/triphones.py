"""The topology of cross-word triphones with optional pauses.

A phone is entered knowing its left neighbour and whether it starts a word. What follows it is still open, so its
states form a prefix tree over all that may follow; equal subtrees are shared.
"""

from collections import defaultdict

import numpy as np

from hierdecode.evidence.audio.tying import POSITIONS, STATES, WORD_FINAL, WORD_INITIAL, Tying
from hierdecode.search.topology import NO_JUNCTION, Topology, TopologyBuilder

_Branches = list[tuple[int, list[int]]]  # what follows, and the columns of the states then
_Entries = tuple[tuple[int, int], ...]  # states, each with its column


def triphone_topology(tying: Tying, stays: np.ndarray, pauses: np.ndarray, pause_weight: float) -> Topology:
    """`stays[phone, state]` is the chance of a self-loop, `pauses[phone]` that of a pause after a word so ending.

    Pauses are a matter of language more than of sound, so their costs are weighted as a language model's are.
    """
    silence = tying.silence
    graph = _TriphoneGraph(stays, -pause_weight * np.log(pauses), -pause_weight * np.log1p(-pauses))
    graph.add_silence(tying.columns(silence, silence, silence, 0).tolist())
    for phone in range(silence):
        examples, classes = tying.left_classes(phone)
        columns = tying.columns(phone, *np.ix_(examples, np.arange(tying.models), np.arange(POSITIONS)))
        for first_context, lefts, position in ((0, classes[:silence], 0), (silence, classes, WORD_INITIAL)):
            following = np.hstack([columns[:, :silence, position], columns[:, :, position | WORD_FINAL]])
            trees = {left: graph.add_phone(phone, following[left]) for left in dict.fromkeys(lefts.tolist())}
            for context, left in enumerate(lefts.tolist(), first_context):
                for state, column in trees[left]:
                    graph.builder.add_entry(context, phone, state, column)
    return graph.builder.build()


class _TriphoneGraph:
    """A context is the phone before, and what follows is the phone after. Either may be silence.

    Across a word's edge, the number of phones is added to them.
    """

    def __init__(self, stays: np.ndarray, pause_costs: np.ndarray, no_pause_costs: np.ndarray):
        self._silence = self._word_edge = len(stays) - 1
        self.builder = TopologyBuilder(self._silence, self._word_edge + len(stays))
        self._stay_costs, self._move_costs = (-np.log(stays)).tolist(), (-np.log1p(-stays)).tolist()
        self._pause_costs, self._no_pause_costs = pause_costs.tolist(), no_pause_costs.tolist()
        self._states: dict[tuple[int, tuple[object, ...]], int] = {}
        self._junctions: dict[tuple[int, tuple[int, ...]], int] = {}

    def add_silence(self, columns: list[int]) -> None:
        builder, moves = self.builder, self._move_costs[self._silence]
        phones, context = range(self._silence), self._word_edge + self._silence
        start = builder.add_state(phones, context, final_cost=0.0)
        states = [builder.add_state(final_cost=0.0) for _ in range(STATES - 1)]
        states.append(builder.add_state(phones, context, moves[-1], final_cost=0.0))
        self._pause = (states[0], columns[0])
        builder.add_stay(start, *self._pause)
        for index, state in enumerate(states):
            following = (index + 1) % STATES  # a long pause may pass through the model many times
            builder.add_stay(state, state, columns[index], self._stay_costs[self._silence][index])
            builder.add_stay(state, states[following], columns[following], moves[index])

    def add_phone(self, phone: int, following: np.ndarray) -> _Entries:
        """`following` has the columns of the phone's states for each thing that may follow it."""
        return self._subtrees(phone, 0, list(enumerate(following.tolist())))

    def _subtrees(self, phone: int, depth: int, branches: _Branches) -> _Entries:
        by_column = defaultdict(list)
        for branch in branches:
            by_column[branch[1][depth]].append(branch)
        return tuple((self._state(phone, depth, column, alike), column) for column, alike in by_column.items())

    def _state(self, phone: int, depth: int, column: int, branches: _Branches) -> int:
        move = self._move_costs[phone][depth]
        last = depth == STATES - 1
        following = tuple(branch[0] for branch in branches) if last else ()
        children = () if last else self._subtrees(phone, depth + 1, branches)
        key = (column, following or children)
        if key not in self._states:
            inside = [unit for unit in following if unit < self._word_edge]
            beyond = tuple(unit - self._word_edge for unit in following if unit >= self._word_edge)
            junction = self._junction(phone, beyond)
            state = self._states[key] = self.builder.add_state(inside, phone, move, junction, move)
            self.builder.add_stay(state, state, column, self._stay_costs[phone][depth])
            for child in children:
                self.builder.add_stay(state, *child, move)
        return self._states[key]

    def _junction(self, phone: int, following: tuple[int, ...]) -> int:
        if not following:
            return NO_JUNCTION
        if (phone, following) not in self._junctions:
            may_pause = self._silence in following
            state = self._junctions[phone, following] = self.builder.add_state(
                set(following) - {self._silence},
                self._word_edge + phone,
                self._no_pause_costs[phone],
                final_cost=self._pause_costs[phone] if may_pause else np.inf,
            )
            if may_pause:
                self.builder.add_stay(state, *self._pause, self._pause_costs[phone])
        return self._junctions[phone, following]
