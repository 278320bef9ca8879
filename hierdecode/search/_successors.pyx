"""Lists the pronunciations of the words that a state lists, in the tree's order, so that a tree node's are a range."""

from libc.stdint cimport uint64_t

from hierdecode.language._automaton cimport UNLISTED, Arcs, arc_cost, arc_target, arc_word, arcs_of, step, view_of
from hierdecode.search._bits cimport address

cdef float LOWEST_COST = -8, COST_RANGE = 64  # of look-ahead, before the language model's weight
# A boosted word that looked any better from afar would push its rivals out of the beam before it was heard.
cdef float MOST_FORESEEN_BONUS = 6
cdef int MOST_COST_BITS = 16, SHORT_LIST = 16


cdef Layer layer_of(graph, variants_by_word, automaton, roots, float lm_weight, float word_penalty) except *:
    """It borrows from all four."""
    cdef Layer layer
    starts, variants = variants_by_word
    layer.tree = <const TreeNode*>address(graph.tree)
    layer.pronunciations = <const Pronunciation*>address(graph.pronunciations)
    layer.variant_starts, layer.variants = <const int*>address(starts) - UNLISTED, <const Variant*>address(variants)
    layer.pronunciation_count, layer.indexed_words = len(variants), len(starts) - 2
    layer.automaton, layer.unknown_word = view_of(automaton), UNLISTED
    layer.anticipation = NULL
    layer.cost_bits = min(32 - len(variants).bit_length(), MOST_COST_BITS)
    layer.lowest_cost = lm_weight * LOWEST_COST + word_penalty
    layer.cost_per_code = lm_weight * COST_RANGE / (1 << layer.cost_bits)
    layer.roots = <int*>address(roots)
    return layer


cdef int gather(const Layer* layer, int state, vector[Successor]& successors) except -1 nogil:
    """In the order of the words."""
    cdef Arcs arcs = arcs_of(&layer.automaton, state)
    cdef int arc, word, after
    cdef float cost
    successors.clear()
    for arc in range(arcs.first, arcs.end):
        word, cost = arc_word(&layer.automaton, arc), arc_cost(&layer.automaton, arc)
        if layer.anticipation:
            cost = max(cost + layer.anticipation[arc_target(&layer.automaton, state, arc)], -MOST_FORESEEN_BONUS)
        if word < layer.indexed_words:
            add_variants(layer, word, cost, successors)
    if state == 0 and layer.unknown_word != UNLISTED:
        add_variants(layer, UNLISTED, step(&layer.automaton, 0, layer.unknown_word, &after), successors)
    return 0


cdef inline int add_variants(const Layer* layer, int word, float cost, vector[Successor]& successors) except -1 nogil:
    cdef float codes_per_cost = (1 << layer.cost_bits) / COST_RANGE, highest = (1 << layer.cost_bits) - 1, code
    cdef int at
    for at in range(layer.variant_starts[word], layer.variant_starts[word + 1]):
        code = min((cost + layer.variants[at].cost - LOWEST_COST) * codes_per_cost, highest)
        successors.push_back(bound(layer, layer.variants[at].pronunciation) | <int>max(code, <float>0))
    return 0


cdef int sort_into(const Layer* layer, const vector[Successor]& successors, vector[int]& counts,
                   Successor* room) except -1 nogil:
    """Bucket sort. After the successors comes one that lies beyond all pronunciations."""
    cdef int size = successors.size(), at, place
    cdef Successor successor, end = bound(layer, layer.pronunciation_count)
    cdef uint64_t scale = (<uint64_t>size << 32) // max(end, 1)
    cdef const Successor* source = successors.const_data()
    if size > SHORT_LIST:
        counts.assign(size + 1, 0)
        for at in range(size):
            counts[(source[at] * scale >> 32) + 1] += 1
        for at in range(size):
            counts[at + 1] += counts[at]
        for at in range(size):
            place = source[at] * scale >> 32
            room[counts[place]] = source[at]
            counts[place] += 1
        source = room
    for at in range(size):
        successor, place = source[at], at
        while place and room[place - 1] > successor:
            room[place] = room[place - 1]
            place -= 1
        room[place] = successor
    room[size] = end
    return 0
