cimport cython

cdef enum:
    CELL_BYTES = 32


@cython.final
cdef class Cache:
    cdef object memory
    cdef char* cells
    cdef int capacity, limit
    cdef int first_temporary, end_temporary  # the cells in use of the first part
    cdef int first_lasting, end_lasting  # and of the second
    cdef bint has_overflowed

    cdef int grow(self, size_t cells) except -1
    cdef int reset(self, int temporary_cells, int lasting_cells) except -1

    cdef inline int reserve(self, int count, bint is_lasting) except -1 nogil:
        """The first of some free cells, which `commit` then takes. It may move all cells in memory."""
        if not is_lasting:
            if self.end_temporary + count <= self.first_lasting:
                return self.end_temporary
            self.has_overflowed = True
        if count > self.capacity - self.end_lasting:
            with gil:
                self.grow(2 * (<size_t>self.end_lasting + count))
        return self.end_lasting

    cdef inline void commit(self, int first, int count) noexcept nogil:
        if first < self.first_lasting:
            self.end_temporary = first + count
        else:
            self.end_lasting = first + count
