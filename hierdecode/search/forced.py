"""Forced alignment and free reading of units: the same search, with a chain or a loop for a language model."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np

from hierdecode.language.automaton import WordAutomaton
from hierdecode.language.ragged import offsets_of
from hierdecode.lattice.weights import Weights
from hierdecode.lexicon.lexicon import Pronunciation
from hierdecode.search.graph import ENTRY, Graph, UnitLoop
from hierdecode.search.search import Outcome, Pruning, Search
from hierdecode.search.topology import Topology

EXTRA_SPEECH = -1
UNIT_SPAN = np.dtype([("unit", "i4"), ("start", "i4"), ("end", "i4"), ("word", "i4")])
WORD_SPAN = np.dtype([("position", "i4"), ("variant", "i4"), ("start", "i4"), ("end", "i4")])


@dataclass(frozen=True, eq=False)
class Path:
    cost: float
    states: np.ndarray  # of the topology, at each step
    columns: np.ndarray
    units: np.ndarray  # UNIT_SPAN; `word` is an index into `words`; a deleted unit has no length
    words: np.ndarray  # WORD_SPAN; `position` is in the transcript, or EXTRA_SPEECH; pauses lie in the gaps

    @classmethod
    def of(cls, outcome: Outcome, labels: Sequence[tuple[int, int]]) -> "Path":
        """`labels` has the position and variant of each of the outcome's words."""
        spans = [(*label, word.start, word.end) for label, word in zip(labels, outcome.words, strict=True)]
        words, moves = np.array(spans, WORD_SPAN), outcome.moves
        entering = moves[moves["unit"] >= 0]
        units = np.zeros(len(entering), UNIT_SPAN)
        units["unit"], units["start"] = entering["unit"], entering["time"]
        units["word"] = np.cumsum(entering["begins_word"]) - 1
        units = units[units["word"] < len(words)]
        ends = words["end"][units["word"]]
        units["end"] = np.minimum(np.append(units["start"][1:], ends[-1:]), ends)
        reading = moves[moves["column"] >= 0]
        return cls(outcome.cost, reading["state"], reading["column"], units, words)


@dataclass(frozen=True)
class Leniency:
    """What it costs for a transcript and its speech to differ."""

    extra_speech: np.ndarray  # a UnitLoop's unit_costs
    extra_cost: float  # for each stretch of it
    skip_costs: Sequence[float] = ()  # of passing over 1, 2, ... words that were not spoken
    landmarks: Sequence[
        int
    ] = ()  # positions that, like the end, can be skipped to from afar, at the last of those costs


class Aligner:
    """The search for one fixed transcript, given as each word's pronunciations."""

    def __init__(
        self,
        words: Sequence[Sequence[Pronunciation]],
        units: int,
        weights: Weights,
        leniency: Leniency | None = None,
        end_columns: Sequence[Sequence[int]] = (),
    ):
        """`end_columns` has the Graph's for each of the pronunciations."""
        loop = UnitLoop(len(words) + 1, leniency.extra_speech) if leniency else None
        graph, self._labels = graph_of(words, units, loop)
        if end_columns:
            columns = [end_columns[position][variant] * (position >= 0) for position, variant in self._labels]
            graph = replace(graph, end_columns=np.array(columns[: len(graph.entries)], np.uint8))
        self.search = Search(graph, _chain(len(words), leniency), weights)

    def path(self, outcome: Outcome) -> Path:
        return Path.of(outcome, [self._labels[word.entry] for word in outcome.words])


def graph_of(
    words: Sequence[Sequence[Pronunciation]], units: int, loop: UnitLoop | None
) -> tuple[Graph, list[tuple[int, int]]]:
    """A graph in which a word's id is its position, and the position and variant of each of its entries."""
    rows = sorted(
        (tuple(pronunciation.phones), position, variant, pronunciation.cost)
        for position, variants in enumerate(words)
        for variant, pronunciation in enumerate(variants)
    )
    graph = Graph.build(
        np.fromiter(chain.from_iterable(row[0] for row in rows), np.uint16),
        offsets_of([len(row[0]) for row in rows]),
        np.array([(position, 0, cost, 0) for _, position, _, cost in rows], ENTRY),
        units,
        loop=loop,
    )
    return graph, [(position, variant) for _, position, variant, _ in rows] + [(EXTRA_SPEECH, 0)]


def align(
    topology: Topology, costs: np.ndarray, words: Sequence[Sequence[Pronunciation]], beam: float, lm_weight: float = 1.0
) -> Path | None:
    """The best path through exactly these words, or None if none stays within the beam."""
    aligner = Aligner(words, topology.units, Weights(lm_weight))
    outcome = aligner.search.run(topology, Pruning(beam), [costs], moves=True)
    return aligner.path(outcome) if outcome.complete else None


def unit_reader(unit_costs: np.ndarray, weights: Weights) -> Aligner:
    """An aligner with no transcript: all that it hears is extra speech."""
    return Aligner([], len(unit_costs) - 1, weights, Leniency(unit_costs, 0.0))


def read_units(topology: Topology, costs: np.ndarray, unit_bigram_costs: np.ndarray, beam: float) -> Path:
    """The best string of units with no lexicon. The bigram's last row and column are the edges of words."""
    reader = unit_reader(unit_bigram_costs, Weights())
    return reader.path(reader.search.run(topology, Pruning(beam, max_tokens=2000), [costs], moves=True))


def _chain(length: int, leniency: Leniency | None) -> WordAutomaton:
    """State i expects word i. Word `length` ends the sentence, and the one after it is extra speech.

    Extra speech leads to a twin of the state, in which more of it is free, and which backs off to the state itself.
    """
    states = np.arange(length + 1)[:, None]
    words, costs, allowed = _word_arcs(states, leniency)
    targets, backoffs = np.minimum(words + 1, length), np.full(length + 1, -1)
    if leniency:
        words, costs = _twinned(words, length + 1), _twinned(costs, leniency.extra_cost)
        targets, allowed = _twinned(targets, states + length + 1), _twinned(allowed, True)
        allowed[length + 1 :, :-1], costs[length + 1 :], backoffs = False, 0, np.append(backoffs, states)
    return WordAutomaton(
        first_arc=offsets_of(allowed.sum(axis=1)),
        arc_word=words[allowed].astype(np.int32),
        arc_cost=costs[allowed].astype(np.float32),
        arc_next=targets[allowed].astype(np.int32),
        backoff_state=backoffs.astype(np.int32),
        backoff_cost=np.zeros(len(backoffs), np.float32),
        start=0,
        end_word=length,
        word_count=length + 2,
    )


def _word_arcs(states: np.ndarray, leniency: Leniency | None) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """A row for each state: the next words and those before the next landmark, their costs, and which exist."""
    length = len(states) - 1
    prices = np.array([0.0, *(leniency.skip_costs if leniency else ())])
    reach = np.arange(len(prices))
    words, allowed = states + reach, states + reach <= length
    if leniency and leniency.skip_costs:
        landmarks = np.array([*leniency.landmarks, length])
        far = landmarks[np.minimum(np.searchsorted(landmarks, states, "right"), len(landmarks) - 1)] - reach[::-1]
        words, allowed = np.hstack([words, far]), np.hstack([allowed, far > words[:, -1:]])
    return words, prices[np.clip(words - states, 0, reach[-1])], allowed


def _twinned(table: np.ndarray, extra: np.ndarray | float) -> np.ndarray:
    """With a last column for extra speech, and each row again for the state's twin."""
    return np.tile(np.hstack([table, np.broadcast_to(extra, (len(table), 1))]), (2, 1))
