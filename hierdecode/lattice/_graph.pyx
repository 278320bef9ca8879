"""Linear passes over acyclic graphs. Sweeps need nodes in topological order and arcs sorted by source."""

import numpy as np

from libc.math cimport INFINITY, exp, fabs, log1p
from libcpp.vector cimport vector


def group_by(const int[::1] keys, int key_count):
    """A stable counting sort: the order of the items, and where each key's items begin in it."""
    order_array = np.empty(keys.shape[0], np.int32)
    first_array = np.zeros(key_count + 2, np.int32)
    cdef int[::1] order = order_array, first = first_array
    cdef int item, key
    with nogil:
        for item in range(keys.shape[0]):
            first[keys[item] + 2] += 1
        for key in range(key_count):
            first[key + 2] += first[key + 1]
        for item in range(keys.shape[0]):
            order[first[keys[item] + 1]] = item
            first[keys[item] + 1] += 1
    return order_array, first_array[:key_count + 1]


def topological_ranks(const int[::1] source, const int[::1] target, int node_count):
    """A number for each node that rises along every arc, and -1; or None and an arc that closes a cycle."""
    order_array, first_array = group_by(source, node_count)
    rank_array = np.full(node_count, -1, np.int32)
    cdef const int[::1] order = order_array, first = first_array
    cdef int[::1] rank = rank_array, cursor = first_array.copy(), stack = np.empty(node_count, np.int32)
    cdef int root, depth, node, arc, unused = node_count, on_stack = -2
    for root in range(node_count):
        if rank[root] != -1:
            continue
        depth, stack[0], rank[root] = 0, root, on_stack
        while depth >= 0:
            node = stack[depth]
            if cursor[node] == first[node + 1]:
                unused -= 1
                rank[node] = unused
                depth -= 1
                continue
            arc = order[cursor[node]]
            cursor[node] += 1
            if rank[target[arc]] == on_stack:
                return None, arc
            if rank[target[arc]] == -1:
                depth += 1
                stack[depth], rank[target[arc]] = target[arc], on_stack
    return rank_array, -1


cdef inline double combine(double one, double other, bint summed) noexcept nogil:
    if one < other:
        one, other = other, one
    return one + log1p(exp(other - one)) if summed and other > -INFINITY else one


def forward(const int[::1] source, const int[::1] target, const double[::1] score, int node_count, int start,
            bint summed=False):
    """For each node, the score of the best path from the start to it, or of all such paths."""
    result = np.full(node_count, -INFINITY)
    cdef double[::1] reached = result
    cdef int arc
    reached[start] = 0
    with nogil:
        for arc in range(source.shape[0]):
            reached[target[arc]] = combine(reached[target[arc]], reached[source[arc]] + score[arc], summed)
    return result


def backward(const int[::1] source, const int[::1] target, const double[::1] score, int node_count, int end,
             bint summed=False):
    """For each node, the score of the best path from it to the end, or of all such paths."""
    result = np.full(node_count, -INFINITY)
    cdef double[::1] rest = result
    cdef int arc
    rest[end] = 0
    with nogil:
        for arc in range(source.shape[0] - 1, -1, -1):
            rest[source[arc]] = combine(rest[source[arc]], rest[target[arc]] + score[arc], summed)
    return result


def best_path(const int[::1] source, const int[::1] target, const double[::1] score, int node_count):
    """The arcs of the best path from the first node to the last; None if every path scores minus infinity."""
    cdef const double[::1] rest = backward(source, target, score, node_count, node_count - 1)
    if rest[0] == -INFINITY:
        return None
    path_array = np.empty(node_count, np.int32)
    cdef int[::1] path = path_array
    cdef int arc, node = 0, length = 0
    with nogil:
        for arc in range(source.shape[0]):
            if source[arc] == node and rest[target[arc]] + score[arc] == rest[node]:
                path[length] = arc
                length += 1
                node = target[arc]
    return path_array[:length]


def words_before(const int[::1] source, const int[::1] target, const int[::1] word, const double[::1] score,
                 int node_count):
    """For each node, the number of words on the best path to it."""
    result = np.zeros(node_count, np.int32)
    cdef int[::1] count = result
    cdef const double[::1] reached = forward(source, target, score, node_count, 0)
    cdef int arc
    for arc in range(source.shape[0]):
        if reached[source[arc]] + score[arc] == reached[target[arc]]:
            count[target[arc]] = count[source[arc]] + (word[arc] >= 0)
    return result


def survey(const int[::1] source, const int[::1] target, const int[::1] word, int word_count,
           const double[:, ::1] scores, double largest_score):
    """The number of nodes, whether all arcs lead upwards, and the first arc with a value out of range, or -1."""
    cdef int arc, row, last_node = 0, faulty = -1
    cdef bint is_ordered = True, is_sound
    for arc in range(source.shape[0] - 1, -1, -1):
        last_node = max(last_node, source[arc], target[arc])
        is_ordered &= source[arc] < target[arc]
        is_sound = source[arc] >= 0 and target[arc] >= 0 and -1 <= word[arc] < word_count
        for row in range(scores.shape[0]):
            is_sound &= fabs(scores[row, arc]) <= largest_score or scores[row, arc] == -INFINITY
        faulty = faulty if is_sound else arc
    return <long long>last_node + 1, is_ordered, faulty


def trim(const int[::1] source, const int[::1] target, int node_count, int start, int end):
    """What lies on a path from start to end: the arcs by source, their new sources and targets, and the nodes."""
    cdef const int[::1] order = group_by(source, node_count)[0]
    cdef vector[int] number = vector[int](node_count, 0)  # 1 if the start leads to it, 2 if it also leads to the end
    cdef int at, arc, node, arcs = 0, nodes = 0
    number[start] = 1
    for at in range(order.shape[0]):
        number[target[order[at]]] |= number[source[order[at]]]
    number[end] *= 2
    for at in range(order.shape[0] - 1, -1, -1):
        arc = order[at]
        if number[source[arc]] and number[target[arc]] == 2:
            number[source[arc]], arcs = 2, arcs + 1
    kept_array, nodes_array = np.empty((3, arcs), np.int32), np.empty(node_count, np.int32)
    cdef int[:, ::1] kept = kept_array
    cdef int[::1] kept_nodes = nodes_array
    for node in range(node_count):
        kept_nodes[nodes] = node
        number[node] = nodes if number[node] == 2 else -1
        nodes += number[node] >= 0
    arcs = 0
    for at in range(order.shape[0]):
        arc = order[at]
        if number[source[arc]] >= 0 and number[target[arc]] >= 0:
            kept[0, arcs], kept[1, arcs], kept[2, arcs] = arc, number[source[arc]], number[target[arc]]
            arcs += 1
    return kept_array[0], kept_array[1], kept_array[2], nodes_array[:nodes]


def used_words(words, int[::1] word):
    """Those that arcs have, sorted and distinct; None if one is empty or not text. `word` is renumbered to match."""
    cdef vector[int] number = vector[int](len(words), -1)
    cdef int arc, index
    cdef list used = [], texts = []
    for arc in range(word.shape[0]):
        if (index := word[arc]) >= 0 and number[index] < 0:
            number[index] = 0
            if not (isinstance(text := words[index], str) and text):
                return None
            used.append(index)
            texts.append(text)
    cdef dict ranks = {text: index for index, text in enumerate(sorted(set(texts)))}
    for index, text in zip(used, texts):
        number[index] = ranks[text]
    for arc in range(word.shape[0]):
        word[arc] = number[word[arc]] if word[arc] >= 0 else -1
    return tuple(ranks)
