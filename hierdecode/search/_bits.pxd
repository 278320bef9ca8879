from cpython.buffer cimport PyBUF_C_CONTIGUOUS, PyBuffer_Release, PyObject_GetBuffer
from libc.stdint cimport uint64_t


cdef extern from *:
    """
    #ifdef _MSC_VER
    #include <intrin.h>
    static inline int lowest_bit(unsigned long long bits) { unsigned long at; _BitScanForward64(&at, bits); return at; }
    #define prefetch(address)
    #else
    #define prefetch __builtin_prefetch
    #define lowest_bit __builtin_ctzll
    #endif
    """
    int lowest_bit(uint64_t bits) noexcept nogil
    void prefetch(const void* address) noexcept nogil


cdef inline uint64_t bit(int index) noexcept nogil:
    return (<uint64_t>1) << index


cdef inline unsigned int hash_pair(int first, int second) noexcept nogil:
    return <unsigned int>(((<uint64_t>first << 32 | <unsigned int>second) * 0x9E3779B97F4A7C15ULL) >> 36)


cdef inline const void* address(array) except? NULL:
    """Where a contiguous NumPy array's data lies. The caller keeps the array alive."""
    cdef Py_buffer view
    PyObject_GetBuffer(array, &view, PyBUF_C_CONTIGUOUS)
    cdef const void* data = view.buf
    PyBuffer_Release(&view)
    return data
