cimport cython
from libc.stdint cimport uint64_t
from libcpp.unordered_map cimport unordered_map
from libcpp.vector cimport vector

from hierdecode.language._automaton cimport count_bits, prefetch
from hierdecode.search._bits cimport NONE, bit
from hierdecode.search._cache cimport Cache
from hierdecode.search._graph cimport Pronunciation, TreeNode
from hierdecode.search._successors cimport Layer, Successor, Successors

cdef enum:
    ROOT = 0  # the node of every token between words
    FIRST_LOOP_NODE = 1  # the loop for unknown words has one for each context of units
    NOT_YET = 0

cdef struct Node:  # a tree node, reached with a history that lists some word at or below it
    uint64_t successor_mask  # the tree node's
    float lookahead  # at most the cost of any word that can still be reached
    float end_gap  # how much more the cheapest word costs that ends here
    int tree_node, first_successor
    int expansion  # or NOT_YET
    unsigned short unit
    unsigned short rank  # among its parent's children

cdef struct Expansion:  # what lies beyond a node; the cells after it are the node's children, by rising unit
    uint64_t child_mask  # the groups of their units
    float cheapest_child
    int state  # of its layer's automaton
    int fallback  # the Expansion of the same tree node with a shorter history, for the other units
    float fallback_cost
    int endings  # the cell where they start, or NOT_YET
    unsigned short children
    unsigned char is_overlay, is_lasting

cdef struct Ending:  # for each of a node's own pronunciations
    float cost  # weighted
    int history

cdef struct WordCosts:  # of a pronunciation after some history, before any weight
    float language, overlay, pronunciation
    int history, overlay_state  # after it

cdef struct Position:  # where a node is, in terms that outlive the cache
    int tree_node, state
    bint is_overlay


@cython.final
cdef class Network:
    cdef readonly object graph, automaton, overlay
    cdef readonly float lm_weight, word_penalty
    cdef public float end_limit  # the most that ending a sentence costs
    cdef object shared_arrays, overlay_arrays
    cdef Layer shared, overlaid
    cdef int unit_count, shift

    cdef const float* unit_costs  # of the loop
    cdef int loop_contexts, end_loop_nodes, loop_pronunciation
    cdef Pronunciation loop

    cdef bint has_overlay
    cdef int other_word, first_overlay_pronunciation
    cdef const Pronunciation* overlay_pronunciations
    cdef unordered_map[int, int] replacements  # of shared pronunciations by the overlay's

    cdef Cache cache
    cdef long long cache_bytes
    cdef vector[int] lasting_roots, temporary_roots, overlay_roots  # the states that have one
    cdef Successors successors

    cdef void forget(self) noexcept nogil
    cdef Position position_of(self, int node) noexcept nogil
    cdef int node_at(self, Position position) except -1 nogil
    cdef int add_root(self, bint is_overlay, int state) except -1 nogil
    cdef int expand(self, int cell) except -1 nogil
    cdef int add_expansion(self, Expansion expansion, int tree_node, int first_successor) except -1 nogil
    cdef int add_endings(self, int expansion, int first_pronunciation, int end_pronunciation) except -1 nogil
    cdef WordCosts word_costs(self, int pronunciation, int history, int overlay_state) noexcept nogil
    cdef WordCosts final_costs(self, int history, int overlay_state) noexcept nogil

    cdef inline Node* node(self, int cell) noexcept nogil:
        return <Node*>self.cache.cells + cell

    cdef inline Expansion* expansion(self, int cell) noexcept nogil:
        return <Expansion*>self.cache.cells + cell

    cdef inline Expansion* parent_of(self, int node) noexcept nogil:
        return self.expansion(node - self.node(node).rank - 1)

    cdef inline Layer* layer(self, bint is_overlay) noexcept nogil:
        return &self.overlaid if is_overlay else &self.shared

    cdef inline bint is_full(self) noexcept nogil:
        return self.cache.has_overflowed or self.cache.end_lasting > self.cache.limit

    # The search mostly waits for memory. These start to fetch what a token at a node will need, in two rounds.

    cdef inline void prefetch_near(self, int cell) noexcept nogil:
        cdef const Node* node = self.node(cell)
        prefetch(self.node(node.expansion))
        prefetch(self.node(node.expansion + 2))
        prefetch(self.shared.tree + (0 if node.expansion else node.tree_node))
        prefetch(<const Successor*>self.cache.cells + (0 if node.expansion else node.first_successor))

    cdef inline void prefetch_far(self, int cell) noexcept nogil:
        cdef const Node* node = self.node(cell)
        cdef const TreeNode* tree
        cdef const Expansion* parent
        cdef int shorter
        cdef float backoffs = 0
        if node.expansion:
            shorter = max(self.expansion(node.expansion).fallback, 0)
            prefetch(self.node(shorter))
            prefetch(self.node(shorter + 2))
        elif node.tree_node:
            parent = self.parent_of(cell)
            tree = self.layer(parent.is_overlay).tree
            prefetch(tree + tree[node.tree_node].first_child)
            prefetch(tree + tree[node.tree_node].first_child + 2)
            shorter = self.find_child(parent.fallback, node.unit, &backoffs)
            prefetch(self.node(max(shorter, 0)))

    cdef inline int root(self, bint is_overlay, int state) except -1 nogil:
        cdef int expansion = self.layer(is_overlay).roots[state]
        return expansion if expansion != NOT_YET else self.add_root(is_overlay, state)

    cdef inline int expansion_of(self, int node) except -1 nogil:
        cdef int expansion = self.node(node).expansion
        return expansion if expansion != NOT_YET else self.expand(node)

    cdef inline const Ending* endings(self, int expansion, int first, int end) except NULL nogil:
        """Those of the pronunciations from `first` to before `end`, which are all that the node has."""
        if self.expansion(expansion).endings == NOT_YET:
            self.add_endings(expansion, first, end)
        return <const Ending*>self.node(self.expansion(expansion).endings)

    cdef inline int first_child_from(self, int expansion, int unit) noexcept nogil:
        """The first child whose unit is not below this one."""
        cdef const Expansion* level = self.expansion(expansion)
        cdef int low = expansion + 1 + count_bits(level.child_mask & (bit(unit >> self.shift) - 1))
        cdef int high = expansion + 1 + level.children if self.shift else low, middle
        while low < high:
            middle = (low + high) >> 1
            if self.node(middle).unit < unit:
                low = middle + 1
            else:
                high = middle
        return low

    cdef inline int find_child(self, int expansion, int unit, float* cost) noexcept nogil:
        """The unit's node at the longest history that has one, or NONE. The back-offs are added to `cost`."""
        cdef const Expansion* level
        cdef int child
        while expansion != NONE:
            level = self.expansion(expansion)
            if level.child_mask & bit(unit >> self.shift):
                child = self.first_child_from(expansion, unit)
                if not self.shift or (child <= expansion + level.children and self.node(child).unit == unit):
                    return child
            cost[0] += level.fallback_cost
            expansion = level.fallback
        return NONE

    cdef inline float anticipation(self, int overlay_state) noexcept nogil:
        return self.lm_weight * self.overlaid.anticipation[overlay_state] if self.has_overlay else 0

    cdef inline float weighted(self, const WordCosts& costs) noexcept nogil:
        return self.lm_weight * (costs.language + costs.overlay + costs.pronunciation)
