"""Splits the nodes of a lattice by the state of a language model, in one pass."""

import numpy as np

from cpython.exc cimport PyErr_CheckSignals
from libc.math cimport INFINITY
from libcpp.vector cimport vector

from hierdecode.language._automaton cimport Automaton, step, view_of

cdef enum:
    NO_WORD = -1
    SIGNAL_INTERVAL = 0xFFFF

cdef struct Arc:
    int source
    int target  # until its node is finished, the model's state
    int original
    double score

ARC = np.dtype([("source", np.intc), ("target", np.intc), ("original", np.intc), ("score", np.double)], align=True)


cdef class Stepper:
    """A model with numbered states. The word after the lattice's last is the end of the sentence."""

    cdef int start

    cdef double step(self, int* state, int word) except? 1 nogil:
        return 0


cdef class AutomatonStepper(Stepper):
    """Each word of the lattice stands for a run of the model's words, and has a score of its own added."""

    cdef object owner
    cdef Automaton automaton
    cdef const int[::1] first, ids
    cdef const double[::1] added

    def __init__(self, automaton, first, ids, added):
        self.owner, self.automaton, self.start = automaton, view_of(automaton), automaton.start
        self.first, self.ids, self.added = first, ids, added

    cdef double step(self, int* state, int word) except? 1 nogil:
        cdef double score = self.added[word]
        cdef int index
        for index in range(self.first[word], self.first[word + 1]):
            score -= step(&self.automaton, state[0], self.ids[index], state)
        return score


cdef class FunctionStepper(Stepper):
    """Calls `function(state, word) -> (score, state)`, starting from state 0."""

    cdef object function

    def __init__(self, function):
        self.function, self.start = function, 0

    cdef double step(self, int* state, int word) except? 1 nogil:
        cdef double score
        with gil:
            score, state[0] = self.function(state[0], word)
        return score


def split_nodes(const int[::1] source, const int[::1] word, const int[::1] entering, const int[::1] first_entering,
                int end_word, Stepper model, const double[::1] other_score, double weight, double beam,
                size_t max_arcs):
    """The arcs between (node, state) pairs, and the node of each pair; None if there would be over `max_arcs`.

    `entering` lists the arcs by target. An arc's total, for the beam, is `other_score` plus `weight` times the model's
    score. Arcs into the last node also pay for the end of the sentence, so that node is not split.
    """
    cdef vector[Arc] arcs
    cdef vector[int] first_copy, copy_node, copy_state, table
    cdef vector[double] copy_total, totals
    cdef int last_node = first_entering.shape[0] - 2, node, index, copy
    cdef size_t begin, kept, candidate, slot, mask, steps = 0
    cdef double best, total
    cdef Arc arc
    first_copy.push_back(0)
    first_copy.push_back(1)
    copy_node.push_back(0)
    copy_state.push_back(model.start)
    copy_total.push_back(0)
    with nogil:
        for node in range(1, last_node + 1):
            begin, best = arcs.size(), -INFINITY
            totals.clear()
            for index in range(first_entering[node], first_entering[node + 1]):
                arc.original = entering[index]
                for copy in range(first_copy[source[arc.original]], first_copy[source[arc.original] + 1]):
                    steps += 1
                    if not steps & SIGNAL_INTERVAL:
                        with gil:
                            PyErr_CheckSignals()
                    arc.source, arc.target, arc.score = copy, copy_state[copy], 0
                    if word[arc.original] != NO_WORD:
                        arc.score = model.step(&arc.target, word[arc.original])
                    if node == last_node and arc.score > -INFINITY:
                        arc.score += model.step(&arc.target, end_word)
                        arc.target = 0
                    if arc.score == -INFINITY:
                        continue
                    total = copy_total[copy] + other_score[arc.original] + weight * arc.score
                    if total < best - beam:
                        continue
                    if arcs.size() >= max_arcs:
                        with gil:
                            return None
                    best = max(best, total)
                    arcs.push_back(arc)
                    totals.push_back(total)

            mask = 1
            while mask < 2 * totals.size():
                mask = 2 * mask + 1
            table.assign(mask + 1, -1)
            kept = begin
            for candidate in range(totals.size()):
                if totals[candidate] < best - beam:
                    continue
                arc = arcs[begin + candidate]
                slot = (<unsigned long long>arc.target * 0x9E3779B97F4A7C15ULL >> 32) & mask
                while table[slot] >= 0 and copy_state[table[slot]] != arc.target:
                    slot = (slot + 1) & mask
                if table[slot] < 0:
                    table[slot] = copy_node.size()
                    copy_node.push_back(node)
                    copy_state.push_back(arc.target)
                    copy_total.push_back(-INFINITY)
                arc.target = table[slot]
                copy_total[arc.target] = max(copy_total[arc.target], totals[candidate])
                arcs[kept] = arc
                kept += 1
            arcs.resize(kept)
            first_copy.push_back(copy_node.size())
    records = np.frombuffer((<char*>arcs.data())[:arcs.size() * sizeof(Arc)], ARC)
    return records, np.array(<int[:copy_node.size()]>copy_node.data())
