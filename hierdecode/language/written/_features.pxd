cimport cython
from libc.stdint cimport int8_t, int32_t, uint16_t, uint32_t, uint64_t

cdef extern from *:
    """
    #ifdef __GNUC__
    #define prefetch(address) __builtin_prefetch(address)
    #else
    #define prefetch(address)
    #endif
    """
    void prefetch(const void* address) noexcept nogil

cdef enum:
    WIDTH = 4  # weights in a feature's row: one for each label


@cython.final
cdef class Table:
    cdef const int32_t[::1] first
    cdef const uint16_t[::1] checks
    cdef const int8_t[:, ::1] rows
    cdef const int8_t* find(self, uint32_t key) noexcept nogil
    cdef void find_all(self, const uint32_t* keys, Py_ssize_t count, const int8_t** found) noexcept nogil


cdef inline uint32_t mixed(uint32_t state, uint32_t value) noexcept nogil:
    cdef uint64_t product = (<uint64_t>state << 32 | value) * <uint64_t>0x9E3779B97F4A7C15ULL
    return (product ^ product >> 29) * <uint64_t>0xBF58476D1CE4E5B9ULL >> 32
