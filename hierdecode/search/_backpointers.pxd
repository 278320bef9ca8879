cimport cython
from libcpp.vector cimport vector

from hierdecode.search._tokens cimport Token

cdef struct WordBackpointer:  # a hypothesis between words
    double cost
    int previous
    int pronunciation  # that it ends; NONE at the start, and after a pause
    int time, state, history, overlay_state

cdef struct WordEnd:  # a word that ended, whether or not it won, between two word backpointers
    double cost
    int source, target, pronunciation

cdef struct FrameBackpointer:  # an arc of the topology that was taken
    int previous, time, state, column
    short unit  # that it enters; NONE for a stay
    unsigned char begins_word, is_deletion

cdef struct Sizes:
    size_t words, word_ends, frames


@cython.final
cdef class Backpointers:
    cdef vector[WordBackpointer] words
    cdef vector[WordEnd] word_ends
    cdef vector[FrameBackpointer] frames
    cdef vector[int] renumbered
    cdef size_t kept

    cdef void clear(self) noexcept nogil
    cdef int collect(self, vector[Token]& live) except -1 nogil
    cdef int common_ancestor(self, vector[Token]& live) except -1

    cdef inline Sizes sizes(self) noexcept nogil:
        return Sizes(words=self.words.size(), word_ends=self.word_ends.size(), frames=self.frames.size())

    cdef inline int truncate(self, Sizes sizes) except -1 nogil:
        self.words.resize(sizes.words)
        self.word_ends.resize(sizes.word_ends)
        self.frames.resize(sizes.frames)
        return 0

    cdef inline int before_pause(self, int word_backpointer) noexcept nogil:
        cdef const WordBackpointer* last = &self.words[word_backpointer]
        return last.previous if word_backpointer and last.pronunciation < 0 else word_backpointer
