"""Words and their pronunciations, as flat arrays sorted so that each prefix of phones is a range of rows."""

import math
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path

import numpy as np

from hierdecode.io import storage
from hierdecode.io.errors import HierdecodeError, SetupError
from hierdecode.io.files import format_suffix
from hierdecode.io.storage import shipped_lexicon
from hierdecode.language.ragged import offsets_of
from hierdecode.language.vocabulary import Vocabulary
from hierdecode.lexicon._rows import are_sorted
from hierdecode.lexicon.entries import MAX_PHONES, Entry, EntryLike, Pronunciation, headword
from hierdecode.phones.conversion import convert
from hierdecode.phones.phone_set import CMUDICT, PhoneSet
from hierdecode.phones.phonemes import PRIMARY, SECONDARY, UNSTRESSED

FORMAT = storage.StoredFormat("lexicon", 3)
_ROW_ARRAYS = ("units", "offsets", "word_ids", "costs", "stress")

Row = tuple[tuple[int, ...], str, float, Sequence[int]]  # phones, word, cost, stress


@dataclass(frozen=True, eq=False, repr=False)
class Lexicon:
    """One row per pronunciation: row `r` says word `word_ids[r]` as `units[offsets[r]:offsets[r + 1]]`."""

    words: Vocabulary
    units: np.ndarray  # uint16
    offsets: np.ndarray  # int32
    word_ids: np.ndarray  # int32
    costs: np.ndarray  # float32: the variant's negative log probability
    stress: np.ndarray  # uint8, beside `units`: variants that differ only in stress share a row and join their masks
    phone_set: PhoneSet = CMUDICT
    _converted: dict[PhoneSet, "Lexicon"] = field(default_factory=dict, init=False)

    def __post_init__(self) -> None:
        if not self._is_consistent():
            raise HierdecodeError("the lexicon's arrays contradict each other; build it again")

    @classmethod
    def load(cls, path: Path | str | None = None) -> "Lexicon":
        """The shipped CMUdict, or a .hdm file, or a text dictionary."""
        path = shipped_lexicon() if path is None else Path(path)
        if format_suffix(path) != ".hdm" and not storage.is_stored(path):
            from hierdecode.lexicon.dictionaries import read_dictionary  # most runs never read one

            return cls.from_entries(*read_dictionary(path))
        with storage.load(path, FORMAT) as stored:
            arrays, phone_set = dict(stored.arrays), CMUDICT
            if stored.version == 1:
                units = arrays["units"].astype(np.uint8, casting="no")
                arrays |= {"units": units.astype(np.uint16), "stress": np.zeros_like(units)}
            else:
                known = stored.metadata
                phone_set = PhoneSet(tuple(known["phones"]), known.get("language"), known.get("unnamed", ""))
            units, offsets, word_ids, costs, stress = (arrays[name] for name in _ROW_ARRAYS)
            return cls(Vocabulary.from_arrays(arrays, "words"), units, offsets, word_ids, costs, stress, phone_set)

    @classmethod
    def from_entries(cls, entries: Iterable[EntryLike], phone_set: PhoneSet = CMUDICT) -> "Lexicon":
        """An entry given twice keeps its higher probability."""
        rows = _sorted_rows(entries, phone_set)
        if not rows:
            raise HierdecodeError("the lexicon has no words; give a word and its phones a line")
        phones, spelt, costs, stress = zip(*rows, strict=True)
        words = Vocabulary.from_words(spelt)
        ids = {word: index for index, word in enumerate(words)}
        return cls(
            words,
            np.fromiter(chain.from_iterable(phones), np.uint16),
            offsets_of(list(map(len, phones))),
            np.array([ids[word] for word in spelt], np.int32),
            np.array(costs, np.float32),
            np.fromiter(chain.from_iterable(stress), np.uint8),
            phone_set,
        )

    def save(self, path: Path | str) -> None:
        arrays = self.words.to_arrays("words") | {name: getattr(self, name) for name in _ROW_ARRAYS}
        phones = self.phone_set
        known = {"phones": phones.symbols, "language": phones.language, "unnamed": phones.unnamed}
        storage.save(Path(path), FORMAT, arrays, known)

    def in_units(self, phone_set: PhoneSet) -> "Lexicon":
        """The same words in another set of phones, to meet evidence or a model that has that set."""
        if phone_set == self.phone_set:
            return self
        if phone_set not in self._converted:
            entries = (
                Entry(word, reading.phones, probability * reading.odds, reading.stress)
                for word, phones, probability, stress in self.entries()
                for reading in convert(word, phones, stress, self.phone_set, phone_set)
            )
            try:
                self._converted[phone_set] = Lexicon.from_entries(entries, phone_set)
            except HierdecodeError as error:
                raise SetupError(error.problem) from None
        return self._converted[phone_set]

    def __repr__(self) -> str:
        return f"<Lexicon of {len(self.words):,} words and {len(self.costs):,} pronunciations>"

    def __contains__(self, word: str) -> bool:
        return headword(word) in self.words

    def entries(self) -> Iterator[Entry]:
        words = list(self.words)
        for row, (word_id, cost) in enumerate(zip(self.word_ids.tolist(), self.costs.tolist(), strict=True)):
            yield Entry(words[word_id], self._phones(row), math.exp(-cost), self._stress(row))

    def pronunciations(self, word: str) -> list[Pronunciation]:
        """The variants listed for a word, likeliest first."""
        found = [
            Pronunciation(self._phones(row), self.costs.item(row), self._stress(row), self.phone_set)
            for row in self._rows(word)
        ]
        return sorted(found, key=lambda pronunciation: pronunciation.cost)

    def words_pronounced(self, phones: Sequence[int]) -> list[str]:
        """The homophones that have exactly these phones."""
        wanted, rows = tuple(map(int, phones)), range(len(self.costs))
        first = last = bisect_right(rows, wanted, key=self._phones)
        while first and self._phones(first - 1) == wanted:
            first -= 1
        return [self.words[word_id] for word_id in self.word_ids[first:last].tolist()]

    def with_entries(self, entries: Iterable[EntryLike]) -> "Lexicon":
        """A lexicon with these entries too. One that is already listed keeps its higher probability."""
        rows = _sorted_rows(entries, self.phone_set)
        if not rows:
            return self
        words, new_ids = _extended(self.words, {row[1] for row in rows})
        word_ids, costs, stress = new_ids[self.word_ids], self.costs.copy(), self.stress.copy()
        places, added = [], []
        for phones, word, cost, masks in rows:
            place = bisect_right(range(len(costs)), phones, key=self._phones)
            word_id, row = words.id_of(word), place - 1
            while row >= 0 and self._phones(row) == phones:
                if word_ids[row] == word_id:
                    costs[row] = min(costs[row], cost)
                    stress[self.offsets[row] : self.offsets[row + 1]] |= np.fromiter(masks, np.uint8)
                    break
                row -= 1
            else:
                places.append(place)
                added.append((phones, word_id, cost, masks))
        new_phones, new_words, new_costs, new_stress = zip(*added, strict=True) if added else ((), (), (), ())
        return Lexicon(
            words,
            *_inserted(self.units, self.offsets, places, new_phones),
            np.insert(word_ids, places, new_words),
            np.insert(costs, places, new_costs),
            _inserted(stress, self.offsets, places, new_stress)[0],
            self.phone_set,
        )

    def _rows(self, word: str) -> list[int]:
        word_id = self.words.id_of(headword(word))
        return np.flatnonzero(self.word_ids == word_id).tolist() if word_id >= 0 else []

    def _phones(self, row: int) -> tuple[int, ...]:
        return tuple(self.units[self.offsets[row] : self.offsets[row + 1]].tolist())

    def _stress(self, row: int) -> tuple[int, ...]:
        return tuple(self.stress[self.offsets[row] : self.offsets[row + 1]].tolist())

    def _is_consistent(self) -> bool:
        arrays = [getattr(self, name) for name in _ROW_ARRAYS]
        if [array.dtype for array in arrays] != ["u2", "i4", "i4", "f4", "u1"] or any(a.ndim != 1 for a in arrays):
            return False
        if not 0 < len(self.costs) == len(self.word_ids) == len(self.offsets) - 1:
            return False
        lengths = np.diff(self.offsets)
        return bool(
            self.offsets[0] == self.offsets.min() == 0
            and self.offsets[-1] == len(self.units) == len(self.stress)
            and 1 <= lengths.min() <= lengths.max() <= MAX_PHONES
            and self.units.max() < len(self.phone_set)
            and self.stress.max() <= UNSTRESSED | PRIMARY | SECONDARY
            and 0 <= self.word_ids.min() <= self.word_ids.max() < len(self.words)
            and 0 <= self.costs.min() <= self.costs.max() < math.inf
            and are_sorted(self.units, self.offsets)
        )


