"""Tier 1 for written phonemes: an edit model, in which a phone is matched, changed, dropped or added."""

import math
from collections.abc import Iterable, Sequence

import numpy as np

from hierdecode.evidence.confusions import Confusions
from hierdecode.evidence.scorer import Defaults, Evidence, Feeder, Scorer, Stretch
from hierdecode.lattice.weights import Weights
from hierdecode.phones.inventory import PHONES, WORD_BREAK
from hierdecode.phones.notation import parse_phonemes
from hierdecode.phones.phonemes import Phonemes
from hierdecode.search.search import Pruning
from hierdecode.search.topology import NO_COLUMN, Topology, TopologyBuilder, looking_back

# Columns: first the symbol's cost given each phone, then these.
EXTRA_INSIDE, EXTRA_BETWEEN = len(PHONES), len(PHONES) + 1
_DOUBLED = len(PHONES) + 2  # one for each phone: it is written once but said twice, as in "gas station"

_DOUBLED_COST = 2.5
_SPLIT_WORD_COST = 7.0
_DEFAULTS = Defaults(Weights(1.0, 0.0), Pruning(12, 8, 1000), guess_cost=0.0, mismatch_cost=1.5)


class EditModel(Scorer):
    kind = "phonemes"
    time_unit = "symbols"
    defaults = _DEFAULTS

    def __init__(self, confusions: Confusions, break_probability: float):
        self.confusions = confusions
        self.topology = _topology(-np.log(confusions.outcomes[:, -1]), -math.log1p(-break_probability))
        chances = np.zeros((WORD_BREAK + 1, _DOUBLED + len(PHONES)), np.float32)  # [symbol, column]
        chances[:WORD_BREAK, : len(PHONES)] = confusions.outcomes[:, :-1].T
        chances[:WORD_BREAK, EXTRA_INSIDE] = chances[:WORD_BREAK, EXTRA_BETWEEN] = confusions.insertions
        chances[:WORD_BREAK, _DOUBLED:] = np.eye(len(PHONES)) * math.exp(-_DOUBLED_COST)
        chances[WORD_BREAK, [EXTRA_INSIDE, EXTRA_BETWEEN]] = math.exp(-_SPLIT_WORD_COST), 1
        self._chances = chances

    def evidence(self, phonemes: Phonemes) -> Evidence:
        stretch = Stretch(self.observations(phonemes), np.arange(len(phonemes) + 1))
        return Evidence(self, lambda: [stretch], phonemes)

    def observations(self, phonemes: Phonemes) -> np.ndarray:
        chances = phonemes.weights @ self._chances
        if phonemes.absence.any():
            chances *= 1 - phonemes.absence[:, None]
            chances[:, [EXTRA_INSIDE, EXTRA_BETWEEN]] += phonemes.absence[:, None]
        with np.errstate(divide="ignore"):
            return -np.log(chances)

    def heard(self, observations: np.ndarray) -> tuple[int, ...]:
        written = observations[:, _DOUBLED:]
        return tuple(written.argmin(axis=1)[written.min(axis=1) < observations[:, EXTRA_BETWEEN]].tolist())


class PhonemeFeeder(Feeder):
    def __init__(self, model: EditModel, notation: str | None):
        self._model, self._notation, self._usual = model, notation, "arpabet"
        self._symbols = 0
        self._after_break = False

    def feed(self, chunk: Phonemes | str | Sequence[str]) -> Iterable[Stretch]:
        if not isinstance(chunk, Phonemes):
            chunk = parse_phonemes(chunk, self._notation, usual=self._usual)
        if not len(chunk):
            return []
        breaks = chunk.phone_ids == WORD_BREAK
        rows = self._model.observations(chunk)[int(self._after_break and breaks[0]) :]
        self._usual, self._after_break, self._symbols = chunk.notation, breaks[-1], self._symbols + len(rows)
        return [Stretch(rows, np.arange(self._symbols - len(rows), self._symbols + 1))]

    def finish(self) -> Iterable[Stretch]:
        return []


def _topology(deletion_costs: np.ndarray, missing_break_cost: float) -> Topology:
    phones = range(len(PHONES))
    builder = TopologyBuilder(len(PHONES))
    after_break = builder.add_state(phones, final_cost=0)
    junction = builder.add_state(phones, exit_cost=missing_break_cost, final_cost=0)
    inside = builder.add_state(phones, junction=junction)
    builder.add_stay(after_break, after_break, EXTRA_BETWEEN)
    builder.add_stay(junction, after_break, EXTRA_BETWEEN)
    builder.add_stay(inside, inside, EXTRA_INSIDE)
    for phone in phones:
        builder.add_entry(0, phone, inside, phone)
        builder.add_entry(0, phone, inside, NO_COLUMN, deletion_costs[phone])
        builder.add_entry(0, phone, inside, looking_back(_DOUBLED + phone))
    return builder.build()
