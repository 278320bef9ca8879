"""Builds trees from sorted spellings, in a few milliseconds for all of CMUdict."""

from libcpp.utility cimport pair
from libcpp.vector cimport vector

from hierdecode.search._bits cimport bit


def grow_trees(const unsigned short[::1] spellings, const int[::1] offsets, const int[::1] root_starts, int shift,
               unsigned char[::1] room):
    """Fill `room` with nodes, and return their number."""
    cdef GraphNode* nodes = <GraphNode*>&room[0]
    cdef GraphNode* node
    cdef vector[pair[int, int]] waiting  # node, depth
    cdef int count = root_starts.shape[0] - 1, root, depth, entry, unit, last_unit
    for root in range(count):
        nodes[root] = GraphNode(0, -1, 0, 0, root_starts[root], 0, root_starts[root + 1])
        waiting.push_back(pair[int, int](root, 0))
    while not waiting.empty():
        node, depth = &nodes[waiting.back().first], waiting.back().second
        waiting.pop_back()
        node.first_child, node.end_own, last_unit = count, node.first_entry, -1
        for entry in range(node.first_entry, node.end_entry):
            unit = spellings[offsets[entry] + depth] if offsets[entry] + depth < offsets[entry + 1] else -1
            if unit < last_unit:
                raise ValueError("the spellings are not sorted")
            if unit < 0:
                node.groups |= bit(WORD_END)
                node.end_own = entry + 1
            elif unit == last_unit:
                nodes[count - 1].end_entry = entry + 1
            else:
                node.groups |= bit(unit >> shift)
                node.children += 1
                nodes[count] = GraphNode(0, unit, 0, 0, entry, 0, entry + 1)
                waiting.push_back(pair[int, int](count, depth + 1))
                count += 1
                last_unit = unit
    return count


def count_ngrams(const unsigned short[::1] spellings, const int[::1] offsets, float[:, ::1] counts):
    """Add up [context, unit]. The last unit stands for a word's edge, and the last context is all edges."""
    cdef int contexts = counts.shape[0], edge = counts.shape[1] - 1, entry, at, context, unit
    cdef vector[int] shifted  # each context without its oldest unit
    for context in range(contexts):
        shifted.push_back(context * (edge + 1) % contexts)
    for entry in range(offsets.shape[0] - 1):
        context = contexts - 1
        for at in range(offsets[entry], offsets[entry + 1]):
            unit = min(spellings[at], edge)
            counts[context, unit] += 1
            context = shifted[context] + unit if contexts > 1 else 0
        counts[context, edge] += 1
