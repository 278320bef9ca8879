"""Rows of units, laid end to end. They are sorted as in a dictionary: a row comes before those that go on from it."""

from libcpp.algorithm cimport copy
from libcpp.vector cimport vector

import numpy as np

cdef struct Rows:
    const unsigned short* units
    const int* offsets


cdef inline bint comes_before(Rows rows, int one, int other) noexcept nogil:
    cdef int at = rows.offsets[one], other_at = rows.offsets[other]
    while at < rows.offsets[one + 1] and other_at < rows.offsets[other + 1]:
        if rows.units[at] != rows.units[other_at]:
            return rows.units[at] < rows.units[other_at]
        at, other_at = at + 1, other_at + 1
    return other_at < rows.offsets[other + 1]


def are_sorted(const unsigned short[::1] units, const int[::1] offsets):
    """The offsets must lie within the units."""
    cdef Rows rows = Rows(units=&units[0], offsets=&offsets[0])
    cdef int row
    for row in range(offsets.shape[0] - 2):
        if comes_before(rows, row + 1, row):
            return False
    return True


def sort(const unsigned short[::1] units, const int[::1] offsets, int[::1] chosen):
    """Sort some rows' numbers in place. A stable merge sort, which is quick if few rows are far from their places."""
    cdef Rows rows = Rows(units=&units[0], offsets=&offsets[0])
    cdef vector[int] moved
    cdef Py_ssize_t width = 1, count = chosen.shape[0], first, middle, end, left, right, out
    moved.resize(count)
    while width < count:
        middle = width
        while middle < count:
            first, end = middle, min(middle + width, count)
            while first > middle - width and comes_before(rows, chosen[middle], chosen[first - 1]):
                first -= 1
            copy(&chosen[first], &chosen[middle], moved.begin() + first)
            left, right, out = first, middle, first
            while left < middle:
                if right < end and comes_before(rows, chosen[right], moved[left]):
                    chosen[out], right = chosen[right], right + 1
                else:
                    chosen[out], left = moved[left], left + 1
                out += 1
            middle += 2 * width
        width *= 2


def take(const unsigned short[::1] units, const int[::1] offsets, const int[::1] chosen):
    """The units and offsets of some rows, none of them twice."""
    cdef unsigned short[::1] taken = np.empty(units.shape[0], np.uint16)
    cdef int[::1] ends = np.zeros(chosen.shape[0] + 1, np.int32)
    cdef int at, row
    for at in range(chosen.shape[0]):
        row = chosen[at]
        copy(&units[offsets[row]], &units[offsets[row + 1]], &taken[ends[at]])
        ends[at + 1] = ends[at] + offsets[row + 1] - offsets[row]
    return taken.base[: ends[chosen.shape[0]]], ends.base


def spell(str lines, units_of, bint must_spell_all):
    """A row for each line. If a character has no units and `must_spell_all`, its row is empty."""
    cdef vector[int] first_unit, end_unit  # by character; 0 for one not met yet
    cdef vector[unsigned short] table = [0]
    cdef unsigned short[::1] units = np.empty(len(lines), np.uint16)
    cdef int[::1] offsets = np.zeros(lines.count("\n") + 1, np.int32)
    cdef int row = 0, used = 0, at
    cdef bint is_whole = True
    cdef Py_UCS4 character
    cdef size_t code
    for character in lines:
        if character == "\n":
            used = used if is_whole or not must_spell_all else offsets[row]
            offsets[row + 1], row, is_whole = used, row + 1, True
            continue
        code = <size_t>character
        if code >= first_unit.size():
            first_unit.resize(code + 1)
            end_unit.resize(code + 1)
        if not first_unit[code]:
            first_unit[code] = table.size()
            for unit in units_of(character):
                table.push_back(unit)
            end_unit[code] = table.size()
        is_whole &= first_unit[code] < end_unit[code]
        for at in range(first_unit[code], end_unit[code]):
            if used == units.shape[0]:
                units = np.resize(units, 2 * used)
            units[used], used = table[at], used + 1
    return np.asarray(units[:used]), offsets.base
