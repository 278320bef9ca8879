"""The word automaton's operations for Python, and the checks that make its arrays safe for compiled code."""

from libc.math cimport fabsf

import numpy as np

cdef float LARGEST_COST = 1e30  # so that sums stay finite


cdef Field field_of(bit_field) except *:
    cdef const unsigned char[::1] records = bit_field.records
    cdef int first_bit = bit_field.first_bit, bits = bit_field.bits
    return Field(data=&records[0] + first_bit // 8, record_bytes=bit_field.record_bytes, shift=first_bit % 8,
                 mask=(1ULL << bits) - 1)


cdef Automaton view_of(object automaton) except *:
    return (<View?>automaton.view).automaton


cdef class View:
    def __init__(self, automaton, fields, const float[::1] cost_table=None, const int[::1] arc_next=None,
                 const uint32_t[:, ::1] ranks=None):
        """`fields` has a BitField for each Field, by name."""
        self.automaton = Automaton(
            start=automaton.start, end_word=automaton.end_word, word_count=automaton.word_count,
            state_count=automaton.state_count,
            first_arc=field_of(fields["first_arc"]), backoff_state=field_of(fields["backoff_state"]),
            backoff_cost=field_of(fields["backoff_cost"]), arc_word=field_of(fields["arc_word"]),
            arc_cost=field_of(fields["arc_cost"]),
            cost_table=NULL, arc_next=NULL, ranks=NULL, ranked_arcs=0,
        )
        if cost_table is not None:
            self.automaton.cost_table = &cost_table[0]
        if arc_next is not None:
            self.automaton.arc_next = &arc_next[0]
        if ranks is not None:
            self.automaton.ranks, self.automaton.ranked_arcs = <const Rank*>&ranks[0, 0], 32 * ranks.shape[0]

    def states_are_valid(self, size_t arc_count):
        cdef const Automaton* automaton = &self.automaton
        cdef int state, shorter
        cdef bint faults = _read(&automaton.first_arc, 0) != 0
        faults |= _read(&automaton.first_arc, automaton.state_count) != arc_count
        faults |= <int>_read(&automaton.backoff_state, 0) > 0
        for state in range(automaton.state_count):
            shorter = backoff_state(automaton, state)
            faults |= _read(&automaton.first_arc, state) > _read(&automaton.first_arc, state + 1)
            faults |= (shorter < NO_STATE) | (shorter >= state)
            faults |= (not fabsf(backoff_cost(automaton, state)) < LARGEST_COST)
        return not faults

    def arcs_are_valid(self):
        """The states must be valid."""
        cdef const Automaton* automaton = &self.automaton
        cdef int state, arc
        cdef long long word, before
        cdef bint faults = False
        cdef Arcs arcs
        for state in range(automaton.state_count):
            arcs, before = arcs_of(automaton, state), -1
            for arc in range(arcs.first, arcs.end):
                word = _read(&automaton.arc_word, arc)
                faults |= (word <= before) | (not fabsf(arc_cost(automaton, arc)) < LARGEST_COST)
                before = word
            faults |= before >= automaton.word_count
        return not faults

    def step(self, int state, int word):
        cdef int following
        cdef float cost = step(&self.automaton, checked(&self.automaton, state), word, &following)
        return cost, following

    def step_all(self, const int[::1] states, const int[::1] words):
        if states.shape[0] != words.shape[0]:
            raise ValueError("states and words differ in number")
        cdef float[::1] costs = np.empty(len(words), np.float32)
        cdef int[::1] following = np.empty(len(words), np.int32)
        cdef Py_ssize_t at
        for at in range(words.shape[0]):
            costs[at] = step(&self.automaton, checked(&self.automaton, states[at]), words[at], &following[at])
        return costs.base, following.base

    def walk(self, const int[::1] words, int unknown):
        cdef float[::1] costs = np.empty(len(words), np.float32)
        cdef int[::1] following = np.empty(len(words), np.int32)
        cdef Py_ssize_t at
        cdef int state = self.automaton.start
        for at in range(words.shape[0]):
            costs[at] = step_any(&self.automaton, state, words[at], unknown, &following[at])
            state = self.automaton.start if words[at] == self.automaton.end_word else following[at]
        return costs.base, following.base

    def back_off(self, int state):
        if checked(&self.automaton, state) == NO_STATE:
            raise IndexError(f"no state {state}")
        return backoff_cost(&self.automaton, state), backoff_state(&self.automaton, state)

    def successors(self, int state, int low, int high):
        if checked(&self.automaton, state) == NO_STATE:
            raise IndexError(f"no state {state}")
        cdef Arcs arcs = arcs_of(&self.automaton, state)
        cdef int first = first_arc_from(&self.automaton, arcs, low), at
        cdef int count = max(first_arc_from(&self.automaton, arcs, high) - first, 0)
        cdef int[::1] words = np.empty(count, np.int32)
        cdef float[::1] costs = np.empty(count, np.float32)
        for at in range(count):
            words[at], costs[at] = arc_word(&self.automaton, first + at), arc_cost(&self.automaton, first + at)
        return words.base, costs.base

    def unpack(self, int[::1] first_arc, int[::1] words, float[::1] costs, int[::1] targets, int[::1] backoff_states,
               float[::1] backoff_costs):
        """Fill the arrays of an ArcTable."""
        cdef const Automaton* automaton = &self.automaton
        cdef int state, arc
        cdef Arcs arcs
        for state in range(automaton.state_count):
            arcs = arcs_of(automaton, state)
            first_arc[state], first_arc[state + 1] = arcs.first, arcs.end
            backoff_states[state] = backoff_state(automaton, state)
            backoff_costs[state] = backoff_cost(automaton, state)
            for arc in range(arcs.first, arcs.end):
                words[arc], costs[arc] = arc_word(automaton, arc), arc_cost(automaton, arc)
                targets[arc] = arc_target(automaton, state, arc)

    def backs_off_to_every_word(self):
        cdef int state
        cdef bint is_complete = arcs_of(&self.automaton, 0).end == self.automaton.word_count
        for state in range(1, self.automaton.state_count):
            is_complete &= backoff_state(&self.automaton, state) != NO_STATE
        return is_complete


cdef inline int checked(const Automaton* automaton, int state) except -2:
    if not NO_STATE <= state < automaton.state_count:
        raise IndexError(f"no state {state}")
    return state


cdef int first_arc_from(const Automaton* automaton, Arcs arcs, int word) noexcept:
    cdef int middle
    while arcs.first < arcs.end:
        middle = arcs.first + (arcs.end - arcs.first) // 2
        if arc_word(automaton, middle) < word:
            arcs.first = middle + 1
        else:
            arcs.end = middle
    return arcs.first
