"""Hashed features of words, and the table of their weights. The hashes are part of the stored format."""

cimport cython

import numpy as np

cdef enum:
    ENDING_LETTERS = 3


cdef uint32_t hash_from(str word, Py_ssize_t first) noexcept:
    """All digits count as one, so that numbers of one shape are one word."""
    cdef uint32_t key = 1
    cdef Py_UCS4 letter
    cdef Py_ssize_t at
    for at in range(max(first, 0), len(word)):
        letter = word[at]
        key = mixed(key, 48 if letter.isdigit() else <uint32_t>letter)
    return key


def word_key(str word not None):
    return hash_from(word, 0)


@cython.final
cdef class Table:
    """Rows by 32-bit key. A key's high bits choose a bucket, in which its low 16 bits are looked for."""

    def __init__(self, first, checks, rows):
        self.first, self.checks, self.rows = first, checks, rows
        if not (len(first) > 1 and first[0] == 0 and first[len(first) - 1] == len(checks)):
            raise ValueError("the table's buckets do not cover it")
        if rows.shape != (len(checks), WIDTH) or (first[1:] < first[:len(first) - 1]).any():
            raise ValueError("the table's arrays are inconsistent")

    def __reduce__(self):
        return Table, self.arrays

    @property
    def arrays(self):
        return self.first.base, self.checks.base, self.rows.base

    cdef const int8_t* find(self, uint32_t key) noexcept nogil:
        cdef Py_ssize_t row, bucket = <uint64_t>key * (self.first.shape[0] - 1) >> 32
        for row in range(self.first[bucket], self.first[bucket + 1]):
            if self.checks[row] == <uint16_t>key:
                return &self.rows[row, 0]
        return NULL

    cdef void find_all(self, const uint32_t* keys, Py_ssize_t count, const int8_t** found) noexcept nogil:
        """In stages, so that the waits for memory overlap."""
        cdef Py_ssize_t number, row
        cdef uint64_t buckets = self.first.shape[0] - 1
        for number in range(count):
            row = self.first[keys[number] * buckets >> 32]
            prefetch(&self.checks[row])
            prefetch(&self.rows[row, 0])
        for number in range(count):
            found[number] = self.find(keys[number])

    def attributes(self, list words not None):
        """For each word: its hash, its ending's hash, and the first two numbers of its row (0 without one)."""
        found = np.zeros((len(words), WIDTH), np.uint32)
        cdef uint32_t[:, ::1] view = found
        cdef const int8_t* row
        cdef Py_ssize_t at
        for at in range(len(words)):
            view[at, 0] = hash_from(<str?>words[at], 0)
            view[at, 1] = hash_from(words[at], len(words[at]) - ENDING_LETTERS)
            row = self.find(view[at, 0])
            if row:
                view[at, 2], view[at, 3] = row[0], row[1]
        return found
