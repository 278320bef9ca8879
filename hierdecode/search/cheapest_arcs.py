"""A topology's arcs, boiled down to the least that each unit can cost. The acoustic look-ahead works from these."""

from typing import NamedTuple

import numpy as np

from hierdecode.phones.phone_set import MAX_UNITS

UNIT_ARC = np.dtype([("unit", "<i4"), ("column", "<i4"), ("cost", "<f4")])
STAY = np.dtype([("column", "<i4"), ("cost", "<f4"), ("is_repeat", "<i4")])  # a repeat's column also enters a unit


class CheapestArcs(NamedTuple):
    """Of the arcs with one unit and one column, the cheapest."""

    entries: np.ndarray  # UNIT_ARC
    deletions: np.ndarray  # UNIT_ARC
    waits: np.ndarray  # STAY: those inside a word
    pauses: np.ndarray  # STAY: those between words that would cost more, or be impossible, inside one
    joining_cost: float  # the least that it costs more to start a word with no pause after the last


class Arcs(NamedTuple):
    """Some of a topology's ARC records, with the context or the state that each leaves, and the unit that it enters."""

    records: np.ndarray
    sources: np.ndarray
    units: np.ndarray


def find_cheapest(
    state_contexts: np.ndarray, junctions: np.ndarray, entries: Arcs, deletions: Arcs, stays: Arcs, columns: int
) -> CheapestArcs:
    """`junctions` has the STATE records that words end in."""
    contexts = 1 + max(int(each.max(initial=0)) for each in (state_contexts, entries.sources, deletions.sources))
    in_word, reached = np.zeros(len(state_contexts), bool), np.hstack([entries.records, deletions.records])["target"]
    while not in_word[reached].all():
        in_word[reached] = True
        reached = stays.records["target"][in_word[stays.sources]]
    enters_unit = np.bincount(entries.records["column"], minlength=columns) > 0

    def as_stays(chosen: np.ndarray) -> np.ndarray:
        arcs = _cheapest(stays, chosen)
        return _records(STAY, arcs["column"], arcs["cost"], enters_unit[arcs["column"]])

    waits, wait_costs = as_stays(in_word[stays.sources]), np.full(columns, np.inf)
    wait_costs[waits["column"]] = waits["cost"]
    pauses = as_stays(stays.records["cost"] < wait_costs[stays.records["column"]])
    context_costs = np.full(contexts, 1e6)
    np.minimum.at(context_costs, entries.sources, entries.records["cost"])
    joining = junctions["exit_cost"] + context_costs[junctions["context"]] - context_costs.min()
    return CheapestArcs(_cheapest(entries), _cheapest(deletions), waits, pauses, max(joining.min(initial=1e6), 0))


def _cheapest(arcs: Arcs, chosen: np.ndarray | slice = slice(None)) -> np.ndarray:
    records, units = arcs.records[chosen], arcs.units[chosen]
    keys = records["column"].astype(np.int64) * MAX_UNITS + units
    order = np.lexsort((records["cost"], keys))
    order = order[np.diff(keys[order], prepend=-2 * MAX_UNITS) > 0]
    return _records(UNIT_ARC, units[order], records["column"][order], records["cost"][order])


def _records(kind: np.dtype, *fields: np.ndarray) -> np.ndarray:
    records = np.empty(len(fields[0]), kind)
    for name, values in zip(kind.names or (), fields, strict=True):
        records[name] = values
    return records
