"""N-grams packed into a few bytes each, with no loss. The sizes of a model settle the widths of its fields.

An arc holds its word and its cost; a state, its first arc and its back-off. Where costs have few distinct values, they
are indices into a table. The next state is not stored: states are numbered in the order of the n-grams that are their
histories, so a bit for each n-gram gives it.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from hierdecode.language._automaton import View
from hierdecode.language.arc_table import ArcTable
from hierdecode.language.automaton import BitField, WordAutomaton

_ARRAYS = {"arcs": (np.uint8, 1), "states": (np.uint8, 1), "ranks": (np.uint32, 2), "cost_table": (np.float32, 1)}
_NUMBERS = ("start", "end_word", "word_count", "states_stored", "arcs_stored")
_FLOAT_BITS = 32
_RANK_ARCS = 32
_RANK_BYTES = 8 / _RANK_ARCS  # for each arc
_PADDING = 3  # bytes after the last record, since a field is read four at a time
_LEAST_REPEATS = 16  # of a cost, on average, for a table of them to pay
_LARGEST_COST = 1e30


class _Layout(NamedTuple):
    """Of a record: each field's first bit and width."""

    fields: dict[str, tuple[int, int]]
    record_bytes: int

    @classmethod
    def of(cls, **widths: int) -> "_Layout":
        fields, used = {}, 0
        for name, bits in widths.items():
            used += -used % 8 if used % 8 + bits > 32 else 0
            fields[name], used = (used, bits), used + bits
        return cls(fields, -(-used // 8))

    def packed(self, **columns: np.ndarray) -> np.ndarray:
        count = max(map(len, columns.values()))
        records = np.zeros(count * self.record_bytes + _PADDING, np.uint8)
        for name, values in columns.items():
            first_bit, bits = self.fields[name]
            shifted = (values.view(np.uint32) << np.uint32(first_bit % 8)).view(np.uint8)
            for byte in range(-(-(first_bit % 8 + bits) // 8)):
                records[first_bit // 8 + byte :: self.record_bytes][: len(values)] |= shifted[byte::4]
        return records

    def bit_fields(self, records: np.ndarray) -> dict[str, BitField]:
        return {name: BitField(records, self.record_bytes, *place) for name, place in self.fields.items()}


def _layouts(words: int, states: int, arcs: int, table_size: int) -> tuple[_Layout, _Layout]:
    """Of an arc and of a state."""
    cost_bits = (table_size - 1).bit_length() if table_size else _FLOAT_BITS
    return (
        _Layout.of(arc_word=(words - 1).bit_length(), arc_cost=cost_bits),
        _Layout.of(first_arc=arcs.bit_length(), backoff_state=(states - 1).bit_length(), backoff_cost=cost_bits),
    )


def most_record_bytes(words: int, max_bytes: int) -> tuple[float, float]:
    """What an arc and a state take at most, in a model of this size."""
    arc_bytes = _layouts(words, 1, 1, 0)[0].record_bytes + _RANK_BYTES
    arcs = max(int(max_bytes / arc_bytes), 1)
    return arc_bytes, _layouts(words, arcs // 2 + words, arcs, 0)[1].record_bytes


@dataclass(frozen=True, eq=False, repr=False)
class PackedNgrams(WordAutomaton):
    arcs: np.ndarray
    states: np.ndarray  # with one more record, where the last state's arcs end
    ranks: np.ndarray  # for each 32 arcs: the bits of those that are states, and how many earlier ones are
    cost_table: np.ndarray  # its length is a power of two, so that any index is safe; empty if costs are floats
    start: int
    end_word: int
    word_count: int
    states_stored: int
    arcs_stored: int

    def __post_init__(self) -> None:
        if not (self._has_valid_sizes() and self._is_consistent()):
            raise ValueError("the packed n-grams are inconsistent")

    @classmethod
    def of(cls, automaton: WordAutomaton) -> "PackedNgrams":
        if isinstance(automaton, cls):
            return automaton
        from hierdecode.language.ngram.linking import history_arcs

        table = ArcTable.of(automaton)
        costs, cost_table = _coded(np.concatenate([table.arc_cost, table.backoff_cost]))
        sizes = (table.state_count, table.arc_count)
        arc, state = _layouts(table.word_count, *sizes, len(cost_table))
        return cls(
            arc.packed(arc_word=table.arc_word, arc_cost=costs[: table.arc_count]),
            state.packed(
                first_arc=table.first_arc,
                backoff_state=np.maximum(table.backoff_state, 0),
                backoff_cost=costs[table.arc_count :],
            ),
            _ranks(history_arcs(table)[1:]),
            cost_table,
            *(table.start, table.end_word, table.word_count, *sizes),
        )

    @classmethod
    def from_stored(cls, arrays: Mapping[str, np.ndarray], metadata: Mapping[str, Any]) -> "PackedNgrams":
        fields: dict[str, Any] = {name: metadata[name] for name in _NUMBERS} | {name: arrays[name] for name in _ARRAYS}
        return cls(**fields)

    def to_stored(self) -> tuple[dict[str, np.ndarray], dict[str, Any]]:
        """Arrays and metadata for `storage.save`."""
        return {name: getattr(self, name) for name in _ARRAYS}, {name: int(getattr(self, name)) for name in _NUMBERS}

    @property
    def state_count(self) -> int:
        return self.states_stored

    @property
    def arc_count(self) -> int:
        return self.arcs_stored

    @property
    def record_bytes(self) -> tuple[float, float]:
        """What an arc and a state take at most."""
        arc, state = self._layouts()
        return arc.record_bytes + _RANK_BYTES, state.record_bytes

    def _new_view(self) -> View:
        arc, state = self._layouts()
        fields = arc.bit_fields(self.arcs) | state.bit_fields(self.states)
        return View(self, fields, self.cost_table if len(self.cost_table) else None, ranks=self.ranks)

    def _layouts(self) -> tuple[_Layout, _Layout]:
        return _layouts(self.word_count, self.state_count, self.arc_count, len(self.cost_table))

    def _is_consistent(self) -> bool:
        if any((getattr(self, name).dtype, getattr(self, name).ndim) != form for name, form in _ARRAYS.items()):
            return False
        (arc, state), has_table = self._layouts(), len(self.cost_table) > 0
        counts = np.hstack([0, np.cumsum(np.bitwise_count(self.ranks[:, 0]), dtype=np.int64)])
        return bool(
            len(self.arcs) == self.arc_count * arc.record_bytes + _PADDING
            and len(self.states) == (self.state_count + 1) * state.record_bytes + _PADDING
            and len(self.cost_table).bit_count() == has_table
            and len(self.cost_table) != 1
            and (np.abs(self.cost_table) < _LARGEST_COST).all()
            and self.ranks.shape[1] == 2
            and len(self.ranks) * _RANK_ARCS < min(self.arc_count + _RANK_ARCS, 2**31)
            and np.array_equal(self.ranks[:, 1], counts[:-1])
            and counts[-1] == self.state_count - 1
            and self.view.states_are_valid(self.arc_count)
            and (has_table or self.view.arcs_are_valid())
        )


def _coded(costs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The costs as indices into a table, or as they are with an empty one."""
    distinct = np.unique(costs)
    if _LEAST_REPEATS * len(distinct) > len(costs):
        return costs, costs[:0]
    table = np.pad(distinct, (0, (1 << max(len(distinct) - 1, 1).bit_length()) - len(distinct)))
    return np.searchsorted(distinct, costs).astype(np.uint32), table


def _ranks(histories: np.ndarray) -> np.ndarray:
    are_states = np.zeros((histories.max(initial=-1) // _RANK_ARCS + 1) * _RANK_ARCS, bool)
    are_states[histories] = True
    bits = np.packbits(are_states, bitorder="little").view(np.uint32)
    counts = np.bitwise_count(bits)
    return np.stack([bits, np.cumsum(counts, dtype=np.uint32) - counts], axis=1)
