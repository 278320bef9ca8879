"""What the evidence alone says that each unit will cost, so that the search can prune a token before it makes it."""

cimport cython
from libc.string cimport memset

from hierdecode.search._bits cimport address, bit
from hierdecode.search._graph cimport WORD_END

cdef float UNLIMITED = 1e30
cdef float MOST_TOLL = 64  # a toll must be finite, since it is only an estimate
cdef float[TOLL_LEVELS] TOLL_BOUNDS = [0.7, 2.2, 4, 7]


@cython.final
cdef class Outlook:
    cdef int begin(self, topology, float beam, float next_word) except -1:
        self.arrays = topology.cheapest_arcs
        entries, deletions, waits, pauses, self.joining_cost = self.arrays
        self.entries, self.entry_count = <const Arc*>address(entries), len(entries)
        self.deletions, self.deletion_count = <const Arc*>address(deletions), len(deletions)
        self.waits, self.wait_count = <const Arc*>address(waits), len(waits)
        self.pauses, self.pause_count = <const Arc*>address(pauses), len(pauses)
        self.unit_count, self.shift, self.next_word = topology.units, topology.group_shift, next_word
        self.prices.of_unit.resize(self.unit_count)
        self.prices.levels_per_cost = (LEVELS - 1) / beam
        return self.foresee(NULL, 0, 0)

    cdef void price_units(self, const float* row, bint reading) noexcept nogil:
        cdef Prices* prices = &self.prices
        cdef float* of_unit = prices.of_unit.data()
        cdef const Arc* arcs = self.entries if reading else self.deletions
        cdef float lowest = UNLIMITED, cost, level
        cdef int unit, at
        for unit in range(self.unit_count):
            of_unit[unit] = UNLIMITED
        for at in range(self.entry_count if reading else self.deletion_count):
            cost = arc_cost(&arcs[at], row, reading)
            of_unit[arcs[at].target], lowest = min(of_unit[arcs[at].target], cost), min(lowest, cost)
        prices.lowest = lowest
        for at in range(LEVELS):
            prices.groups_up_to[at] = 0
        cdef uint64_t dearest = 0
        for unit in range(self.unit_count):
            level = (of_unit[unit] - lowest) * prices.levels_per_cost
            if level < LEVELS - 1:
                prices.groups_up_to[<int>level] |= bit(unit >> self.shift)
            elif of_unit[unit] < UNLIMITED:
                dearest |= bit(unit >> self.shift)
        prices.groups_up_to[LEVELS - 1] = dearest
        for at in range(1, LEVELS):
            prices.groups_up_to[at] |= prices.groups_up_to[at - 1]

    cdef int foresee(self, const float* rows, int steps, int columns) except -1 nogil:
        """`tolls[i]` is for a token that has read row i. After the last row nothing is known, and all is free."""
        cdef float of_group[64]
        cdef int step
        self.tolls.resize(max(steps, 1))
        memset(&self.tolls.back(), 0, sizeof(Tolls))
        memset(of_group, 0, sizeof(of_group))
        for step in range(steps - 2, -1, -1):
            self.step_back(rows + <size_t>step * columns, rows + <size_t>(step + 1) * columns, of_group)
            self.grade(of_group, &self.tolls[step])
        return 0

    cdef void step_back(self, const float* row, const float* following, float* of_group) noexcept nogil:
        """From the following row's tolls to this one's. A group is entered next, or after a wait, or with no row."""
        cdef float entering[64]
        cdef const Arc* arc
        cdef float best = UNLIMITED, wait = UNLIMITED, cost
        cdef int at
        for at in range(64):
            entering[at] = UNLIMITED
        for at in range(self.entry_count):
            arc = &self.entries[at]
            cost = arc.cost + following[arc.column]
            entering[arc.target >> self.shift], best = min(entering[arc.target >> self.shift], cost), min(best, cost)
        entering[WORD_END] = best + self.joining_cost
        for at in range(self.pause_count):
            cost = self.pauses[at].cost + following[self.pauses[at].column]
            entering[WORD_END], best = min(entering[WORD_END], cost), min(best, cost)
        for at in range(self.wait_count):
            arc = &self.waits[at]
            cost = following[arc.column]
            wait = min(wait, arc.cost + (max(cost, row[arc.column]) if arc.target else cost))  # a repeat reads both
        best = min(best, wait)
        for at in range(64):
            of_group[at] = min(min(entering[at] - best, wait - best + of_group[at]), MOST_TOLL)
        for at in range(self.deletion_count):
            arc = &self.deletions[at]
            of_group[arc.target >> self.shift] = min(of_group[arc.target >> self.shift], arc_cost(arc, row, False))

    cdef void grade(self, const float* of_group, Tolls* tolls) noexcept nogil:
        """Sort the groups into a few levels, so that a whole mask of them is priced at once."""
        cdef int group, level, bound
        for level in range(TOLL_LEVELS):
            tolls.groups[level], tolls.levels[level] = 0, MOST_TOLL
        cdef float dearest = MOST_TOLL
        for group in range((self.unit_count - 1 >> self.shift) + 1):
            if of_group[group] >= TOLL_BOUNDS[TOLL_LEVELS - 1]:
                dearest = min(dearest, of_group[group])
                continue
            level = 0
            for bound in range(TOLL_LEVELS - 1):
                level += of_group[group] >= TOLL_BOUNDS[bound]
            tolls.groups[level] |= bit(group)
            tolls.levels[level] = min(tolls.levels[level], of_group[group])
        for level in range(1, TOLL_LEVELS):
            tolls.groups[level] |= tolls.groups[level - 1]
        tolls.levels[TOLL_LEVELS] = dearest
        tolls.ending, tolls.next_word = of_group[WORD_END] + self.next_word, self.next_word
