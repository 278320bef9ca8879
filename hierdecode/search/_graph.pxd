from libc.stdint cimport uint64_t

cdef enum:
    WORD_END = 63  # the bit beside the units'

cdef struct GraphNode:  # graph.NODE
    uint64_t units
    int first_child, first_entry, end_own, end_entry

cdef struct Entry:  # graph.ENTRY
    int word, next_root
    float cost, unlisted_cost
