"""A linear-chain conditional random field: its scores, forward-backward, and training by AdaGrad."""

cimport cython
from libc.math cimport expf, sqrtf
from libc.stdint cimport int8_t, int32_t, uint8_t, uint32_t, uint64_t
from libcpp.vector cimport vector

from hierdecode.language.written._features cimport WIDTH, Table, mixed, prefetch

import numpy as np

cdef enum:
    ALL_LABELS = 15
    WORDS_AHEAD = 2  # whose features are fetched from memory while this word's are used
    WAYS = 4  # places in which a feature may stand while it is trained

cdef float LARGEST_SCORE = 30  # so that products of a few exponentials stay finite
cdef float FIRST_SQUARES = 0.5  # damps a new feature's first steps


ctypedef const int8_t* Row


cdef struct Arc:
    int32_t source, target, label
    int32_t slots[3]  # the scores that it collects: role * WIDTH + column, or -1


cdef struct Feature:
    uint32_t key
    float squares  # of its gradients so far; 0 in a free place
    float weights[WIDTH]


@cython.final
cdef class Crf:
    """Each word takes one arc, from state 0 on. A score has a role, which templates feed, and a column."""

    cdef vector[Arc] arcs
    cdef const int32_t[:, ::1] templates
    cdef int states, final_states
    cdef readonly int slots

    def __init__(self, arcs, templates, int final_states):
        cdef Arc arc
        for source, target, label, *slots in arcs:
            arc.source, arc.target, arc.label, arc.slots = source, target, label, [*slots, -1, -1, -1][:3]
            self.arcs.push_back(arc)
            self.states = max(self.states, source + 1, target + 1)
        self.templates, self.final_states = templates, final_states
        self.slots = (templates[:, 0].max() + 1) * WIDTH

    def add_scores(self, Table table not None, float unit, const uint32_t[:, ::1] attributes, float[:, ::1] scores):
        """Add the weights of each word's features, which are in multiples of `unit`."""
        cdef Py_ssize_t at, number, column, count = self.templates.shape[0]
        cdef vector[uint32_t] keys = vector[uint32_t](count)
        cdef vector[Row] rows = vector[Row](count)
        self.check(attributes, scores)
        for at in range(attributes.shape[0]):
            self.hash_features(&attributes[0, 0], at, attributes.shape[0], keys.data())
            table.find_all(keys.data(), count, rows.data())
            for number in range(count):
                if rows[number]:
                    for column in range(WIDTH):
                        scores[at, self.templates[number, 0] * WIDTH + column] += unit * rows[number][column]

    def posteriors(self, const float[:, ::1] scores):
        """The probability of each label at each word."""
        cdef Py_ssize_t at, arc, length = scores.shape[0], arcs = self.arcs.size()
        cdef vector[double] weights, taken
        if scores.shape[1] != self.slots:
            raise ValueError("the scores are not this CRF's")
        found = np.zeros((length, WIDTH))
        cdef double[:, ::1] view = found
        self.weigh(&scores[0, 0], length, weights)
        self.forward_backward(weights, NULL, length, taken)
        for at in range(length):
            for arc in range(arcs):
                view[at, self.arcs[arc].label] += taken[at * arcs + arc]
        return found

    cdef check(self, const uint32_t[:, ::1] attributes, const float[:, ::1] scores):
        if attributes.shape[1] != WIDTH or scores.shape[1] != self.slots or scores.shape[0] != attributes.shape[0]:
            raise ValueError("the attributes and the scores do not fit each other")

    cdef void hash_features(self, const uint32_t* attributes, Py_ssize_t word, Py_ssize_t length, uint32_t* keys) noexcept:
        """A template is its role, how many parts it has, then an offset and an attribute for each."""
        cdef Py_ssize_t number, part, at
        cdef const int32_t* row
        cdef uint32_t key
        for number in range(self.templates.shape[0]):
            row, key = &self.templates[number, 0], mixed(0, number + 1)
            for part in range(row[1]):
                at = word + row[2 + 2 * part]
                key = mixed(key, attributes[at * WIDTH + row[3 + 2 * part]] if 0 <= at < length else 0xFFFFFFFFU)
            keys[number] = key

    cdef void weigh(self, const float* scores, Py_ssize_t length, vector[double]& weights) noexcept:
        cdef Py_ssize_t at, slot, arc, arcs = self.arcs.size()
        cdef vector[double] factors = vector[double](self.slots + 1, 1)
        cdef double* factor = &factors[1]  # so that slot -1 gives 1
        cdef const int32_t* slots
        weights.resize(length * arcs)
        for at in range(length):
            for slot in range(self.slots):
                factor[slot] = expf(min(max(scores[at * self.slots + slot], -LARGEST_SCORE), LARGEST_SCORE))
            for arc in range(arcs):
                slots = self.arcs[arc].slots
                weights[at * arcs + arc] = factor[slots[0]] * factor[slots[1]] * factor[slots[2]]

    cdef bint forward_backward(
        self, const vector[double]& weights, const uint8_t* allowed, Py_ssize_t length, vector[double]& taken
    ) noexcept:
        """Each arc's probability at each word, among the paths whose labels are `allowed`. False if there is none."""
        cdef Py_ssize_t at, state, number, states = self.states, count = self.arcs.size()
        cdef vector[double] backward = vector[double]((length + 1) * states), forward = backward
        cdef vector[double] scales = vector[double](length)
        cdef const Arc* arcs = self.arcs.data()
        cdef double total, weight
        cdef int labels
        taken.resize(length * count)
        for state in range(self.final_states):
            backward[length * states + state] = 1
        for at in range(length - 1, -1, -1):
            total, labels = 0, allowed[at] if allowed else ALL_LABELS
            for number in range(count):
                weight = weights[at * count + number] * backward[(at + 1) * states + arcs[number].target]
                weight *= labels >> arcs[number].label & 1
                taken[at * count + number] = weight
                backward[at * states + arcs[number].source] += weight
                total += weight
            if total == 0:
                return False
            for state in range(states):
                backward[at * states + state] /= total
            scales[at] = 1 / total
        if backward[0] == 0:
            return False
        forward[0] = 1  # from here on, a state's probability given all the words
        for at in range(length):
            for state in range(at * states, (at + 1) * states):
                forward[state] *= scales[at] / backward[state] if backward[state] > 1e-200 else 0
            for number in range(count):
                taken[at * count + number] *= forward[at * states + arcs[number].source]
                forward[(at + 1) * states + arcs[number].target] += taken[at * count + number]
        return True


