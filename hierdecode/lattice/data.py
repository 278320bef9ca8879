"""A lattice's data. Algorithms and formats work on it, so that `Lattice` can import them all as its methods."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any, Self, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from hierdecode.io.errors import HierdecodeError
from hierdecode.lattice.canonical import NO_WORD, canonical_fields
from hierdecode.lattice.weights import MAX_WEIGHT, Weights

TIME_UNITS = ("seconds", "symbols", "frames")
ARC_COLUMNS = ("source", "target", "word", "acoustic", "language", "pronunciation")
_UNWEIGHTED = Weights()
_MOST_FACTOR = 100


@dataclass(frozen=True, init=False, eq=False, repr=False)
class LatticeData:
    """An immutable value. Scores are natural logs, higher is better, and are kept apart and unweighted.

    The constructor takes nodes and arcs in any order, and drops what lies on no complete path. Afterwards nodes are
    numbered so that arcs lead upwards, from `start` (0) to `end`, and arcs are sorted by source.
    """

    words: tuple[str, ...]
    source: np.ndarray
    target: np.ndarray
    word: np.ndarray  # an index into `words`, or -1 for no word
    acoustic: np.ndarray
    language: np.ndarray
    pronunciation: np.ndarray
    times: np.ndarray | None  # per node
    start: int
    end: int
    weights: Weights
    id: str | None
    time_unit: str
    posterior_scale: float | None  # multiplies totals before they become probabilities; None means 1 / lm_weight
    rescoring_weights: Weights | None  # for a lattice without language scores: what suits it once it has some
    neural_factor: float  # multiplies the weights when a neural model rescores it, which may overrule more evidence

    def __init__(
        self,
        words: Sequence[str],
        source: ArrayLike,
        target: ArrayLike,
        word: ArrayLike,
        acoustic: ArrayLike,
        language: ArrayLike | None = None,
        pronunciation: ArrayLike | None = None,
        times: ArrayLike | None = None,
        start: int = 0,
        end: int | None = None,
        weights: Weights = _UNWEIGHTED,
        id: str | None = None,
        time_unit: str = "seconds",
        posterior_scale: float | None = None,
        rescoring_weights: Weights | None = None,
        neural_factor: float = 1.0,
    ):
        if time_unit not in TIME_UNITS:
            raise HierdecodeError(f"'{time_unit}' is not a unit of time; use one of {', '.join(TIME_UNITS)}")
        if posterior_scale is not None and not 0 < posterior_scale <= MAX_WEIGHT:
            raise HierdecodeError(f"the posterior scale is {posterior_scale}; give a positive number, usually up to 1")
        if not 0 < neural_factor <= _MOST_FACTOR:
            raise HierdecodeError(f"the neural factor is {neural_factor}; give a positive number, usually 1")
        scores = {"acoustic": acoustic, "language": language, "pronunciation": pronunciation}
        self.__setstate__(
            canonical_fields(words, source, target, word, scores, times, start, end)
            | {"weights": weights, "id": id, "time_unit": time_unit, "neural_factor": neural_factor}
            | {"posterior_scale": posterior_scale, "rescoring_weights": rescoring_weights}
        )

    def __setstate__(self, state: dict[str, Any]) -> None:
        for value in state.values():
            if isinstance(value, np.ndarray):
                value.setflags(write=False)
        vars(self).update(state)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, LatticeData):
            return NotImplemented
        pairs = ((getattr(self, field.name), getattr(other, field.name)) for field in fields(self))
        return all(np.array_equal(ours, theirs) for ours, theirs in pairs)

    def __hash__(self) -> int:
        return hash((self.id, self.words, self.arc_count))

    def __repr__(self) -> str:
        return f"<Lattice {self.id!r}: {self.node_count} nodes, {self.arc_count} arcs, {len(self.words)} words>"

    @property
    def node_count(self) -> int:
        return self.end + 1

    @property
    def arc_count(self) -> int:
        return len(self.word)

    def named(self, id: str | None) -> Self:
        """The same lattice with another id."""
        return self._unchecked(id=id)

    def _unchecked(self, **changes: Any) -> Self:
        """For changes that are known to keep the constructor's form."""
        return self._of(vars(self) | changes)

    @classmethod
    def _of(cls, state: dict[str, Any]) -> Self:
        lattice = object.__new__(cls)
        lattice.__setstate__(state)
        return lattice

    def totals(self) -> np.ndarray:
        """Each arc's weighted score."""
        totals = self.acoustic - self.weights.word_penalty * (self.word != NO_WORD)
        if self.weights.lm_weight:  # zero times minus infinity is NaN
            totals += self.weights.lm_weight * (self.language + self.pronunciation)
        return totals

    @classmethod
    def concatenate(cls, lattices: Sequence[Self]) -> Self:
        """One after another, each ending at the node where the next begins. Times stay as they are.

        Arcs keep their order. The weights and the id are the first lattice's, the posterior scale the largest's.
        """
        first, last = lattices[0], lattices[-1]
        words = sorted({text for lattice in lattices for text in lattice.words})
        number = {text: index for index, text in enumerate(words)}
        columns: dict[str, list[np.ndarray]] = {name: [] for name in ARC_COLUMNS}
        end = 0
        for lattice in lattices:
            word = np.array([*map(number.get, lattice.words), NO_WORD], np.int32)[lattice.word]
            moved = vars(lattice) | {"source": lattice.source + end, "target": lattice.target + end, "word": word}
            for name, column in columns.items():
                column.append(moved[name])
            end += lattice.end
        times = [lattice.times[:-1] for lattice in lattices if lattice.times is not None]
        is_timed = last.times is not None and len(times) == len(lattices)
        return first._unchecked(
            **{name: np.concatenate(column) for name, column in columns.items()},
            words=tuple(words),
            times=np.concatenate([*times, np.asarray(last.times)[-1:]]) if is_timed else None,
            end=end,
            posterior_scale=max(lattices, key=lambda lattice: lattice.arc_count).posterior_scale,
        )


AnyLattice = TypeVar("AnyLattice", bound=LatticeData)
