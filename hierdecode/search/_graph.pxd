from libc.stdint cimport uint64_t

cdef enum:
    WORD_END = 63  # the bit beside those of the groups of units

cdef struct TreeNode:  # graph.TREE_NODE
    uint64_t successor_mask
    int unit, first_child, children, first_pronunciation, end_own, end_pronunciation

cdef struct Pronunciation:  # graph.PRONUNCIATION
    int word
    float cost, unlisted_cost

cdef struct Variant:  # graph.VARIANT
    int pronunciation
    float cost
