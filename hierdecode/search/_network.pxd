cimport cython
from libc.stdint cimport uint64_t
from libcpp.vector cimport vector

from hierdecode.language._automaton cimport Automaton, count_bits
from hierdecode.search._bits cimport bit
from hierdecode.search._graph cimport Entry, GraphNode

cdef enum:
    NONE = -1
    NOT_YET = -2
    BLOCK = 16

cdef struct Node:  # a place in the graph, reached with a language-model history
    uint64_t reach  # the groups of all units that go on from here, and WORD_END
    uint64_t groups  # of the units that lead to a word which this history lists: one Branch for each unit
    int place, history
    int first_successor, first_branch, end_branch
    int fallback  # the same place with a shorter history, for the other units
    float fallback_cost
    float cheapest_branch
    int first_ending, end_ending
    int loop  # from the main root: the loop's root, and the back-offs on the way there
    float loop_cost

cdef struct Branch:
    uint64_t reach  # its target's
    float look_ahead  # at most the cost of any word that can still be reached
    float end_gap  # how much more the cheapest word costs that ends at the target
    int target, first_successor
    unsigned short unit, child  # which of the place's children

cdef struct Ending:
    float cost
    int entry, history, target

cdef struct Successor:
    int entry
    float cost

cdef struct Slot:
    int place, history, node


@cython.final
cdef class Network:
    cdef readonly object graph, automaton
    cdef readonly float lm_weight, word_penalty
    cdef public float end_limit  # the most that ending a sentence costs
    cdef object unit_cost_array
    cdef Automaton words
    cdef const GraphNode* places
    cdef const Entry* entries
    cdef const float* unit_costs
    cdef int entry_count, roots, unit_count, shift, first_loop_place, loop_contexts, loop_root, state_count, after_unlisted
    cdef vector[int] word_starts
    cdef vector[Successor] word_entries  # with all but the language cost

    cdef vector[Node] nodes
    cdef vector[Branch] branches
    cdef vector[Ending] endings
    cdef vector[Slot] slots
    cdef size_t slots_used, cache_bytes
    cdef vector[Successor] successors
    cdef vector[int] first_successors
    cdef vector[Successor] blocks  # the highest entry and the least cost of each BLOCK successors
    cdef vector[float] sorting_costs
    cdef vector[uint64_t] sorting_marks

    cdef int clear(self) except -1 nogil
    cdef bint is_full(self) noexcept nogil
    cdef int node_at(self, int place, int history) except -1 nogil
    cdef int open_root(self, int node) except -1 nogil
    cdef int follow(self, int node, int branch) except -1 nogil
    cdef int find_again(self, int place, int history) except -1 nogil
    cdef int add_node(self, int place, int history, int first_successor, int fallback, float cost) except -1 nogil
    cdef Slot* slot_of(self, int place, int history) noexcept nogil
    cdef int expand(self, int node) except -1 nogil
    cdef int list_endings(self, int node) except -1 nogil
    cdef float language_cost(self, int history, int entry, int* next_history) noexcept nogil
    cdef float final_cost(self, int history) noexcept nogil
    cdef int branch_for(self, int* node, int unit, float* paid) noexcept nogil
    cdef float least_cost(self, size_t* at, int end_entry) noexcept nogil
    cdef Successor successor(self, int entry) noexcept nogil
    cdef int list_successors(self, int history) except -1 nogil
    cdef void mark(self, Successor successor) noexcept nogil
    cdef int list_marked(self) except -1 nogil

    cdef inline float unit_cost(self, int place, int unit) noexcept nogil:
        if place < self.first_loop_place:
            return 0
        return self.lm_weight * self.unit_costs[(place - self.first_loop_place) * (self.unit_count + 1) + unit]

    cdef inline int first_branch_from(self, const Node* node, int unit) noexcept nogil:
        """The node's first branch whose unit is not below this one."""
        cdef int low = node.first_branch + count_bits(node.groups & (bit(unit >> self.shift) - 1))
        cdef int high = node.end_branch if self.shift else low, middle
        while low < high:
            middle = (low + high) >> 1
            if self.branches[middle].unit < unit:
                low = middle + 1
            else:
                high = middle
        return low
