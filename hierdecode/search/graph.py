"""Tier 2 as the search sees it: a tree of pronunciations (or spellings), and a loop for words outside it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from hierdecode.search._graph import count_ngrams, grow_trees
from hierdecode.search.topology import WORD_END_BIT, group_shift

UNLISTED = -1
ENTRY = np.dtype(
    [
        ("word", "<i4"),  # its id in the word automaton, or UNLISTED
        ("next_root", "<i4"),  # 0, unless the word commits the search to the rest of a phrase
        ("cost", "<f4"),  # of this pronunciation, less any boost
        ("unlisted_cost", "<f4"),  # the unigram cost of an UNLISTED word
    ]
)
# Children stand side by side in the order of their units. The entries below a node are a range, its own first.
NODE = np.dtype(
    [("groups", "<u8")]
    + [(name, "<i4") for name in ("unit", "first_child", "children", "first_entry", "end_own", "end_entry")]
)
_LOOP_ORDER = 3
_LOOP_NGRAMS = 1 << 20  # more units get a lower order


@dataclass(frozen=True, eq=False)
class UnitLoop:
    """Lets any string of units stand as `word`, at the cost that an n-gram model of units gives it."""

    word: int
    unit_costs: np.ndarray  # float32 with n axes of U + 1; index U is the word's edge
    cost: float = 0.0

    def cost_of(self, units: Sequence[int]) -> float:
        edge, order = len(self.unit_costs) - 1, self.unit_costs.ndim
        padded = np.array([*[edge] * (order - 1), *units, edge])
        return float(self.unit_costs[tuple(padded[at : at + len(units) + 1] for at in range(order))].sum())

    @property
    def contexts(self) -> int:
        return self.unit_costs.size // len(self.unit_costs)


@dataclass(frozen=True, eq=False)
class Graph:
    nodes: np.ndarray  # NODE; the trees' roots come first and the loop's nodes last
    entries: np.ndarray  # ENTRY; the loop's is the last
    roots: int
    units: int
    loop: UnitLoop | None
    end_columns: np.ndarray | None = None  # uint8, for each entry: a column of its last step that it pays on ending

    @classmethod
    def build(
        cls,
        spellings: np.ndarray,
        offsets: np.ndarray,
        entries: np.ndarray,
        units: int,
        root_starts: Sequence[int] = (0,),
        loop: UnitLoop | None = None,
    ) -> "Graph":
        """Entry i is spelt `spellings[offsets[i]:offsets[i + 1]]`; each root's entries are sorted by spelling."""
        if len(offsets) != len(entries) + 1 or offsets[0] < 0 or offsets[-1] > len(spellings):
            raise ValueError("the offsets do not fit the entries")
        if (np.diff(offsets) <= 0).any() or spellings.max(initial=0) >= units:
            raise ValueError("an entry is empty or has an unknown unit")
        if len(entries) and not 0 <= entries["next_root"].min() <= entries["next_root"].max() < len(root_starts):
            raise ValueError("an entry leads to no root")
        loop_size = loop.contexts if loop else 0
        nodes = np.empty(len(root_starts) + len(spellings) + loop_size, NODE)  # pages never touched cost nothing
        starts, spellings = np.array([*root_starts, len(entries)], np.int32), spellings.astype(np.uint16, copy=False)
        count = grow_trees(spellings, offsets, starts, group_shift(units), nodes.view(np.uint8))
        if loop:
            if set(loop.unit_costs.shape) != {units + 1} or not loop.unit_costs.min() >= 0:
                raise ValueError("the loop's unit_costs do not fit the units")
            # A node for each context. The one that is all edges comes last, and is the loop's root.
            groups = (2 << (units - 1 >> group_shift(units))) - 1 | WORD_END_BIT
            nodes[count : count + loop_size] = (groups, -1, count, units, len(entries), *[len(entries) + 1] * 2)
            last = np.array([(loop.word, 0, loop.cost, 0)], ENTRY)
            entries = np.concatenate([entries.view(np.uint8), last.view(np.uint8)]).view(ENTRY)
        return cls(nodes[: count + loop_size], entries, len(root_starts), units, loop)


def unit_ngram_costs(spellings: np.ndarray, offsets: np.ndarray, units: int) -> np.ndarray:
    """A UnitLoop's costs, from how a lexicon's words are made (Witten-Bell interpolation)."""
    order = next(order for order in range(_LOOP_ORDER, 0, -1) if (units + 1) ** order <= _LOOP_NGRAMS)
    ngrams = np.zeros((units + 1,) * order, np.float32)
    count_ngrams(spellings.astype(np.uint16, copy=False), offsets, ngrams.reshape(-1, units + 1))
    probabilities = np.full(units + 1, 1 / (units + 1), np.float32)
    for forgotten in reversed(range(order)):
        counts = ngrams.sum(axis=tuple(range(forgotten)))
        kinds = np.count_nonzero(counts, axis=-1, keepdims=True).astype(np.float32) + 1
        probabilities = (counts + kinds * probabilities) / (counts.sum(axis=-1, keepdims=True) + kinds)
    return np.abs(np.log(probabilities))
