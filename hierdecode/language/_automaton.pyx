"""Checking and walking a WordAutomaton."""

from libc.math cimport fabsf

cdef float LARGEST_COST = 1e30  # so that sums stay finite


cdef const int* integers(const int[::1] array) except? NULL:
    return &array[0]


cdef const float* floats(const float[::1] array) except? NULL:
    return &array[0]


cdef Automaton view_of(object automaton) except *:
    cdef Automaton view
    view.first_arc = integers(automaton.first_arc)
    view.arc_word = integers(automaton.arc_word)
    view.arc_cost = floats(automaton.arc_cost)
    view.arc_next = integers(automaton.arc_next)
    view.backoff_state = integers(automaton.backoff_state)
    view.backoff_cost = floats(automaton.backoff_cost)
    view.start = automaton.start
    view.end_word = automaton.end_word
    view.word_count = automaton.word_count
    view.state_count = len(automaton.backoff_state)
    return view


def is_valid(automaton):
    """Checks the values of arrays whose lengths agree. The loops have no branches, so that they vectorise."""
    cdef Automaton view = view_of(automaton)
    cdef Py_ssize_t state, arc, arcs = view.first_arc[view.state_count]
    cdef int faults = 0, falls = 0
    for state in range(view.state_count):
        faults |= view.first_arc[state] > view.first_arc[state + 1]
        faults |= (view.backoff_state[state] < -1) | (view.backoff_state[state] >= <int>state)
        faults |= not fabsf(view.backoff_cost[state]) < LARGEST_COST
    for arc in range(arcs):
        faults |= <unsigned int>view.arc_word[arc] >= <unsigned int>view.word_count
        faults |= <unsigned int>view.arc_next[arc] >= <unsigned int>view.state_count
        faults |= not fabsf(view.arc_cost[arc]) < LARGEST_COST
    if faults:
        return False
    # Words may fail to rise only where a state's arcs begin.
    for arc in range(1, arcs):
        falls += view.arc_word[arc] <= view.arc_word[arc - 1]
    for state in range(view.state_count):
        arc = view.first_arc[state]
        if 0 < arc < view.first_arc[state + 1]:
            falls -= view.arc_word[arc] <= view.arc_word[arc - 1]
    return falls == 0


def advance_one(automaton, int state, int word):
    cdef Automaton view = view_of(automaton)
    cdef int following
    if state >= view.state_count:
        raise IndexError(f"no state {state}")
    cdef float cost = advance(&view, state, word, &following)
    return cost, following


def advance_pairs(automaton, const int[::1] states, const int[::1] words, float[::1] costs, int[::1] following):
    cdef Automaton view = view_of(automaton)
    cdef Py_ssize_t pair
    if states.shape[0] != words.shape[0]:
        raise ValueError("states and words differ in number")
    for pair in range(words.shape[0]):
        if states[pair] >= view.state_count:
            raise IndexError(f"no state {states[pair]}")
        costs[pair] = advance(&view, states[pair], words[pair], &following[pair])


def walk(automaton, const int[::1] words, float[::1] costs, int[::1] following):
    cdef Automaton view = view_of(automaton)
    cdef Py_ssize_t position
    cdef int state = view.start
    for position in range(words.shape[0]):
        costs[position] = advance(&view, state, words[position], &following[position])
        state = view.start if words[position] == view.end_word else following[position]
