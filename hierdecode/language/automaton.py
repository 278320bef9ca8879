"""Tier 3's one interface: a deterministic automaton over word ids, with back-off."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from hierdecode.language._automaton import View

MAX_ORDER = 32  # of an n-gram model of words
NO_STATE = -1
UNLISTED = -1  # in place of a word's id, for one that the automaton lacks


class BitField(NamedTuple):
    """Where a storage keeps one number of each record. It lies within four bytes, all of which can be read."""

    records: np.ndarray  # uint8
    record_bytes: int = 4
    first_bit: int = 0
    bits: int = 32


class WordAutomaton(ABC):
    """Costs are finite negative natural logs. A word without an arc is looked up in the back-off state.

    In an n-gram model, state 0 is the empty history and lists every word; shorter histories come first, and a history
    has a state only where it changes some score. A grammar has no back-off.
    """

    start: int
    end_word: int  # a state's final cost is the cost of this word
    word_count: int

    @property
    @abstractmethod
    def state_count(self) -> int: ...

    @property
    @abstractmethod
    def arc_count(self) -> int: ...

    @abstractmethod
    def _new_view(self) -> View: ...

    @cached_property
    def view(self) -> View:
        """For compiled code."""
        return self._new_view()

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "view"}

    def __repr__(self) -> str:
        return f"<WordAutomaton of {self.state_count:,} states and {self.arc_count:,} arcs>"

    def step(self, state: int, word: int) -> tuple[float, int]:
        """The word's cost and the state after it: (inf, NO_STATE) if it cannot follow."""
        return self.view.step(state, word)

    def step_all(self, states: np.ndarray, words: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """`step` for each pair of a state and a word."""
        return self.view.step_all(_int32(states), _int32(words))

    def successors(self, state: int, low: int = 0, high: int | None = None) -> tuple[np.ndarray, np.ndarray]:
        """The words that the state itself lists, in rising order from `low` to below `high`, and their costs."""
        return self.view.successors(state, low, self.word_count if high is None else high)

    def back_off(self, state: int) -> tuple[float, int]:
        """The cost of backing off, and the state that it leads to, which may be NO_STATE."""
        return self.view.back_off(state)

    def walk(self, words: Iterable[int] | np.ndarray, unknown: int = UNLISTED) -> tuple[np.ndarray, np.ndarray]:
        """Each word's cost and the state after it, from the start. After `end_word` the walk starts again.

        No history has seen an UNLISTED word, so it backs off to the unigram of the word `unknown`.
        """
        return self.view.walk(_int32(words if isinstance(words, np.ndarray) else list(words)), unknown)

    def sentence_cost(self, words: Iterable[int], unknown: int = UNLISTED) -> float:
        """Of a walk through the words and the sentence's end."""
        return float(self.walk([*words, self.end_word], unknown)[0].sum(dtype=np.float64))

    @property
    def is_open(self) -> bool:
        """Whether any word may follow any state, as in an n-gram model."""
        return self.view.backs_off_to_every_word()

    def _has_valid_sizes(self) -> bool:
        return (
            all(isinstance(number, int | np.integer) for number in (self.start, self.end_word, self.word_count))
            and 0 <= self.start < self.state_count < 2**31 - 1
            and 0 <= self.end_word < self.word_count < 2**31
            and 0 <= self.arc_count < 2**31
        )


def _int32(values: Any) -> np.ndarray:
    return np.ascontiguousarray(values, np.int32)
