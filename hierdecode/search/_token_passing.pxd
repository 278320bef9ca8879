cimport cython
from libc.stdint cimport uint64_t
from libcpp.vector cimport vector

from hierdecode.search._backpointers cimport Backpointers, WordBackpointer
from hierdecode.search._lookahead cimport AcousticLookahead, LookaheadCosts
from hierdecode.search._network cimport Network, Node
from hierdecode.search._tokens cimport Token, Tokens

cdef struct State:  # topology.STATE
    uint64_t next_groups
    int context
    float exit_cost
    int junction
    float junction_cost, final_cost
    int first_stay, end_stay
    int guess_offset

cdef struct Arc:  # topology.ARC
    int target, column
    float cost

cdef struct Span:  # of arcs
    int first, end

cdef struct Progress:  # all that a preview must put back, beside the tokens and the backpointers
    int time
    float beam  # of the live tokens
    float best, limit, margin  # no pruning cost may exceed `limit`, which follows `best` at `margin`
    double offset  # taken off all live costs, so that they stay small and precise
    const float* last_row


@cython.final
cdef class TokenPassing:
    cdef readonly Network network
    cdef readonly Backpointers backpointers
    cdef readonly long long token_count, word_count
    cdef readonly int most_tokens
    cdef Tokens tokens
    cdef AcousticLookahead lookahead
    cdef const LookaheadCosts* foreseen  # for the tokens that have read the latest row
    cdef Progress now
    cdef bint may_guess, keeps_word_ends, keeps_frames
    cdef vector[int] before_guesses  # in a forced alignment, the histories whose next word pays as a guess does

    cdef object topology, mask_array
    cdef const State* states
    cdef const Arc* arcs
    cdef const Span* entries
    cdef const Span* deletions
    cdef const int* epsilon_targets
    cdef const unsigned char* next_units
    cdef const uint64_t* successor_masks
    cdef const unsigned char* end_columns
    cdef const unsigned char* overlay_end_columns
    cdef int unit_count, shift, set_bytes
    cdef bint has_deletions
    cdef vector[int] waiting
    cdef vector[float] ranking

    cdef int begin(self, topology, overlay, int history, float beam) except -1
    cdef int read(self, const float* row, float beam, size_t max_tokens) except -1 nogil
    cdef float cutoff(self, float next_beam, size_t most) except? -1 nogil
    cdef int stay(self, const Token& token, const float* row) except -1 nogil
    cdef float root_lookahead(self, int overlay_state) noexcept nogil
    cdef float acoustic_lookahead(self, const Node* node) noexcept nogil
    cdef int enter(self, Token token) except -1 nogil
    cdef int begin_words(self, const Token& token) except -1 nogil
    cdef int guess(self, Token token, int context, uint64_t groups) except -1 nogil
    cdef int branch_out(self, Token token, int first, uint64_t groups) except -1 nogil
    cdef int take_from_groups(self, const Token& token, int first, int expansion, uint64_t groups) except -1 nogil
    cdef uint64_t affordable(self, float cost) noexcept nogil
    cdef bint allows(self, int state, int unit) noexcept nogil
    cdef int take(self, const Token& token, int target, int unit) except -1 nogil
    cdef int offer(self, const Token& token, int column, int unit, bint begins_word) except -1 nogil
    cdef int delete_units(self, bint between_words) except -1 nogil
    cdef int end_words(self, float limit) except -1 nogil
    cdef int end_words_of(self, Token token, float limit) except -1 nogil
    cdef int end_other_word(self, Token token, int pronunciation, float limit) except -1 nogil
    cdef int end_overlay_word(self, Token token, int own, float limit) except -1 nogil
    cdef int end_word(self, Token token, int pronunciation) except -1 nogil
    cdef int end_pauses(self) except -1 nogil
    cdef WordBackpointer record(self, const Token& token, int previous, int pronunciation) noexcept nogil
