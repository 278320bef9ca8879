"""What the decoder needs to know of tier 1, whatever the kind of evidence."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from hierdecode.lattice.weights import Weights
from hierdecode.search.search import Pruning
from hierdecode.search.topology import Topology

_BLOCK_STEPS = 400


@dataclass(frozen=True)
class Defaults:
    """Tuned for one kind of evidence. Costs are in the language model's units, so its weight scales them."""

    weights: Weights
    pruning: Pruning
    guess_cost: float | None  # of a word outside the lexicon, beyond <unk>'s and its spelling's; None for no guesses
    mismatch_cost: float  # per unit: a grammar's best sentence that fits this much worse than free sounds is no match
    posterior_scale: float = 0.6  # below 1 it flattens posteriors, which would otherwise be too sure


class Segment(NamedTuple):
    """Steps of evidence that are decoded as one sentence."""

    observations: np.ndarray  # a row for each step
    edges: np.ndarray  # when each step starts, and when the last ends


class Feeder(ABC):
    """Cuts a stream's chunks into segments that do not depend on where the chunks were cut."""

    @abstractmethod
    def feed(self, chunk: Any) -> Iterable[Segment]: ...

    @abstractmethod
    def finish(self) -> Iterable[Segment]: ...


class Scorer(ABC):
    """A tier 1 model: it prices observations for its topology."""

    topology: Topology
    defaults: Defaults
    kind: str  # "phonemes", "posteriors" or "audio"
    time_unit = "seconds"
    spells_letters = False
    adapts = False

    def costs(self, observations: np.ndarray, transform: np.ndarray | None = None) -> np.ndarray:
        return observations

    def cost_blocks(self, observations: np.ndarray, transform: np.ndarray | None = None) -> Iterator[np.ndarray]:
        for first in range(0, len(observations), _BLOCK_STEPS):
            yield self.costs(observations[first : first + _BLOCK_STEPS], transform)

    def adapt(self, observations: np.ndarray, columns: np.ndarray) -> np.ndarray | None:
        """A transform for `costs` that suits this speaker, given each step's column in a first pass."""
        return None

    def heard(self, observations: np.ndarray) -> tuple[int, ...]:
        """The units that the observations show by themselves. Needed where `defaults` allows guesses."""
        raise NotImplementedError


@dataclass(frozen=True, eq=False)
class Evidence:
    """One utterance or recording, ready for the search. It can be gone through more than once."""

    scorer: Scorer
    segments: Callable[[], Iterable[Segment]]
    source: Any  # the Phonemes, matrix, Audio or audio file that it came from


class Blocks:
    """Regroups rows into blocks of one size: matrix products round differently at different sizes."""

    def __init__(self, size: int):
        self._size = size
        self._waiting: list[np.ndarray] = []
        self._done = 0

    def add(self, rows: np.ndarray) -> list[tuple[int, np.ndarray]]:
        """The blocks that are now full, each with the number of its first row."""
        rows = np.concatenate([*self._waiting, rows])
        full = len(rows) - len(rows) % self._size
        blocks = [(self._done + first, rows[first : first + self._size]) for first in range(0, full, self._size)]
        self._waiting, self._done = [rows[full:]], self._done + full
        return blocks

    def rest(self) -> list[tuple[int, np.ndarray]]:
        return [(self._done, rows) for rows in self._waiting if len(rows)]
