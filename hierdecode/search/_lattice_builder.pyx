"""Joins the search's word ends into a lattice.

Hypotheses merge inside words, so the search keeps only the best way into each word. But a word's acoustic cost
depends only on the time and the topology state that it starts from: its *port*. Joining every word to every trace at
its port, with that trace's own language cost, brings back the paths that merging dropped.
"""

from libc.math cimport INFINITY
from libcpp.algorithm cimport sort
from libcpp.vector cimport vector

from hierdecode.search._network cimport NONE, Network
from hierdecode.search._backpointers cimport Link, Trace, Backpointers

import numpy as np

cdef double ROUNDING = 1e-3

cdef struct Visit:
    int time, state, root, history, trace

cdef struct WordSpan:  # a word, from a port to the one in hand
    int source_port, entry
    double cost  # all but the language model's

cdef struct LatticeArc:
    int source, target, entry
    double cost, language


cdef inline bint same_port(const Visit& a, const Visit& b) noexcept nogil:
    return a.time == b.time and a.state == b.state and a.root == b.root


cdef inline bint by_port(const Visit& a, const Visit& b) noexcept nogil:
    if a.time != b.time:
        return a.time < b.time
    return a.state < b.state if a.state != b.state else a.root < b.root


cdef inline bint by_ports(const WordSpan& a, const WordSpan& b) noexcept nogil:
    if a.source_port != b.source_port:
        return a.source_port < b.source_port
    return a.entry < b.entry if a.entry != b.entry else a.cost < b.cost


cdef class _LatticeBuilder:
    cdef Network network
    cdef const Trace* traces
    cdef vector[Visit] visits  # by port
    cdef vector[int] port_of, port_starts
    cdef vector[vector[int]] links_into
    cdef vector[double] to_end
    cdef vector[LatticeArc] arcs
    cdef double limit

    cdef int find_ports(self, Backpointers backpointers) except -1 nogil:
        cdef int at
        cdef const Trace* trace
        for at in range(<int>backpointers.traces.size()):
            trace = &self.traces[at]
            self.visits.push_back(Visit(trace.time, trace.state, trace.root, trace.history, at))
        sort(self.visits.begin(), self.visits.end(), by_port)
        self.port_of.resize(self.visits.size())
        for at in range(<int>self.visits.size()):
            if at == 0 or not same_port(self.visits[at - 1], self.visits[at]):
                self.port_starts.push_back(at)
            self.port_of[self.visits[at].trace] = self.port_starts.size() - 1
        self.links_into.resize(self.port_starts.size())
        self.port_starts.push_back(self.visits.size())
        for at in range(<int>backpointers.links.size()):
            self.links_into[self.port_of[backpointers.links[at].target]].push_back(at)
        return 0

    cdef int add_port(self, Backpointers backpointers, int port) except -1 nogil:
        """Add the arcs into one port. All later ports are done, so its costs to the end are known."""
        cdef vector[WordSpan] spans
        cdef vector[Visit] targets
        cdef const Trace* trace
        cdef const Link* link
        cdef int at, after
        cdef double language
        for at in range(self.port_starts[port], self.port_starts[port + 1]):
            trace = &self.traces[self.visits[at].trace]
            if trace.cost + self.to_end[self.visits[at].trace] <= self.limit:
                targets.push_back(self.visits[at])
                if trace.entry == NONE and trace.previous != NONE:
                    self.add(LatticeArc(trace.previous, self.visits[at].trace, NONE,
                                      trace.cost - self.traces[trace.previous].cost, 0))
        if targets.empty():
            return 0
        for at in self.links_into[port]:
            link = &backpointers.links[at]
            trace = &self.traces[link.source]
            language = self.network.lm_weight * self.network.language_cost(trace.history, link.entry, &after)
            spans.push_back(WordSpan(self.port_of[link.source], link.entry, link.cost - trace.cost - language))
        sort(spans.begin(), spans.end(), by_ports)
        for at in range(<int>spans.size()):
            if (at == 0 or spans[at].source_port != spans[at - 1].source_port
                    or spans[at].entry != spans[at - 1].entry):
                self.join(spans[at], targets)
        return 0

    cdef int join(self, const WordSpan& span, const vector[Visit]& targets) except -1 nogil:
        cdef int at, source, history = NONE
        cdef size_t index
        cdef double language, cost
        for at in range(self.port_starts[span.source_port], self.port_starts[span.source_port + 1]):
            source = self.visits[at].trace
            language = self.network.language_cost(self.visits[at].history, span.entry, &history)
            if language == INFINITY:
                continue
            cost = span.cost + self.network.lm_weight * language
            for index in range(targets.size()):
                # A path cheaper than the search's own was pruned; with it, lattice and transcription would disagree.
                if (targets[index].history == history
                        and self.traces[source].cost + cost >= self.traces[targets[index].trace].cost - ROUNDING):
                    self.add(LatticeArc(source, targets[index].trace, span.entry, cost, language))
        return 0

    cdef int add(self, const LatticeArc& arc) except -1 nogil:
        cdef double onward = arc.cost + self.to_end[arc.target]
        if self.traces[arc.source].cost + onward <= self.limit:
            self.arcs.push_back(arc)
            self.to_end[arc.source] = min(self.to_end[arc.source], onward)
        return 0


ARC = np.dtype([("source", "i4"), ("target", "i4"), ("entry", "i4"), ("cost", "f8"), ("language", "f8")], align=True)


def build_lattice(Backpointers backpointers, Network network, finals, double beam):
    """The ARC records of all paths within `beam` of the best, and each node's time. Node 0 starts; the last ends."""
    cdef _LatticeBuilder builder = _LatticeBuilder()
    cdef int end = backpointers.traces.size(), trace, port
    cdef double cost, language
    builder.network, builder.traces, builder.limit = network, backpointers.traces.data(), min(finals)[0] + min(beam, 1e9) + ROUNDING
    builder.to_end.assign(end + 1, INFINITY)
    builder.to_end[end] = 0
    for cost, trace, _ in finals:
        language = network.final_cost(builder.traces[trace].history)
        builder.add(LatticeArc(trace, end, NONE, cost - builder.traces[trace].cost, language if language < INFINITY else 0))
    with nogil:
        builder.find_ports(backpointers)
        for port in range(<int>builder.port_starts.size() - 2, -1, -1):
            builder.add_port(backpointers, port)
    arcs = np.frombuffer((<char*>builder.arcs.data())[:builder.arcs.size() * sizeof(LatticeArc)], ARC).copy()
    used, numbers = np.unique(np.concatenate([arcs["source"], arcs["target"]]), return_inverse=True)
    arcs["source"], arcs["target"] = numbers.reshape(2, -1)
    times = [builder.traces[trace].time for trace in used[:len(used) - 1]]
    return arcs, np.array([*times, max(times)])
