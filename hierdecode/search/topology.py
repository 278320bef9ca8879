"""Tier 1 as the search sees it: a small automaton that reads columns of costs and spells out units.

A unit is a phone or a letter. A token is in one state of the topology and at one node of the pronunciation graph.
It moves in three ways:

- It *stays* in its unit along one of the state's arcs, which reads one step of evidence. Silence, blanks and word
  breaks are stays, made from a junction before the next word's first unit.
- It *enters* one of the state's `next_units`, along an arc listed for the state's context and that unit. The arc
  reads one step, or is free of input (a deletion): its column is then NO_COLUMN, or `looking_back(column)` if its
  cost depends on the step just read.
- It *ends a word* and moves to the state's junction, reading nothing.

A triphone is entered with its left neighbour as the context; its right neighbour is a promise that the last state's
`next_units`, or its junction's, keeps. The search lets no word end before it has read a step.

Sets of units are 64-bit masks. With more than 63 units a bit stands for a *group* of neighbours, so a mask only rules
units out, and the search then checks each one that is left.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from hierdecode.language.ragged import spans
from hierdecode.phones.phone_set import MAX_UNITS

NO_COLUMN = -1
NO_JUNCTION = -1
GROUPS = 63
WORD_END_BIT = 1 << GROUPS
_STAYS = 1 << 40

STATE = np.dtype(
    [
        ("next_groups", "<u8"),  # of the units that may be entered from here
        ("context", "<i4"),  # a row of `entries`; or ~arc, if that one arc is the only way on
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


def looking_back(column: int) -> int:
    """The column of an arc that reads nothing, but pays `column` of the last step. It is its own inverse."""
    return -2 - column


class CheapestArcs(NamedTuple):
    """ARC records: of those with one column and one `target`, the cheapest."""

    entries: np.ndarray  # that read a step; the target is the unit
    deletions: np.ndarray  # entries that read none
    waits: np.ndarray  # stays inside a word; the target is whether the column also enters a unit, and so is a repeat
    pauses: np.ndarray  # the stays between words that would cost more, or be impossible, inside one
    joining_cost: float  # the least that it costs more to start a word with no pause after the last


@dataclass(frozen=True, eq=False)
class Topology:
    """State 0 is where the input starts. Costs are negative natural logs."""

    states: np.ndarray  # STATE
    arcs: np.ndarray  # ARC
    entries: np.ndarray  # int32[contexts, units, 2]: the range of arcs that enter a unit
    next_units: np.ndarray  # uint8[states, bytes]: a bit for each unit; no bytes where groups are single units

    def __post_init__(self) -> None:
        states, arcs, entries = self.states, self.arcs, self.entries
        ranges = (states["first_stay"], states["end_stay"], entries)
        sound = (
            (states.dtype, arcs.dtype, entries.dtype) == (STATE, ARC, np.int32)
            and (states.ndim, arcs.ndim, entries.shape[2:]) == (1, 1, (2,))
            and len(states) > 0
            and self.units <= MAX_UNITS
            and _within(states["next_groups"], 0, 2 << (self.units - 1 >> group_shift(self.units)))
            and (self.next_units.dtype, self.next_units.shape) == (np.uint8, (len(states), _set_bytes(self.units)))
            and _within(states["context"], -len(arcs), len(entries))
            and _within(states["junction"], NO_JUNCTION, len(states))
            and _within(arcs["target"], 0, len(states))
            and _within(arcs["column"], -1 << 24, 1 << 24)
            and _within(arcs["cost"], -1e6, 1e6)
            and all(_within(states[cost], -1e6, 1e6) for cost in ("exit_cost", "junction_cost"))
            and _within(np.arange(len(states)) + states["guess_offset"], 0, len(states))
            and bool((states["final_cost"] > -1e6).all())
            and all(_within(bounds, 0, len(arcs) + 1) for bounds in ranges)
            and _within(arcs["column"][self._stays[1]], 0, 1 << 24)
            and bool((arcs["cost"][arcs["column"] < 0] >= 0).all())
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
        columns = self.arcs["column"]
        return max(int(columns.max(initial=0)), looking_back(int(columns.min(initial=0)))) + 1

    @cached_property
    def prospects(self) -> np.ndarray:
        """Per state, the groups that can follow it after any stays, and WORD_END_BIT if a word or the input can end."""
        can_end = (self.states["junction"] != NO_JUNCTION) | np.isfinite(self.states["final_cost"])
        ends = np.where(can_end, np.uint64(WORD_END_BIT), np.uint64(0))
        prospects = self.states["next_groups"] | ends
        sources, stays = self._stays
        while True:
            before = prospects.copy()
            np.bitwise_or.at(prospects, sources, before[self.arcs["target"][stays]])
            if np.array_equal(before, prospects):
                return prospects

    @cached_property
    def cheapest_arcs(self) -> "CheapestArcs":
        slots, entering = _spread(self.entries[..., 0].ravel(), self.entries[..., 1].ravel())
        entries, (sources, stays) = self.arcs[entering], self._stays
        in_word, stays = np.zeros(len(self.states), bool), self.arcs[stays]
        reached = entries["target"]
        while not in_word[reached].all():
            in_word[reached] = True
            reached = stays["target"][in_word[sources]]
        waits, wait_costs = stays[in_word[sources]], np.full(self.columns, np.inf)
        np.minimum.at(wait_costs, waits["column"], waits["cost"])
        pauses = stays[stays["cost"] < wait_costs[stays["column"]]]
        context_costs = np.full(len(self.entries), 1e6)
        np.minimum.at(context_costs, slots // self.units, entries["cost"])
        junctions = self.states[self.states["junction"][self.states["junction"] != NO_JUNCTION]]
        joining = junctions["exit_cost"] + context_costs[junctions["context"].clip(0)] - context_costs.min()
        entries["target"], reads = slots % self.units, entries["column"] >= 0
        waits["target"] = np.bincount(entries["column"][reads], minlength=self.columns)[waits["column"]] > 0
        pauses["target"] = 0
        kinds = map(_cheapest, (entries[reads], entries[~reads], waits, pauses))
        return CheapestArcs(next(kinds), next(kinds), next(kinds), next(kinds), max(joining.min(initial=1e6), 0))

    @cached_property
    def _stays(self) -> tuple[np.ndarray, np.ndarray]:
        return _spread(self.states["first_stay"], self.states["end_stay"])

    def to_arrays(self) -> dict[str, np.ndarray]:
        """Plain arrays for `storage.save`."""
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
        return cls(states, arcs, arrays["topology_entries"], next_units)


class TopologyBuilder:
    def __init__(self, units: int, contexts: int = 1):
        self._shape = (contexts, units)
        self._states: list[tuple[int, int, float, int, float, float, int, int, int]] = []
        self._next_units: list[int] = []  # a mask for each state
        self._arcs: list[tuple[int, int, float]] = []
        self._owners: list[int] = []  # of each arc: an entry slot, or _STAYS plus a state
        self._chained: dict[int, int] = {}  # a chain state's arc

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
        self._owners.append(_STAYS + state)
        self._arcs.append((target, column, cost))

    def add_entry(self, context: int, unit: int, target: int, column: int, cost: float = 0.0) -> None:
        self._owners.append(context * self._shape[1] + unit)
        self._arcs.append((target, column, cost))

    def add_chain_state(self, unit: int, target: int) -> int:
        """A state whose one move enters `unit` and reads nothing. All such states share one more context."""
        state = self.add_state([unit])
        self._chained[state] = len(self._arcs)
        self.add_entry(self._shape[0], unit, target, NO_COLUMN)
        return state

    def build(self) -> Topology:
        slots = (self._shape[0] + bool(self._chained)) * self._shape[1]
        owners = np.array(self._owners, np.int64)
        order = np.argsort(owners, kind="stable")
        firsts = np.hstack([np.arange(slots), _STAYS + np.arange(len(self._states) + 1)])
        bounds = np.searchsorted(owners[order], firsts).astype(np.int32)
        states = np.array(self._states, STATE)
        states["context"][list(self._chained)] = ~np.argsort(order)[list(self._chained.values())]
        units, size = self._shape[1], _set_bytes(self._shape[1])
        groups = {mask: _groups_of(mask, units) for mask in set(self._next_units)}
        states["next_groups"] = np.array([groups[mask] for mask in self._next_units], np.uint64)
        sets = b"".join(mask.to_bytes(size, "little") for mask in self._next_units) if size else b""
        states["first_stay"], states["end_stay"] = bounds[slots:-1], bounds[slots + 1 :]
        entries = np.stack([bounds[:slots], bounds[1 : slots + 1]], axis=1).reshape(-1, units, 2)
        next_units = np.frombuffer(sets, np.uint8).reshape(len(states), size)
        return Topology(states, np.array(self._arcs, ARC)[order], entries, next_units)


def _cheapest(arcs: np.ndarray) -> np.ndarray:
    arcs = arcs[np.argsort(arcs["cost"], kind="stable")]
    return arcs[np.unique(arcs["column"].astype(np.int64) * MAX_UNITS + arcs["target"], return_index=True)[1]]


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
