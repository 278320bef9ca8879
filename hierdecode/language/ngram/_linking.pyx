"""The links of an n-gram automaton: where each arc leads, and where each state backs off to."""

from cpython.exc cimport PyErr_CheckSignals
from libc.math cimport expf, isnan, log

from hierdecode.language._automaton cimport Automaton, Field, find_arc

cdef double LEAST_REMAINDER = 1e-7  # less than this is lost in the rounding of float32 costs


cdef Field field_of(const int[::1] values) noexcept:
    return Field(data=<const unsigned char*>&values[0], record_bytes=4, shift=0, mask=0xFFFFFFFFU)


def link(
    const int[::1] first_arc,
    const int[::1] arc_word,
    float[::1] arc_cost,
    int[::1] arc_next,
    int[::1] backoff_state,
    float[::1] backoff_cost,
    int[::1] lower_arc,
    float[::1] lower_cost,
    bint normalise,
):
    """`arc_next` comes with the n-gram's own state, or 0. Shorter histories come first, so are linked when needed."""
    cdef Automaton view
    cdef int state, arc, lower, found
    cdef float cost
    cdef double left, left_below
    view.first_arc, view.arc_word, view.word_count = field_of(first_arc), field_of(arc_word), first_arc[1]
    for arc in range(first_arc[1]):
        if arc_next[arc]:
            backoff_state[arc_next[arc]] = 0
    for state in range(1, backoff_state.shape[0]):
        if state % 65536 == 0:
            PyErr_CheckSignals()
        if backoff_state[state] < 0:
            raise ValueError("an n-gram precedes its context")
        left = left_below = 1
        for arc in range(first_arc[state], first_arc[state + 1]):
            cost = 0
            lower = backoff_state[state]
            found = find_arc(&view, lower, arc_word[arc])
            while found < 0:
                cost += backoff_cost[lower]
                lower = backoff_state[lower]
                found = find_arc(&view, lower, arc_word[arc])
            lower_arc[arc] = found
            lower_cost[arc] = cost + arc_cost[found]
            if arc_next[arc]:
                backoff_state[arc_next[arc]] = arc_next[found]
            else:
                arc_next[arc] = arc_next[found]
            if isnan(arc_cost[arc]):
                arc_cost[arc] = backoff_cost[state] + lower_cost[arc]
            if normalise:
                left -= expf(-arc_cost[arc])
                left_below -= expf(-lower_cost[arc])
        if normalise:
            backoff_cost[state] = log(max(left_below, LEAST_REMAINDER) / max(left, LEAST_REMAINDER))


def find_histories(const int[::1] first_arc, const int[::1] arc_next, int[::1] arcs):
    """The first arc into a state spells its history, and those arcs come in the order of the states."""
    cdef int arc, reached = 0
    for arc in range(arc_next.shape[0]):
        if arc_next[arc] > reached:
            reached += 1
            if arc_next[arc] != reached or arc >= first_arc[reached]:
                return False
            arcs[reached] = arc
    return reached == arcs.shape[0] - 1
