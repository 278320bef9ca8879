"""The lines of a Kaldi text lattice as columns. Parsing them in Python took longer than rescoring them."""

from cpython.conversion cimport PyOS_string_to_double
from cpython.unicode cimport PyUnicode_AsUTF8AndSize, PyUnicode_DecodeUTF8
from libc.math cimport NAN
from libc.string cimport memchr
from libcpp.algorithm cimport lower_bound, sort, unique
from libcpp.utility cimport pair
from libcpp.vector cimport vector

import numpy as np

from hierdecode.io.errors import HierdecodeError
from hierdecode.lattice.formats.parsing import check_size, numbers

cdef extern from "Python.h":
    bint PyUnicode_IS_ASCII(object text)

ctypedef long long longlong  # templates take a type's name only as one word

cdef enum:
    MOST_FIELDS = 5
    FINAL = -1  # the state that final states lead to

cdef struct Field:
    const char* first
    const char* end

cdef struct Row:
    long long source, target
    double graph, acoustic, frames


def archive(lines):
    """The key's line and the other lines of each lattice. A blank line ends it, unless an arc follows."""
    cdef bint after_blank = True
    cdef list rows = []
    cdef str text
    key = None
    for row in lines:
        text = row[1]
        if not text or (text[0].isspace() and text.isspace()):
            after_blank = True
            continue
        if after_blank and (len(fields := text.split()) < 3 or key is None or not fields[0].isdecimal()):
            if key:
                yield key, rows
            key, rows = (row[0], " ".join(fields)), []
        else:
            rows.append(row)
            if not len(rows) & 0xFFFF:
                check_size(len(rows), row[0])
        after_blank = False
    if key:
        yield key, rows


cdef class Arcs:
    """One lattice's columns. Each final state has an arc without a word to the end, unless it can be the end itself."""

    cdef readonly object source, target, label, acoustic, language, frames
    cdef readonly list labels, lines
    cdef readonly int end, end_line
    cdef readonly bint are_numbers  # all the labels
    cdef vector[Row] rows
    cdef vector[long long] states  # by node

    def __init__(self, list lines):
        cdef list texts = []
        cdef long long last_state = 0
        cdef Py_ssize_t at, finals = 0, final = 0
        cdef Row row
        self.lines, self.are_numbers = [], True
        self.rows.reserve(len(lines))
        for line, text in lines:
            texts.append(self.add_row(line, text))
            self.lines.append(line)
            row = self.rows.back()
            last_state = max(last_state, min(max(row.source, row.target), 1LL << 62) + 1)
            if row.target == FINAL:
                finals, final = finals + 1, self.rows.size() - 1
        self.end_line = self.lines[len(lines) - 1]
        if not finals:
            problem = "no final state, so no path is complete; the file may be cut short"
            raise HierdecodeError(problem, place=self.end_line)
        row = self.rows[final]
        if len(lines) > finals == 1 and not (row.graph or row.acoustic or row.frames):
            last_state, self.end_line = row.source, self.lines.pop(final)
            self.rows.erase(self.rows.begin() + final)
            del texts[final]
        self.states.push_back(last_state)
        for at in range(<Py_ssize_t>self.rows.size()):
            if self.rows[at].target == FINAL:
                self.rows[at].target = last_state
            self.states.push_back(self.rows[at].target)
            if not at or self.rows[at].source != self.rows[at - 1].source:
                self.states.push_back(self.rows[at].source)
        sort(self.states.begin(), self.states.end())
        self.states.erase(unique(self.states.begin(), self.states.end()), self.states.end())
        self.end = self.node_of(last_state)
        self.make_columns(texts)

    @property
    def node_count(self):
        return self.states.size()

    def state_of(self, int node):
        return self.states[node]

    cdef int node_of(self, long long state) noexcept:
        if self.states.back() < <long long>self.states.size():  # no number is skipped
            return state
        return lower_bound(self.states.begin(), self.states.end(), state) - self.states.begin()

    cdef str add_row(self, line, str text):
        """Gives its label."""
        cdef Field fields[MOST_FIELDS + 1]
        cdef Row row = Row(source=0, target=FINAL, graph=0, acoustic=0, frames=0)
        text = text if PyUnicode_IS_ASCII(text) else " ".join(text.split())
        cdef int count = split(text, fields)
        cdef Field last = fields[max(count - 1, 0)]
        if count not in (0, 3) and memchr(last.first, c",", last.end - last.first):
            row.graph = real(cut_at(&last, c","), line, "the graph cost")
            row.acoustic = real(cut_at(&last, c","), line, "the acoustic cost")
            row.frames = frames_in(last)
            count -= 1
        if count == 4 and text_of(fields[2]).isdecimal():
            row.frames, fields[2] = text_of(fields[2]) != "0", fields[3]
        elif count not in (1, 3):
            problem = "not an arc (from, to, word, graph,acoustic,ids); check that the line is whole"
            raise HierdecodeError(problem, place=line)
        row.source = whole(fields[0], line)
        if count > 1:
            row.target = whole(fields[1], line)
            self.are_numbers = self.are_numbers and (digits(fields[2]) >= 0 or text_of(fields[2]).isdecimal())
        self.rows.push_back(row)
        return text_of(fields[2]) if count > 1 else ""

    cdef int make_columns(self, list texts) except -1:
        indices, scores = np.empty((3, len(texts)), np.int32), np.empty((3, len(texts)))
        cdef int[:, ::1] index = indices
        cdef double[:, ::1] score = scores
        cdef dict number_of = {}
        cdef Py_ssize_t at
        cdef Row row
        for at in range(len(texts)):
            row = self.rows[at]
            index[0, at], index[1, at] = self.node_of(row.source), self.node_of(row.target)
            index[2, at] = number_of.setdefault(texts[at], len(number_of))
            score[0, at], score[1, at], score[2, at] = 0 - row.acoustic, 0 - row.graph, row.frames
        self.source, self.target, self.label = indices[0], indices[1], indices[2]
        self.acoustic, self.language, self.frames = scores[0], scores[1], scores[2]
        self.labels = list(number_of)
        return 0


