"""Tiers 2 and 3 composed on demand: only the parts that the search visits are built, and they are kept for reuse.

A node carries language-model look-ahead. Where a history lists no word below a child, the search pays the back-off at
once and goes on with the shorter history, so that hypotheses merge early and scores stay exact. An overlay's tree is
composed with its own automaton in the same way, so it changes no shared node.
"""

cimport cython
from libc.math cimport INFINITY

from hierdecode.language._automaton cimport (
    NO_STATE, UNLISTED, Arcs, Automaton, arcs_of, backoff_cost, backoff_state, step, step_any,
)
from hierdecode.search._bits cimport address
from hierdecode.search._cache cimport CELL_BYTES
from hierdecode.search._graph cimport WORD_END, TreeNode
from hierdecode.search._successors cimport Successor, bound, layer_of

import numpy as np

from hierdecode.search.topology import group_shift

cdef int COMMON_ARCS = 200  # a history with so many is met often, and is slow to compose
cdef int TEMPORARY_SHARE = 16  # of the cache, one part in so many
cdef int MOST_BYTES_PER_PRONUNCIATION = 4096  # of the cache, so that a small graph gets a small one
cdef int SUCCESSORS_PER_CELL = CELL_BYTES // sizeof(Successor), ENDINGS_PER_CELL = CELL_BYTES // sizeof(Ending)


