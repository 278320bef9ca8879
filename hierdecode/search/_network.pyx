"""Tiers 2 and 3 composed on demand: only the parts that the search visits are built, and they are kept for reuse.

A node's branches carry language-model look-ahead. Where a history lists no word below a branch, the search pays the
back-off at once and goes on with the shorter history, so that hypotheses merge early and scores stay exact.
"""

cimport cython
from libc.math cimport INFINITY
from libcpp.algorithm cimport lower_bound, sort

from hierdecode.language._automaton cimport (
    Arcs, arc_cost, arc_word, arcs_of, backoff_cost, backoff_state, step, view_of,
)
from hierdecode.search._bits cimport address, bit, hash_pair, lowest_bit, prefetch

import numpy as np

from hierdecode.search.topology import group_shift

# A boosted word that looked any better from afar would push its rivals out of the beam before it was heard.
cdef float MOST_FORESEEN_BONUS = 6.0
cdef int SHORT_LIST = 48


cdef inline bint by_entry(const Successor& a, const Successor& b) noexcept nogil:
    return a.entry < b.entry


@cython.final
cdef class Network:
    """Not for two threads at once; the graph and the automaton behind it can be shared."""

    def __init__(self, graph, automaton, float lm_weight, float word_penalty, int after_unlisted):
        cdef int entry, word
        self.graph, self.automaton = graph, automaton
        self.lm_weight, self.word_penalty, self.after_unlisted = lm_weight, word_penalty, after_unlisted
        self.words, self.end_limit = view_of(automaton), INFINITY
        self.state_count = automaton.state_count
        self.places = <const GraphNode*>address(graph.nodes)
        self.entries = <const Entry*>address(graph.entries)
        self.entry_count, self.roots, self.unit_count = len(graph.entries), graph.roots, graph.units
        self.shift = group_shift(graph.units)
        self.first_loop_place, self.loop_root = len(graph.nodes), NONE
        if graph.loop:
            self.unit_cost_array = np.ascontiguousarray(graph.loop.unit_costs, np.float32)
            self.unit_costs = <const float*>address(self.unit_cost_array)
            self.loop_contexts = graph.loop.contexts
            self.first_loop_place, self.loop_root = len(graph.nodes) - self.loop_contexts, len(graph.nodes) - 1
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
                self.word_entries[self.word_starts[word + 1]] = self.successor(entry)
                self.word_starts[word + 1] += 1
        self.sorting_costs.resize(self.entry_count)
        self.sorting_marks.resize(self.entry_count // 64 + 1)
        self.first_successors.assign(self.state_count, NOT_YET)
        # Room that is never touched costs nothing, while growing would copy all.
        self.successors.reserve(min(2 * automaton.arc_count, 1 << 23))
        self.clear()

    cdef int clear(self) except -1 nogil:
        """Forget the nodes. Successor lists stay, since they are slow to make."""
        self.nodes.clear()
        self.branches.clear()
        self.endings.clear()
        self.slots.assign(max(self.slots.size(), 256), Slot(NONE, NONE, NONE))
        self.slots_used = 0
        return 0

    def tidy(self, size_t cache_bytes):
        """Before an utterance: set the cache's size, and forget the successor lists too if they have outgrown it."""
        self.cache_bytes = cache_bytes
        self.nodes.reserve(cache_bytes // sizeof(Node))
        self.branches.reserve(cache_bytes // sizeof(Branch))
        if self.successors.size() > 2 * cache_bytes // sizeof(Successor) + 2 * <size_t>self.entry_count:
            self.successors.clear()
            self.blocks.clear()
            self.first_successors.assign(self.state_count, NOT_YET)
            self.clear()

    cdef bint is_full(self) noexcept nogil:
        return (self.nodes.size() * sizeof(Node) + self.branches.size() * sizeof(Branch)
                + self.endings.size() * sizeof(Ending)) > self.cache_bytes

    cdef int node_at(self, int place, int history) except -1 nogil:
        """For roots and the loop, which many ways lead to. Inside a tree, `follow` needs no table."""
        cdef int node = self.slot_of(place, history).node, shorter, fallback = NONE
        cdef vector[Slot] old
        cdef Slot slot
        if node != NONE:
            return node
        shorter = backoff_state(&self.words, history)
        if shorter != NONE:
            fallback = self.node_at(place, shorter)
        node = self.add_node(place, history, NOT_YET, fallback, self.lm_weight * backoff_cost(&self.words, history))
        self.slots_used += 1
        if 2 * self.slots_used > self.slots.size():
            old.assign(4 * self.slots.size(), Slot(NONE, NONE, NONE))
            old.swap(self.slots)
            for slot in old:
                if slot.node != NONE:
                    self.slot_of(slot.place, slot.history)[0] = slot
        self.slot_of(place, history)[0] = Slot(place, history, node)
        return node

    cdef int open_root(self, int node) except -1 nogil:
        """Find the successors of a node from `node_at`, and the way into the loop. Many roots are never left."""
        cdef Node root = self.nodes[node]
        if self.first_successors[root.history] == NOT_YET:
            self.list_successors(root.history)
        cdef int first = self.first_successors[root.history] + 1
        cdef int end = first + self.successors[first - 1].entry
        root.first_successor = first
        if root.place > 0:
            root.first_successor = lower_bound(self.successors.begin() + first, self.successors.begin() + end,
                                               Successor(self.places[root.place].first_entry, 0),
                                               by_entry) - self.successors.begin()
        elif self.loop_root != NONE:
            if root.fallback == NONE or (first < end and self.successors[end - 1].entry == self.entry_count - 1):
                root.loop = self.node_at(self.loop_root, root.history)
            else:
                root.loop = self.nodes[root.fallback].loop
                root.loop_cost = root.fallback_cost + self.nodes[root.fallback].loop_cost
        self.nodes[node] = root
        return 0

    cdef int follow(self, int node, int branch) except -1 nogil:
        """The node at the end of one of this node's own branches."""
        cdef Branch taken = self.branches[branch]
        if taken.target != NOT_YET:
            return taken.target
        cdef Node parent = self.nodes[node]
        cdef int context = parent.place - self.first_loop_place, fallback = parent.fallback, target, shorter
        if context >= 0:
            context = (context * (self.unit_count + 1) + taken.unit) % self.loop_contexts
            target = self.node_at(self.first_loop_place + context, parent.history)
        else:
            shorter = self.branch_for(&fallback, taken.unit, &parent.fallback_cost)
            if shorter != NONE:
                fallback = self.follow(fallback, shorter)
            target = self.add_node(self.places[parent.place].first_child + taken.child, parent.history,
                                   taken.first_successor, fallback, parent.fallback_cost)
        self.branches[branch].target = target
        return target

    cdef int branch_for(self, int* node, int unit, float* paid) noexcept nogil:
        """The unit's branch, or NONE. `node` moves to the longest history that has one, paying the back-offs."""
        cdef const Node* level
        cdef int branch
        while node[0] != NONE:
            level = &self.nodes[node[0]]
            if level.groups & bit(unit >> self.shift):
                branch = self.first_branch_from(level, unit)
                if branch < level.end_branch and self.branches[branch].unit == unit:
                    return branch
            paid[0] += level.fallback_cost
            node[0] = level.fallback
        return NONE

    cdef int find_again(self, int place, int history) except -1 nogil:
        """The node that a token was at before `clear`."""
        if place < self.roots or place >= self.first_loop_place:
            return self.node_at(place, history)
        cdef int entry = self.places[place].first_entry, at = 0, node
        while self.places[at].end_entry <= entry:
            at += 1
        node = self.node_at(at, history)
        while at != place:
            at = self.places[at].first_child
            while self.places[at].end_entry <= entry:
                at += 1
            if self.nodes[node].first_branch == NOT_YET:
                self.expand(node)
            node = self.follow(node, self.first_branch_from(&self.nodes[node], self.places[at].unit))
        return node

    cdef int add_node(self, int place, int history, int first_successor, int fallback, float cost) except -1 nogil:
        cdef uint64_t reach = ~<uint64_t>0 if place < self.roots else self.places[place].groups  # any pause may follow
        prefetch(self.places + self.places[place].first_child)  # the search mostly waits for memory
        prefetch(self.successors.data() + max(first_successor, 0))
        prefetch(self.nodes.data() + max(fallback, 0))
        self.nodes.push_back(Node(reach, 0, place, history, first_successor, NOT_YET, NOT_YET, fallback, cost, INFINITY,
                                  NOT_YET, NOT_YET, NONE, 0))
        return self.nodes.size() - 1

    cdef Slot* slot_of(self, int place, int history) noexcept nogil:
        cdef unsigned int mask = self.slots.size() - 1, at = hash_pair(place, history) & mask
        while self.slots[at].node != NONE and (self.slots[at].history != history or self.slots[at].place != place):
            at = (at + 1) & mask
        return &self.slots[at]

    cdef int expand(self, int node) except -1 nogil:
        """Work out the node's branches, and those of its fallbacks."""
        cdef int child, shorter, fallback = self.nodes[node].fallback
        if fallback != NONE and self.nodes[fallback].first_branch == NOT_YET:
            self.expand(fallback)
        if self.nodes[node].first_successor == NOT_YET:
            self.open_root(node)
        cdef Node* built = &self.nodes[node]
        cdef const GraphNode* place = &self.places[built.place]
        cdef const GraphNode* children = &self.places[place.first_child]
        cdef size_t at = built.first_successor
        cdef bint in_loop = built.place >= self.first_loop_place  # whose nodes all lead to the same entry
        cdef Branch branch = Branch(place.groups, INFINITY, 0, NOT_YET, 0, 0, 0)
        cdef float paid, ending
        while not in_loop and self.successors[at].entry < place.end_own:
            at += 1
        built.first_branch = self.branches.size()
        for child in range(place.children):
            if self.successors[at].entry >= place.end_entry:
                break
            branch.child, branch.first_successor = child, at
            if in_loop:
                branch.unit, branch.look_ahead = child, self.successors[at].cost
                ending = branch.look_ahead
            elif self.successors[at].entry < children[child].end_entry:
                branch.unit, branch.reach = children[child].unit, children[child].groups
                ending = self.least_cost(&at, children[child].end_own)
                branch.look_ahead = min(ending, self.least_cost(&at, children[child].end_entry))
            else:
                continue
            fallback, paid = built.fallback, 0
            shorter = self.branch_for(&fallback, branch.unit, &paid)
            if shorter != NONE:
                paid += built.fallback_cost + self.branches[shorter].look_ahead
                branch.look_ahead = min(branch.look_ahead, paid)
                ending = min(ending, paid + self.branches[shorter].end_gap)
            branch.end_gap = ending - branch.look_ahead
            self.branches.push_back(branch)
            built.groups |= bit(branch.unit >> self.shift)
            built.cheapest_branch = min(built.cheapest_branch,
                                        branch.look_ahead + self.unit_cost(built.place, branch.unit))
        built.end_branch = self.branches.size()
        return 0

    cdef float least_cost(self, size_t* at, int end_entry) noexcept nogil:
        """Of the successors from `at` up to an entry; `at` moves past them."""
        cdef float least = INFINITY
        cdef size_t here = at[0]
        while self.successors[here].entry < end_entry:
            least = min(least, self.successors[here].cost)
            here += 1
            while (here % BLOCK == 0 and here // BLOCK < self.blocks.size()
                   and self.blocks[here // BLOCK].entry < end_entry):
                least = min(least, self.blocks[here // BLOCK].cost)
                here += BLOCK
        at[0] = here
        return least

    cdef int list_endings(self, int node) except -1 nogil:
        cdef const GraphNode* place = &self.places[self.nodes[node].place]
        cdef float fixed = self.word_penalty + self.unit_cost(self.nodes[node].place, self.unit_count), language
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
            return step(&self.words, history, self.entries[entry].word, next_history)
        cdef float cost = self.entries[entry].unlisted_cost
        while history > 0:
            cost += backoff_cost(&self.words, history)
            history = backoff_state(&self.words, history)
        next_history[0] = self.after_unlisted
        return cost

    cdef float final_cost(self, int history) noexcept nogil:
        cdef int after
        return min(step(&self.words, history, self.words.end_word, &after), self.end_limit)

    cdef Successor successor(self, int entry) noexcept nogil:
        cdef float cost = self.entries[entry].cost
        if self.loop_root == NONE or entry < self.entry_count - 1:  # the loop's bonus only offsets the cost of <unk>
            cost = max(cost, -MOST_FORESEEN_BONUS)
        return Successor(entry, self.lm_weight * cost + self.word_penalty)

    cdef int list_successors(self, int history) except -1 nogil:
        """The entries whose words the history lists, in the graph's order, so that a node's are a range.

        Before them stands their number, and after them an entry beyond all others.
        """
        cdef int first = self.successors.size(), arc, word, at
        cdef int first_arc = arcs_of(&self.words, history).first, end_arc = arcs_of(&self.words, history).end
        cdef bint is_long = history == 0 or end_arc - first_arc >= SHORT_LIST
        cdef Successor successor
        self.successors.push_back(Successor(0, 0))
        for arc in range(first_arc, end_arc):
            word = arc_word(&self.words, arc)
            for at in range(self.word_starts[word], self.word_starts[word + 1]):
                successor = self.word_entries[at]
                successor.cost += self.lm_weight * arc_cost(&self.words, arc)
                if is_long:
                    self.mark(successor)
                else:
                    self.successors.push_back(successor)
        if history == 0:
            for at in range(self.entry_count):
                if self.entries[at].word < 0 and self.entries[at].unlisted_cost < INFINITY:
                    successor = self.successor(at)
                    successor.cost += self.lm_weight * self.entries[at].unlisted_cost
                    self.mark(successor)
        if is_long:
            self.list_marked()
        else:
            sort(self.successors.begin() + first + 1, self.successors.end(), by_entry)
        self.successors[first].entry = self.successors.size() - first - 1
        self.successors.push_back(Successor(self.entry_count, INFINITY))
        self.first_successors[history] = first
        while (self.blocks.size() + 1) * BLOCK <= self.successors.size():
            successor = Successor(0, INFINITY)
            for at in range(<int>self.blocks.size() * BLOCK, <int>(self.blocks.size() + 1) * BLOCK):
                successor.entry = max(successor.entry, self.successors[at].entry)
                successor.cost = min(successor.cost, self.successors[at].cost)
            self.blocks.push_back(successor)
        return 0

    cdef inline void mark(self, Successor successor) noexcept nogil:
        """Entries are distinct, so a bitmap sorts them in linear time."""
        self.sorting_costs[successor.entry] = successor.cost
        self.sorting_marks[successor.entry >> 6] |= bit(successor.entry & 63)

    cdef int list_marked(self) except -1 nogil:
        cdef uint64_t* all_marks = self.sorting_marks.data()
        cdef uint64_t marks
        cdef int block, entry
        for block in range(<int>self.sorting_marks.size()):
            if all_marks[block]:
                marks, all_marks[block] = all_marks[block], 0
                while marks:
                    entry = 64 * block + lowest_bit(marks)
                    self.successors.push_back(Successor(entry, self.sorting_costs[entry]))
                    marks &= marks - 1
        return 0
