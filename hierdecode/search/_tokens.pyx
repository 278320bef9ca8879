"""The hypotheses of one step: at most one token for each node and set of states."""

cimport cython

cdef uint32_t LAST_SERIAL = 1 << 31


@cython.final
cdef class Tokens:
    def __init__(self):
        self.rehash(4096)

    cdef int rehash(self, size_t size) except -1 nogil:
        cdef uint32_t slot
        cdef size_t at
        self.slots.assign(size, 0)
        self.first_serial, self.mask = 1, size - 1
        for at in range(self.live.size()):
            slot = hash_of(self.live[at]) & self.mask
            while self.slots[slot]:
                slot = (slot + 1) & self.mask
            self.slots[slot] = self.first_serial + at
        return 0

    cdef int retire(self) except -1 nogil:
        """The live tokens become the earlier ones."""
        self.first_serial += self.live.size()
        self.earlier.swap(self.live)
        self.live.clear()
        return self.rehash(self.slots.size()) if self.first_serial > LAST_SERIAL else 0

    cdef int replace_live(self, const vector[Token]& tokens) except -1 nogil:
        cdef size_t number
        cdef int at
        self.retire()
        for number in range(tokens.size()):
            at = self.index_of(tokens[number])
            self.live[at] = tokens[number]
        return 0
