"""Acoustic look-ahead: what the evidence alone says that each unit will cost, now and in the coming steps.

With it the search prunes a token before it makes it. It never changes a score.
"""

cimport cython
from libc.string cimport memset

from hierdecode.search._bits cimport address, bit
from hierdecode.search._graph cimport WORD_END
import os
cdef bint NO_CLASSES = os.environ.get("NC", "") != ""

cdef enum:
    GROUPS = 64

cdef float UNLIMITED = 1e30
cdef float HIGHEST_LOOKAHEAD = 64  # it must be finite, since it is only an estimate
cdef float[LOOKAHEAD_LEVELS] LEVEL_BOUNDS = [0.7, 2.2, 4, 7]


@cython.final
cdef class AcousticLookahead:
    cdef int begin(self, topology, float beam, float next_word) except -1:
        cdef int at
        arcs = topology.cheapest_arcs
        if arcs is not self.cheapest_arcs:
            self.cheapest_arcs, self.class_count, self.joining_cost = arcs, len(arcs.classes), arcs.joining_cost
            self.class_of_state = <const unsigned char*>address(arcs.class_of_state)
            self.pauses, self.pause_count = <const Stay*>address(arcs.pauses), len(arcs.pauses)
            self.unit_count, self.shift = topology.units, topology.group_shift
            self.unit_costs.resize(self.class_count * self.unit_count)
            for at, own in enumerate(arcs.classes):
                self.classes[at] = ClassArcs(
                    entries=<const UnitArc*>address(own.entries), entry_count=len(own.entries),
                    deletions=<const UnitArc*>address(own.deletions), deletion_count=len(own.deletions),
                    waits=<const Stay*>address(own.waits), wait_count=len(own.waits), is_in_word=own.is_in_word,
                )
                self.priced[at].of_unit = &self.unit_costs[at * self.unit_count]
        for at in range(self.class_count):
            self.priced[at].levels_per_cost = (ENTRY_LEVELS - 1) / beam
        self.next_word = next_word
        return self.foresee(NULL, 0, 0)

    cdef void price(self, int state_class) noexcept nogil:
        cdef EntryCosts* costs = &self.priced[state_class]
        cdef const ClassArcs* own = &self.classes[state_class]
        cdef const UnitArc* arc = own.deletions if self.is_deleting else own.entries
        cdef const UnitArc* end = arc + (own.deletion_count if self.is_deleting else own.entry_count)
        cdef const float* row = self.row
        cdef float* of_unit = costs.of_unit
        cdef float lowest = UNLIMITED, levels_per_cost = costs.levels_per_cost, cost, level
        cdef int units = self.unit_count, shift = self.shift, unit, at
        self.priced_classes |= 1 << state_class
        for unit in range(units):
            of_unit[unit] = UNLIMITED
        while arc < end:
            cost = arc.cost + (deletion_cost(arc.column, row) if self.is_deleting else row[arc.column])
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
        """`after(i)` is then for a token that has read row i. After the last row nothing is known, and all is free."""
        cdef float after_wait[GROUPS]
        cdef size_t per_step = self.class_count + 1
        cdef int step
        self.foreseen.resize(max(steps, 1) * per_step)
        memset(&self.foreseen[self.foreseen.size() - per_step], 0, per_step * sizeof(LookaheadCosts))
        memset(after_wait, 0, sizeof(after_wait))
        for step in range(steps - 2, -1, -1):
            self.step_back(rows + <size_t>step * columns, rows + <size_t>(step + 1) * columns, after_wait,
                           &self.foreseen[step * per_step])
        return 0

    cdef void step_back(self, const float* row, const float* following, float* after_wait,
                        LookaheadCosts* costs) noexcept nogil:
        """A group is entered with the following row, or after a wait, or by a deletion.

        `after_wait` has each group's look-ahead cost after the following row, and becomes that after this one.
        """
        cdef float of_group[MOST_CLASSES][GROUPS]
        cdef float waits[MOST_CLASSES]
        cdef float least[GROUPS]
        cdef float later[GROUPS]
        cdef float* own_costs
        cdef const ClassArcs* own
        cdef float best = UNLIMITED, word_end, wait, cost
        cdef int shift = self.shift, number, group, at, in_word = 0, last = 0
        for number in range(self.class_count):
            own, own_costs = &self.classes[number], of_group[number]
            for group in range(GROUPS):
                own_costs[group] = UNLIMITED
            for at in range(own.entry_count):
                cost, group = own.entries[at].cost + following[own.entries[at].column], own.entries[at].unit >> shift
                own_costs[group], best = min(own_costs[group], cost), min(best, cost)
        word_end = best + self.joining_cost
        for at in range(self.pause_count):
            cost = self.pauses[at].cost + following[self.pauses[at].column]
            word_end, best = min(word_end, cost), min(best, cost)
        for number in range(self.class_count):
            waits[number] = least_wait(&self.classes[number], row, following)
            best = min(best, waits[number])
        for group in range(GROUPS):
            later[group], after_wait[group], least[group] = after_wait[group], HIGHEST_LOOKAHEAD, HIGHEST_LOOKAHEAD
        for number in range(self.class_count):
            own, own_costs, wait = &self.classes[number], of_group[number], waits[number] - best
            if not own.is_in_word:
                continue
            own_costs[WORD_END] = word_end
            for group in range(GROUPS):
                own_costs[group] = min(min(own_costs[group] - best, wait + later[group]), HIGHEST_LOOKAHEAD)
            for at in range(own.deletion_count):
                group = own.deletions[at].unit >> shift
                cost = own.deletions[at].cost + deletion_cost(own.deletions[at].column, row)
                own_costs[group] = min(own_costs[group], cost)
            for group in range(GROUPS):
                least[group] = min(least[group], own_costs[group])
            if own.wait_count:
                for group in range(GROUPS):
                    after_wait[group] = min(after_wait[group], own_costs[group])
            self.grade(own_costs, &costs[number])
            in_word, last = in_word + 1, number
        if in_word == 1:
            costs[self.class_count] = costs[last]
        else:
            self.grade(least, &costs[self.class_count])
        if NO_CLASSES:
            for number in range(self.class_count):
                costs[number] = costs[self.class_count]

    cdef void grade(self, const float* of_group, LookaheadCosts* costs) noexcept nogil:
        """Sort the groups into a few levels, so that a whole mask of them is priced at once."""
        cdef int group, level, bound
        cdef float costliest = HIGHEST_LOOKAHEAD
        for level in range(LOOKAHEAD_LEVELS):
            costs.groups[level], costs.levels[level] = 0, HIGHEST_LOOKAHEAD
        for group in range((self.unit_count - 1 >> self.shift) + 1):
            if of_group[group] >= LEVEL_BOUNDS[LOOKAHEAD_LEVELS - 1]:
                costliest = min(costliest, of_group[group])
                continue
            level = 0
            for bound in range(LOOKAHEAD_LEVELS - 1):
                level += of_group[group] >= LEVEL_BOUNDS[bound]
            costs.groups[level] |= bit(group)
            costs.levels[level] = min(costs.levels[level], of_group[group])
        for level in range(1, LOOKAHEAD_LEVELS):
            costs.groups[level] |= costs.groups[level - 1]
        costs.levels[LOOKAHEAD_LEVELS] = costliest
        costs.ending, costs.next_word = of_group[WORD_END] + self.next_word, self.next_word


cdef inline float least_wait(const ClassArcs* arcs, const float* row, const float* following) noexcept nogil:
    cdef float least = UNLIMITED, cost
    cdef const Stay* wait
    cdef int at
    for at in range(arcs.wait_count):
        wait = &arcs.waits[at]
        cost = following[wait.column]
        least = min(least, wait.cost + (max(cost, row[wait.column]) if wait.is_repeat else cost))  # a repeat reads both
    return least
