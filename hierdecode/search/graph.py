"""Tier 2 as the search sees it: a tree of pronunciations (or spellings), and a loop for words outside it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hierdecode.search._graph import count_ngrams, grow_tree, index_by_word
from hierdecode.search.topology import group_shift

PRONUNCIATION = np.dtype(
    [
        ("word", "<i4"),  # its id in the word automaton, or UNLISTED
        ("cost", "<f4"),  # of saying the word this way
        ("unlisted_cost", "<f4"),  # what an UNLISTED word adds to the language cost of the unknown word
    ]
)
# Children stand side by side in the order of their units. The pronunciations below a node are a range, its own first.
TREE_NODE = np.dtype(
    [("successor_mask", "<u8")]  # the groups of its children's units, and WORD_END_BIT if it has pronunciations
    + [
        (name, "<i4")
        for name in ("unit", "first_child", "children", "first_pronunciation", "end_own", "end_pronunciation")
    ]
)
VARIANT = np.dtype([("pronunciation", "<i4"), ("cost", "<f4")])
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
    tree: np.ndarray  # TREE_NODE; the first is the root
    pronunciations: np.ndarray  # PRONUNCIATION; the loop counts as one more after these
    units: int
    loop: UnitLoop | None
    end_columns: np.ndarray | None  # uint8, for each pronunciation: a column of its last step that it pays on ending

    @classmethod
    def build(
        cls,
        spellings: np.ndarray,
        offsets: np.ndarray,
        pronunciations: np.ndarray,
        units: int,
        loop: UnitLoop | None = None,
        end_columns: np.ndarray | None = None,
    ) -> "Graph":
        """Pronunciation i is spelt `spellings[offsets[i]:offsets[i + 1]]`. They are sorted by spelling."""
        if pronunciations.dtype != PRONUNCIATION or pronunciations.shape != (len(offsets) - 1,):
            raise ValueError("the offsets do not fit the pronunciations")
        if loop and (set(loop.unit_costs.shape) != {units + 1} or not loop.unit_costs.min() >= 0):
            raise ValueError("the loop's unit_costs do not fit the units")
        if end_columns is not None and (end_columns.dtype, end_columns.shape) != (np.uint8, pronunciations.shape):
            raise ValueError("the end columns do not fit the pronunciations")
        tree = np.empty(1 + len(spellings), TREE_NODE)  # pages never touched cost nothing
        count = grow_tree(spellings.astype(np.uint16, copy=False), offsets, units, group_shift(units), tree)
        return cls(tree[:count], pronunciations, units, loop, end_columns)

    @cached_property
    def variants_by_word(self) -> tuple[np.ndarray, np.ndarray]:
        """Where each word's VARIANT records start, and the records. Those of UNLISTED words come before word 0's."""
        variants = np.empty(len(self.pronunciations), VARIANT)
        return index_by_word(self.pronunciations, variants), variants

    @cached_property
    def columns(self) -> int:
        """How many a row of costs needs for the `end_columns`."""
        return 0 if self.end_columns is None else int(self.end_columns.max(initial=0)) + 1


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
