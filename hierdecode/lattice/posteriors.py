"""Forward-backward over a lattice: arc posteriors and beam pruning."""

from dataclasses import replace
from typing import Any

import numpy as np

from hierdecode.io.errors import HierdecodeError
from hierdecode.lattice import _graph
from hierdecode.lattice.data import ARC_COLUMNS, AnyLattice, LatticeData
from hierdecode.lattice.paths import best_path, impossible
from hierdecode.lattice.weights import MAX_WEIGHT

_ROUNDING = 1e-7


def scale_of(lattice: LatticeData) -> float:
    return lattice.posterior_scale or min(1 / (lattice.weights.lm_weight or 1), MAX_WEIGHT)


def arc_posteriors(lattice: LatticeData) -> np.ndarray:
    return np.exp(-_shortfalls(lattice, lattice.totals() * scale_of(lattice), summed=True))


def arc_shortfalls(lattice: LatticeData) -> np.ndarray:
    """How far the best path through each arc is behind the best of all."""
    return _shortfalls(lattice, lattice.totals(), summed=False)


def _shortfalls(lattice: LatticeData, scores: np.ndarray, summed: bool) -> np.ndarray:
    reached = _graph.forward(lattice.source, lattice.target, scores, lattice.node_count, 0, summed)
    rest = _graph.backward(lattice.source, lattice.target, scores, lattice.node_count, lattice.end, summed)
    if rest[0] == -np.inf:
        raise impossible(lattice)
    return np.maximum(rest[0] - (reached[lattice.source] + scores + rest[lattice.target]), 0)


def pruned(lattice: AnyLattice, beam: float) -> AnyLattice:
    if not beam >= 0:
        raise HierdecodeError(f"the beam is {beam}; give a number from 0 up")
    return with_arcs(lattice, arc_shortfalls(lattice) <= beam + _ROUNDING)


def with_arcs(lattice: AnyLattice, kept: np.ndarray) -> AnyLattice:
    """The lattice of the marked arcs and the best path."""
    if kept.all():
        return lattice
    kept = kept.copy()
    kept[best_path(lattice)] = True
    columns: dict[str, Any] = {name: getattr(lattice, name)[kept] for name in ARC_COLUMNS}
    return replace(lattice, **columns)
