"""Searching and merging sorted words."""

from libc.string cimport memchr, memcmp


cdef inline int compare(const void* left, Py_ssize_t left_size, const void* right, Py_ssize_t right_size) noexcept nogil:
    cdef int order = memcmp(left, right, min(left_size, right_size))
    return order if order else (left_size > right_size) - (left_size < right_size)


cdef inline int size_of(const int* offsets, Py_ssize_t word) noexcept nogil:
    return offsets[word + 1] - offsets[word] - 1


def is_valid(const unsigned char[::1] blob, const int[::1] offsets):
    cdef Py_ssize_t word, count = offsets.shape[0] - 1
    cdef const unsigned char* text
    if count < 0 or offsets[0] != 0 or offsets[count] != blob.shape[0]:
        return False
    for word in range(count):
        if not offsets[word] < offsets[word + 1] <= blob.shape[0]:
            return False
        text = &blob[offsets[word]]
        if memchr(text, 10, size_of(&offsets[0], word) + 1) != text + size_of(&offsets[0], word):
            return False
        if word and compare(
            &blob[offsets[word - 1]], size_of(&offsets[0], word - 1), text, size_of(&offsets[0], word)
        ) >= 0:
            return False
    return True


cpdef Py_ssize_t first_not_below(const unsigned char[::1] blob, const int[::1] offsets, bytes key):
    cdef Py_ssize_t low = 0, high = offsets.shape[0] - 1, middle
    while low < high:
        middle = (low + high) // 2
        if compare(&blob[offsets[middle]], size_of(&offsets[0], middle), <const char*>key, len(key)) < 0:
            low = middle + 1
        else:
            high = middle
    return low


cpdef Py_ssize_t find(const unsigned char[::1] blob, const int[::1] offsets, bytes key):
    cdef Py_ssize_t word = first_not_below(blob, offsets, key)
    if word < offsets.shape[0] - 1:
        if not compare(&blob[offsets[word]], size_of(&offsets[0], word), <const char*>key, len(key)):
            return word
    return -1


def find_in_lower_case(const unsigned char[::1] blob, const int[::1] offsets, words):
    return [find(blob, offsets, word.lower().encode("utf-8", "surrogatepass")) for word in words]


def match(
    const unsigned char[::1] blob,
    const int[::1] offsets,
    const unsigned char[::1] other_blob,
    const int[::1] other_offsets,
    int[::1] ids,
):
    cdef Py_ssize_t word, other = 0
    cdef int order
    for word in range(ids.shape[0]):
        ids[word] = -1
        while other < other_offsets.shape[0] - 1:
            order = compare(
                &blob[offsets[word]], size_of(&offsets[0], word),
                &other_blob[other_offsets[other]], size_of(&other_offsets[0], other),
            )
            if order < 0:
                break
            other += 1
            if order == 0:
                ids[word] = other - 1
                break
