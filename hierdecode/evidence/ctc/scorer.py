"""The CTC topology, and posteriors as costs for it."""

import math
from collections import Counter
from collections.abc import Iterable
from itertools import groupby
from typing import Any

import numpy as np

from hierdecode.evidence.ctc.labels import Labels
from hierdecode.evidence.ctc.matrices import as_matrix, probabilities
from hierdecode.evidence.scorer import Blocks, Defaults, Evidence, Feeder, Scorer, Segment
from hierdecode.evidence.strings.confusions import Confusions
from hierdecode.io.errors import HierdecodeError
from hierdecode.lattice.weights import Weights
from hierdecode.lexicon.spellings import LETTERS
from hierdecode.phones.inventory import CMUDICT
from hierdecode.phones.phone_set import PhoneSet
from hierdecode.search.search import Pruning
from hierdecode.search.topology import NO_COLUMN, Topology, TopologyBuilder

FRAME_SECONDS = 0.02
_SURE_BLANK = 0.999
_STREAM_FRAMES = 5
_LEAST_CHANCE = 1e-12
_PHONE_ERROR_RATE = 0.001
_PHONE_BREAK_COST, _LETTER_BREAK_COST = 4.0, 8.0  # of a break inside a word, or of none between words
_PHONE_DEFAULTS = Defaults(Weights(1.6, 3.0), Pruning(22, 16, 500), guess_cost=0.0, mismatch_cost=1.5)
_LETTER_DEFAULTS = Defaults(
    Weights(0.6, 1.0), Pruning(10, 8, 300), guess_cost=2.0, mismatch_cost=3.0, posterior_scale=0.35
)


class CtcModel(Scorer):
    """Its columns are the labels' `spellings`, then the blank, then the word break."""

    kind = "posteriors"
    state_names = ("label", "blank", "break")

    def __init__(self, labels: Labels, frame_seconds: float = FRAME_SECONDS):
        if not 0 < frame_seconds < math.inf:
            raise HierdecodeError(f"a frame lasts {frame_seconds} seconds; give a positive number, such as 0.02")
        self.labels, self.frame_seconds, self.spells_letters = labels, frame_seconds, labels.are_letters
        self.defaults = _LETTER_DEFAULTS if labels.are_letters else _PHONE_DEFAULTS
        self.phone_set = PhoneSet(tuple(LETTERS)) if labels.are_letters else CMUDICT
        self.topology = _topology(labels)
        self._blank = len(labels.spellings)
        self._chances = labels.shares if labels.are_letters else _allowing_confusions(labels)

    def evidence(self, posteriors: Any) -> Evidence:
        matrix = as_matrix(posteriors, len(self.labels.names))
        segment, _ = self.segment(matrix, 0, after_blank=False)
        return Evidence(self, lambda: [segment], matrix)

    def feeder(self, chunk: Any, rate: int | None) -> Feeder:
        return PosteriorFeeder(self)

    def segment(self, matrix: np.ndarray, first_frame: int, after_blank: bool) -> tuple[Segment, bool]:
        """A run of sure blanks becomes one step. Also says whether the matrix ends in such a run."""
        chances = probabilities(matrix, self.labels.blank, first_frame)
        sure = np.append(after_blank, chances[:, self.labels.blank] > _SURE_BLANK)
        frames = np.flatnonzero(~(sure[1:] & sure[:-1]))
        costs = chances[frames] @ self._chances
        costs = -np.log(np.maximum(costs, _LEAST_CHANCE, out=costs), out=costs)
        edges = (np.append(frames, len(matrix)) + first_frame) * self.frame_seconds
        return Segment(costs, edges.round(6)), bool(sure[-1])

    def heard(self, observations: np.ndarray) -> tuple[int, ...]:
        columns = (column for column, _ in groupby(observations.argmin(axis=1).tolist()) if column < self._blank)
        return tuple(unit for column in columns for unit in self.labels.spellings[column].units)

    def state_of(self, column: int) -> int:
        return max(column - len(self.labels.spellings) + 1, 0)

    def posteriors(self, source: np.ndarray) -> tuple[np.ndarray, tuple[str, ...], int]:
        return probabilities(source, self.labels.blank), tuple(self.labels.names), self.labels.blank


