"""What the search leaves behind it: word backpointers for sentences and lattices, frame backpointers for alignments."""

cimport cython
from libc.string cimport memcpy
from libcpp.set cimport set as ordered_set

from hierdecode.search._bits cimport NONE, address

import numpy as np

FRAME = np.dtype(
    [(name, "i4") for name in ("previous", "time", "state", "column")]
    + [("unit", "i2"), ("begins_word", "?"), ("is_deletion", "?")]
)

cdef size_t FEW_RECORDS = 100_000

ctypedef fused Record:
    WordBackpointer
    FrameBackpointer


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
        self.words.clear()
        self.word_ends.clear()
        self.frames.clear()
        self.kept = 0

    cdef int collect(self, vector[Token]& live) except -1 nogil:
        """Now and then, forget what no live token descends from. A lattice needs all word backpointers."""
        cdef size_t at
        if self.words.size() + self.frames.size() < 2 * self.kept + FEW_RECORDS:
            return 0
        if self.word_ends.empty():
            self.renumbered.assign(self.words.size(), False)
            for at in range(live.size()):
                self.renumbered[live[at].word_backpointer] = True
            keep_marked(self.words, self.renumbered)
            for at in range(live.size()):
                live[at].word_backpointer = self.renumbered[live[at].word_backpointer]
        self.renumbered.assign(self.frames.size(), False)
        for at in range(live.size()):
            self.renumbered[live[at].frame_backpointer] = True
        keep_marked(self.frames, self.renumbered)
        for at in range(live.size()):
            live[at].frame_backpointer = self.renumbered[live[at].frame_backpointer]
        self.kept = self.words.size() + self.frames.size()
        return 0

    cdef int common_ancestor(self, vector[Token]& live) except -1:
        """The latest word backpointer that all live tokens descend from."""
        cdef ordered_set[int] frontier  # negated, so that the latest comes first
        cdef size_t at
        cdef int latest = 0
        for at in range(live.size()):
            frontier.insert(-live[at].word_backpointer)
        while not frontier.empty():
            latest = -cython.operator.dereference(frontier.begin())
            frontier.erase(frontier.begin())
            if not frontier.empty():
                frontier.insert(-self.words[latest].previous)
        return latest

    def words_to(self, int word_backpointer):
        """(pronunciation, first step, end step) of each word on the way."""
        words = []
        cdef const WordBackpointer* record
        while word_backpointer > 0:
            record = &self.words[word_backpointer]
            if record.pronunciation != NONE:
                words.append((record.pronunciation, self.words[record.previous].time, record.time))
            word_backpointer = record.previous
        return words[::-1]

    def frames_to(self, int frame_backpointer):
        cdef vector[FrameBackpointer] path
        while frame_backpointer > 0:
            path.push_back(self.frames[frame_backpointer])
            frame_backpointer = self.frames[frame_backpointer].previous
        records = np.empty(path.size(), FRAME)
        if path.size():
            memcpy(<void*>address(records), path.data(), path.size() * sizeof(FrameBackpointer))
        return records[::-1]
