"""What the decoder needs to know of tier 1, whatever the kind of evidence."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from hierdecode.io.errors import HierdecodeError
from hierdecode.lattice.weights import Weights
from hierdecode.phones.phone_set import PhoneSet
from hierdecode.search.pruning import Pruning
from hierdecode.search.topology import Topology

_BLOCK_STEPS = 400


@dataclass(frozen=True)
class AlignmentDefaults:
    """Costs and the beam are in the language model's units. These values were tuned on phone posteriors."""

    extra_cost: float = 5.0  # of a stretch of speech that the transcript lacks
    skip_cost: float = 6.0  # of passing over a word in the first pass
    unspoken_cost: float = 12.0  # of passing over it in the second, which then calls it not spoken
    beam: float = 26.0
    max_tokens: int = 1500
    least_pause: int = 1  # in steps, for a cut between pieces
    long_gap: int = 150  # in steps: anchors further apart leave the search adrift
    cost_scale: float = 1.0  # turns the scorer's costs into log goodness
    poor_fit: float = 2.4  # the misfit from which a word is a poor fit: that of 2% of right words


@dataclass(frozen=True)
class Verification:
    """A logistic model of whether ordinary speech is right where it differs from a grammar's sentence.

    benchmarks/near_misses.py measures and fits it. These values are for phoneme strings.
    """

    lead: float = 0.52  # the weight of its better fit to the evidence
    language: float = 0.26  # the weight of its words' costs
    margin: float = 1.35
    slack: int = 0  # the steps by which the two may disagree on a word boundary


@dataclass(frozen=True)
class Defaults:
    """Tuned for one kind of evidence. Costs are in the language model's units, so its weight scales them."""

    weights: Weights
    pruning: Pruning
    guess_cost: float | None  # of a word outside the lexicon, beyond <unk>'s and its spelling's; None for no guesses
    mismatch_cost: float  # per unit: a grammar's best sentence that fits this much worse than free sounds is no match
    posterior_scale: float = 0.6  # below 1 it flattens posteriors, which would otherwise be overconfident
    alignment: AlignmentDefaults = AlignmentDefaults()
    guess_limits: tuple[float, float] = (math.inf, math.inf)  # the most that <unk> and each unit add to a guess
    guess_scale: float = 1.0  # of its units' costs
    mismatch_units: tuple[int, float] = (3, 0)  # the fewest that a sentence counts as, and how many earn no mismatch
    verification: Verification = Verification()
    neural_factor: float = 1.0  # multiplies the weights in a neural second pass


class GreedyWord(NamedTuple):
    """A word of the greedy transcript, as the evidence writes it. Its `key` is what its steps spell, with spaces."""

    text: str
    key: str
    start: float
    end: float
    is_confident: bool = False


@dataclass(frozen=True)
class LazyRows:
    """Stands in for an array that would be large. A slice of it is computed when it is asked for."""

    length: int
    between: Callable[[int, int], np.ndarray]

    def __len__(self) -> int:
        return self.length

    def __getitem__(self, part: slice) -> np.ndarray:
        first, end, step = part.indices(self.length)
        return self.between(first, max(first, end))[::step]

    def __array__(self, dtype: Any = None, copy: Any = None) -> np.ndarray:
        return np.asarray(self[:], dtype)


class Segment(NamedTuple):
    """Steps of evidence that are decoded as one sentence."""

    observations: Any  # an array with a row for each step, or LazyRows
    edges: np.ndarray  # when each step starts, and when the last ends
    greedy_words: tuple[GreedyWord, ...] = ()  # if the evidence has capitals, digits or punctuation of its own


NO_STEPS = Segment(np.zeros((0, 0)), np.zeros(1))


def concatenated(segments: Sequence[Segment]) -> Segment:
    if len(segments) == 1:
        return segments[0]
    edges = [*(segment.edges[:-1] for segment in segments), segments[-1].edges[-1:]]
    greedy = tuple(word for segment in segments for word in segment.greedy_words)
    return Segment(np.concatenate([segment.observations for segment in segments]), np.concatenate(edges), greedy)


class Feeder(ABC):
    """Cuts a stream's chunks into segments that do not depend on where the chunks were cut."""

    @abstractmethod
    def feed(self, chunk: Any) -> Iterable[Segment]: ...

    @abstractmethod
    def finish(self) -> Iterable[Segment]: ...


