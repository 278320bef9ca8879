"""Acoustic look-ahead: what the evidence alone says that each unit will cost, now and in the coming steps.

With it the search prunes a token before it makes it. It never changes a score.
"""

cimport cython
from libc.math cimport expf
from libc.string cimport memset

from hierdecode.search._bits cimport address, bit
from hierdecode.search._graph cimport WORD_END

cdef enum:
    GROUPS = 64
    HIGHEST_LOOKAHEAD = 64  # it must be finite, since it is only an estimate

cdef float UNLIMITED = 1e30
cdef float[LOOKAHEAD_LEVELS] LEVEL_BOUNDS = [0.7, 2.2, 4, 7]


@cython.final
cdef class AcousticLookahead:
    cdef int begin(self, topology, float beam, float weight, float next_word) except -1:
        arcs = topology.cheapest_arcs
        if arcs is not self.cheapest_arcs:
            self.cheapest_arcs, self.joining_cost = arcs, arcs.joining_cost
            self.entries, self.entry_count = <const UnitArc*>address(arcs.entries), len(arcs.entries)
            self.deletions, self.deletion_count = <const UnitArc*>address(arcs.deletions), len(arcs.deletions)
            self.waits, self.wait_count = <const Stay*>address(arcs.waits), len(arcs.waits)
            self.pauses, self.pause_count = <const Stay*>address(arcs.pauses), len(arcs.pauses)
            self.unit_count, self.shift = topology.units, topology.group_shift
            self.unit_costs.resize(self.unit_count)
        self.entry_costs.of_unit, self.entry_costs.levels_per_cost = self.unit_costs.data(), (ENTRY_LEVELS - 1) / beam
        self.weight, self.next_word = weight, next_word
        return self.foresee(NULL, 0, 0)

    cdef void use_row(self, const float* row, bint is_deleting) noexcept nogil:
        """Price the units by the row that entries read, or that deletions look back at: NULL before the first."""
        cdef EntryCosts* costs = &self.entry_costs
        cdef const UnitArc* arc = self.deletions if is_deleting else self.entries
        cdef const UnitArc* end = arc + (self.deletion_count if is_deleting else self.entry_count)
        cdef float* of_unit = costs.of_unit
        cdef float lowest = UNLIMITED, levels_per_cost = costs.levels_per_cost, cost, level
        cdef int units = self.unit_count, shift = self.shift, unit, at
        self.row, self.is_deleting = row, is_deleting
        for unit in range(units):
            of_unit[unit] = UNLIMITED
        while arc < end:
            cost = arc.cost + (deletion_cost(arc.column, row) if is_deleting else row[arc.column])
            of_unit[arc.unit], lowest = min(of_unit[arc.unit], cost), min(lowest, cost)
            arc += 1
        costs.lowest = lowest
        memset(costs.groups_up_to, 0, sizeof(costs.groups_up_to))
        cdef uint64_t costliest = 0
        for unit in range(units):
            level = (of_unit[unit] - lowest) * levels_per_cost
            if level < ENTRY_LEVELS - 1:
                costs.groups_up_to[<int>level] |= bit(unit >> shift)
            elif of_unit[unit] < UNLIMITED:
                costliest |= bit(unit >> shift)
        costs.groups_up_to[ENTRY_LEVELS - 1] = costliest
        for at in range(1, ENTRY_LEVELS):
            costs.groups_up_to[at] |= costs.groups_up_to[at - 1]

    cdef int foresee(self, const float* rows, int steps, int columns) except -1 nogil:
        """After the last row nothing is known, and all is free."""
        cdef float of_group[GROUPS]
        cdef const float* row
        cdef int step
        self.foreseen.resize(max(steps, 1))
        self.greedy.resize(max(steps, 1))
        memset(&self.foreseen.back(), 0, sizeof(LookaheadCosts))
        self.greedy[0] = GreedyStep(cost=0, units=0)
        memset(of_group, 0, sizeof(of_group))
        for step in range(steps - 2, -1, -1):
            row = rows + <size_t>step * columns
            self.greedy[step + 1] = self.step_back(row, row + columns, of_group)
            self.grade(of_group, &self.foreseen[step])
        return 0

    cdef GreedyStep step_back(self, const float* row, const float* following, float* of_group) noexcept nogil:
        """From each group's look-ahead cost after the following row, to that after this one.

        A group is entered with the following row, or after a wait, or by a deletion.
        """
        cdef float entering[GROUPS]
        cdef const UnitArc* arc
        cdef const Stay* stay
        cdef float best = UNLIMITED, pause = UNLIMITED, wait = UNLIMITED, cost
        cdef int shift = self.shift, at
        for at in range(GROUPS):
            entering[at] = UNLIMITED
        for at in range(self.entry_count):
            arc = &self.entries[at]
            cost = arc.cost + following[arc.column]
            entering[arc.unit >> shift], best = min(entering[arc.unit >> shift], cost), min(best, cost)
        for at in range(self.pause_count):
            pause = min(pause, self.pauses[at].cost + following[self.pauses[at].column])
        for at in range(self.wait_count):
            stay = &self.waits[at]
            cost = following[stay.column]
            wait = min(wait, stay.cost + (max(cost, row[stay.column]) if stay.is_repeat else cost))  # it reads both
        entering[WORD_END], best = min(best + self.joining_cost, pause), min(best, min(pause, wait))
        for at in range(GROUPS):
            of_group[at] = min(min(entering[at] - best, wait - best + of_group[at]), <float>HIGHEST_LOOKAHEAD)
        for at in range(self.deletion_count):
            arc = &self.deletions[at]
            of_group[arc.unit >> shift] = min(of_group[arc.unit >> shift], arc.cost + deletion_cost(arc.column, row))
        return GreedyStep(cost=best, units=1 - expf(best - min(pause, wait)))

    cdef void grade(self, const float* of_group, LookaheadCosts* costs) noexcept nogil:
        """Sort the groups into a few levels, so that a whole mask of them is priced at once."""
        cdef uint64_t groups[LOOKAHEAD_LEVELS + 1]
        cdef float levels[LOOKAHEAD_LEVELS + 1]
        cdef float costliest = HIGHEST_LOOKAHEAD
        cdef int group, level, bound
        for level in range(LOOKAHEAD_LEVELS):
            groups[level], levels[level] = 0, HIGHEST_LOOKAHEAD
        for group in range((self.unit_count - 1 >> self.shift) + 1):
            if of_group[group] >= LEVEL_BOUNDS[LOOKAHEAD_LEVELS - 1]:
                costliest = min(costliest, of_group[group])
                continue
            level = 0
            for bound in range(LOOKAHEAD_LEVELS - 1):
                level += of_group[group] >= LEVEL_BOUNDS[bound]
            groups[level] |= bit(group)
            levels[level] = min(levels[level], of_group[group])
        for level in range(LOOKAHEAD_LEVELS):
            costs.groups[level] = groups[level] | (costs.groups[level - 1] if level else 0)
            costs.levels[level] = levels[level]
        costs.levels[LOOKAHEAD_LEVELS] = costliest
        costs.ending, costs.next_word = of_group[WORD_END] + self.next_word, self.next_word
        costs.weight = self.weight
