cimport cython
from libc.stdint cimport uint64_t
from libcpp.vector cimport vector

from hierdecode.language._automaton cimport Automaton
from hierdecode.search._graph cimport Entry, GraphNode

cdef enum:
    NONE = -1
    NOT_YET = -2

cdef struct Node:  # a place in the graph, reached with a language-model history
    uint64_t reach  # all units that go on from here, and WORD_END
    uint64_t units  # those that lead to a word which this history lists: one Branch each
    int place, history
    int first_branch
    int fallback  # the same place with the shorter history, for the other units
    float fallback_cost
    float cheapest_branch
    int first_ending, end_ending
    int loop  # from the main root: the loop's root with the same history

cdef struct Branch:
    float look_ahead  # at most the cost of any word that can still be reached
    float toll
    int target

cdef struct Ending:
    float cost
    int entry, history, target

cdef struct Successor:
    int entry
    float cost

cdef struct Span:
    int first, end


@cython.final
cdef class Network:
    cdef readonly object graph, automaton
    cdef readonly float lm_weight, word_penalty
    cdef object toll_array
    cdef Automaton words
    cdef const GraphNode* places
    cdef const Entry* entries
    cdef const float* tolls
    cdef int entry_count, roots, unit_count, first_loop_place, loop_root, state_count, after_unlisted
    cdef vector[int] word_starts, word_entries

    cdef vector[Node] nodes
    cdef vector[Branch] branches
    cdef vector[Ending] endings
    cdef vector[int] slots
    cdef vector[Successor] successors
    cdef vector[Span] successor_spans
    cdef vector[float] sorting_costs
    cdef vector[uint64_t] sorting_marks

    cdef int clear(self) except -1 nogil
    cdef size_t size(self) noexcept nogil
    cdef int node_at(self, int place, int history) except -1 nogil
    cdef int expand(self, int node) except -1 nogil
    cdef int list_endings(self, int node) except -1 nogil
    cdef float language_cost(self, int history, int entry, int* next_history) noexcept nogil
    cdef float final_cost(self, int history) noexcept nogil
    cdef float look_ahead(self, int node, int unit) noexcept nogil
    cdef float toll(self, int place, int unit) noexcept nogil
    cdef Successor successor(self, int entry, float language) noexcept nogil
    cdef int list_successors(self, int history) except -1 nogil
    cdef void sort_successors(self, int first) noexcept nogil
