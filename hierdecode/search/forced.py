"""Forced alignment and free reading of units: the same search, with a transcript or a loop as tier 3."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from hierdecode.language.arc_table import ArcTable
from hierdecode.language.automaton import WordAutomaton
from hierdecode.language.ragged import offsets_of
from hierdecode.lattice.weights import Weights
from hierdecode.lexicon.lexicon import Pronunciation
from hierdecode.search.graph import PRONUNCIATION, Graph, UnitLoop
from hierdecode.search.pruning import Pruning
from hierdecode.search.search import Outcome, Search, Span
from hierdecode.search.topology import Topology

EXTRA_SPEECH = -1
UNIT_SPAN = np.dtype([("unit", "i4"), ("start", "i4"), ("end", "i4"), ("word", "i4"), ("column", "i4")])
WORD_SPAN = np.dtype([("position", "i4"), ("variant", "i4"), ("start", "i4"), ("end", "i4")])


@dataclass(frozen=True, eq=False)
class Path:
    cost: float
    states: np.ndarray  # of the topology, at each step
    columns: np.ndarray
    units: np.ndarray  # UNIT_SPAN; `word` indexes `words`, `column` is that of its arc; a deleted unit has no length
    words: np.ndarray  # WORD_SPAN; `position` is in the transcript, or EXTRA_SPEECH; pauses lie in the gaps

    @classmethod
    def of(cls, outcome: Outcome, labels: Sequence[tuple[int, int]]) -> "Path":
        """`labels` has the position and variant of each of the outcome's words."""
        spans = [(*label, word.start, word.end) for label, word in zip(labels, outcome.words, strict=True)]
        words, frames = np.array(spans, WORD_SPAN), outcome.alignment
        entering = frames[frames["unit"] >= 0]
        units = np.zeros(len(entering), UNIT_SPAN)
        units["unit"], units["start"], units["column"] = entering["unit"], entering["time"], entering["column"]
        units["word"] = np.cumsum(entering["begins_word"]) - 1
        units = units[units["word"] < len(words)]
        ends = words["end"][units["word"]]
        units["end"] = np.minimum(np.hstack([units["start"][1:], ends[-1:]]), ends)
        reading = frames[~frames["is_deletion"]]
        return cls(outcome.cost, reading["state"], reading["column"], units, words)


class Aligner:
    """The search for one fixed transcript, given as each word's pronunciations.

    Word i of `automaton` is word i of the transcript, and the next ends it. By default it takes them all in a row.
    """

    def __init__(
        self,
        words: Sequence[Sequence[Pronunciation]],
        units: int,
        weights: Weights,
        loop: UnitLoop | None = None,
        automaton: WordAutomaton | None = None,
        end_columns: Sequence[Sequence[int]] = (),
    ):
        """`end_columns` has the Graph's for each of the pronunciations."""
        self.words = words
        graph, self._labels = graph_of(words, units, loop, end_columns)
        self.search = Search(graph, automaton or _in_a_row(len(words)), weights)

    def labelled(self, words: Sequence[Span]) -> list[tuple[int, int, int, int]]:
        """The fields of each one's WORD_SPAN."""
        return [(*self._labels[word.pronunciation], word.start, word.end) for word in words]

    def path(self, outcome: Outcome) -> Path:
        return Path.of(outcome, [self._labels[word.pronunciation] for word in outcome.words])


def graph_of(
    words: Sequence[Sequence[Pronunciation]],
    units: int,
    loop: UnitLoop | None,
    end_columns: Sequence[Sequence[int]] = (),
) -> tuple[Graph, list[tuple[int, int]]]:
    """A graph in which a word's id is its position, and the position and variant of each of its pronunciations."""
    rows = sorted(
        (tuple(pronunciation.phones), position, variant, pronunciation.cost)
        for position, variants in enumerate(words)
        for variant, pronunciation in enumerate(variants)
    )
    graph = Graph.build(
        np.fromiter(chain.from_iterable(row[0] for row in rows), np.uint16),
        offsets_of([len(row[0]) for row in rows]),
        np.array([(position, cost, 0) for _, position, _, cost in rows], PRONUNCIATION),
        units,
        loop,
        np.array([end_columns[position][variant] for _, position, variant, _ in rows], np.uint8)
        if end_columns
        else None,
    )
    return graph, [(position, variant) for _, position, variant, _ in rows] + [(EXTRA_SPEECH, 0)]


def align(
    topology: Topology, costs: np.ndarray, words: Sequence[Sequence[Pronunciation]], beam: float, lm_weight: float = 1.0
) -> Path | None:
    """The best path through exactly these words, or None if none stays within the beam."""
    aligner = Aligner(words, topology.units, Weights(lm_weight))
    outcome = aligner.search.run(topology, Pruning(beam), [costs], alignment=True)
    return aligner.path(outcome) if outcome.complete else None


def unit_reader(unit_costs: np.ndarray, weights: Weights) -> Aligner:
    """An aligner with no transcript: all that it hears is extra speech."""
    end, anything = range(2)
    automaton = ArcTable.from_arcs([[(end, 0.0, 0), (anything, 0.0, 0)]], end, 2)
    return Aligner([], len(unit_costs) - 1, weights, UnitLoop(anything, unit_costs), automaton)


def read_units(topology: Topology, costs: np.ndarray, unit_bigram_costs: np.ndarray, beam: float) -> Path:
    """The best string of units with no lexicon. The bigram's last row and column are the edges of words."""
    reader = unit_reader(unit_bigram_costs, Weights())
    return reader.path(reader.search.run(topology, Pruning(beam, max_tokens=2000), [costs], alignment=True))


def prefix_tree(sentences: Sequence[Sequence[int]], word_count: int) -> tuple[WordAutomaton, list[int]]:
    """The automaton of just these sentences, and the state in which each ends."""
    arcs: list[dict[int, int]] = [{}]
    ends = []
    for sentence in sentences:
        state = 0
        for word in sentence:
            if (state := arcs[state].setdefault(word, len(arcs))) == len(arcs):
                arcs.append({})
        arcs[state][word_count] = state
        ends.append(state)
    rows = [[(word, 0.0, target) for word, target in sorted(row.items())] for row in arcs]
    return ArcTable.from_arcs(rows, word_count, word_count + 2), ends


def _in_a_row(count: int) -> WordAutomaton:
    """Its one sentence is the words 0, 1 and so on."""
    return prefix_tree([range(count)], count)[0]
