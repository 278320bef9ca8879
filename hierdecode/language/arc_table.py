"""A word automaton stored as plain arrays: grammars, transcripts, overlays, and n-grams while they are estimated."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from hierdecode.language._automaton import View
from hierdecode.language.automaton import NO_STATE, BitField, WordAutomaton
from hierdecode.language.ragged import offsets_of

Arc = tuple[int, float, int]  # word, cost, next state

_ARRAYS = {
    "first_arc": np.int32,
    "arc_word": np.int32,
    "arc_cost": np.float32,
    "arc_next": np.int32,
    "backoff_state": np.int32,
    "backoff_cost": np.float32,
}
_NUMBERS = ("start", "end_word", "word_count")


@dataclass(frozen=True, eq=False, repr=False)
class ArcTable(WordAutomaton):
    first_arc: np.ndarray  # [states + 1]
    arc_word: np.ndarray  # rising within a state
    arc_cost: np.ndarray
    arc_next: np.ndarray
    backoff_state: np.ndarray  # lower than the state itself, or NO_STATE
    backoff_cost: np.ndarray
    start: int
    end_word: int
    word_count: int

    def __post_init__(self) -> None:
        if not (
            all((getattr(self, name).dtype, getattr(self, name).ndim) == (kind, 1) for name, kind in _ARRAYS.items())
            and len(self.first_arc) - 1 == len(self.backoff_cost) == self.state_count
            and len(self.arc_cost) == len(self.arc_next) == self.arc_count
            and self._has_valid_sizes()
            and self.backoff_state[0] == NO_STATE
            and self.arc_next.view(np.uint32).max(initial=0) < self.state_count
            and self.view.states_are_valid(self.arc_count)
            and self.view.arcs_are_valid()
        ):
            raise ValueError("the automaton's arrays are inconsistent")

    @classmethod
    def of(cls, automaton: WordAutomaton) -> "ArcTable":
        """The same states and arcs, however they are stored."""
        if isinstance(automaton, cls):
            return automaton
        states, arcs = automaton.state_count, automaton.arc_count
        sizes = (states + 1, arcs, arcs, arcs, states, states)
        arrays: list[Any] = [np.empty(size, kind) for size, kind in zip(sizes, _ARRAYS.values(), strict=True)]
        automaton.view.unpack(*arrays)
        return cls(*arrays, *(getattr(automaton, name) for name in _NUMBERS))

    @classmethod
    def from_arcs(
        cls,
        arcs: Sequence[Sequence[Arc]],
        end_word: int,
        word_count: int,
        start: int = 0,
        backoffs: Sequence[int] | None = None,
    ) -> "ArcTable":
        """From each state's arcs, by rising word. Backing off, to the states in `backoffs`, is free."""
        words, costs, targets = zip(*(arc for row in arcs for arc in row), strict=True)
        return cls(
            first_arc=offsets_of([len(row) for row in arcs]),
            arc_word=np.array(words, np.int32),
            arc_cost=np.array(costs, np.float32),
            arc_next=np.array(targets, np.int32),
            backoff_state=np.array([NO_STATE] * len(arcs) if backoffs is None else backoffs, np.int32),
            backoff_cost=np.zeros(len(arcs), np.float32),
            start=start,
            end_word=end_word,
            word_count=word_count,
        )

    @classmethod
    def from_stored(cls, arrays: Mapping[str, np.ndarray], metadata: Mapping[str, Any]) -> "ArcTable":
        fields: dict[str, Any] = {name: metadata[name] for name in _NUMBERS} | {name: arrays[name] for name in _ARRAYS}
        return cls(**fields)

    def to_stored(self) -> tuple[dict[str, np.ndarray], dict[str, Any]]:
        """Arrays and metadata for `storage.save`."""
        return {name: getattr(self, name) for name in _ARRAYS}, {name: int(getattr(self, name)) for name in _NUMBERS}

    @property
    def state_count(self) -> int:
        return len(self.backoff_state)

    @property
    def arc_count(self) -> int:
        return len(self.arc_word)

    def _new_view(self) -> View:
        fields = {name: BitField(getattr(self, name).view(np.uint8)) for name in _ARRAYS}
        return View(self, fields, arc_next=self.arc_next)
