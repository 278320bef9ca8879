"""The lines of a Kaldi text lattice as columns. Parsing them in Python took longer than rescoring them."""

from cpython.conversion cimport PyOS_string_to_double
from cpython.unicode cimport PyUnicode_AsUTF8AndSize, PyUnicode_DecodeUTF8
from libc.string cimport memchr

import numpy as np

from hierdecode.io.errors import HierdecodeError
from hierdecode.lattice.formats.parsing import numbers

FINAL = -1  # the state that final states lead to

cdef enum:
    MOST_FIELDS = 5

cdef struct Field:
    const char* first
    const char* end


def columns(list lines):
    """Source, target, label, graph cost, acoustic cost and frames. A final state becomes an arc without a word."""
    states, weights, labels = np.empty((2, len(lines)), np.int64), np.zeros((3, len(lines))), []
    cdef long long[:, ::1] state = states
    cdef double[:, ::1] weight = weights
    cdef Field fields[MOST_FIELDS + 1]
    cdef Field last
    cdef Py_ssize_t row
    cdef int count
    cdef str text
    for row, (line, text) in enumerate(lines):
        text = text if text.isascii() else " ".join(text.split())
        count = split(text, fields)
        last = fields[max(count - 1, 0)]
        if count not in (0, 3) and memchr(last.first, c",", last.end - last.first):
            weight[0, row] = real(cut_at_comma(&last), line, "the graph cost")
            weight[1, row] = real(cut_at_comma(&last), line, "the acoustic cost")
            weight[2, row] = frames_in(last)
            count -= 1
        if count == 4 and text_of(fields[2]).isdecimal():
            weight[2, row], fields[2] = text_of(fields[2]) != "0", fields[3]
        elif count not in (1, 3):
            problem = "not an arc (from, to, word, graph,acoustic,ids); check that the line is whole"
            raise HierdecodeError(problem, place=line)
        state[0, row], state[1, row] = whole(fields[0], line), whole(fields[1], line) if count > 1 else FINAL
        labels.append(text_of(fields[2]) if count > 1 else "")
    return states[0], states[1], labels, weights[0], weights[1], weights[2]


def labels_of(list lines):
    """The number on each line of a table of words; -1 for a blank line."""
    labels = np.full(len(lines), -1, np.int64)
    cdef long long[::1] label = labels
    cdef Field fields[MOST_FIELDS + 1]
    cdef Py_ssize_t row
    cdef str text
    for row, text in enumerate(lines):
        text = text if text.isascii() else " ".join(text.split())
        if count := split(text, fields):
            if count != 2 or (value := digits(fields[1])) < 0:
                raise HierdecodeError("not a word and its number; name Kaldi's words.txt", place=row + 1)
            label[row] = value
    return labels


cdef int split(str text, Field* fields) except -1:
    cdef Py_ssize_t size
    cdef const char* at = PyUnicode_AsUTF8AndSize(text, &size)
    cdef const char* end = at + size
    cdef int count = 0
    while at < end and count <= MOST_FIELDS:
        fields[count].first = at
        while at < end and <unsigned char>at[0] > c" ":
            at += 1
        fields[count].end = at
        count += at > fields[count].first
        at += 1
    return count


cdef Field cut_at_comma(Field* rest) noexcept:
    cdef const char* comma = <const char*>memchr(rest.first, c",", rest.end - rest.first)
    cdef Field before = rest[0]
    rest.first = rest.end
    if comma != NULL:
        before.end, rest.first = comma, comma + 1
    return before


cdef int frames_in(Field alignment) noexcept:
    cdef int frames = alignment.first < alignment.end
    while alignment.first < alignment.end:
        frames += alignment.first[0] == c"_"
        alignment.first += 1
    return frames


cdef str text_of(Field field):
    return PyUnicode_DecodeUTF8(field.first, field.end - field.first, NULL)


cdef long long digits(Field field) noexcept:
    """-1 unless it is a plain whole number."""
    cdef long long value = 0
    cdef const char* at = field.first
    while at < field.end and c"0" <= at[0] <= c"9" and at - field.first < 18:
        value, at = 10 * value + (at[0] - c"0"), at + 1
    return value if at == field.end else -1


cdef long long whole(Field field, line) except? -1:
    cdef long long value = digits(field)
    if value < 0:
        value = numbers([text_of(field)], [line], "the state", int)[0]
    return value


cdef double real(Field field, line, what) except? -1:
    cdef char* end = NULL
    cdef double value = 0
    try:
        value = PyOS_string_to_double(<char*>field.first, &end, NULL)
    except ValueError:
        end = NULL
    return value if end == field.end else numbers([text_of(field)], [line], what)[0]