@cython.final
cdef class Learner:
    """Holds a bounded number of features. One comes in where the CRF errs, and ousts the least used of its places."""

    cdef Crf crf
    cdef vector[Feature] features
    cdef uint32_t draws

    def __init__(self, Crf crf not None, Py_ssize_t capacity):
        self.crf = crf
        self.features.resize((capacity // WAYS + 1) * WAYS)

    def learn(
        self,
        const uint32_t[:, ::1] attributes,
        const uint8_t[::1] allowed,
        const float[:, ::1] given,
        const float[::1] rates,
        float admission,
    ):
        """A step towards the `allowed` labels (a bit for each) of one passage, on top of the `given` scores.

        There is a rate for each role. A new feature is admitted with the probability `admission` times its gradient.
        """
        cdef Crf crf = self.crf
        cdef Py_ssize_t at, number, column, length = attributes.shape[0], count = crf.templates.shape[0]
        cdef vector[uint32_t] keys = vector[uint32_t](length * count)
        cdef vector[float] scores, gradient
        cdef Feature* feature
        crf.check(attributes, given)
        if allowed.shape[0] != length or rates.shape[0] * WIDTH < crf.slots:
            raise ValueError("words and labels, or roles and rates, differ in number")
        scores.assign(&given[0, 0], &given[0, 0] + length * crf.slots)
        for at in range(-WORDS_AHEAD, length):
            if at + WORDS_AHEAD < length:
                crf.hash_features(&attributes[0, 0], at + WORDS_AHEAD, length, &keys[(at + WORDS_AHEAD) * count])
                for number in range((at + WORDS_AHEAD) * count, (at + WORDS_AHEAD + 1) * count):
                    prefetch(self.bucket(keys[number]))
                    prefetch(&self.bucket(keys[number])[WAYS - 1].squares)
            for number in range(count if at >= 0 else 0):
                feature = self.find(keys[at * count + number])
                if feature:
                    for column in range(WIDTH):
                        scores[at * crf.slots + crf.templates[number, 0] * WIDTH + column] += feature.weights[column]
        if self.differentiate(scores, &allowed[0], length, gradient):
            for at in range(length):
                for number in range(count):
                    column = at * (crf.slots + 1) + 1 + crf.templates[number, 0] * WIDTH
                    self.step(keys[at * count + number], &gradient[column], rates[crf.templates[number, 0]], admission)

    def keep(self, const uint8_t[::1] kept):
        """Forget the features at the other places."""
        cdef Py_ssize_t place
        for place in range(min(kept.shape[0], <Py_ssize_t>self.features.size())):
            if not kept[place]:
                self.features[place].key, self.features[place].squares = 0, 0

    @property
    def places(self):
        """A copy: each place's key, the sum of its squared gradients (0 if it is free), and its weights."""
        fields = [("key", np.uint32), ("squares", np.float32), ("weights", np.float32, WIDTH)]
        return np.frombuffer((<char*>self.features.data())[:self.features.size() * sizeof(Feature)], fields)

    cdef bint differentiate(
        self, const vector[float]& scores, const uint8_t* allowed, Py_ssize_t length, vector[float]& gradient
    ) noexcept:
        """Of the log likelihood. Each word's row starts with a spare cell, for slot -1."""
        cdef vector[double] weights, wanted, expected
        cdef Py_ssize_t at, arc, slot, arcs = self.crf.arcs.size(), row = self.crf.slots + 1
        cdef float change
        self.crf.weigh(scores.data(), length, weights)
        if not self.crf.forward_backward(weights, allowed, length, wanted):
            return False
        self.crf.forward_backward(weights, NULL, length, expected)
        gradient.resize(length * row)
        for at in range(length):
            for arc in range(arcs):
                change = wanted[at * arcs + arc] - expected[at * arcs + arc]
                for slot in range(3):
                    gradient[at * row + 1 + self.crf.arcs[arc].slots[slot]] += change
        return True

    cdef inline void step(self, uint32_t key, const float* gradient, float rate, float admission) noexcept:
        cdef float squares = 0
        cdef int column
        for column in range(WIDTH):
            squares += gradient[column] * gradient[column]
        if squares < 1e-4:
            return
        cdef Feature* feature = self.find(key)
        if not feature or not feature.squares:
            self.draws += 1
            if mixed(self.draws, key) >= admission * sqrtf(squares) * 4294967296.0:
                return
            feature = self.admit(key)
        feature.squares += squares
        rate /= sqrtf(feature.squares)
        for column in range(WIDTH):
            feature.weights[column] += rate * gradient[column]

    cdef inline Feature* bucket(self, uint32_t key) noexcept:
        return &self.features[(<uint64_t>key * (self.features.size() // WAYS) >> 32) * WAYS]

    cdef inline Feature* find(self, uint32_t key) noexcept:
        cdef Feature* places = self.bucket(key)
        cdef int way, found = 0
        for way in range(WAYS):  # without a branch, which could not be predicted
            found += way * (places[way].key == key)
        return &places[found] if found < WAYS and places[found].key == key else NULL

    cdef Feature* admit(self, uint32_t key) noexcept:
        cdef Feature* places = self.bucket(key)
        cdef Feature* weakest = places
        cdef int way
        for way in range(WAYS):
            if places[way].squares < weakest.squares:
                weakest = &places[way]
        weakest.key, weakest.squares, weakest.weights = key, FIRST_SQUARES, [0, 0, 0, 0]
        return weakest
