"""The form in which the search sees tier 3: a deterministic automaton over word ids, with back-off."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from hierdecode.language import _automaton

MAX_ORDER = 32  # of an n-gram model of words
_ARRAYS = ("first_arc", "arc_word", "arc_cost", "arc_next", "backoff_state", "backoff_cost")
_NUMBERS = ("start", "end_word", "word_count")


@dataclass(frozen=True, eq=False, repr=False)
class WordAutomaton:
    """Costs are finite negative natural logs. A word without an arc is looked up in the back-off state.

    In an n-gram model, state 0 is the empty history and its arc number `w` carries word `w`; shorter histories come
    first, and a history has a state only where it changes some score. A grammar has no back-off.
    """

    first_arc: np.ndarray  # int32[S + 1]
    arc_word: np.ndarray  # int32[A], rising within a state
    arc_cost: np.ndarray  # float32[A]
    arc_next: np.ndarray  # int32[A]
    backoff_state: np.ndarray  # int32[S], lower than the state itself, or -1
    backoff_cost: np.ndarray  # float32[S]
    start: int
    end_word: int  # a state's final cost is the cost of this word
    word_count: int

    def __post_init__(self) -> None:
        states, arcs = len(self.backoff_state), len(self.arc_word)
        if not (
            len(self.first_arc) == states + 1
            and len(self.backoff_cost) == states
            and len(self.arc_cost) == len(self.arc_next) == arcs
            and 0 <= self.start < states
            and 0 <= self.end_word < self.word_count
            and self.first_arc[0] == 0
            and self.first_arc[-1] == arcs
            and _automaton.is_valid(self)
        ):
            raise ValueError("the automaton's arrays are inconsistent")

    @classmethod
    def from_stored(cls, arrays: Mapping[str, np.ndarray], metadata: Mapping[str, Any]) -> "WordAutomaton":
        numbers = {name: metadata[name] for name in _NUMBERS}
        if any(type(number) is not int for number in numbers.values()):
            raise ValueError("the automaton's sizes are not integers")
        fields: dict[str, Any] = numbers | {name: arrays[name] for name in _ARRAYS}
        return cls(**fields)

    def to_stored(self) -> tuple[dict[str, np.ndarray], dict[str, Any]]:
        """Arrays and metadata for `storage.save`."""
        return {name: getattr(self, name) for name in _ARRAYS}, {name: int(getattr(self, name)) for name in _NUMBERS}

    @property
    def state_count(self) -> int:
        return len(self.backoff_state)

    def __repr__(self) -> str:
        return f"<WordAutomaton of {self.state_count:,} states and {len(self.arc_word):,} arcs>"

    def advance(self, state: int, word: int) -> tuple[float, int]:
        """The word's cost and the state after it: (inf, -1) if it cannot follow."""
        return _automaton.advance_one(self, state, word)

    def advance_all(self, states: np.ndarray, words: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """`advance` for each pair of a state and a word."""
        costs, following = np.empty(len(words), np.float32), np.empty(len(words), np.int32)
        _automaton.advance_pairs(self, _int32(states), _int32(words), costs, following)
        return costs, following

    def walk(self, words: Iterable[int] | np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each word's cost and the state after it, from the start. After `end_word` the walk starts again."""
        ids = _int32(words if isinstance(words, np.ndarray) else list(words))
        costs, following = np.empty(len(ids), np.float32), np.empty(len(ids), np.int32)
        _automaton.walk(self, ids, costs, following)
        return costs, following


def _int32(values: Any) -> np.ndarray:
    return np.ascontiguousarray(values, np.int32)