class PosteriorFeeder(Feeder):
    def __init__(self, model: CtcModel):
        self._model, self._blocks = model, Blocks(_STREAM_FRAMES)
        self._after_blank = False

    def feed(self, chunk: Any) -> Iterable[Segment]:
        matrix = as_matrix(chunk, len(self._model.labels.names))
        probabilities(matrix, self._model.labels.blank)  # a bad chunk is refused before it joins the good ones
        return self._segments(self._blocks.add(matrix))

    def finish(self) -> Iterable[Segment]:
        return self._segments(self._blocks.rest())

    def _segments(self, blocks: list[tuple[int, np.ndarray]]) -> list[Segment]:
        segments = []
        for first_frame, matrix in blocks:
            segment, self._after_blank = self._model.segment(matrix, first_frame, self._after_blank)
            segments.append(segment)
        return segments


def _allowing_confusions(labels: Labels) -> np.ndarray:
    """A recogniser is surest of what was said, which may not be what the dictionary has."""
    outcomes = Confusions.typical(_PHONE_ERROR_RATE).outcomes
    singles = [column for column, spelling in enumerate(labels.spellings) if len(spelling.units) == 1]
    phones = [labels.spellings[column].units[0] for column in singles]
    chances = labels.shares.copy()
    chances[:, singles] = labels.shares[:, singles] @ outcomes[np.ix_(phones, phones)].T
    return chances


def _topology(labels: Labels) -> Topology:
    """Context 0 is inside a word, 1 after a break, 2 after a word with no break; the rest lie inside long labels."""
    blank, word_break = len(labels.spellings), len(labels.spellings) + 1
    units = range(labels.unit_count)
    builder = TopologyBuilder(len(units), 3 + sum(len(spelling.units) - 1 for spelling in labels.spellings))
    marks_starts = any(spelling.starts_word for spelling in labels.spellings)
    misplaced = _LETTER_BREAK_COST if labels.are_letters else _PHONE_BREAK_COST
    joined = misplaced if labels.has_break or marks_starts else 0
    after_break = builder.add_state(units, context=1, final_cost=0)
    after_word = builder.add_state(units, context=2, final_cost=0)
    inside = builder.add_state(units)

    def add_gaps(state: int, on_blank: int, on_break: int, break_cost: float = 0) -> None:
        builder.add_stay(state, on_blank, blank)
        builder.add_stay(state, on_break, word_break, break_cost)

    add_gaps(after_break, after_break, after_break)
    add_gaps(after_word, after_word, after_break)
    add_gaps(inside, inside, inside, misplaced)
    context, labels_starting = 2, Counter(spelling.units[0] for spelling in labels.spellings)
    for column, spelling in enumerate(labels.spellings):
        # The same label twice needs a blank between. States bar units, so one that starts other labels stays open.
        others = [unit for unit in units if (unit,) != spelling.units or labels_starting[unit] > 1]
        junction = builder.add_state(others, context=2, final_cost=0)
        state = builder.add_state(others, junction=junction)
        add_gaps(junction, after_word, after_break)
        add_gaps(state, inside, inside, misplaced)
        builder.add_stay(state, state, column)
        for unit in spelling.units[:0:-1]:  # a label of several units is read once, on its first
            context += 1
            builder.add_entry(context, unit, state, NO_COLUMN)
            state = builder.add_state([unit], context)
        costs = (misplaced, 0, 0) if spelling.starts_word else (0, 0, joined)
        for before, cost in enumerate(costs):
            builder.add_entry(before, spelling.units[0], state, column, cost)
    return builder.build()