cdef class WordTable:
    """The lines of a table of words, by number. Few words are ever needed, so each stays in the text until it is."""

    cdef bytes text
    cdef vector[pair[longlong, Py_ssize_t]] entries  # a number, and where its line begins

    def __init__(self, str text):
        self.text = text.encode()
        cdef const char* first = self.text
        cdef Field rest = Field(first, first + len(self.text))
        cdef Field fields[MOST_FIELDS + 1]
        cdef Field line
        cdef size_t at
        cdef long long number
        cdef int count
        cdef bint is_sorted = True
        self.entries.reserve(len(self.text) // 8)  # pages never touched cost nothing
        while rest.first < rest.end:
            line = cut_at(&rest, c"\n")
            if count := split_bytes(line, fields):
                if count != 2 or (number := digits(fields[1])) < 0:
                    problem = "not a word and its number; name Kaldi's words.txt"
                    raise HierdecodeError(problem, place=self.line_at(line.first - first))
                is_sorted = is_sorted and (self.entries.empty() or self.entries.back().first <= number)
                self.entries.push_back(pair[longlong, Py_ssize_t](number, fields[0].first - first))
        if not is_sorted:
            sort(self.entries.begin(), self.entries.end())
        for at in range(1, self.entries.size()):
            if self.entries[at].first == self.entries[at - 1].first and self.word_at(at) != self.word_at(at - 1):
                problem = f"the number {self.entries[at].first} is given to two words; keep one"
                raise HierdecodeError(problem, place=self.line_at(self.entries[at].second))

    def __getitem__(self, str label):
        cdef Field fields[MOST_FIELDS + 1]
        cdef long long number = digits(fields[0]) if split(label, fields) == 1 else -1
        cdef pair[longlong, Py_ssize_t] key = pair[longlong, Py_ssize_t](number, 0)
        cdef size_t at = lower_bound(self.entries.begin(), self.entries.end(), key) - self.entries.begin()
        if at == self.entries.size() or self.entries[at].first != number:
            raise KeyError(label)
        return self.word_at(at)

    def labels_by_word(self):
        return {self.word_at(at): str(self.entries[at].first) for at in range(self.entries.size())}

    cdef str word_at(self, size_t at):
        cdef Field word = Field(<const char*>self.text + self.entries[at].second, NULL)
        word.end = word.first
        while <unsigned char>word.end[0] > c" ":
            word.end += 1
        return text_of(word)

    cdef int line_at(self, Py_ssize_t offset) except -1:
        return self.text.count(b"\n", 0, offset) + 1


cdef int split(str text, Field* fields) except -1:
    cdef Py_ssize_t size
    cdef const char* at = PyUnicode_AsUTF8AndSize(text, &size)
    return split_bytes(Field(at, at + size), fields)


cdef int split_bytes(Field text, Field* fields) noexcept:
    cdef const char* at = text.first
    cdef const char* end = text.end
    cdef int count = 0
    while at < end and count <= MOST_FIELDS:
        fields[count].first = at
        while at < end and <unsigned char>at[0] > c" ":
            at += 1
        fields[count].end = at
        count += at > fields[count].first
        at += 1
    return count


cdef Field cut_at(Field* rest, char separator) noexcept:
    cdef const char* found = <const char*>memchr(rest.first, separator, rest.end - rest.first)
    cdef Field before = rest[0]
    rest.first = rest.end
    if found != NULL:
        before.end, rest.first = found, found + 1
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


cdef double short_decimal(Field field) noexcept:
    """NaN unless it is a plain one of up to 15 characters. Then one division rounds rightly, and is much quicker."""
    cdef bint is_negative = field.first < field.end and field.first[0] == c"-"
    cdef const char* at = field.first + is_negative
    cdef double value = 0, divisor = 0
    if not (0 < field.end - at <= 15 and c"0" <= at[0] <= c"9"):
        return NAN
    while at < field.end:
        if c"0" <= at[0] <= c"9":
            value, divisor = 10 * value + (at[0] - c"0"), 10 * divisor
        elif at[0] == c"." and not divisor:
            divisor = 1
        else:
            return NAN
        at += 1
    return (-value if is_negative else value) / max(divisor, 1)


cdef double real(Field field, line, what) except? -1:
    cdef char* end = NULL
    cdef double value = short_decimal(field)
    if value == value:
        return value
    try:
        value = PyOS_string_to_double(<char*>field.first, &end, NULL)
    except ValueError:
        end = NULL
    return value if end == field.end else numbers([text_of(field)], [line], what)[0]