class Scorer(ABC):
    """A tier 1 model: it turns a user's value into observations, and prices those for its topology."""

    phone_set: PhoneSet  # the units of the topology
    topology: Topology
    defaults: Defaults
    kind = "evidence"  # what users call it
    time_unit = "seconds"
    spells_letters = False  # the units are letters, so words are spelt and need no lexicon
    marks_words = True  # the evidence shows where words end, so that none need be joined
    hears_stress = False  # its first columns price the stress patterns of words
    adapts = False
    state_names: tuple[str, ...] = ("state",)  # the kinds of column, for pictures
    step_time = math.inf  # of one frame or symbol, in `time_unit`, if a step may stand for several of them
    units_per_step = 1  # the most that a transcript may have for each frame or symbol
    longest_steps: np.ndarray | None = None  # for each unit, if durations are known: more than this is suspect

    @cached_property
    def column_units(self) -> np.ndarray:
        """The unit that each column stands for; `len(phone_set)` for a pause, a blank or an extra symbol."""
        units, entries = np.full(self.topology.columns, len(self.phone_set)), self.topology.entry_arcs
        units[entries.records["column"]] = entries.units
        return units

    @cached_property
    def with_guesses(self) -> "Scorer":
        """The scorer to use in its place where the search may spell unknown words. It reads the same observations."""
        return self

    @abstractmethod
    def evidence(self, value: Any) -> "Evidence":
        """Check one utterance or recording. A model that needs context reads it here, into each step's row."""

    def feeder(self, chunk: Any, rate: int | None) -> Feeder:
        """For a stream that begins with this chunk, which is then fed like the rest. `rate` is for raw samples."""
        raise HierdecodeError(f"this {self.kind} cannot be streamed; decode it whole")

    def costs(self, observations: np.ndarray, transform: np.ndarray | None = None) -> np.ndarray:
        return observations

    def cost_blocks(self, observations: np.ndarray, transform: np.ndarray | None = None) -> Iterator[np.ndarray]:
        for first in range(0, len(observations), _BLOCK_STEPS):
            yield self.costs(observations[first : first + _BLOCK_STEPS], transform)

    def adapt(self, observations: np.ndarray, columns: np.ndarray) -> np.ndarray | None:
        """A transform for `costs` that suits this speaker, given each step's column in a first pass."""
        return None

    def heard(self, observations: np.ndarray) -> tuple[int, ...]:
        """The greedy transcript: each step's likeliest unit. Needed where `defaults` allows guesses."""
        raise NotImplementedError

    def heard_stress(self, observations: np.ndarray) -> tuple[bool, ...]:
        """For each of the `heard` units, whether it has the main stress; none if the evidence does not show that."""
        return ()

    def respelt(self, segment: Segment, keys: Sequence[str | None]) -> Segment:
        """With steps that spell these keys in place of the greedy words' own, where there is one."""
        return segment

    def are_sounding(self, costs: np.ndarray) -> np.ndarray:
        """For each step, whether it is likelier speech than a pause."""
        return self.column_units[costs.argmin(axis=1)] < len(self.phone_set)

    def state_of(self, column: int) -> int:
        """The index in `state_names` of a column's kind."""
        return 0

    def posteriors(self, source: Any) -> tuple[np.ndarray, Sequence[str], int] | None:
        """For pictures of evidence that has them: probabilities[frames, labels], the labels, and the blank's column."""
        return None


@dataclass(frozen=True, eq=False)
class Evidence:
    """One utterance or recording, ready for the search. It can be gone through more than once."""

    scorer: Scorer
    segments: Callable[[], Iterable[Segment]]
    source: Any  # the Phonemes, matrix, Audio or audio file that it came from
    id: str | None = None
    context: tuple[str, ...] = ()  # earlier sentences that came with it
    given_words: tuple[str, ...] = ()  # that it spells in letters among its phonemes


class Blocks:
    """Regroups rows into blocks of one size: matrix products round differently at different sizes.

    Each block comes with `before` and `after` more rows of context; at the ends, the outermost row is repeated.
    """

    def __init__(self, size: int, before: int = 0, after: int = 0):
        self._size, self._before, self._after = size, before, after
        self._waiting: np.ndarray | None = None
        self._done = 0

    def add(self, rows: np.ndarray) -> list[tuple[int, np.ndarray]]:
        """The blocks that are now full, each with the number of its own first row."""
        if not len(rows):
            return []
        if self._waiting is not None:
            rows = np.concatenate([self._waiting, rows])
        elif self._before:
            rows = np.concatenate([rows[:1].repeat(self._before, axis=0), rows])
        context = self._before + self._after
        full = max(len(rows) - context, 0) // self._size * self._size
        blocks = [(self._done + at, rows[at : at + self._size + context]) for at in range(0, full, self._size)]
        self._waiting, self._done = rows[full:], self._done + full
        return blocks

    def rest(self) -> list[tuple[int, np.ndarray]]:
        if self._waiting is None:
            return []
        blocks = self.add(self._waiting[-1:].repeat(self._after, axis=0))
        return blocks + [(self._done, self._waiting)] * (len(self._waiting) > self._before + self._after)
