"""Viterbi and forward-backward over pairs of states: the trellis of a trigram HMM."""

import numpy as np

from libc.math cimport INFINITY, expf
from libcpp.vector cimport vector

from hierdecode.language._automaton cimport Automaton, step, view_of

cdef extern from "Python.h":
    void PyObject_GC_UnTrack(void* item)


cdef struct Node:  # a choice for one token together with a choice for the token before
    int choice
    int state_history
    int tag_history
    int best_source
    double best_cost
    double forward
    double backward


cdef struct Arc:
    int source
    int target
    double weight


cdef class _Trellis:
    cdef Automaton state_model, tag_model
    cdef double tag_model_weight, beam, posterior_scale
    cdef vector[Node] nodes
    cdef vector[Arc] arcs
    cdef vector[int] first_node  # per layer; layer 0 is the start

    def __init__(self, state_model, tag_model, double tag_model_weight, double beam, double posterior_scale):
        self.state_model, self.tag_model = view_of(state_model), view_of(tag_model)
        self.tag_model_weight, self.beam, self.posterior_scale = tag_model_weight, beam, posterior_scale

    cdef int fill(self, const int[::1] tokens, const int[::1] choice_count, const int[:, ::1] choice_state,
                  const int[:, ::1] choice_tag, const float[:, ::1] choice_cost) except -1 nogil:
        """The layers of one sentence, and of its end."""
        cdef int earlier_count = 1, token, row
        cdef float free = 0
        self.nodes.assign(1, Node(0, self.state_model.start, self.tag_model.start, -1, 0, 1, 0))
        self.arcs.clear()
        self.first_node.assign(1, 0)
        for token in range(tokens.shape[0]):
            row = tokens[token]
            self.extend(
                earlier_count, choice_count[row], &choice_state[row, 0], &choice_tag[row, 0], &choice_cost[row, 0])
            earlier_count = choice_count[row]
        self.extend(earlier_count, 1, &self.state_model.end_word, &self.tag_model.end_word, &free)

    cdef int extend(self, int earlier_count, int count, const int* states, const int* tags,
                    const float* costs) except -1 nogil:
        """Add a layer. Its nodes are numbered by the earlier token's choice, then by this token's."""
        cdef int begin = self.first_node.back(), end = self.nodes.size(), source, choice, target
        cdef double lowest = INFINITY, total = 0, cost, weight
        cdef Node* old
        cdef Node* new
        self.first_node.push_back(end)
        self.nodes.resize(end + earlier_count * count, Node(0, 0, 0, -1, INFINITY, 0, 0))
        for source in range(begin, end):
            lowest = min(lowest, self.nodes[source].best_cost)
            total += self.nodes[source].forward
        for source in range(begin, end):
            old = &self.nodes[source]
            if old.best_cost == INFINITY or old.best_cost > lowest + self.beam:
                continue
            for choice in range(count):
                target = end + old.choice * count + choice
                new = &self.nodes[target]
                cost = costs[choice] - costs[0]  # only the differences matter, and these keep `expf` in range
                cost += (1 - self.tag_model_weight) * step(
                    &self.state_model, old.state_history, states[choice], &new.state_history)
                cost += self.tag_model_weight * step(
                    &self.tag_model, old.tag_history, tags[choice], &new.tag_history)
                weight = expf(-self.posterior_scale * cost) / total  # or long sentences would underflow
                new.choice = choice
                new.forward += old.forward * weight
                self.arcs.push_back(Arc(source, target, weight))
                if old.best_cost + cost < new.best_cost:
                    new.best_cost, new.best_source = old.best_cost + cost, source

    cdef void finish(self, int length, int* best, float* posteriors, int width) noexcept nogil:
        """After the layer of the sentence end: read off the best path and each choice's posterior."""
        cdef int last = self.first_node.back(), winner = last, node, token
        cdef Py_ssize_t index
        cdef double total = 0
        cdef Arc arc
        for node in range(last, <int>self.nodes.size()):
            total += self.nodes[node].forward
            if self.nodes[node].best_cost < self.nodes[winner].best_cost:
                winner = node
        for node in range(last, <int>self.nodes.size()):
            self.nodes[node].backward = 1 / total
        for index in range(<Py_ssize_t>self.arcs.size() - 1, -1, -1):
            arc = self.arcs[index]
            self.nodes[arc.source].backward += arc.weight * self.nodes[arc.target].backward
        for token in range(length - 1, -1, -1):
            winner = max(self.nodes[winner].best_source, 0)  # stays inside the nodes even if no path exists
            best[token] = self.nodes[winner].choice
            for node in range(self.first_node[token + 1], self.first_node[token + 2]):
                posteriors[token * width + self.nodes[node].choice] += (
                    self.nodes[node].forward * self.nodes[node].backward)


def decode(state_model, tag_model, double tag_model_weight, double beam, double posterior_scale,
           const int[::1] choice_count, const int[:, ::1] choice_state, const int[:, ::1] choice_tag,
           const float[:, ::1] choice_cost, const int[::1] tokens, const int[::1] sentence_lengths):
    """Each token's best choice, and the posteriors of all its choices. A token is a row of the `choice_` arrays."""
    cdef _Trellis trellis = _Trellis(state_model, tag_model, tag_model_weight, beam, posterior_scale)
    cdef int width = choice_state.shape[1], first = 0, sentence, length
    best_array, posterior_array = np.zeros(len(tokens), np.int32), np.zeros((len(tokens), width), np.float32)
    cdef int[::1] best = best_array
    cdef float[:, ::1] posteriors = posterior_array
    with nogil:
        for sentence in range(sentence_lengths.shape[0]):
            length = sentence_lengths[sentence]
            trellis.fill(tokens[first : first + length], choice_count, choice_state, choice_tag, choice_cost)
            trellis.finish(length, &best[first], &posteriors[first, 0], width)
            first += length
    return best_array, posterior_array


def trellis_of(state_model, tag_model, double tag_model_weight, double beam, double posterior_scale,
               const int[::1] choice_count, const int[:, ::1] choice_state, const int[:, ::1] choice_tag,
               const float[:, ::1] choice_cost, const int[::1] tokens):
    """One sentence's nodes and arcs, as dicts, and each layer's first node. The last layer is the sentence end."""
    cdef _Trellis trellis = _Trellis(state_model, tag_model, tag_model_weight, beam, posterior_scale)
    trellis.fill(tokens, choice_count, choice_state, choice_tag, choice_cost)
    return trellis.nodes, trellis.arcs, trellis.first_node


def records(type record, list sentences, list names, const int[:, ::1] choice_tag, const int[::1] tokens,
            const int[::1] best, const float[:, ::1] posteriors):
    """For each token: its word, its tag's name, and the posterior of all the choices that have that name."""
    cdef list results = []
    cdef Py_ssize_t token = 0, choice
    cdef double confidence
    new = tuple.__new__  # calling the record's class would run Python code
    for sentence in sentences:
        for word in sentence:
            name, confidence = names[choice_tag[tokens[token], best[token]]], 0
            for choice in range(choice_tag.shape[1]):
                if posteriors[token, choice] > 0 and names[choice_tag[tokens[token], choice]] == name:
                    confidence += posteriors[token, choice]
            result = new(record, (word, name, min(confidence, 1.0)))
            PyObject_GC_UnTrack(<void*>result)  # it can be in no cycle, so spare the collector
            results.append(result)
            token += 1
    return results
