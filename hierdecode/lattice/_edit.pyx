"""Edit distance between a lattice and one word sequence. Nodes are in topological order, arcs sorted by source."""

import numpy as np

from libcpp.vector cimport vector

cdef enum:
    NO_WORD = -1
    HALF_BAND = 40  # slots on either side of a node's own place that it may align with
    BAND = 2 * HALF_BAND + 1

cdef enum Move:
    PAIRED
    WORD_SKIPPED
    SLOT_SKIPPED

# Makes a word go into an empty slot, where it is counted, when skipping it would cost the same.
cdef double SKIP_SURCHARGE = 1e-5
cdef double NEGLIGIBLE = 1e-7


cdef inline int clamp(int value, int highest) noexcept nogil:
    return min(max(value, 0), highest)


cdef inline double distance_at(const double* row, int cell, int width) noexcept nogil:
    """Beyond the band, an upper bound."""
    cdef int inside = clamp(cell, width - 1)
    return row[inside] + max(cell - inside, inside - cell)


cdef void cross_arc(const double* before, int shift, int word, const int* slots, int first_slot, int width,
                    double* after, Move* moves) noexcept nogil:
    """One row of the edit distance. Cell c of `after` has used up first_slot + c slots, as has c + shift before."""
    cdef int cell, slot_word
    cdef double cost
    for cell in range(width):
        after[cell] = distance_at(before, cell + shift, width) + (0 if word == NO_WORD else 1 + SKIP_SURCHARGE)
        moves[cell] = WORD_SKIPPED
        if first_slot + cell == 0:
            continue
        slot_word = slots[first_slot + cell - 1]
        cost = distance_at(before, cell + shift - 1, width) + (word != slot_word)
        if cost <= after[cell]:
            after[cell], moves[cell] = cost, PAIRED
        if cell and after[cell - 1] + (slot_word != NO_WORD) < after[cell]:
            after[cell], moves[cell] = after[cell - 1] + (slot_word != NO_WORD), SLOT_SKIPPED


def align_to_slots(const int[::1] source, const int[::1] target, const int[::1] word, const double[::1] share,
                   const int[::1] place, const int[::1] slots):
    """Spread the lattice's words over the slots by the expected edit distance (Xu, Povey, Mangu and Zhu, 2011).

    `share` is an arc's part of the probability that reaches its target, and `place` a node's likely slot.
    Returns the expected distance, and the slot, arc and probability of each pairing.
    """
    cdef int node_count = place.shape[0], slot_count = slots.shape[0]
    cdef int width = min(<int>BAND, slot_count + 1)
    cdef int[::1] low = np.clip(np.asarray(place) - HALF_BAND, 0, slot_count + 1 - width).astype(np.int32)
    cdef double[:, ::1] distance = np.zeros((node_count, width))
    cdef float[:, ::1] mass = np.zeros((node_count, width), np.float32)
    cdef double[BAND] after
    cdef Move[BAND] moves
    cdef vector[double] pairings
    cdef int arc, cell, shift, origin, goal
    cdef double carried
    low[0], low[node_count - 1] = 0, slot_count + 1 - width
    with nogil:
        for cell in range(1, width):
            distance[0, cell] = distance[0, cell - 1] + (slots[cell - 1] != NO_WORD)
        for arc in range(source.shape[0]):
            origin, goal = source[arc], target[arc]
            shift = low[goal] - low[origin]
            cross_arc(&distance[origin, 0], shift, word[arc], &slots[0], low[goal], width, after, moves)
            for cell in range(width):
                distance[goal, cell] += share[arc] * after[cell]
        mass[node_count - 1, width - 1] = 1
        for arc in range(source.shape[0] - 1, -1, -1):
            origin, goal = source[arc], target[arc]
            shift = low[goal] - low[origin]
            cross_arc(&distance[origin, 0], shift, word[arc], &slots[0], low[goal], width, after, moves)
            carried = 0
            for cell in range(width - 1, -1, -1):
                carried += share[arc] * mass[goal, cell]
                if carried == 0 or moves[cell] == SLOT_SKIPPED:
                    continue
                mass[origin, clamp(cell + shift - (moves[cell] == PAIRED), width - 1)] += carried
                if moves[cell] == PAIRED and word[arc] != NO_WORD and carried > NEGLIGIBLE:
                    pairings.push_back(low[goal] + cell - 1)
                    pairings.push_back(arc)
                    pairings.push_back(carried)
                carried = 0
    table = np.array(<double[:pairings.size()]>pairings.data()) if pairings.size() else np.empty(0)
    return distance[node_count - 1, width - 1], table[::3].astype(np.int64), table[1::3].astype(np.int64), table[2::3]


def closest_path(const int[::1] source, const int[::1] target, const int[::1] word, int node_count,
                 const int[::1] reference):
    """The fewest edits between any path and the reference, and the arcs of that path."""
    cdef int length = reference.shape[0], arc, used, cost, node
    cdef int[:, ::1] edits = np.full((node_count, length + 1), 1 << 30, np.int32)
    cdef int* before
    cdef int* after
    with nogil:
        for used in range(length + 1):
            edits[0, used] = used
        for arc in range(source.shape[0]):
            before, after = &edits[source[arc], 0], &edits[target[arc], 0]
            for used in range(length + 1):
                cost = before[used] + (word[arc] != NO_WORD)
                if used and word[arc] != NO_WORD:
                    cost = min(cost, before[used - 1] + (word[arc] != reference[used - 1]), after[used - 1] + 1)
                after[used] = min(after[used], cost)
    path = []
    node, used = node_count - 1, length
    for arc in range(source.shape[0] - 1, -1, -1):
        if target[arc] != node:
            continue
        before, after, cost = &edits[source[arc], 0], &edits[node, 0], word[arc] != NO_WORD
        while used and after[used] == after[used - 1] + 1:
            used -= 1
        if used and cost and after[used] == before[used - 1] + (word[arc] != reference[used - 1]):
            used -= 1
        elif after[used] != before[used] + cost:
            continue
        path.append(arc)
        node = source[arc]
    return edits[node_count - 1, length], path[::-1]
