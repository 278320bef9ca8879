cimport cython
from libc.math cimport INFINITY
from libc.stdint cimport uint64_t
from libcpp.vector cimport vector


cdef enum:
    LEVELS = 32
    TOLL_LEVELS = 4
    NO_COLUMN = -1

cdef struct Arc:  # topology.ARC
    int target, column
    float cost

cdef cppclass Prices:  # what entering each unit costs at least, in one step
    vector[float] of_unit
    float lowest, levels_per_cost
    uint64_t groups_up_to[LEVELS]

cdef struct Tolls:  # what the coming steps will charge, beyond their best reading, for the next group to be entered
    uint64_t groups[TOLL_LEVELS]  # those that cost no more than each level, cheapest first
    float levels[TOLL_LEVELS + 1]  # the last is for all other groups
    float ending  # for ending the word instead
    float next_word  # the part of that which is a guess at the next word's language cost


@cython.final
cdef class Outlook:
    cdef object arrays
    cdef const Arc* entries
    cdef const Arc* deletions
    cdef const Arc* waits
    cdef const Arc* pauses
    cdef int entry_count, deletion_count, wait_count, pause_count, unit_count, shift
    cdef float joining_cost, next_word
    cdef Prices prices
    cdef vector[Tolls] tolls

    cdef int begin(self, topology, float beam, float next_word) except -1
    cdef void price_units(self, const float* row, bint reading) noexcept nogil
    cdef int foresee(self, const float* rows, int steps, int columns) except -1 nogil
    cdef void step_back(self, const float* row, const float* following, float* of_group) noexcept nogil
    cdef void grade(self, const float* of_group, Tolls* tolls) noexcept nogil


cdef inline float arc_cost(const Arc* arc, const float* row, bint reading) noexcept nogil:
    """Infinite for an arc of the other kind."""
    if reading:
        return arc.cost + row[arc.column] if arc.column >= 0 else INFINITY
    if arc.column == NO_COLUMN:
        return arc.cost
    return arc.cost + max(row[-2 - arc.column], 0) if arc.column < 0 and row else INFINITY


cdef inline uint64_t affordable(const Prices* prices, float budget) noexcept nogil:
    cdef float level = (budget - prices.lowest) * prices.levels_per_cost
    return prices.groups_up_to[<int>min(level, LEVELS - 1)] if level >= 0 else 0


cdef inline float least_toll(const Tolls* tolls, uint64_t groups, float end_gap) noexcept nogil:
    """For a token that goes on with one of the groups, or else ends its word."""
    cdef int level, passed = 0
    for level in range(TOLL_LEVELS):
        passed += not groups & tolls.groups[level]
    return min(tolls.levels[passed], end_gap + tolls.ending)
