"""The word automaton as compiled code sees it. Only these functions know how its arcs and states are stored."""

from libc.math cimport INFINITY
from libc.stdint cimport uint32_t
from libc.string cimport memcpy

cdef enum:
    NO_STATE = -1
    NO_ARC = -1
    UNLISTED = -1  # in place of a word's id, for one that the automaton lacks

cdef extern from *:
    """
    #ifdef _MSC_VER
    #include <intrin.h>
    #define count_bits __popcnt64
    #define prefetch(address)
    #else
    #define count_bits __builtin_popcountll
    #define prefetch __builtin_prefetch
    #endif
    """
    int count_bits(unsigned long long bits) noexcept nogil
    void prefetch(const void* address) noexcept nogil

cdef struct Field:  # some bits of each record of an array
    const unsigned char* data
    size_t record_bytes
    int shift
    uint32_t mask

cdef struct Rank:  # of 32 arcs: which of their n-grams are states, and how many earlier ones are
    uint32_t are_states, states_before

cdef struct Automaton:  # it borrows the arrays of a WordAutomaton, which must outlive it
    int start, end_word, word_count, state_count
    Field first_arc, backoff_state, backoff_cost, arc_word, arc_cost
    const float* cost_table  # NULL if the cost fields hold floats
    const int* arc_next  # NULL if the ranks give it
    const Rank* ranks
    int ranked_arcs

cdef struct Arcs:
    int first, end


cdef class View:
    cdef Automaton automaton


cdef Automaton view_of(object automaton) except *


cdef inline uint32_t _read(const Field* field, size_t record) noexcept nogil:
    cdef uint32_t bits
    memcpy(&bits, field.data + record * field.record_bytes, 4)
    return bits >> field.shift & field.mask


cdef inline float _read_cost(const Automaton* automaton, const Field* field, size_t record) noexcept nogil:
    cdef uint32_t code = _read(field, record)
    cdef float cost
    if automaton.cost_table:
        return automaton.cost_table[code]
    memcpy(&cost, &code, 4)
    return cost


cdef inline Arcs arcs_of(const Automaton* automaton, int state) noexcept nogil:
    """The state's successors, by rising word."""
    return Arcs(first=_read(&automaton.first_arc, state), end=_read(&automaton.first_arc, state + 1))


cdef inline int arc_word(const Automaton* automaton, int arc) noexcept nogil:
    # The clamp makes any packed file safe to use, so opening one need not read its arcs.
    return min(_read(&automaton.arc_word, arc), <uint32_t>(automaton.word_count - 1))


cdef inline float arc_cost(const Automaton* automaton, int arc) noexcept nogil:
    return _read_cost(automaton, &automaton.arc_cost, arc)


cdef inline int backoff_state(const Automaton* automaton, int state) noexcept nogil:
    return <int>_read(&automaton.backoff_state, state) if state else NO_STATE


cdef inline float backoff_cost(const Automaton* automaton, int state) noexcept nogil:
    return _read_cost(automaton, &automaton.backoff_cost, state)


cdef inline int find_arc(const Automaton* automaton, int state, int word) noexcept nogil:
    """The state's own arc for the word, or NO_ARC."""
    cdef Arcs arcs = arcs_of(automaton, state)
    cdef int arc = arcs.first, count = arcs.end - arcs.first, half
    if count == automaton.word_count:
        return arc + word if 0 <= word < count else NO_ARC
    if count == 0:
        return NO_ARC
    while count > 1:  # written so that it compiles without a branch
        half = count >> 1
        prefetch(automaton.arc_word.data + (arc + (half >> 1)) * automaton.arc_word.record_bytes)
        prefetch(automaton.arc_word.data + (arc + half + (half >> 1)) * automaton.arc_word.record_bytes)
        arc += half if <int>_read(&automaton.arc_word, arc + half) <= word else 0
        count -= half
    return arc if <int>_read(&automaton.arc_word, arc) == word else NO_ARC


cdef inline int arc_target(const Automaton* automaton, int state, int arc) noexcept nogil:
    """Where one of the state's arcs leads. For an n-gram, that is the longest ending of it which is a state."""
    if automaton.arc_next:
        return automaton.arc_next[arc]
    cdef int word = arc_word(automaton, arc)
    cdef Rank rank
    while True:
        if arc != NO_ARC and arc < automaton.ranked_arcs:
            rank = automaton.ranks[arc >> 5]
            if rank.are_states >> (arc & 31) & 1:
                return rank.states_before + count_bits(<uint32_t>(rank.are_states << (31 - (arc & 31))))
        if state == 0:
            return 0
        state = backoff_state(automaton, state)
        arc = find_arc(automaton, state, word)


cdef inline float step(const Automaton* automaton, int state, int word, int* next_state) noexcept nogil:
    """The word's cost, backing off as needed: infinite, with NO_STATE next, if it cannot follow."""
    cdef float cost = 0
    cdef int arc
    while state != NO_STATE:
        arc = find_arc(automaton, state, word)
        if arc != NO_ARC:
            next_state[0] = arc_target(automaton, state, arc)
            return cost + arc_cost(automaton, arc)
        cost += backoff_cost(automaton, state)
        state = backoff_state(automaton, state)
    next_state[0] = NO_STATE
    return INFINITY


cdef inline float step_any(const Automaton* automaton, int state, int word, int unknown,
                           int* next_state) noexcept nogil:
    """`step`, where the word may be UNLISTED. No history has seen that one, so it backs off to `unknown`'s unigram."""
    cdef float cost = 0
    while word == UNLISTED and state > 0:
        cost += backoff_cost(automaton, state)
        state = backoff_state(automaton, state)
    return cost + step(automaton, state, unknown if word == UNLISTED else word, next_state)
