"""Tier 1 for written phonemes: an edit model, in which a phone is matched, changed, dropped or added."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from hierdecode.evidence.scorer import Evidence, Feeder, LazyRows, Scorer, Segment
from hierdecode.evidence.strings import english, stress
from hierdecode.evidence.strings._costs import edit_costs, observe
from hierdecode.evidence.strings.confusions import MAX_CONFUSED_PHONES, Confusions
from hierdecode.evidence.strings.settings import LineKind, settings_for
from hierdecode.evidence.strings.topology import RIGHT, edit_topology
from hierdecode.io.errors import HierdecodeError, SetupError
from hierdecode.phones.notation import parse_phonemes
from hierdecode.phones.phone_set import CMUDICT
from hierdecode.phones.phonemes import Phonemes
from hierdecode.phones.similarity import phone_distances

# An observation has the symbol's chance of being each phone, and then these.
IS_BREAK, IS_ABSENT, _IS_STUTTER, _STRESS_HISTORY = range(-4, 0)

_STUTTER_SHARE = 0.5  # of extra phones: a recogniser torn between two like sounds writes both
_STUTTER_SCALE = 0.12  # of phone distances


class EditModel(Scorer):
    kind = "phonemes"
    units_per_step = 2  # a phone may have been dropped
    state_names = ("read", "extra")

    def __init__(
        self, line: LineKind, confusions: Confusions | None = None, exact: bool = False, notation: str | None = None
    ):
        """`notation` is for the chunks of a stream."""
        self.phone_set, self.hears_stress, self.notation = line.phone_set, line.has_stress, notation
        self.marks_words = line.break_probability > 0.5
        self.time_unit = "seconds" if line.has_times else "symbols"
        tuned = settings_for(line, exact)
        self.defaults, self._stress_costs = tuned.defaults, tuned.stress
        if exact:
            confusions = replace(Confusions.typical(tuned.error_rate, line.phone_set), burstiness=(1.0, 1.0, 1.0))
        confusions = confusions or Confusions.typical(tuned.error_rate, line.phone_set, tuned.unrelated_share)
        if confusions.phone_set != line.phone_set:
            raise SetupError("the confusions are for another set of phones; train them with the same --lexicon")
        is_english = line.phone_set == CMUDICT
        self.topology = edit_topology(
            *(line.phone_set, confusions.errors, confusions.outcomes[:, -1], confusions.burstiness),
            *(tuned.costs, english.SOUND_CHANGES * is_english, english.VARIATIONS * is_english),
        )
        self._outcomes = np.asarray(confusions.outcomes, float)
        self._extras = (1 - _STUTTER_SHARE) * confusions.insertions.astype(float)
        self._consonants = np.array([phone in english.CONSONANTS for phone in line.phone_set.symbols], np.float32)
        self._stutters: np.ndarray | None = None
        if len(line.phone_set) <= MAX_CONFUSED_PHONES:
            alike = np.exp(-np.maximum(phone_distances(line.phone_set), 2 * _STUTTER_SCALE) / _STUTTER_SCALE)
            shares = _STUTTER_SHARE * confusions.insertions.sum() * alike / alike.sum(axis=1, keepdims=True)
            self._stutters = np.ascontiguousarray(shares, np.float32)

    def evidence(self, phonemes: Phonemes) -> Evidence:
        edges = np.arange(len(phonemes) + 1) if phonemes.edges is None else phonemes.edges
        segment = Segment(LazyRows(len(phonemes), partial(self._rows, phonemes, self._stress(phonemes, 0))), edges)
        return Evidence(self, lambda: [segment], phonemes)

    def feeder(self, chunk: object, rate: int | None) -> Feeder:
        return PhonemeFeeder(self)

    def observations(self, phonemes: Phonemes, before: np.ndarray | None = None) -> np.ndarray:
        """`before` is the observation of the symbol before the first."""
        histories = self._stress(phonemes, 0 if before is None else int(before[_STRESS_HISTORY]))
        return self._rows(phonemes, histories, 0, len(phonemes), before)

    def _stress(self, phonemes: Phonemes, before: int) -> np.ndarray | None:
        if not self.hears_stress:
            return None
        is_vowel = stress.vowels_of(self.phone_set)[phonemes.phone_ids] & (phonemes.absence < 0.5)
        return stress.histories(is_vowel, phonemes.stress, before)

    def _rows(
        self, phonemes: Phonemes, histories: np.ndarray | None, first: int, end: int, before: np.ndarray | None = None
    ) -> np.ndarray:
        known = slice(max(first - 1, 0), end)  # a stutter repeats the symbol before
        kinds = phonemes.kinds[known].astype(np.int32, copy=False)
        rows = observe(phonemes.meanings, kinds, phonemes.absence[known], self._stutters, None if first else before)
        if histories is not None:
            rows[:, _STRESS_HISTORY] = histories[known]
        return rows[first - known.start :]

    def costs(self, observations: np.ndarray, transform: np.ndarray | None = None) -> np.ndarray:
        observations = np.ascontiguousarray(observations, np.float32)
        costs = edit_costs(observations, self._outcomes, self._extras, self._consonants)
        if self.hears_stress:
            costs[:, : stress.PATTERNS] = stress.pattern_costs(self._stress_costs)[
                observations[:, _STRESS_HISTORY].astype(int)
            ]
        return costs

    def heard(self, observations: np.ndarray) -> tuple[int, ...]:
        likeliest = observations[:, :_IS_STUTTER].argmax(axis=1).tolist()
        return tuple(phone for phone in likeliest if phone < len(self.phone_set))

    def heard_stress(self, observations: np.ndarray) -> tuple[bool, ...]:
        if not self.hears_stress:
            return ()
        likeliest = observations[:, :_IS_STUTTER].argmax(axis=1)
        is_strong = stress.ends_strong(observations[:, _STRESS_HISTORY].astype(int))
        is_strong &= stress.vowels_of(self.phone_set).take(likeliest, mode="clip")
        return tuple(is_strong[likeliest < len(self.phone_set)].tolist())

    def state_of(self, column: int) -> int:
        return int(column < RIGHT)


class PhonemeFeeder(Feeder):
    def __init__(self, model: EditModel):
        self._model, self._usual = model, "arpabet"
        self._symbols = 0
        self._last: np.ndarray | None = None

    def feed(self, chunk: Phonemes | str | Sequence[str]) -> Iterable[Segment]:
        if not isinstance(chunk, Phonemes):
            chunk = parse_phonemes(chunk, self._model.notation, usual=self._usual, phone_set=self._model.phone_set)
        if not len(chunk):
            return []
        if chunk.phone_set != self._model.phone_set:
            raise HierdecodeError("this chunk is in other phones than the stream's first; keep to one notation")
        rows = self._model.observations(chunk, self._last)
        repeats_break = self._last is not None and self._last[IS_BREAK] * rows[0, IS_BREAK] == 1
        self._usual = chunk.notation if chunk.phone_set == CMUDICT else self._usual
        self._last, rows = rows[-1], rows[int(repeats_break) :]
        self._symbols += len(rows)
        return [Segment(rows, np.arange(self._symbols - len(rows), self._symbols + 1))]

    def finish(self) -> Iterable[Segment]:
        return []
