"""A* over word prefixes, which determinises only the part of a lattice that it visits."""

import numpy as np

from libc.math cimport INFINITY
from libcpp.queue cimport priority_queue
from libcpp.utility cimport pair
from libcpp.vector cimport vector

from hierdecode.lattice._graph import backward, group_by

cdef enum:
    NO_WORD = -1

# A node that a word sequence can lead to, with its best score there.
cdef struct Entry:
    int node
    int arc
    Py_ssize_t previous
    double score

ctypedef pair[Py_ssize_t, Py_ssize_t] Frontier  # the range of one word sequence's entries

cdef struct Branch:
    Py_ssize_t begin
    Py_ssize_t end
    int word


cdef class PrefixSearch:
    """Iterates over the best path of each word sequence, best first.

    The estimate of the rest is exact, so a prefix that leaves the queue can be finished greedily: every pop gives
    a sentence, however many scores tie.
    """

    cdef const int[::1] first, target, word
    cdef const double[::1] total, rest
    cdef int end, finish  # the last node, and the word that stands for stopping there
    cdef vector[Entry] entries
    cdef vector[Py_ssize_t] entry_at  # by node; stale if below the newest frontier
    cdef vector[double] promise  # by next word
    cdef vector[Branch] branches
    cdef priority_queue[pair[double, Py_ssize_t]] queue  # promise, and minus the branch, so that ties go to the oldest

    def __init__(self, source, target, word, totals, int end, int word_count):
        self.first, self.rest = group_by(source, end + 1)[1], backward(source, target, totals, end + 1, end)
        self.target, self.word, self.total, self.end, self.finish = target, word, totals, end, word_count
        self.entry_at.assign(end + 1, -1)
        self.promise.assign(word_count + 1, -INFINITY)

    def __iter__(self):
        cdef Frontier frontier = self.start()
        cdef int word = self.branch(frontier)
        cdef Branch branch
        while word != NO_WORD:
            while word != self.finish:
                frontier = self.advance(frontier, word)
                word = self.branch(frontier)
            yield self.path(frontier)
            if self.queue.empty():
                return
            branch = self.branches[-self.queue.top().second]
            self.queue.pop()
            frontier, word = Frontier(branch.begin, branch.end), branch.word

    def best_like(self, const Py_ssize_t[::1] path):
        """The best path with the same words; None if all are impossible."""
        cdef Frontier frontier = self.start()
        cdef Py_ssize_t place
        for place in range(path.shape[0]):
            if self.word[path[place]] != NO_WORD:
                frontier = self.advance(frontier, self.word[path[place]])
        return self.path(frontier)

    cdef Frontier start(self) except *:
        cdef Py_ssize_t begin = self.entries.size()
        self.reach(begin, Entry(0, -1, -1, 0))
        return self.closed(begin)

    cdef Frontier advance(self, Frontier frontier, int word) except *:
        cdef Py_ssize_t index, begin = self.entries.size()
        cdef Entry entry
        cdef int arc
        for index in range(frontier.first, frontier.second):
            entry = self.entries[index]
            for arc in range(self.first[entry.node], self.first[entry.node + 1]):
                if self.word[arc] == word:
                    self.reach(begin, Entry(self.target[arc], arc, index, entry.score + self.total[arc]))
        return self.closed(begin)

    cdef Frontier closed(self, Py_ssize_t begin) except *:
        """The newest frontier, extended over arcs without words."""
        cdef priority_queue[int] waiting  # minus each node, so that they come in order
        cdef Py_ssize_t index
        cdef int arc, node
        cdef double score
        for index in range(begin, <Py_ssize_t>self.entries.size()):
            waiting.push(-self.entries[index].node)
        while not waiting.empty():
            node = -waiting.top()
            waiting.pop()
            index = self.entry_at[node]
            for arc in range(self.first[node], self.first[node + 1]):
                if self.word[arc] == NO_WORD:
                    score = self.entries[index].score + self.total[arc]
                    if self.reach(begin, Entry(self.target[arc], arc, index, score)):
                        waiting.push(-self.target[arc])
        return Frontier(begin, self.entries.size())

    cdef bint reach(self, Py_ssize_t begin, Entry entry) except -1:
        """Whether the node is new to the frontier."""
        cdef Py_ssize_t index = self.entry_at[entry.node]
        if index >= begin:
            if entry.score > self.entries[index].score:
                self.entries[index] = entry
        elif entry.score > -INFINITY:
            self.entry_at[entry.node] = self.entries.size()
            self.entries.push_back(entry)
            return True
        return False

    cdef int branch(self, Frontier frontier) except -2:
        """The most promising next word. The others join the queue."""
        cdef vector[int] words
        cdef Py_ssize_t index
        cdef Entry entry
        cdef int arc, word, best = NO_WORD
        for index in range(frontier.first, frontier.second):
            entry = self.entries[index]
            if entry.node == self.end:
                self.offer(words, self.finish, entry.score)
            for arc in range(self.first[entry.node], self.first[entry.node + 1]):
                if self.word[arc] != NO_WORD:
                    self.offer(words, self.word[arc], entry.score + self.total[arc] + self.rest[self.target[arc]])
        for word in words:
            if best == NO_WORD or self.promise[word] > self.promise[best]:
                best = word
        for word in words:
            if word != best:
                self.queue.push(pair[double, Py_ssize_t](self.promise[word], -<Py_ssize_t>self.branches.size()))
                self.branches.push_back(Branch(frontier.first, frontier.second, word))
            self.promise[word] = -INFINITY
        return best

    cdef void offer(self, vector[int]& words, int word, double promise) except *:
        if promise > self.promise[word]:
            if self.promise[word] == -INFINITY:
                words.push_back(word)
            self.promise[word] = promise

    cdef path(self, Frontier frontier):
        cdef vector[int] arcs
        cdef Py_ssize_t index
        for index in range(frontier.first, frontier.second):
            if self.entries[index].node == self.end:
                while self.entries[index].arc >= 0:
                    arcs.push_back(self.entries[index].arc)
                    index = self.entries[index].previous
                return np.asarray(<int[:arcs.size()]>arcs.data())[::-1].astype(np.intp)
        return None
