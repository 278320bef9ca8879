cimport cython
from libc.stdint cimport uint32_t
from libcpp.vector cimport vector

from hierdecode.language._automaton cimport Automaton
from hierdecode.search._graph cimport Pronunciation, TreeNode, Variant

# A pronunciation's number, above a few bits that give its look-ahead cost, rounded down.
ctypedef uint32_t Successor

cdef struct Candidate:
    int variant
    float word_cost

cdef struct Layer:  # a tree of pronunciations, and the word automaton that it is composed with
    const TreeNode* tree
    const Pronunciation* pronunciations
    const int* variant_starts
    const Variant* variants
    int pronunciation_count, indexed_words
    Automaton automaton
    int unknown_word
    const float* anticipation  # an overlay's; otherwise NULL
    int cost_bits
    float lowest_cost, cost_per_code  # weighted, and with the word penalty
    int* roots  # for each state: the Expansion of the tree's root, or 0

cdef Layer layer_of(graph, variants_by_word, automaton, roots, float lm_weight, float word_penalty) except *


@cython.final
cdef class Successors:
    cdef vector[Candidate] candidates
    cdef vector[Successor] unsorted, half_sorted
    cdef vector[int] counts
    cdef int size

    cdef int gather(self, const Layer* shared, int state) except -1 nogil
    cdef int add(self, const Layer* layer, int word, float cost) except -1 nogil
    cdef int sort_into(self, const Layer* layer, Successor* room) except -1 nogil


cdef inline Successor bound(const Layer* layer, int pronunciation) noexcept nogil:
    """It lies above the successors of all earlier pronunciations, and above no other."""
    return <Successor>pronunciation << layer.cost_bits
