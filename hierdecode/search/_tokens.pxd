cimport cython
from libc.math cimport INFINITY
from libc.stdint cimport uint32_t, uint64_t
from libcpp.vector cimport vector

cdef struct Token:
    int node, state  # in the network, and in the topology
    int history, overlay_state  # in the word automaton, and in the overlay's
    float forward_cost
    float pruning_cost  # with the look-ahead of the language model and of the evidence
    int word_backpointer, frame_backpointer


@cython.final
cdef class Tokens:
    cdef vector[Token] live, earlier
    # A hash table of the live tokens' serial numbers. Those of earlier steps count as free, so it is never wiped.
    cdef vector[uint32_t] slots
    cdef uint32_t first_serial, mask

    cdef int rehash(self, size_t size) except -1 nogil
    cdef int retire(self) except -1 nogil
    cdef int replace_live(self, const vector[Token]& tokens) except -1 nogil

    cdef inline int index_of(self, const Token& token) except -1 nogil:
        """Of the live token with the same node and states. If there is none, one is added at an infinite cost."""
        cdef uint32_t count = self.live.size(), slot, at
        cdef const Token* other
        if 4 * count > self.mask:
            self.rehash(4 * self.slots.size())
        slot = hash_of(token) & self.mask
        while True:
            at = self.slots[slot] - self.first_serial
            if at >= count:
                break
            other = &self.live[at]
            if not (other.node ^ token.node | other.state ^ token.state | other.history ^ token.history
                    | other.overlay_state ^ token.overlay_state):
                return at
            slot = (slot + 1) & self.mask
        self.slots[slot] = self.first_serial + count
        self.live.push_back(token)
        self.live[count].forward_cost = INFINITY
        return count


cdef inline uint32_t hash_of(const Token& token) noexcept nogil:
    cdef uint64_t key = <uint64_t>(token.node + token.history) << 32 | token.state + (token.overlay_state << 12)
    return key * 0x9E3779B97F4A7C15ULL >> 36


cdef inline int cheapest(const vector[Token]& tokens) noexcept nogil:
    cdef int at, best = 0
    for at in range(<int>tokens.size()):
        if tokens[at].pruning_cost < tokens[best].pruning_cost:
            best = at
    return best
