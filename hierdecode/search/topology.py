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
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields
from functools import cached_property

import numpy as np

from hierdecode.language.ragged import spans

NO_COLUMN = -1
NO_JUNCTION = -1
MAX_UNITS = 63
WORD_END_BIT = 1 << MAX_UNITS

STATE = np.dtype(
    [
        ("next_units", "<u8"),  # a bit for each unit that may be entered from here
        ("context", "<i4"),
        ("exit_cost", "<f4"),  # paid on entering a unit from here
        ("junction", "<i4"),
        ("junction_cost", "<f4"),
        ("final_cost", "<f4"),  # for the input to end here, between words
        ("first_stay", "<i4"),
        ("end_stay", "<i4"),
    ],
    align=True,
)
ARC = np.dtype([("target", "<i4"), ("column", "<i4"), ("cost", "<f4")])


def looking_back(column: int) -> int:
    """The column of an arc that reads nothing, but pays `column` of the last step. It is its own inverse."""
    return -2 - column


@dataclass(frozen=True, eq=False)
class Topology:
    """State 0 is where the input starts. Costs are negative natural logs."""

    states: np.ndarray  # STATE
    arcs: np.ndarray  # ARC
    entries: np.ndarray  # int32[contexts, units, 2]: the range of arcs that enter a unit

    def __post_init__(self) -> None:
        states, arcs, entries = self.states, self.arcs, self.entries
        ranges = (states["first_stay"], states["end_stay"], entries)
        sound = (
            (states.dtype, arcs.dtype, entries.dtype) == (STATE, ARC, np.int32)
            and (states.ndim, arcs.ndim, entries.shape[2:]) == (1, 1, (2,))
            and len(states) > 0
            and self.units <= MAX_UNITS
            and _within(states["next_units"], 0, 1 << self.units)
            and _within(states["context"], 0, len(entries))
            and _within(states["junction"], NO_JUNCTION, len(states))
            and _within(arcs["target"], 0, len(states))
            and _within(arcs["column"], -1 << 24, 1 << 24)
            and _within(arcs["cost"], -1e6, 1e6)
            and all(_within(states[cost], -1e6, 1e6) for cost in ("exit_cost", "junction_cost"))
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

    @cached_property
    def columns(self) -> int:
        columns = self.arcs["column"]
        return max(int(columns.max(initial=0)), looking_back(int(columns.min(initial=0)))) + 1

    @cached_property
    def prospects(self) -> np.ndarray:
        """Per state, the units that can follow it after any stays, and WORD_END_BIT if a word or the input can end."""
        can_end = (self.states["junction"] != NO_JUNCTION) | np.isfinite(self.states["final_cost"])
        ends = np.where(can_end, np.uint64(WORD_END_BIT), np.uint64(0))
        prospects = self.states["next_units"] | ends
        sources, stays = self._stays
        while True:
            before = prospects.copy()
            np.bitwise_or.at(prospects, sources, before[self.arcs["target"][stays]])
            if np.array_equal(before, prospects):
                return prospects

    @cached_property
    def cheapest_entries(self) -> np.ndarray:
        """ARC records with the unit as `target`: the cheapest way into each unit through each column."""
        slots, entering = _spread(self.entries[..., 0].ravel(), self.entries[..., 1].ravel())
        arcs = self.arcs[entering]
        arcs["target"] = slots % self.units
        arcs = arcs[np.argsort(arcs["cost"], kind="stable")]
        return arcs[np.unique(arcs["column"].astype(np.int64) * self.units + arcs["target"], return_index=True)[1]]

    @cached_property
    def _stays(self) -> tuple[np.ndarray, np.ndarray]:
        return _spread(self.states["first_stay"], self.states["end_stay"])

    def to_arrays(self) -> dict[str, np.ndarray]:
        """Plain arrays for `storage.save`."""
        return {
            "topology_states": self.states.view(np.uint8),
            "topology_arcs": self.arcs.view(np.uint8),
            "topology_entries": self.entries,
        }

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> "Topology":
        states, arcs, entries = (arrays[f"topology_{field.name}"] for field in fields(cls))
        return cls(states.view(STATE), arcs.view(ARC), entries)


class TopologyBuilder:
    def __init__(self, units: int, contexts: int = 1):
        self._shape = (contexts, units)
        self._states: list[tuple[int, int, float, int, float, float, int, int]] = []
        self._arcs: list[tuple[int, int, float]] = []
        self._owners: list[int] = []  # of each arc: an entry slot, or the number of slots plus a state

    def add_state(
        self,
        next_units: Iterable[int] = (),
        context: int = 0,
        exit_cost: float = 0.0,
        junction: int = NO_JUNCTION,
        junction_cost: float = 0.0,
        final_cost: float = np.inf,
    ) -> int:
        mask = sum(1 << unit for unit in set(next_units))
        self._states.append((mask, context, exit_cost, junction, junction_cost, final_cost, 0, 0))
        return len(self._states) - 1

    def add_stay(self, state: int, target: int, column: int, cost: float = 0.0) -> None:
        self._owners.append(self._shape[0] * self._shape[1] + state)
        self._arcs.append((target, column, cost))

    def add_entry(self, context: int, unit: int, target: int, column: int, cost: float = 0.0) -> None:
        self._owners.append(context * self._shape[1] + unit)
        self._arcs.append((target, column, cost))

    def build(self) -> Topology:
        slots = self._shape[0] * self._shape[1]
        owners = np.array(self._owners, np.int64)
        order = np.argsort(owners, kind="stable")
        bounds = np.searchsorted(owners[order], np.arange(slots + len(self._states) + 1)).astype(np.int32)
        states = np.zeros(len(self._states), STATE)  # zeroed padding keeps stored files reproducible
        states[:] = self._states
        states["first_stay"], states["end_stay"] = bounds[slots:-1], bounds[slots + 1 :]
        entries = np.stack([bounds[:slots], bounds[1 : slots + 1]], axis=1).reshape(*self._shape, 2)
        return Topology(states, np.array(self._arcs, ARC)[order], entries)


def _within(values: np.ndarray, low: float, end: float) -> bool:
    return values.size == 0 or bool(low <= values.min().item() and values.max().item() < end)


def _spread(firsts: np.ndarray, ends: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Every index in the given ranges, with the number of the range that it is in."""
    sizes = ends - firsts
    return np.repeat(np.arange(len(sizes)), sizes), spans(firsts, sizes)
