cimport cython
from libcpp.vector cimport vector

cdef struct Token:
    float cost  # with look-ahead: what pruning compares
    float paid  # without it
    float toll  # the part of the look-ahead that comes from the evidence
    float end_gap  # its branch's
    int node, state
    int trace, move  # its last records in the Backpointers
    int departure  # between words: the trace that the next word will start from
    int slot

cdef struct Trace:  # a hypothesis between words
    double cost
    int previous
    int entry  # the word that it ends; NONE after a pause
    int time, state, root, history

cdef struct Link:  # a word that ended, whether or not it won
    double cost
    int source, target, entry

cdef struct Move:
    int previous, time, state, column
    short unit  # that it enters; NONE for a stay
    short begins_word


@cython.final
cdef class Backpointers:
    cdef vector[Trace] traces
    cdef vector[Link] links
    cdef vector[Move] moves
    cdef vector[int] renumbered
    cdef size_t kept

    cdef void clear(self) noexcept nogil
    cdef int collect(self, vector[Token]& live) except -1 nogil
    cdef int common_trace(self, vector[Token]& live) except -1
