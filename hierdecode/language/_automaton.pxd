from libc.math cimport INFINITY


# Borrows the arrays of a WordAutomaton, which must outlive it.
cdef struct Automaton:
    const int* first_arc
    const int* arc_word
    const float* arc_cost
    const int* arc_next
    const int* backoff_state
    const float* backoff_cost
    int start
    int end_word
    int word_count
    int state_count


cdef Automaton view_of(object automaton) except *


cdef inline int find_arc(const Automaton* automaton, int state, int word) noexcept nogil:
    """The state's own arc for the word, or -1."""
    cdef int arc = automaton.first_arc[state]
    cdef int count = automaton.first_arc[state + 1] - arc
    cdef int half
    if count == automaton.word_count:
        return arc + word if 0 <= word < count else -1
    if count == 0:
        return -1
    while count > 1:  # written so that it compiles without a branch
        half = count >> 1
        arc += half if automaton.arc_word[arc + half] <= word else 0
        count -= half
    return arc if automaton.arc_word[arc] == word else -1


cdef inline float advance(const Automaton* automaton, int state, int word, int* next_state) noexcept nogil:
    """The word's cost, backing off as needed: infinite, with the next state -1, if it cannot follow."""
    cdef float cost = 0
    cdef int arc
    while state >= 0:
        arc = find_arc(automaton, state, word)
        if arc >= 0:
            next_state[0] = automaton.arc_next[arc]
            return cost + automaton.arc_cost[arc]
        cost += automaton.backoff_cost[state]
        state = automaton.backoff_state[state]
    next_state[0] = -1
    return INFINITY
