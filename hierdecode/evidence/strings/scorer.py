"""Tier 1 for written phonemes: an edit model, in which a phone is matched, changed, dropped or added."""

import math
from collections.abc import Iterable, Sequence

import numpy as np

from hierdecode.evidence.scorer import AlignmentDefaults, Defaults, Evidence, Feeder, Scorer, Segment
from hierdecode.evidence.strings.confusions import Confusions
from hierdecode.lattice.weights import Weights
from hierdecode.phones.inventory import CMUDICT, PHONES, WORD_BREAK
from hierdecode.phones.notation import parse_phonemes
from hierdecode.phones.phonemes import Phonemes
from hierdecode.phones.similarity import phone_distances
from hierdecode.search.search import Pruning
from hierdecode.search.topology import NO_COLUMN, Topology, TopologyBuilder, looking_back

# A symbol's columns: its cost given each phone; the same if it is right; the same if it is wrong. Then its cost as an
# extra symbol inside or between words, and the same if that is no error, as for a break between words.
_ANY, _RIGHT, _WRONG = 0, len(PHONES), 2 * len(PHONES)
_EXTRA_INSIDE, _EXTRA_BETWEEN, _HARMLESS_INSIDE, _HARMLESS_BETWEEN = range(3 * len(PHONES), 3 * len(PHONES) + 4)
_ABSENT, _STUTTER = WORD_BREAK + 1, WORD_BREAK + 2  # the last parts of an observation

_STUTTER_SHARE = 0.5  # of extra phones: a recogniser torn between two like sounds writes both
_STUTTER_SCALE = 0.12  # of phone distances
_FIRST_ERROR_COST = 1.0  # many inputs have no errors at all, and must not be "corrected" into likelier sentences
_DOUBLED_COST = 2.5  # of a phone written once but said twice, as in "gas station"
_SPLIT_WORD_COST = 4.0
_ALIGNMENT = AlignmentDefaults(extra_cost=4.0, skip_cost=5.0, beam=22.0, max_tokens=300, least_pause=0, long_gap=50)
_DEFAULTS = Defaults(Weights(1.0, 0.2), Pruning(11.5, 7.5, 400), 0.0, mismatch_cost=1.5, alignment=_ALIGNMENT)


class EditModel(Scorer):
    kind = "phonemes"
    time_unit = "symbols"
    state_names = ("read", "extra")
    defaults = _DEFAULTS
    units_per_step = 2  # a phone may have been dropped

    def __init__(self, confusions: Confusions, break_probability: float, notation: str | None = None):
        self.phone_set, self._notation = CMUDICT, notation
        self.topology = _topology(-np.log(confusions.outcomes[:, -1]), -math.log1p(-break_probability))
        changes, right = confusions.outcomes[:, :-1].T, np.eye(len(PHONES))
        chances = np.zeros((_STUTTER + 1, _HARMLESS_BETWEEN + 1), np.float32)  # [part of an observation, column]
        chances[:WORD_BREAK, :_EXTRA_INSIDE] = np.hstack([changes, right, changes * (1 - right)])
        chances[:WORD_BREAK, [_EXTRA_INSIDE, _EXTRA_BETWEEN]] = (1 - _STUTTER_SHARE) * confusions.insertions[:, None]
        chances[WORD_BREAK, [_EXTRA_INSIDE, _EXTRA_BETWEEN, _HARMLESS_BETWEEN]] = math.exp(-_SPLIT_WORD_COST), 1, 1
        chances[_ABSENT, _EXTRA_INSIDE:] = chances[_STUTTER, _EXTRA_INSIDE] = 1
        alike = np.exp(-np.maximum(phone_distances(), 2 * _STUTTER_SCALE) / _STUTTER_SCALE)
        self._stutters = _STUTTER_SHARE * confusions.insertions.sum() * alike / alike.sum(axis=1, keepdims=True)
        self._chances = chances

    def evidence(self, phonemes: Phonemes) -> Evidence:
        segment = Segment(self.observations(phonemes), np.arange(len(phonemes) + 1))
        return Evidence(self, lambda: [segment], phonemes)

    def feeder(self, chunk: object, rate: int | None) -> Feeder:
        return PhonemeFeeder(self, self._notation)

    def observations(self, phonemes: Phonemes, before: np.ndarray | None = None) -> np.ndarray:
        """Per symbol: its chance of being each phone, a break or nothing that CMUdict has, and of being a stutter.

        `before` is the observation of the symbol before the first.
        """
        rows = np.zeros((len(phonemes) + 1, _STUTTER + 1), np.float32)
        rows[0] = 0 if before is None else before
        rows[1:, :_ABSENT], rows[1:, _ABSENT] = phonemes.weights * (1 - phonemes.absence[:, None]), phonemes.absence
        rows[1:, _STUTTER] = (rows[:-1, :WORD_BREAK] @ self._stutters * rows[1:, :WORD_BREAK]).sum(axis=1)
        return rows[1:]

    def costs(self, observations: np.ndarray, transform: np.ndarray | None = None) -> np.ndarray:
        with np.errstate(divide="ignore"):
            return -np.log(observations @ self._chances)

    def heard(self, observations: np.ndarray) -> tuple[int, ...]:
        return tuple(phone for phone in observations.argmax(axis=1).tolist() if phone < WORD_BREAK)

    def state_of(self, column: int) -> int:
        return int(self.column_units[column] == len(self.phone_set))