def _sorted_rows(entries: Iterable[EntryLike], phone_set: PhoneSet) -> list[Row]:
    best: dict[tuple[tuple[int, ...], str], tuple[float, Sequence[int]]] = {}
    for entry in entries:
        word, phones, probability, stress = Entry(*entry)
        if word.split() != [word]:
            raise HierdecodeError(f"{word!r} is not one word; join its parts with a hyphen, or list them apart")
        if not 0 < len(phones) <= MAX_PHONES or min(phones) < 0 or max(phones) >= len(phone_set):
            raise HierdecodeError(f"'{word}' needs 1 to {MAX_PHONES} phone ids, each from 0 to {len(phone_set) - 1}")
        if not 0 < probability <= 1:
            raise HierdecodeError(f"'{word}' has probability {probability}; give one above 0 and at most 1")
        key, stress = (tuple(map(int, phones)), headword(word)), stress or bytes(len(phones))
        if key in best:
            probability, stress = max(probability, best[key][0]), bytes(map(int.__or__, stress, best[key][1]))
        best[key] = probability, stress
    return [(*key, abs(math.log(best[key][0])), best[key][1]) for key in sorted(best)]


def _inserted(
    data: np.ndarray, offsets: np.ndarray, places: list[int], rows: Sequence[Sequence[int]]
) -> tuple[np.ndarray, np.ndarray]:
    """Ragged rows with others put in before the rows numbered `places`."""
    lengths = np.array([len(row) for row in rows], np.int32)
    merged = np.insert(data, np.repeat(offsets[places], lengths), np.fromiter(chain.from_iterable(rows), data.dtype))
    return merged, offsets_of(np.insert(np.diff(offsets), places, lengths))


def _extended(vocabulary: Vocabulary, words: set[str]) -> tuple[Vocabulary, np.ndarray]:
    """A vocabulary with these words too, and the new id of each old one, without decoding the old words."""
    missing = sorted(word for word in words if word not in vocabulary)
    places = [bisect_right(range(len(vocabulary)), word, key=vocabulary.__getitem__) for word in missing]
    lines = [f"{word}\n".encode() for word in missing]
    old_ids = np.arange(len(vocabulary), dtype=np.int32)
    new_ids = old_ids + np.searchsorted(places, old_ids, side="right").astype(np.int32)
    return Vocabulary(*_inserted(vocabulary.blob, vocabulary.offsets, places, lines)), new_ids
