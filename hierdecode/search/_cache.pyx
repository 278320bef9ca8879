"""The memory that a network is built in: cells of 32 bytes, which refer to each other by number.

Most histories are met once. Their cells go in a small first part, which is reused while it is still in the processor's
cache. Those of common histories go in a second part, which outlives it.
"""

cimport cython
from libc.string cimport memcpy

from hierdecode.search._bits cimport address

import numpy as np

cdef size_t MOST_CELLS = 1 << 28, CACHE_LINE = 64


@cython.final
cdef class Cache:
    def __init__(self, int fixed_cells):
        """The fixed cells come first, and are never reused."""
        self.first_temporary = self.end_temporary = self.first_lasting = fixed_cells
        self.grow(fixed_cells)
        self.end_lasting = fixed_cells

    cdef int grow(self, size_t cells) except -1:
        if cells > MOST_CELLS:
            raise MemoryError("the search network is too large")
        memory = np.empty(cells * CELL_BYTES + CACHE_LINE, np.uint8)  # NumPy asks for huge pages, which are faster
        cdef char* start = <char*>address(memory)
        start += -<size_t>start % CACHE_LINE
        if self.end_lasting:
            memcpy(start, self.cells, <size_t>self.end_lasting * CELL_BYTES)
        self.memory, self.cells, self.capacity = memory, start, cells
        return 0

    cdef int reset(self, int temporary_cells, int lasting_cells) except -1:
        """Forget all but the fixed cells, and give the parts new sizes."""
        cdef int first_lasting = self.first_temporary + temporary_cells
        self.end_temporary = self.end_lasting = self.first_temporary
        self.limit, self.has_overflowed = first_lasting + lasting_cells, False
        if self.limit > self.capacity:
            self.grow(self.limit + self.limit // 4)
        self.first_lasting = self.end_lasting = first_lasting
        return 0
