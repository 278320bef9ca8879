"""Tier 1 as the search sees it: a small automaton that reads columns of costs and spells out units.

A unit is a phone or a letter. A token is in one state of the topology and at one node of the pronunciation graph.
It moves in three ways:

- It *stays* in its unit along one of the state's arcs, which reads one step of evidence. Silence, blanks and word
  breaks are stays, made from a junction before the next word's first unit.
- It *enters* one of the state's `next_units`, along an arc listed for the state's context and that unit. An *entry*
  reads one step. A *deletion* reads none, though it may pay a column of the step just read.
- It *ends a word* and moves to the state's junction, reading nothing.

A triphone is entered with its left neighbour as the context; its right neighbour is a promise that the last state's
`next_units`, or its junction's, keeps. The search lets no word end before it has read a step.

Sets of units are 64-bit masks. With more than 63 units a bit stands for a *group* of neighbours, so a mask only rules
units out, and the search then checks each one that is left.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hierdecode.language.ragged import spans
from hierdecode.phones.phone_set import MAX_UNITS
from hierdecode.search.cheapest_arcs import Arcs, CheapestArcs, find_cheapest

NO_COLUMN = -1
NO_JUNCTION = -1
NO_EPSILON = -1
GROUPS = 63
WORD_END_BIT = 1 << GROUPS
_ENTRIES, _DELETIONS, _STAYS = range(3)

STATE = np.dtype(
    [
        ("next_groups", "<u8"),  # of the units that may be entered from here
        ("context", "<i4"),  # a row of `entries` and of `deletions`
        ("exit_cost", "<f4"),  # paid on entering a unit from here
        ("junction", "<i4"),
        ("junction_cost", "<f4"),
        ("final_cost", "<f4"),  # for the input to end here, between words
        ("first_stay", "<i4"),
        ("end_stay", "<i4"),
        ("guess_offset", "<i4"),  # to the state from which a word outside the lexicon begins instead
    ],
    align=True,
)
ARC = np.dtype([("target", "<i4"), ("column", "<i4"), ("cost", "<f4")])


def group_shift(units: int) -> int:
    """A unit's group is `unit >> shift`."""
    return (max(units - 1, 0) // GROUPS).bit_length()


@dataclass(frozen=True, eq=False)
class Topology:
    """State 0 is where the input starts. Costs are negative natural logs."""

    states: np.ndarray  # STATE
    arcs: np.ndarray  # ARC
    entries: np.ndarray  # int32[contexts, units, 2]: the range of arcs that enter a unit, and read a step
    deletions: np.ndarray  # the same for those that read none; their column is of the last step, or NO_COLUMN
    epsilon_targets: np.ndarray  # int32[states]: where an epsilon state leads, or NO_EPSILON
    next_units: np.ndarray  # uint8[states, bytes]: a bit for each unit; no bytes where groups are single units

    def __post_init__(self) -> None:
        states, arcs, entries = self.states, self.arcs, self.entries
        ranges = (states["first_stay"], states["end_stay"], entries, self.deletions)
        sound = (
            (states.dtype, arcs.dtype, entries.dtype) == (STATE, ARC, np.int32)
            and (states.ndim, arcs.ndim, entries.shape[2:]) == (1, 1, (2,))
            and (self.deletions.dtype, self.deletions.shape) == (np.int32, entries.shape)
            and (self.epsilon_targets.dtype, self.epsilon_targets.shape) == (np.int32, states.shape)
            and _within(self.epsilon_targets, NO_EPSILON, len(states))
            and len(states) > 0
            and self.units <= MAX_UNITS
            and _within(states["next_groups"], 0, 2 << (self.units - 1 >> group_shift(self.units)))
            and (self.next_units.dtype, self.next_units.shape) == (np.uint8, (len(states), _set_bytes(self.units)))
            and _within(states["context"], 0, len(entries))
            and _within(states["junction"], NO_JUNCTION, len(states))
            and _within(arcs["target"], 0, len(states))
            and _within(arcs["column"], NO_COLUMN, 1 << 24)
            and _within(arcs["cost"], -1e6, 1e6)
            and all(_within(states[cost], -1e6, 1e6) for cost in ("exit_cost", "junction_cost"))
            and _within(np.arange(len(states)) + states["guess_offset"], 0, len(states))
            and bool((states["final_cost"] > -1e6).all())
            and all(_within(bounds, 0, len(arcs) + 1) for bounds in ranges)
            and all(_within(reading.records["column"], 0, 1 << 24) for reading in (self.entry_arcs, self._stay_arcs))
            and _within(self.deletion_arcs.records["cost"], 0, 1e6)
        )
        if not sound:
            raise ValueError("the topology's arrays do not fit together")

    @property
    def units(self) -> int:
        return self.entries.shape[1]

    @property
    def group_shift(self) -> int:
        return group_shift(self.units)

    @cached_property
    def columns(self) -> int:
        return int(self.arcs["column"].max(initial=0)) + 1

    @cached_property
    def entry_arcs(self) -> Arcs:
        return self._arcs_in(self.entries)

    @cached_property
    def deletion_arcs(self) -> Arcs:
        return self._arcs_in(self.deletions)

    @cached_property
    def successor_masks(self) -> np.ndarray:
        """Per state, the groups that can follow it after any stays, and WORD_END_BIT if a word or the input can end."""
        can_end = (self.states["junction"] != NO_JUNCTION) | np.isfinite(self.states["final_cost"])
        masks = self.states["next_groups"] | np.where(can_end, np.uint64(WORD_END_BIT), np.uint64(0))
        while True:
            before = masks.copy()
            np.bitwise_or.at(masks, self._stay_arcs.sources, before[self._stay_arcs.records["target"]])
            if np.array_equal(before, masks):
                return masks

    @cached_property
    def cheapest_arcs(self) -> CheapestArcs:
        sources = np.flatnonzero(self.epsilon_targets != NO_EPSILON)
        units = [_lowest(self._next_unit_mask(state)) for state in sources.tolist()]
        records = np.zeros(len(sources), ARC)
        records["target"], records["column"] = self.epsilon_targets[sources], NO_COLUMN
        links = Arcs(records, self.states["context"][sources], np.array(units, int))
        deletions = Arcs(*map(np.concatenate, zip(self.deletion_arcs, links, strict=True)))
        junctions = self.states[self.states["junction"][self.states["junction"] != NO_JUNCTION]]
        arcs = (self.entry_arcs, deletions, self._stay_arcs)
        return find_cheapest(self.states["context"], junctions, *arcs, self.columns)

    @cached_property
    def _stay_arcs(self) -> Arcs:
        states, arcs = _spread(self.states["first_stay"], self.states["end_stay"])
        return Arcs(self.arcs[arcs], states, np.zeros(len(arcs), int))

    def _arcs_in(self, ranges: np.ndarray) -> Arcs:
        slots, arcs = _spread(ranges[..., 0].ravel(), ranges[..., 1].ravel())
        return Arcs(self.arcs[arcs], *np.divmod(slots, self.units))

    def _next_unit_mask(self, state: int) -> int:
        if self.group_shift:
            return int.from_bytes(self.next_units[state].tobytes(), "little")
        return int(self.states["next_groups"][state])

    def to_arrays(self) -> dict[str, np.ndarray]:
        """Plain arrays for `storage.save`, of a topology in which every arc reads a step."""
        if self.deletion_arcs.records.size or (self.epsilon_targets != NO_EPSILON).any():
            raise ValueError("a topology with deletions cannot be stored")
        return {
            "topology_states": self.states.view(np.uint8),
            "topology_arcs": self.arcs.view(np.uint8),
            "topology_entries": self.entries,
            **({"topology_next_units": self.next_units} if self.next_units.size else {}),
        }

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> "Topology":
        states, arcs = arrays["topology_states"].view(STATE), arrays["topology_arcs"].view(ARC)
        next_units = arrays.get("topology_next_units", np.zeros((len(states), 0), np.uint8))
        entries, epsilon_targets = arrays["topology_entries"], np.full(len(states), NO_EPSILON, np.int32)
        return cls(states, arcs, entries, np.zeros_like(entries), epsilon_targets, next_units)


class TopologyBuilder:
    def __init__(self, units: int, contexts: int = 1):
        self._shape = (contexts, units)
        self._states: list[tuple[int, int, float, int, float, float, int, int, int]] = []
        self._next_units: list[int] = []  # a mask for each state
        self._arcs: list[tuple[int, int, float]] = []
        self._owners: list[int] = []  # of each arc: its kind, and its state or its context and unit
        self._epsilon_targets: dict[int, int] = {}

    def __len__(self) -> int:
        """The number of states so far, which the next one gets."""
        return len(self._states)

    def add_state(
        self,
        next_units: Iterable[int] = (),
        context: int = 0,
        exit_cost: float = 0.0,
        junction: int = NO_JUNCTION,
        junction_cost: float = 0.0,
        final_cost: float = np.inf,
        guess_from: int | None = None,
        barred: Iterable[int] = (),
    ) -> int:
        """`barred` are taken out of `next_units`, which is quick for a range of any size.

        A word outside the lexicon begins as if from the state `guess_from`, with its context and exit cost.
        """
        guess_offset = 0 if guess_from is None else guess_from - len(self._states)
        self._next_units.append(_mask(next_units) & ~_mask(barred))
        self._states.append((0, context, exit_cost, junction, junction_cost, final_cost, 0, 0, guess_offset))
        return len(self._states) - 1

    def add_stay(self, state: int, target: int, column: int, cost: float = 0.0) -> None:
        self._owners.append(_owner(_STAYS, state))
        self._arcs.append((target, column, cost))

    def add_entry(self, context: int, unit: int, target: int, column: int, cost: float = 0.0) -> None:
        self._owners.append(_owner(_ENTRIES, context * self._shape[1] + unit))
        self._arcs.append((target, column, cost))

    def add_deletion(self, context: int, unit: int, target: int, cost: float, last_column: int = NO_COLUMN) -> None:
        """Enter a unit without reading a step. It may also pay a column of the step just read."""
        self._owners.append(_owner(_DELETIONS, context * self._shape[1] + unit))
        self._arcs.append((target, last_column, cost))

    def add_epsilon_state(self, unit: int, target: int) -> int:
        """A state whose one move enters `unit` for free, and reads nothing. All such states share one more context."""
        state = self.add_state([unit], context=self._shape[0])
        self._epsilon_targets[state] = target
        return state

    def build(self) -> Topology:
        slots = (self._shape[0] + bool(self._epsilon_targets)) * self._shape[1]
        owners = np.array(self._owners, np.int64)
        order = np.argsort(owners, kind="stable")

        def ranges(kind: int, count: int) -> np.ndarray:
            bounds = np.searchsorted(owners[order], _owner(kind, 0) + np.arange(count + 1)).astype(np.int32)
            return np.stack([bounds[:-1], bounds[1:]], axis=1)

        states = np.array(self._states, STATE)
        units, size = self._shape[1], _set_bytes(self._shape[1])
        groups = {mask: _groups_of(mask, units) for mask in set(self._next_units)}
        states["next_groups"] = np.array([groups[mask] for mask in self._next_units], np.uint64)
        sets = b"".join(mask.to_bytes(size, "little") for mask in self._next_units) if size else b""
        states["first_stay"], states["end_stay"] = ranges(_STAYS, len(states)).T
        entries, deletions = (ranges(kind, slots).reshape(-1, units, 2) for kind in (_ENTRIES, _DELETIONS))
        epsilon_targets = np.full(len(states), NO_EPSILON, np.int32)
        epsilon_targets[list(self._epsilon_targets)] = list(self._epsilon_targets.values())
        next_units = np.frombuffer(sets, np.uint8).reshape(len(states), size)
        return Topology(states, np.array(self._arcs, ARC)[order], entries, deletions, epsilon_targets, next_units)


def _owner(kind: int, index: int) -> int:
    """A key that sorts arcs by their kind first."""
    return (kind << 40) + index


def _lowest(mask: int) -> int:
    return (mask & -mask).bit_length() - 1


def _mask(units: Iterable[int]) -> int:
    if isinstance(units, range) and units.step == 1:
        return (1 << len(units)) - 1 << units.start
    return sum(1 << int(unit) for unit in set(units))


def _groups_of(mask: int, units: int) -> int:
    if units <= GROUPS:
        return mask
    size = 1 << group_shift(units)
    return sum(1 << group for group in range(GROUPS) if mask >> group * size & (1 << size) - 1)


def _set_bytes(units: int) -> int:
    return (units + 7) // 8 if units > GROUPS else 0


def _within(values: np.ndarray, low: float, end: float) -> bool:
    return values.size == 0 or bool(low <= values.min().item() and values.max().item() < end)


def _spread(firsts: np.ndarray, ends: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Every index in the given ranges, with the number of the range that it is in."""
    sizes = ends - firsts
    return np.repeat(np.arange(len(sizes)), sizes), spans(firsts, sizes)
