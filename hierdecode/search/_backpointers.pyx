"""What the search leaves behind it: word ends for the transcription and the lattice, and moves for alignments."""

cimport cython
from libc.string cimport memcpy
from libcpp.set cimport set as ordered_set

from hierdecode.search._network cimport NONE

import numpy as np

MOVE = np.dtype(
    [("previous", "i4"), ("time", "i4"), ("state", "i4"), ("column", "i4"), ("unit", "i2"), ("begins_word", "i2")]
)

cdef size_t FEW_RECORDS = 100_000

ctypedef fused Record:
    Trace
    Move


cdef int keep_marked(vector[Record]& records, vector[int]& numbers) except -1 nogil:
    """Drop all but the marked records and their ancestors; `numbers` becomes each one's new index."""
    cdef int at, kept = 0
    for at in range(<int>records.size() - 1, -1, -1):
        if numbers[at] and records[at].previous != NONE:
            numbers[records[at].previous] = True
    for at in range(<int>records.size()):
        if numbers[at]:
            numbers[at], records[kept] = kept, records[at]
            if records[kept].previous != NONE:
                records[kept].previous = numbers[records[kept].previous]
            kept += 1
    records.resize(kept)
    return 0


@cython.final
cdef class Backpointers:
    cdef void clear(self) noexcept nogil:
        self.traces.clear()
        self.links.clear()
        self.moves.clear()
        self.kept = 0

    cdef int collect(self, vector[Token]& live) except -1 nogil:
        """Now and then, forget what no live token descends from. Links need all traces, so they pin them."""
        cdef size_t at
        if self.traces.size() + self.moves.size() < 2 * self.kept + FEW_RECORDS:
            return 0
        if self.links.empty():
            self.renumbered.assign(self.traces.size(), False)
            for at in range(live.size()):
                self.renumbered[live[at].trace] = self.renumbered[live[at].departure] = True
            keep_marked(self.traces, self.renumbered)
            for at in range(live.size()):
                live[at].trace = self.renumbered[live[at].trace]
                live[at].departure = self.renumbered[live[at].departure]
        self.renumbered.assign(self.moves.size(), False)
        for at in range(live.size()):
            self.renumbered[live[at].move] = True
        keep_marked(self.moves, self.renumbered)
        for at in range(live.size()):
            live[at].move = self.renumbered[live[at].move]
        self.kept = self.traces.size() + self.moves.size()
        return 0

    cdef int common_trace(self, vector[Token]& live) except -1:
        """The latest trace that all live tokens descend from."""
        cdef ordered_set[int] frontier  # negated, so that the latest comes first
        cdef size_t at
        cdef int latest = 0
        for at in range(live.size()):
            frontier.insert(-live[at].trace)
        while not frontier.empty():
            latest = -cython.operator.dereference(frontier.begin())
            frontier.erase(frontier.begin())
            if not frontier.empty():
                frontier.insert(-self.traces[latest].previous)
        return latest

    def words_to(self, int trace):
        """(entry, first step, end step) of each word on the way to a trace."""
        words = []
        cdef const Trace* record
        while trace > 0:
            record = &self.traces[trace]
            if record.entry != NONE:
                words.append((record.entry, self.traces[record.previous].time, record.time))
            trace = record.previous
        return words[::-1]

    def moves_to(self, int move):
        cdef vector[Move] path
        while move > 0:
            path.push_back(self.moves[move])
            move = self.moves[move].previous
        records = np.empty(path.size(), MOVE)
        cdef unsigned char[::1] room = records.view(np.uint8)
        if path.size():
            memcpy(&room[0], path.data(), path.size() * sizeof(Move))
        return records[::-1]
