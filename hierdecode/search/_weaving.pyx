"""Weaves the search's word ends into a lattice.

Hypotheses merge inside words, so the search keeps only the best way into each word. But a word's acoustic cost
depends only on the time and the topology state that it starts from: its *port*. Joining every word to every trace at
its port, with that trace's own language cost, brings back the paths that merging dropped.
"""

from libc.math cimport INFINITY
from libcpp.algorithm cimport sort
from libcpp.vector cimport vector

from hierdecode.search._network cimport NONE, Network
from hierdecode.search._trail cimport Link, Trace, Trail

import numpy as np

cdef double ROUNDING = 1e-3

cdef struct Visit:
    int time, state, root, history, trace

cdef struct Stretch:  # a word, from a port to the one in hand
    int source_port, entry
    double cost  # all but the language model's

cdef struct WovenArc:
    int source, target, entry
    double cost, language


cdef inline bint same_port(const Visit& a, const Visit& b) noexcept nogil:
    return a.time == b.time and a.state == b.state and a.root == b.root


cdef inline bint by_port(const Visit& a, const Visit& b) noexcept nogil:
    if a.time != b.time:
        return a.time < b.time
    return a.state < b.state if a.state != b.state else a.root < b.root


cdef inline bint by_ports(const Stretch& a, const Stretch& b) noexcept nogil:
    if a.source_port != b.source_port:
        return a.source_port < b.source_port
    return a.entry < b.entry if a.entry != b.entry else a.cost < b.cost


cdef class _Loom:
    cdef Network network
    cdef const Trace* traces
    cdef vector[Visit] visits  # by port
    cdef vector[int] port_of, port_starts
    cdef vector[vector[int]] links_into
    cdef vector[double] to_end
    cdef vector[WovenArc] arcs
    cdef double limit

    cdef int find_ports(self, Trail trail) except -1 nogil:
        cdef int at
        cdef const Trace* trace
        for at in range(<int>trail.traces.size()):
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
        for at in range(<int>trail.links.size()):
            self.links_into[self.port_of[trail.links[at].target]].push_back(at)
        return 0

    cdef int weave_port(self, Trail trail, int port) except -1 nogil:
        """Add the arcs into one port. All later ports are done, so its costs to the end are known."""
        cdef vector[Stretch] stretches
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
                    self.add(WovenArc(trace.previous, self.visits[at].trace, NONE,
                                      trace.cost - self.traces[trace.previous].cost, 0))
        if targets.empty():
            return 0
        for at in self.links_into[port]:
            link = &trail.links[at]
            trace = &self.traces[link.source]
            language = self.network.lm_weight * self.network.language_cost(trace.history, link.entry, &after)
            stretches.push_back(Stretch(self.port_of[link.source], link.entry, link.cost - trace.cost - language))
        sort(stretches.begin(), stretches.end(), by_ports)
        for at in range(<int>stretches.size()):
            if (at == 0 or stretches[at].source_port != stretches[at - 1].source_port
                    or stretches[at].entry != stretches[at - 1].entry):
                self.join(stretches[at], targets)
        return 0

    cdef int join(self, const Stretch& stretch, const vector[Visit]& targets) except -1 nogil:
        cdef int at, source, history = NONE
        cdef size_t index
        cdef double language, cost
        for at in range(self.port_starts[stretch.source_port], self.port_starts[stretch.source_port + 1]):
            source = self.visits[at].trace
            language = self.network.language_cost(self.visits[at].history, stretch.entry, &history)
            if language == INFINITY:
                continue
            cost = stretch.cost + self.network.lm_weight * language
            for index in range(targets.size()):
                # A path cheaper than the search's own was pruned; with it, lattice and transcription would disagree.
                if (targets[index].history == history
                        and self.traces[source].cost + cost >= self.traces[targets[index].trace].cost - ROUNDING):
                    self.add(WovenArc(source, targets[index].trace, stretch.entry, cost, language))
        return 0

    cdef int add(self, const WovenArc& arc) except -1 nogil:
        cdef double onward = arc.cost + self.to_end[arc.target]
        if self.traces[arc.source].cost + onward <= self.limit:
            self.arcs.push_back(arc)
            self.to_end[arc.source] = min(self.to_end[arc.source], onward)
        return 0


ARC = np.dtype([("source", "i4"), ("target", "i4"), ("entry", "i4"), ("cost", "f8"), ("language", "f8")], align=True)


def weave(Trail trail, Network network, finals, double beam):
    """The ARC records of all paths within `beam` of the best, and each node's time. Node 0 starts; the last ends."""
    cdef _Loom loom = _Loom()
    cdef int end = trail.traces.size(), trace, port
    cdef double cost, language
    loom.network, loom.traces, loom.limit = network, trail.traces.data(), min(finals)[0] + min(beam, 1e9) + ROUNDING
    loom.to_end.assign(end + 1, INFINITY)
    loom.to_end[end] = 0
    for cost, trace, _ in finals:
        language = network.final_cost(loom.traces[trace].history)
        loom.add(WovenArc(trace, end, NONE, cost - loom.traces[trace].cost, language if language < INFINITY else 0))
    with nogil:
        loom.find_ports(trail)
        for port in range(<int>loom.port_starts.size() - 2, -1, -1):
            loom.weave_port(trail, port)
    arcs = np.frombuffer((<char*>loom.arcs.data())[:loom.arcs.size() * sizeof(WovenArc)], ARC).copy()
    used, numbers = np.unique(np.concatenate([arcs["source"], arcs["target"]]), return_inverse=True)
    arcs["source"], arcs["target"] = numbers.reshape(2, -1)
    times = [loom.traces[trace].time for trace in used[:len(used) - 1]]
    return arcs, np.array([*times, max(times)])
