"""Tier 2 as the search sees it: a tree of pronunciations (or spellings), and a loop for words outside it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from hierdecode.search._graph import count_trigrams, grow_trees
from hierdecode.search.topology import WORD_END_BIT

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
    [("units", "<u8"), ("first_child", "<i4"), ("first_entry", "<i4"), ("end_own", "<i4"), ("end_entry", "<i4")]
)


@dataclass(frozen=True, eq=False)
class UnitLoop:
    """Lets any string of units stand as `word`, at the cost that a trigram model of units gives it."""

    word: int
    unit_costs: np.ndarray  # float32[U+1, U+1, U+1]; index U is the word's edge
    cost: float = 0.0

    def cost_of(self, units: Sequence[int]) -> float:
        edge = len(self.unit_costs) - 1
        padded = np.array([edge, edge, *units, edge])
        return float(self.unit_costs[padded[:-2], padded[1:-1], padded[2:]].sum())


@dataclass(frozen=True, eq=False)
class Graph:
    nodes: np.ndarray  # NODE; the trees' roots come first and the loop's nodes last
    entries: np.ndarray  # ENTRY; the loop's is the last
    roots: int
    units: int
    loop: UnitLoop | None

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
        loop_size = (units + 1) ** 2 if loop else 0
        nodes = np.empty(len(root_starts) + len(spellings) + loop_size, NODE)  # pages never touched cost nothing
        count = grow_trees(spellings, offsets, np.array([*root_starts, len(entries)], np.int32), nodes.view(np.uint8))
        if loop:
            if loop.unit_costs.shape != (units + 1,) * 3 or not loop.unit_costs.min() >= 0:
                raise ValueError("the loop's unit_costs do not fit the units")
            nodes[count : count + loop_size] = _loop_nodes(units, count, len(entries))
            last = np.array([(loop.word, 0, loop.cost, 0)], ENTRY)
            entries = np.concatenate([entries.view(np.uint8), last.view(np.uint8)]).view(ENTRY)
        return cls(nodes[: count + loop_size], entries, len(root_starts), units, loop)


def unit_ngram_costs(spellings: np.ndarray, offsets: np.ndarray, units: int) -> np.ndarray:
    """A UnitLoop's unit_costs, from how a lexicon's words are made (Witten-Bell interpolation)."""
    trigrams = np.zeros((units + 1,) * 3, np.float32)
    count_trigrams(spellings, offsets, trigrams)
    probabilities = np.full(units + 1, 1 / (units + 1), np.float32)
    for counts in (trigrams.sum(axis=(0, 1)), trigrams.sum(axis=0), trigrams):
        kinds = np.count_nonzero(counts, axis=-1, keepdims=True).astype(np.float32) + 1
        probabilities = (counts + kinds * probabilities) / (counts.sum(axis=-1, keepdims=True) + kinds)
    return np.abs(np.log(probabilities))


def _loop_nodes(units: int, first_node: int, entry: int) -> np.ndarray:
    """A node for each pair of last units. The pair (edge, edge) comes last, and is the loop's root."""
    last_unit = np.arange((units + 1) ** 2) % (units + 1)
    nodes = np.zeros(len(last_unit), NODE)
    nodes["units"] = (1 << units) - 1 | WORD_END_BIT
    nodes["first_child"] = first_node + last_unit * (units + 1)
    nodes["first_entry"], nodes["end_own"], nodes["end_entry"] = entry, entry + 1, entry + 1
    return nodes
