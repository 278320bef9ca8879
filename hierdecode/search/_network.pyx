"""Tiers 2 and 3 composed on demand: only the parts that the search visits are built, and they are kept for reuse.

A node's branches carry language-model look-ahead. Where a history lists no word below a branch, the search pays the
back-off at once and goes on with the shorter history, so that hypotheses merge early and scores stay exact.
"""

cimport cython
from libc.math cimport INFINITY
from libcpp.algorithm cimport lower_bound, sort

from hierdecode.language._automaton cimport advance, view_of
from hierdecode.search._bits cimport address, bit, count_bits, hash_pair, lowest_bit
from hierdecode.search._graph cimport WORD_END

import numpy as np

# A boosted word that looked any better from afar would push its rivals out of the beam before it was heard.
cdef float MOST_FORESEEN_BONUS = 6.0
cdef int SHORT_LIST = 100


cdef inline bint by_entry(const Successor& a, const Successor& b) noexcept nogil:
    return a.entry < b.entry


@cython.final
cdef class Network:
    """Not for two threads at once; the graph and the automaton behind it can be shared."""

    def __init__(self, graph, automaton, float lm_weight, float word_penalty, int after_unlisted=0):
        cdef int entry, word
        self.graph, self.automaton = graph, automaton
        self.lm_weight, self.word_penalty, self.after_unlisted = lm_weight, word_penalty, after_unlisted
        self.words = view_of(automaton)
        self.state_count = len(automaton.backoff_state)
        self.places = <const GraphNode*>address(graph.nodes)
        self.entries = <const Entry*>address(graph.entries)
        self.entry_count, self.roots, self.unit_count = len(graph.entries), graph.roots, graph.units
        self.first_loop_place, self.loop_root = len(graph.nodes), NONE
        if graph.loop:
            self.toll_array = np.ascontiguousarray(graph.loop.tolls, np.float32)
            self.tolls = <const float*>address(self.toll_array)
            self.first_loop_place, self.loop_root = len(graph.nodes) - (graph.units + 1) ** 2, len(graph.nodes) - 1
        if graph.entries["word"].max(initial=-1) >= automaton.word_count or not 0 <= after_unlisted < self.state_count:
            raise ValueError("the graph does not fit the automaton")

        self.word_starts.assign(<size_t>automaton.word_count + 2, 0)
        for entry in range(self.entry_count):
            if self.entries[entry].word >= 0:
                self.word_starts[self.entries[entry].word + 2] += 1
        for word in range(2, <int>self.word_starts.size()):
            self.word_starts[word] += self.word_starts[word - 1]
        self.word_entries.resize(self.entry_count)
        for entry in range(self.entry_count):
            word = self.entries[entry].word
            if word >= 0:
                self.word_entries[self.word_starts[word + 1]] = entry
                self.word_starts[word + 1] += 1
        self.sorting_costs.resize(self.entry_count)
        self.sorting_marks.resize(self.entry_count // 64 + 1)
        self.clear()

    cdef int clear(self) except -1 nogil:
        self.nodes.clear()
        self.branches.clear()
        self.endings.clear()
        self.successors.clear()
        self.slots.assign(max(self.slots.size(), 1024), NONE)
        self.successor_spans.assign(self.state_count, Span(NOT_YET, NOT_YET))
        return 0

    cdef size_t size(self) noexcept nogil:
        return (self.nodes.size() * sizeof(Node) + self.branches.size() * sizeof(Branch)
                + self.endings.size() * sizeof(Ending) + self.successors.size() * sizeof(Successor))

    cdef int node_at(self, int place, int history) except -1 nogil:
        cdef unsigned int mask = self.slots.size() - 1, slot = hash_pair(place, history) & mask
        cdef int node
        while self.slots[slot] != NONE:
            node = self.slots[slot]
            if self.nodes[node].place == place and self.nodes[node].history == history:
                return node
            slot = (slot + 1) & mask
        self.slots[slot] = self.nodes.size()
        # Between words, any pause may follow.
        cdef uint64_t reach = ~<uint64_t>0 if place < self.roots else self.places[place].units
        self.nodes.push_back(Node(reach, 0, place, history, NOT_YET, NONE, 0, INFINITY, NOT_YET, NOT_YET, NONE))
        if 2 * self.nodes.size() > self.slots.size():
            self.slots.assign(4 * self.slots.size(), NONE)
            mask = self.slots.size() - 1
            for node in range(<int>self.nodes.size()):
                slot = hash_pair(self.nodes[node].place, self.nodes[node].history) & mask
                while self.slots[slot] != NONE:
                    slot = (slot + 1) & mask
                self.slots[slot] = node
        return self.nodes.size() - 1

    cdef int expand(self, int node) except -1 nogil:
        """Work out the node's branches, and those of its fallbacks."""
        cdef Node built = self.nodes[node]
        cdef int shorter = self.words.backoff_state[built.history]
        if shorter != NONE:
            built.fallback = self.node_at(built.place, shorter)
            built.fallback_cost = self.lm_weight * self.words.backoff_cost[built.history]
            if self.nodes[built.fallback].first_branch == NOT_YET:
                self.expand(built.fallback)
        if built.place == 0 and self.loop_root != NONE:
            built.loop = self.node_at(self.loop_root, built.history)
            if self.nodes[built.loop].first_branch == NOT_YET:
                self.expand(built.loop)
        if self.successor_spans[built.history].first == NOT_YET:
            self.list_successors(built.history)

        cdef const GraphNode* place = &self.places[built.place]
        cdef const GraphNode* child = &self.places[place.first_child]
        cdef Successor* end = self.successors.data() + self.successor_spans[built.history].end
        cdef Successor* successor = self.successors.data() + self.successor_spans[built.history].first
        cdef bint in_loop = built.place >= self.first_loop_place  # whose nodes all lead to the same entry
        cdef uint64_t units = place.units & ~bit(WORD_END)
        cdef Branch branch = Branch(INFINITY, 0, NOT_YET)
        cdef int unit
        successor = lower_bound(successor, end, Successor(place.first_entry if in_loop else place.end_own, 0), by_entry)
        built.first_branch = self.branches.size()
        while units and successor != end and successor.entry < place.end_entry:
            unit = lowest_bit(units)
            if successor.entry < child.end_entry:
                branch.look_ahead = successor.cost
                while not in_loop and successor != end and successor.entry < child.end_entry:
                    branch.look_ahead = min(branch.look_ahead, successor.cost)
                    successor += 1
                branch.look_ahead = min(branch.look_ahead, built.fallback_cost + self.look_ahead(built.fallback, unit))
                branch.toll = self.toll(built.place, unit)
                self.branches.push_back(branch)
                built.units |= bit(unit)
                built.cheapest_branch = min(built.cheapest_branch, branch.look_ahead + branch.toll)
            units &= units - 1
            child += 1
        self.nodes[node] = built
        return 0

    cdef int list_endings(self, int node) except -1 nogil:
        cdef const GraphNode* place = &self.places[self.nodes[node].place]
        cdef float fixed = self.word_penalty + self.toll(self.nodes[node].place, self.unit_count), language
        cdef int entry, history = NONE
        self.nodes[node].first_ending = self.endings.size()
        for entry in range(place.first_entry, place.end_own):
            language = self.language_cost(self.nodes[node].history, entry, &history)
            if language < INFINITY:
                language = self.lm_weight * (language + self.entries[entry].cost)
                self.endings.push_back(Ending(fixed + language, entry, history, NOT_YET))
        self.nodes[node].end_ending = self.endings.size()
        return 0

    cdef float language_cost(self, int history, int entry, int* next_history) noexcept nogil:
        if self.entries[entry].word >= 0:
            return advance(&self.words, history, self.entries[entry].word, next_history)
        cdef float cost = self.entries[entry].unlisted_cost
        while history > 0:
            cost += self.words.backoff_cost[history]
            history = self.words.backoff_state[history]
        next_history[0] = self.after_unlisted
        return cost

    cdef float final_cost(self, int history) noexcept nogil:
        cdef int after
        return advance(&self.words, history, self.words.end_word, &after)

    cdef float look_ahead(self, int node, int unit) noexcept nogil:
        cdef float paid = 0
        cdef const Node* level
        while node != NONE:
            level = &self.nodes[node]
            if level.units & bit(unit):
                return paid + self.branches[level.first_branch + count_bits(level.units & (bit(unit) - 1))].look_ahead
            paid += level.fallback_cost
            node = level.fallback
        return INFINITY

    cdef float toll(self, int place, int unit) noexcept nogil:
        if place < self.first_loop_place:
            return 0
        return self.lm_weight * self.tolls[(place - self.first_loop_place) * (self.unit_count + 1) + unit]

    cdef Successor successor(self, int entry, float language) noexcept nogil:
        cdef float cost = language + max(self.entries[entry].cost, -MOST_FORESEEN_BONUS)
        return Successor(entry, self.lm_weight * cost + self.word_penalty)

    cdef int list_successors(self, int history) except -1 nogil:
        """The entries whose words the history lists, in the graph's order, so that a node's are a range."""
        cdef int first = self.successors.size(), arc, word, at
        for arc in range(self.words.first_arc[history], self.words.first_arc[history + 1]):
            word = self.words.arc_word[arc]
            if self.words.arc_cost[arc] < INFINITY:
                for at in range(self.word_starts[word], self.word_starts[word + 1]):
                    self.successors.push_back(self.successor(self.word_entries[at], self.words.arc_cost[arc]))
        if history == 0:
            for at in range(self.entry_count):
                if self.entries[at].word < 0 and self.entries[at].unlisted_cost < INFINITY:
                    self.successors.push_back(self.successor(at, self.entries[at].unlisted_cost))
        self.sort_successors(first)
        self.successor_spans[history] = Span(first, self.successors.size())
        return 0

    cdef void sort_successors(self, int first) noexcept nogil:
        cdef int end = self.successors.size(), at, block, entry
        cdef uint64_t marks
        if end - first < SHORT_LIST:
            sort(self.successors.begin() + first, self.successors.end(), by_entry)
            return
        for at in range(first, end):  # entries are distinct, so a bitmap sorts them in linear time
            entry = self.successors[at].entry
            self.sorting_costs[entry] = self.successors[at].cost
            self.sorting_marks[entry >> 6] |= bit(entry & 63)
        for block in range(<int>self.sorting_marks.size()):
            marks, self.sorting_marks[block] = self.sorting_marks[block], 0
            while marks:
                entry = 64 * block + lowest_bit(marks)
                self.successors[first] = Successor(entry, self.sorting_costs[entry])
                first += 1
                marks &= marks - 1
