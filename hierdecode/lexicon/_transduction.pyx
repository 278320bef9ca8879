"""Beam search for the graphone sequences that have given symbols on one side."""

from libc.math cimport INFINITY
from libc.stdint cimport uint64_t
from libcpp.algorithm cimport make_heap, pop_heap
from libcpp.vector cimport vector

from hierdecode.language._automaton cimport (
    NO_ARC, NO_STATE, Arcs, Automaton, arc_cost, arc_target, arc_word, arcs_of, backoff_cost, backoff_state, find_arc,
    step, view_of,
)


cdef struct Guess:
    float cost
    int state
    int graphone
    int previous  # in the list of kept guesses
    uint64_t output  # a hash of all that it has written


cdef inline bint costlier(const Guess& first, const Guess& second) noexcept nogil:
    return first.cost > second.cost


cdef class Transducer:
    cdef Automaton model
    cdef const int[:, ::1] read, written
    cdef vector[int] symbols
    cdef float beam
    cdef vector[Guess] kept
    cdef vector[vector[Guess]] arrived  # by the number of symbols read
    cdef vector[float] best
    cdef vector[int] fitting  # the graphones that fit the input at this position
    cdef vector[int] target  # by graphone: the position that it leads to, or 0
    cdef vector[int] tried_by  # by graphone: the last guess that was extended with it

    cdef void find_fitting(self, int position) noexcept nogil:
        cdef int graphone, length
        for graphone in self.fitting:
            self.target[graphone] = 0
        self.fitting.clear()
        for graphone in range(self.read.shape[0]):
            length = 0
            while length < self.read.shape[1] and self.read[graphone, length] >= 0:
                if self.read[graphone, length] != self.symbols[position + length]:
                    break
                length += 1
            else:
                self.fitting.push_back(graphone)
                self.target[graphone] = position + length

    cdef void keep_best(self, int position, int n, size_t width) noexcept nogil:
        """Guesses in one state have the same future, so only the best `n` with distinct outputs matter."""
        cdef size_t first = self.kept.size(), index
        cdef int rivals
        cdef Guess guess
        cdef vector[Guess]* waiting = &self.arrived[position]
        make_heap(waiting.begin(), waiting.end(), costlier)  # most are never needed, so they are not sorted
        while not waiting.empty() and self.kept.size() - first < width:
            guess = waiting.front()
            if guess.cost > self.best[position] + self.beam:
                break
            pop_heap(waiting.begin(), waiting.end(), costlier)
            waiting.pop_back()
            rivals = 0
            for index in range(first, self.kept.size()):
                if self.kept[index].state == guess.state:
                    rivals += n if self.kept[index].output == guess.output else 1
            if rivals < n:
                self.kept.push_back(guess)

    cdef void extend(self, int index) noexcept nogil:
        """Walks down the back-off chain once for all graphones, each of which takes the first arc that it meets."""
        cdef int state = self.kept[index].state, arc, graphone
        cdef float cost = self.kept[index].cost
        cdef Arcs arcs
        while state != NO_STATE:
            arcs = arcs_of(&self.model, state)
            if arcs.end - arcs.first <= 4 * <int>self.fitting.size():
                for arc in range(arcs.first, arcs.end):
                    if self.target[arc_word(&self.model, arc)]:
                        self.follow(index, state, arc, cost)
            else:
                for graphone in self.fitting:
                    arc = find_arc(&self.model, state, graphone)
                    if arc != NO_ARC:
                        self.follow(index, state, arc, cost)
            cost += backoff_cost(&self.model, state)
            state = backoff_state(&self.model, state)

    cdef inline void follow(self, int index, int state, int arc, float cost) noexcept nogil:
        cdef int graphone = arc_word(&self.model, arc), position = self.target[graphone], column, last_state
        cdef Guess guess
        if self.tried_by[graphone] == index:
            return
        self.tried_by[graphone] = index
        guess.cost = cost + arc_cost(&self.model, arc)
        if not guess.cost < self.best[position] + self.beam:
            return
        guess.state = arc_target(&self.model, state, arc)
        if position + 1 == <int>self.arrived.size():
            guess.cost += step(&self.model, guess.state, self.model.end_word, &last_state)
            guess.state = 0
        guess.graphone, guess.previous, guess.output = graphone, index, self.kept[index].output
        for column in range(self.written.shape[1]):
            if self.written[graphone, column] >= 0:
                guess.output = (guess.output ^ <uint64_t>self.written[graphone, column]) * 0x9E3779B97F4A7C15ULL + 1
        self.best[position] = min(self.best[position], guess.cost)
        self.arrived[position].push_back(guess)

    cdef list output_of(self, int index):
        cdef int column, graphone
        output = []
        while index:
            graphone, index = self.kept[index].graphone, self.kept[index].previous
            for column in reversed(range(self.written.shape[1])):
                if self.written[graphone, column] >= 0:
                    output.append(self.written[graphone, column])
        return output[::-1]


def transduce(model, const int[:, ::1] read, const int[:, ::1] written, list symbols, int n, float beam, int width):
    """The `n` cheapest distinct outputs with their costs. `read` and `written` are the graphones' two sides."""
    cdef Transducer search = Transducer()
    cdef int length = len(symbols), position, index, first = 0
    search.model, search.read, search.written, search.beam = view_of(model), read, written, beam
    search.symbols = [*symbols, -1]  # which no graphone reads
    search.arrived.resize(length + 1)
    search.best.assign(length + 1, INFINITY)
    search.target.assign(search.model.word_count, 0)
    search.tried_by.assign(search.model.word_count, -1)
    search.kept.push_back(Guess(0, search.model.start, -1, -1, 1))
    with nogil:
        for position in range(length):
            search.find_fitting(position)
            for index in range(first, <int>search.kept.size()):
                search.extend(index)
            first = search.kept.size()
            search.keep_best(position + 1, n, width)
    return [(search.output_of(index), search.kept[index].cost) for index in range(first, <int>search.kept.size())]
