"""Joins the search's word ends into a lattice.

Hypotheses merge inside words, so the search keeps only the best way into each word. But a word's acoustic cost
depends only on the time and the topology state that it starts from: its *boundary*. Joining every word to every word
backpointer at its boundary, with that one's own language cost, brings back the paths that merging dropped.
"""

from libc.math cimport INFINITY
from libcpp.algorithm cimport sort
from libcpp.vector cimport vector

from hierdecode.search._backpointers cimport Backpointers, WordBackpointer, WordEnd
from hierdecode.search._bits cimport NONE
from hierdecode.search._network cimport Network, WordCosts

import numpy as np

cdef double ROUNDING = 1e-3

cdef struct Visit:  # a word backpointer, as it is sorted
    int time, state, backpointer

cdef struct WordSpan:  # a word, from a boundary to the one in hand
    int source_boundary, pronunciation
    double cost  # all but what depends on the words before it

cdef struct LatticeArc:  # ARC
    int source, target, pronunciation
    double cost, language, overlay

ARC = np.dtype(
    [(name, "i4") for name in ("source", "target", "pronunciation")]
    + [(name, "f8") for name in ("cost", "language", "overlay")],
    align=True,
)


cdef inline bint by_boundary(const Visit& a, const Visit& b) noexcept nogil:
    return a.time < b.time if a.time != b.time else a.state < b.state


cdef inline bint by_source(const WordSpan& a, const WordSpan& b) noexcept nogil:
    if a.source_boundary != b.source_boundary:
        return a.source_boundary < b.source_boundary
    return a.pronunciation < b.pronunciation if a.pronunciation != b.pronunciation else a.cost < b.cost


cdef class _LatticeBuilder:
    cdef Network network
    cdef const WordBackpointer* words
    cdef vector[Visit] visits  # by boundary
    cdef vector[int] boundary_of, boundary_starts
    cdef vector[vector[int]] word_ends_into
    cdef vector[double] to_end
    cdef vector[LatticeArc] arcs
    cdef double limit

    cdef int find_boundaries(self, Backpointers backpointers) except -1 nogil:
        cdef int at
        for at in range(<int>backpointers.words.size()):
            self.visits.push_back(Visit(time=self.words[at].time, state=self.words[at].state, backpointer=at))
        sort(self.visits.begin(), self.visits.end(), by_boundary)
        self.boundary_of.resize(self.visits.size())
        for at in range(<int>self.visits.size()):
            if at == 0 or by_boundary(self.visits[at - 1], self.visits[at]):
                self.boundary_starts.push_back(at)
            self.boundary_of[self.visits[at].backpointer] = self.boundary_starts.size() - 1
        self.word_ends_into.resize(self.boundary_starts.size())
        self.boundary_starts.push_back(self.visits.size())
        for at in range(<int>backpointers.word_ends.size()):
            self.word_ends_into[self.boundary_of[backpointers.word_ends[at].target]].push_back(at)
        return 0

    cdef int add_boundary(self, Backpointers backpointers, int boundary) except -1 nogil:
        """Add the arcs into one boundary. All later ones are done, so its costs to the end are known."""
        cdef vector[WordSpan] spans
        cdef vector[int] targets
        cdef const WordBackpointer* word
        cdef const WordEnd* word_end
        cdef WordCosts costs
        cdef int at, target
        for at in range(self.boundary_starts[boundary], self.boundary_starts[boundary + 1]):
            target = self.visits[at].backpointer
            word = &self.words[target]
            if word.cost + self.to_end[target] <= self.limit:
                targets.push_back(target)
                if word.pronunciation == NONE and word.previous != NONE:
                    self.add(LatticeArc(source=word.previous, target=target, pronunciation=NONE,
                                        cost=word.cost - self.words[word.previous].cost, language=0, overlay=0))
        if targets.empty():
            return 0
        for at in self.word_ends_into[boundary]:
            word_end = &backpointers.word_ends[at]
            word = &self.words[word_end.source]
            costs = self.network.word_costs(word_end.pronunciation, word.history, word.overlay_state)
            spans.push_back(WordSpan(source_boundary=self.boundary_of[word_end.source],
                                     pronunciation=word_end.pronunciation,
                                     cost=word_end.cost - word.cost - self.network.weighted(costs)))
        sort(spans.begin(), spans.end(), by_source)
        for at in range(<int>spans.size()):
            if (at == 0 or spans[at].source_boundary != spans[at - 1].source_boundary
                    or spans[at].pronunciation != spans[at - 1].pronunciation):
                self.join(spans[at], targets)
        return 0

    cdef int join(self, const WordSpan& span, const vector[int]& targets) except -1 nogil:
        cdef const WordBackpointer* after
        cdef WordCosts costs
        cdef int at, source
        cdef size_t index
        cdef double cost
        for at in range(self.boundary_starts[span.source_boundary], self.boundary_starts[span.source_boundary + 1]):
            source = self.visits[at].backpointer
            costs = self.network.word_costs(span.pronunciation, self.words[source].history,
                                            self.words[source].overlay_state)
            cost = span.cost + self.network.weighted(costs)
            for index in range(targets.size()):
                after = &self.words[targets[index]]
                # A path cheaper than the search's own was pruned; with it, lattice and transcription would disagree.
                if (after.history == costs.history and after.overlay_state == costs.overlay_state
                        and self.words[source].cost + cost >= after.cost - ROUNDING):
                    self.add(LatticeArc(source=source, target=targets[index], pronunciation=span.pronunciation,
                                        cost=cost, language=costs.language, overlay=costs.overlay))
        return 0

    cdef int add(self, const LatticeArc& arc) except -1 nogil:
        cdef double onward = arc.cost + self.to_end[arc.target]
        if self.words[arc.source].cost + onward <= self.limit:
            self.arcs.push_back(arc)
            self.to_end[arc.source] = min(self.to_end[arc.source], onward)
        return 0


def build_lattice(Backpointers backpointers, Network network, finals, double beam):
    """The ARC records of all paths within `beam` of the best, and each node's time. Node 0 starts; the last ends."""
    cdef _LatticeBuilder builder = _LatticeBuilder()
    cdef int end = backpointers.words.size(), last, boundary
    cdef double cost
    cdef WordCosts costs
    builder.network, builder.words = network, backpointers.words.data()
    builder.limit = min(finals)[0] + min(beam, 1e9) + ROUNDING
    builder.to_end.assign(end + 1, INFINITY)
    builder.to_end[end] = 0
    for cost, last, _ in finals:
        costs = network.final_costs(builder.words[last].history, builder.words[last].overlay_state)
        if not costs.language + costs.overlay < INFINITY:  # the sentence is unfinished
            costs.language = costs.overlay = 0
        builder.add(LatticeArc(source=last, target=end, pronunciation=NONE, cost=cost - builder.words[last].cost,
                               language=costs.language, overlay=costs.overlay))
    with nogil:
        builder.find_boundaries(backpointers)
        for boundary in range(<int>builder.boundary_starts.size() - 2, -1, -1):
            builder.add_boundary(backpointers, boundary)
    arcs = np.frombuffer((<char*>builder.arcs.data())[:builder.arcs.size() * sizeof(LatticeArc)], ARC).copy()
    used, numbers = np.unique(np.concatenate([arcs["source"], arcs["target"]]), return_inverse=True)
    arcs["source"], arcs["target"] = numbers.reshape(2, -1)
    times = [builder.words[last].time for last in used[:len(used) - 1]]
    return arcs, np.array([*times, max(times)])
