cimport cython
from libc.math cimport INFINITY
from libc.stdint cimport uint64_t
from libcpp.vector cimport vector

cdef enum:
    NO_COLUMN = -1
    ENTRY_LEVELS = 32
    LOOKAHEAD_LEVELS = 4

cdef struct UnitArc:  # cheapest_arcs.UNIT_ARC
    int unit, column
    float cost

cdef struct Stay:  # cheapest_arcs.STAY
    int column
    float cost
    int is_repeat

cdef struct EntryCosts:  # the least that it costs to enter each unit now
    float* of_unit
    float lowest, levels_per_cost
    uint64_t groups_up_to[ENTRY_LEVELS]

cdef struct LookaheadCosts:  # what the coming steps will charge, beyond their best reading, for the next unit
    uint64_t groups[LOOKAHEAD_LEVELS]  # those that cost no more than each level, cheapest first
    float levels[LOOKAHEAD_LEVELS + 1]  # the last is for all other groups
    float ending  # for ending the word instead
    float next_word  # the part of that which is a guess at the next word's language cost
    float weight

cdef struct GreedyStep:  # a step as the evidence alone would read it
    float cost
    float units  # the chance that a unit begins there


@cython.final
cdef class AcousticLookahead:
    cdef object cheapest_arcs
    cdef const UnitArc* entries
    cdef const UnitArc* deletions
    cdef const Stay* waits
    cdef const Stay* pauses
    cdef int entry_count, deletion_count, wait_count, pause_count, unit_count, shift
    cdef float joining_cost, next_word, weight

    cdef const float* row
    cdef bint is_deleting
    cdef EntryCosts entry_costs
    cdef vector[float] unit_costs

    cdef vector[LookaheadCosts] foreseen  # for each step, for a token that has read it
    cdef vector[GreedyStep] greedy  # for each step; the first's is unknown

    cdef int begin(self, topology, float beam, float weight, float next_word) except -1
    cdef void use_row(self, const float* row, bint is_deleting) noexcept nogil
    cdef int foresee(self, const float* rows, int steps, int columns) except -1 nogil
    cdef GreedyStep step_back(self, const float* row, const float* following, float* of_group) noexcept nogil
    cdef void grade(self, const float* of_group, LookaheadCosts* costs) noexcept nogil


cdef inline float deletion_cost(int column, const float* row) noexcept nogil:
    if column == NO_COLUMN:
        return 0
    return max(row[column], <float>0) if row else INFINITY


cdef inline uint64_t affordable(const EntryCosts* costs, float budget) noexcept nogil:
    """A mask that has at least the groups whose units can be entered for so much."""
    cdef float level = (budget - costs.lowest) * costs.levels_per_cost
    return costs.groups_up_to[<int>min(level, <float>(ENTRY_LEVELS - 1))] if level >= 0 else 0


cdef inline float lookahead_cost(const LookaheadCosts* costs, uint64_t successor_mask, float end_gap) noexcept nogil:
    """For a token that goes on with one of the mask's groups, or else ends its word."""
    cdef int level, passed = 0
    for level in range(LOOKAHEAD_LEVELS):
        passed += not successor_mask & costs.groups[level]
    return costs.weight * min(costs.levels[passed], end_gap + costs.ending)
