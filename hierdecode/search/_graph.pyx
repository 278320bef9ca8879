"""Builds the tree of sorted spellings and its index by word, in a few milliseconds for all of CMUdict."""

from libcpp.utility cimport pair
from libcpp.vector cimport vector

from hierdecode.language._automaton cimport UNLISTED
from hierdecode.search._bits cimport address, bit

import numpy as np


cdef inline TreeNode new_node(int unit, int first, int end) noexcept:
    return TreeNode(successor_mask=0, unit=unit, first_child=0, children=0, first_pronunciation=first, end_own=first,
                    end_pronunciation=end)


def grow_tree(const unsigned short[::1] spellings, const int[::1] offsets, int units, int shift, room):
    """Fill `room` with nodes, and return their number."""
    cdef TreeNode* nodes = <TreeNode*>address(room)
    cdef TreeNode* node
    cdef vector[pair[int, int]] waiting  # node, depth
    cdef int count = 1, depth, row, unit, last_unit
    for row in range(offsets.shape[0] - 1):
        if not 0 <= offsets[row] < offsets[row + 1] <= spellings.shape[0]:
            raise ValueError("a pronunciation is empty, or lies outside the spellings")
    nodes[0] = new_node(-1, 0, offsets.shape[0] - 1)
    waiting.push_back(pair[int, int](0, 0))
    while not waiting.empty():
        node, depth = &nodes[waiting.back().first], waiting.back().second
        waiting.pop_back()
        node.first_child, last_unit = count, -1
        for row in range(node.first_pronunciation, node.end_pronunciation):
            unit = spellings[offsets[row] + depth] if offsets[row] + depth < offsets[row + 1] else -1
            if not last_unit <= unit < units:
                raise ValueError("the spellings are not sorted, or have an unknown unit")
            if unit < 0:
                node.successor_mask |= bit(WORD_END)
                node.end_own = row + 1
            elif unit == last_unit:
                nodes[count - 1].end_pronunciation = row + 1
            else:
                node.successor_mask |= bit(unit >> shift)
                node.children += 1
                nodes[count] = new_node(unit, row, row + 1)
                waiting.push_back(pair[int, int](count, depth + 1))
                count += 1
                last_unit = unit
    return count


def index_by_word(records, room):
    """A counting sort of pronunciations into `room`. Returns where UNLISTED and each word start, and the last ends."""
    cdef const Pronunciation* pronunciations = <const Pronunciation*>address(records)
    cdef Variant* variants = <Variant*>address(room)
    cdef int count = len(records), highest = UNLISTED, row, word
    cdef float cost
    for row in range(count):
        if pronunciations[row].word < UNLISTED:
            raise ValueError("a pronunciation has no word")
        highest = max(highest, pronunciations[row].word)
    array = np.zeros(<long long>highest - UNLISTED + 2, np.int32)
    cdef int* starts = <int*>address(array)
    for row in range(count):
        starts[pronunciations[row].word - UNLISTED] += 1
    for word in range(1, len(array)):
        starts[word] += starts[word - 1]
    for row in range(count - 1, -1, -1):
        word = pronunciations[row].word
        cost = pronunciations[row].cost + (pronunciations[row].unlisted_cost if word == UNLISTED else 0)
        starts[word - UNLISTED] -= 1
        variants[starts[word - UNLISTED]] = Variant(pronunciation=row, cost=cost)
    return array


def count_ngrams(const unsigned short[::1] spellings, const int[::1] offsets, float[:, ::1] counts):
    """Add up [context, unit]. The last unit stands for a word's edge, and the last context is all edges."""
    cdef int contexts = counts.shape[0], edge = counts.shape[1] - 1, row, at, context, unit
    cdef vector[int] shifted  # each context without its oldest unit
    for context in range(contexts):
        shifted.push_back(context * (edge + 1) % contexts)
    for row in range(offsets.shape[0] - 1):
        context = contexts - 1
        for at in range(offsets[row], offsets[row + 1]):
            unit = min(spellings[at], edge)
            counts[context, unit] += 1
            context = shifted[context] + unit if contexts > 1 else 0
        counts[context, edge] += 1