class PhonemeFeeder(Feeder):
    def __init__(self, model: EditModel, notation: str | None):
        self._model, self._notation, self._usual = model, notation, "arpabet"
        self._symbols = 0
        self._last: np.ndarray | None = None

    def feed(self, chunk: Phonemes | str | Sequence[str]) -> Iterable[Segment]:
        if not isinstance(chunk, Phonemes):
            chunk = parse_phonemes(chunk, self._notation, usual=self._usual)
        if not len(chunk):
            return []
        rows = self._model.observations(chunk, self._last)
        repeats_break = self._last is not None and self._last[WORD_BREAK] * rows[0, WORD_BREAK] == 1
        self._usual, self._last, rows = chunk.notation, rows[-1], rows[int(repeats_break) :]
        self._symbols += len(rows)
        return [Segment(rows, np.arange(self._symbols - len(rows), self._symbols + 1))]

    def finish(self) -> Iterable[Segment]:
        return []


def _topology(deletion_costs: np.ndarray, missing_break_cost: float) -> Topology:
    """Two copies of three states: context 0 holds while the input has been faultless, and context 1 afterwards."""
    phones = range(len(PHONES))
    builder = TopologyBuilder(len(PHONES), contexts=2)
    copies = []
    for context in range(2):
        after_break = builder.add_state(phones, context, final_cost=0)
        junction = builder.add_state(phones, context, exit_cost=missing_break_cost, final_cost=0)
        copies.append((after_break, junction, builder.add_state(phones, context, junction=junction)))
    for source, target, cost in ((0, 0, 0.0), (0, 1, _FIRST_ERROR_COST), (1, 1, 0.0)):
        match = _RIGHT if target == 0 else _WRONG if source == 0 else _ANY
        extra_inside, extra_between = (
            (_EXTRA_INSIDE, _EXTRA_BETWEEN) if target else (_HARMLESS_INSIDE, _HARMLESS_BETWEEN)
        )
        after_break, _, inside = copies[target]
        for state in copies[source][:2]:
            builder.add_stay(state, after_break, extra_between, cost)
        builder.add_stay(copies[source][2], inside, extra_inside, cost)
        for phone in phones:
            builder.add_entry(source, phone, inside, match + phone, cost)
            if target:
                builder.add_entry(source, phone, inside, NO_COLUMN, cost + deletion_costs[phone])
            if source == target:
                builder.add_entry(source, phone, inside, looking_back(_RIGHT + phone), _DOUBLED_COST)
    return builder.build()
