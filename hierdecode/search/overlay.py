"""What one call lays over tiers 2 and 3, without changing the shared network."""

from dataclasses import dataclass

import numpy as np

from hierdecode.language.arc_table import ArcTable
from hierdecode.search.graph import PRONUNCIATION, Graph

NEW = -1


@dataclass(frozen=True, eq=False)
class Overlay:
    """A second word automaton that reads every word of a hypothesis, and adds its costs to the language model's.

    It has a few words of its own, with a small tree of their pronunciations; all others it reads as `other_word`. Its
    arcs can give bonuses (boosts, a cache of recent words, a class such as digits). A state that has no way to read a
    word forbids it (a fixed opening).
    """

    automaton: ArcTable
    other_word: int
    graph: Graph  # of the automaton's own words; its costs serve only as look-ahead
    pronunciations: np.ndarray  # the graph's again, with the language model's word ids and the costs that are charged
    replaces: np.ndarray  # int32: for each, the same pronunciation in the shared graph, or NEW
    anticipation: np.ndarray  # float32, for each state: the part of a coming bonus that pruning counts on

    def __post_init__(self) -> None:
        shape = self.graph.pronunciations.shape
        if not (
            0 <= self.other_word < self.automaton.word_count
            and (self.pronunciations.dtype, self.pronunciations.shape) == (PRONUNCIATION, shape)
            and (self.replaces.dtype, self.replaces.shape) == (np.int32, shape)
            and (self.anticipation.dtype, self.anticipation.shape) == (np.float32, (self.automaton.state_count,))
        ):
            raise ValueError("the overlay's arrays do not fit together")