@cython.final
cdef class Network:
    """Not for two threads at once; the graph and the automaton behind it can be shared."""

    def __init__(self, graph, automaton, float lm_weight, float word_penalty, int unknown_word):
        self.graph, self.automaton, self.end_limit = graph, automaton, INFINITY
        self.lm_weight, self.word_penalty = lm_weight, word_penalty
        self.unit_count, self.shift = graph.units, group_shift(graph.units)
        roots, index = np.zeros(automaton.state_count, np.int32), graph.variants_by_word
        self.shared = layer_of(graph, index, automaton, roots, lm_weight, word_penalty)
        self.shared.unknown_word = unknown_word
        self.loop_pronunciation = self.shared.pronunciation_count
        self.first_overlay_pronunciation = self.loop_pronunciation + 1
        unit_costs = None
        if graph.loop:
            unit_costs = np.ascontiguousarray(graph.loop.unit_costs, np.float32)
            self.unit_costs, self.loop_contexts = <const float*>address(unit_costs), graph.loop.contexts
            self.loop = Pronunciation(word=graph.loop.word, cost=graph.loop.cost, unlisted_cost=0)
        self.shared_arrays = roots, index, unit_costs
        self.end_loop_nodes = FIRST_LOOP_NODE + self.loop_contexts
        self.cache, self.cache_bytes, self.successors = Cache(self.end_loop_nodes), -1, Successors()
        cdef int context
        cdef float edge_cost
        self.node(ROOT)[0] = fixed_node(0)
        for context in range(self.loop_contexts):
            edge_cost = self.unit_costs[context * (self.unit_count + 1) + self.unit_count]
            self.node(FIRST_LOOP_NODE + context)[0] = fixed_node(lm_weight * edge_cost)

    def begin(self, overlay, long long cache_bytes):
        """Before an utterance."""
        cdef int cells, temporary, at
        if cache_bytes != self.cache_bytes:
            most = (self.shared.pronunciation_count + 64) * <long long>MOST_BYTES_PER_PRONUNCIATION
            cells = min(cache_bytes, most, 1 << 32) // CELL_BYTES
            temporary = cells // TEMPORARY_SHARE + 2 * self.unit_count
            self.cache.limit, self.cache_bytes = 0, cache_bytes
            self.forget()
            self.cache.reset(temporary, max(cells - temporary, self.shared.pronunciation_count // 4))
        elif 2 * self.cache.end_temporary > self.cache.first_temporary + self.cache.first_lasting:
            self.forget()  # it is cheapest now, when no token needs its node again
        if overlay is self.overlay:
            return
        self.overlay, self.has_overlay = None, False
        self.overlay_roots.clear()
        self.replacements.clear()
        self.overlay_arrays = None
        if overlay is None:
            return
        if overlay.graph.units != self.unit_count:
            raise ValueError("the overlay has other units than the graph")
        roots, index = np.zeros(overlay.automaton.state_count, np.int32), overlay.graph.variants_by_word
        self.overlaid = layer_of(overlay.graph, index, overlay.automaton, roots, self.lm_weight, self.word_penalty)
        self.overlaid.anticipation = <const float*>address(overlay.anticipation)
        self.overlay_pronunciations = <const Pronunciation*>address(overlay.pronunciations)
        cdef const int* replaces = <const int*>address(overlay.replaces)
        for at in range(self.overlaid.pronunciation_count):
            self.replacements[replaces[at]] = at
        self.overlay, self.has_overlay, self.other_word = overlay, True, overlay.other_word
        self.overlay_arrays = roots, index

    cdef void forget(self) noexcept nogil:
        """Empty the temporary part of the cache, and the lasting part too if it is full."""
        forget_roots(&self.shared, self.temporary_roots)
        forget_roots(&self.overlaid, self.overlay_roots)
        self.cache.end_temporary, self.cache.has_overflowed = self.cache.first_temporary, False
        if self.cache.end_lasting > self.cache.limit:
            forget_roots(&self.shared, self.lasting_roots)
            self.cache.end_lasting = self.cache.first_lasting

    cdef Position position_of(self, int node) noexcept nogil:
        cdef const Expansion* parent = self.parent_of(node)
        return Position(tree_node=self.node(node).tree_node, state=parent.state, is_overlay=parent.is_overlay)

    cdef int node_at(self, Position position) except -1 nogil:
        cdef const TreeNode* tree = self.layer(position.is_overlay).tree
        cdef int expansion = self.root(position.is_overlay, position.state), at = 0, node
        while True:
            at = tree[at].first_child
            while tree[at].end_pronunciation <= tree[position.tree_node].first_pronunciation:
                at += 1
            node = self.first_child_from(expansion, tree[at].unit)
            if at == position.tree_node:
                return node
            expansion = self.expansion_of(node)

    cdef int add_root(self, bint is_overlay, int state) except -1 nogil:
        cdef Layer* layer = self.layer(is_overlay)
        cdef Arcs arcs = arcs_of(&layer.automaton, state)
        cdef int shorter = backoff_state(&layer.automaton, state)
        cdef bint is_common = state == 0 or arcs.end - arcs.first >= COMMON_ARCS
        cdef Expansion root = new_expansion(state, is_overlay, is_common and not is_overlay)
        if shorter != NO_STATE:
            root.fallback = self.root(is_overlay, shorter)
            root.fallback_cost = self.lm_weight * backoff_cost(&layer.automaton, state)
            root.is_lasting &= self.expansion(root.fallback).is_lasting
        cdef int cells = self.successors.gather(layer, state) // SUCCESSORS_PER_CELL + 1
        cdef int first = self.cache.reserve(cells, root.is_lasting)
        self.successors.sort_into(layer, <Successor*>self.node(first))
        self.cache.commit(first, cells)
        layer.roots[state] = self.add_expansion(root, 0, first * SUCCESSORS_PER_CELL)
        if is_overlay:
            self.overlay_roots.push_back(state)
        elif root.is_lasting:
            self.lasting_roots.push_back(state)
        else:
            self.temporary_roots.push_back(state)
        return layer.roots[state]

    cdef int expand(self, int cell) except -1 nogil:
        cdef Node node = self.node(cell)[0]
        cdef const Expansion* parent = self.parent_of(cell)
        cdef Expansion expansion = new_expansion(parent.state, parent.is_overlay, parent.is_lasting)
        cdef int shorter
        if node.successor_mask != bit(WORD_END):
            expansion.fallback_cost = parent.fallback_cost
            shorter = self.find_child(parent.fallback, node.unit, &expansion.fallback_cost)
            if shorter != NONE:
                expansion.fallback = self.expansion_of(shorter)
        node.expansion = self.add_expansion(expansion, node.tree_node, node.first_successor)
        self.node(cell).expansion = node.expansion
        return node.expansion

    cdef int add_expansion(self, Expansion expansion, int tree_node, int first_successor) except -1 nogil:
        """Store it, with a child for each unit that leads to one of the history's successors."""
        cdef Layer layer = self.layer(expansion.is_overlay)[0]
        cdef const TreeNode* parent = layer.tree + tree_node
        cdef const TreeNode* below = layer.tree + parent.first_child
        cdef int cell = self.cache.reserve(1 + parent.children, expansion.is_lasting), count = 0, shorter
        cdef const Successor* successors = <const Successor*>self.cache.cells
        cdef const Successor* successor = successors + first_successor
        cdef Node* child = self.node(cell + 1)
        cdef float lookahead, ending, backoff, cheapest = INFINITY
        cdef uint64_t child_mask = 0
        while successor[0] < bound(&layer, parent.end_own):
            successor += 1
        while successor[0] < bound(&layer, parent.end_pronunciation):
            while successor[0] >= bound(&layer, below.end_pronunciation):
                below += 1
            child.first_successor = successor - successors
            ending = least_cost(&layer, &successor, below.end_own)
            lookahead = min(ending, least_cost(&layer, &successor, below.end_pronunciation))
            backoff = expansion.fallback_cost
            shorter = self.find_child(expansion.fallback, below.unit, &backoff)
            if shorter != NONE:
                backoff += self.node(shorter).lookahead
                lookahead, ending = min(lookahead, backoff), min(ending, backoff + self.node(shorter).end_gap)
            child.successor_mask, child.lookahead, child.end_gap = below.successor_mask, lookahead, ending - lookahead
            child.tree_node, child.expansion = below - layer.tree, NOT_YET
            child.unit, child.rank = below.unit, count
            child_mask, cheapest = child_mask | bit(below.unit >> self.shift), min(cheapest, lookahead)
            child, count = child + 1, count + 1
        cdef Expansion* stored = self.expansion(cell)
        stored[0] = expansion
        stored.child_mask, stored.cheapest_child, stored.children = child_mask, cheapest, count
        self.cache.commit(cell, 1 + count)
        return cell

    cdef int add_endings(self, int expansion, int first_pronunciation, int end_pronunciation) except -1 nogil:
        cdef int cells = (end_pronunciation - first_pronunciation - 1) // ENDINGS_PER_CELL + 1, at
        cdef int cell = self.cache.reserve(cells, self.expansion(expansion).is_lasting)
        cdef int history = self.expansion(expansion).state
        cdef Ending* ending = <Ending*>self.node(cell)
        cdef const Pronunciation* pronunciation
        cdef float cost
        for at in range(first_pronunciation, end_pronunciation):
            pronunciation = self.shared.pronunciations + at
            if at == self.loop_pronunciation:
                pronunciation = &self.loop
            cost = language_cost(&self.shared, pronunciation, history, &ending.history) + pronunciation.cost
            ending.cost = self.lm_weight * cost + self.word_penalty if cost < INFINITY else INFINITY
            ending += 1
        self.cache.commit(cell, cells)
        self.expansion(expansion).endings = cell
        return 0

    cdef WordCosts word_costs(self, int pronunciation, int history, int overlay_state) noexcept nogil:
        """The pronunciations are numbered through the shared graph's, the loop and the overlay's."""
        cdef WordCosts costs
        cdef const Pronunciation* said = &self.loop
        cdef int overlay_word = self.other_word, own = pronunciation - self.first_overlay_pronunciation
        if own >= 0:
            said, overlay_word = &self.overlay_pronunciations[own], self.overlaid.pronunciations[own].word
        elif pronunciation < self.loop_pronunciation:
            said = &self.shared.pronunciations[pronunciation]
        costs.language = language_cost(&self.shared, said, history, &costs.history)
        costs.pronunciation, costs.overlay, costs.overlay_state = said.cost, 0, 0
        if self.has_overlay:
            costs.overlay = step(&self.overlaid.automaton, overlay_state, overlay_word, &costs.overlay_state)
        return costs

    cdef WordCosts final_costs(self, int history, int overlay_state) noexcept nogil:
        """Of ending the sentence."""
        cdef WordCosts costs
        cdef const Automaton* words = &self.shared.automaton
        costs.language = min(step(words, history, words.end_word, &costs.history), self.end_limit)
        costs.pronunciation, costs.overlay, costs.overlay_state = 0, 0, 0
        if self.has_overlay:
            words = &self.overlaid.automaton
            costs.overlay = step(words, overlay_state, words.end_word, &costs.overlay_state)
        return costs


cdef inline float language_cost(const Layer* layer, const Pronunciation* said, int history, int* after) noexcept nogil:
    cdef float cost = step_any(&layer.automaton, history, said.word, layer.unknown_word, after)
    return cost + said.unlisted_cost if said.word == UNLISTED else cost


cdef inline float least_cost(const Layer* layer, const Successor** at, int end_pronunciation) noexcept nogil:
    """Of the successors from `at` up to a pronunciation; `at` moves past them."""
    cdef Successor end = bound(layer, end_pronunciation), mask = bound(layer, 1) - 1, least = mask
    cdef const Successor* successor = at[0]
    if successor[0] >= end:
        return INFINITY
    while successor[0] < end:
        least = min(least, successor[0] & mask)
        successor += 1
    at[0] = successor
    return layer.lowest_cost + layer.cost_per_code * <int>least


cdef inline Expansion new_expansion(int state, bint is_overlay, bint is_lasting) noexcept nogil:
    return Expansion(child_mask=0, cheapest_child=INFINITY, state=state, fallback=NONE, fallback_cost=0,
                     endings=NOT_YET, children=0, is_overlay=is_overlay, is_lasting=is_lasting)


cdef Node fixed_node(float end_gap) noexcept:
    """One that is in no tree. Anything may follow it."""
    return Node(successor_mask=~<uint64_t>0, lookahead=0, end_gap=end_gap, tree_node=0, first_successor=0,
                expansion=NOT_YET, unit=0, rank=0)


cdef void forget_roots(Layer* layer, vector[int]& states) noexcept nogil:
    cdef size_t at
    for at in range(states.size()):
        layer.roots[states[at]] = NOT_YET
    states.clear()
