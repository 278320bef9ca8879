"""Lists the pronunciations of the words that a state lists, in the tree's order, so that a tree node's are a range."""

cimport cython

from hierdecode.language._automaton cimport (
    UNLISTED, Arcs, arc_cost, arc_target, arc_word, arcs_of, prefetch, step, view_of,
)
from hierdecode.search._bits cimport address

cdef float LOWEST_COST = -8, COST_RANGE = 64  # of look-ahead, before the language model's weight
# A boosted word that looked any better from afar would push its rivals out of the beam before it was heard.
MOST_FORESEEN_BONUS = 6.0
cdef float MOST_BONUS = MOST_FORESEEN_BONUS
cdef int MOST_COST_BITS = 16, SHORT_LIST = 64
cdef enum:
    USUAL_VARIANTS = 4
    ARCS_AHEAD = 24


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


@cython.final
cdef class Successors:
    """The loops are written to have no unpredictable branches, which would leave them waiting for memory."""

    cdef int gather(self, const Layer* shared, int state) except -1 nogil:
        """In the order of the words. Returns their number."""
        cdef Layer layer = shared[0]
        cdef Arcs arcs = arcs_of(&layer.automaton, state)
        cdef int arc, word, after, at
        cdef float cost
        self.size = 0
        for arc in range(arcs.first, min(arcs.end, arcs.first + ARCS_AHEAD)):
            prefetch(layer.variant_starts + arc_word(&layer.automaton, arc))
        for arc in range(arcs.first, arcs.end):
            prefetch(layer.variant_starts + arc_word(&layer.automaton, min(arc + ARCS_AHEAD, arcs.end - 1)))
            word, cost = arc_word(&layer.automaton, arc), arc_cost(&layer.automaton, arc)
            if layer.anticipation:
                cost = max(cost + layer.anticipation[arc_target(&layer.automaton, state, arc)], -MOST_BONUS)
            if word < layer.indexed_words:
                self.add(&layer, word, cost)
        if state == 0 and layer.unknown_word != UNLISTED:
            self.add(&layer, UNLISTED, step(&layer.automaton, 0, layer.unknown_word, &after))
        if self.unsorted.size() < <size_t>self.size:
            self.unsorted.resize(self.candidates.size())
            self.half_sorted.resize(self.candidates.size())
        cdef float codes_per_cost = (1 << layer.cost_bits) / COST_RANGE, highest = (1 << layer.cost_bits) - 1
        cdef const Candidate* candidates = self.candidates.data()
        cdef Successor* unsorted = self.unsorted.data()
        cdef Variant variant
        for at in range(self.size):
            variant = layer.variants[candidates[at].variant]
            cost = min((candidates[at].word_cost + variant.cost - LOWEST_COST) * codes_per_cost, highest)
            unsorted[at] = bound(&layer, variant.pronunciation) | <int>max(cost, <float>0)
        return self.size

    cdef inline int add(self, const Layer* layer, int word, float cost) except -1 nogil:
        cdef int first = layer.variant_starts[word], count = layer.variant_starts[word + 1] - first, at
        if self.candidates.size() < <size_t>self.size + count + USUAL_VARIANTS:
            self.candidates.resize(2 * (<size_t>self.size + count + USUAL_VARIANTS))
        cdef Candidate* room = self.candidates.data() + self.size
        for at in range(USUAL_VARIANTS):
            room[at] = Candidate(variant=first + at, word_cost=cost)
        for at in range(USUAL_VARIANTS, count):
            room[at] = Candidate(variant=first + at, word_cost=cost)
        prefetch(layer.variants + first)
        self.size += count
        return 0

    cdef int sort_into(self, const Layer* layer, Successor* room) except -1 nogil:
        """After the successors comes one that lies beyond all pronunciations."""
        cdef const Successor* unsorted = self.unsorted.data()
        cdef Successor* half_sorted = self.half_sorted.data()
        cdef int size = self.size, at, other, rank
        room[size] = bound(layer, layer.pronunciation_count)
        if size <= SHORT_LIST:
            for at in range(size):
                rank = 0
                for other in range(size):
                    rank += unsorted[other] < unsorted[at]
                room[rank] = unsorted[at]
            return 0
        # Radix sort, on the two halves of the pronunciation's number.
        cdef int low_shift = layer.cost_bits, high_shift = (32 + low_shift + 1) // 2
        cdef int digits = 1 << high_shift - low_shift, low_sum = 0, high_sum = 0, digit
        self.counts.assign(2 * digits, 0)
        cdef int* low = self.counts.data()
        cdef int* high = low + digits
        for at in range(size):
            low[unsorted[at] >> low_shift & digits - 1] += 1
            high[unsorted[at] >> high_shift] += 1
        for digit in range(digits):
            low[digit], low_sum = low_sum, low_sum + low[digit]
            high[digit], high_sum = high_sum, high_sum + high[digit]
        for at in range(size):
            digit = unsorted[at] >> low_shift & digits - 1
            half_sorted[low[digit]] = unsorted[at]
            low[digit] += 1
        for at in range(size):
            digit = half_sorted[at] >> high_shift
            room[high[digit]] = half_sorted[at]
            high[digit] += 1
        return 0
