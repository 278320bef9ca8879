from libc.stdint cimport uint64_t

cdef enum:
    WORD_END = 63  # the bit beside those of the groups of units

cdef struct GraphNode:  # graph.NODE
    uint64_t groups
    int unit, first_child, children, first_entry, end_own, end_entry

cdef struct Entry:  # graph.ENTRY
    int word, next_root
    float cost, unlisted_cost
