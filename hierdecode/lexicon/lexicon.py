"""Words and their pronunciations, as flat arrays sorted so that each prefix of phones is a range of rows."""

import math
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from hierdecode.io import storage
from hierdecode.io.errors import HierdecodeError
from hierdecode.io.files import format_suffix
from hierdecode.io.shipped import shipped_lexicon
from hierdecode.language.ragged import offsets_of
from hierdecode.language.vocabulary import Vocabulary
from hierdecode.phones.inventory import PHONES

FORMAT = storage.StoredFormat("lexicon", 1)
MAX_PHONES = 200

Entry = tuple[str, Sequence[int], float]  # a word, its phone ids, and this variant's probability


class Pronunciation(NamedTuple):
    phones: tuple[int, ...]
    cost: float

    def __str__(self) -> str:
        return " ".join(PHONES[phone] for phone in self.phones)


def headword(word: str) -> str:
    """The spelling under which a lexicon lists a word."""
    return word.lower().replace("’", "'")


@dataclass(frozen=True, eq=False, repr=False)
class Lexicon:
    """One row per pronunciation: row `r` says word `word_ids[r]` as `units[offsets[r]:offsets[r + 1]]`."""

    words: Vocabulary
    units: np.ndarray  # uint8
    offsets: np.ndarray  # int32
    word_ids: np.ndarray  # int32
    costs: np.ndarray  # float32: the variant's negative log probability

    def __post_init__(self) -> None:
        if not self._is_consistent():
            raise HierdecodeError("the lexicon's arrays contradict each other; build it again")

    @classmethod
    def load(cls, path: Path | str | None = None) -> "Lexicon":
        """The shipped CMUdict, or a .hdm file, or a text dictionary."""
        path = shipped_lexicon() if path is None else Path(path)
        if format_suffix(path) != ".hdm" and not storage.is_stored(path):
            from hierdecode.lexicon.dictionaries import read_dictionary  # most runs never read one

            return cls.from_entries(read_dictionary(path))
        with storage.load(path, FORMAT) as stored:
            arrays = stored.arrays
            words = Vocabulary.from_arrays(arrays, "words")
            return cls(words, arrays["units"], arrays["offsets"], arrays["word_ids"], arrays["costs"])

    @classmethod
    def from_entries(cls, entries: Iterable[Entry]) -> "Lexicon":
        """An entry given twice keeps its higher probability."""
        rows = _sorted_rows(entries)
        if not rows:
            raise HierdecodeError("the lexicon has no words; give a word and its phones a line")
        words = Vocabulary.from_words({word for _, word, _ in rows})
        ids = {word: index for index, word in enumerate(words)}
        return cls(
            words,
            np.frombuffer(b"".join(phones for phones, _, _ in rows), np.uint8),
            offsets_of([len(phones) for phones, _, _ in rows]),
            np.array([ids[word] for _, word, _ in rows], np.int32),
            np.array([cost for _, _, cost in rows], np.float32),
        )

    def save(self, path: Path | str) -> None:
        rows = {"units": self.units, "offsets": self.offsets, "word_ids": self.word_ids, "costs": self.costs}
        storage.save(Path(path), FORMAT, {**self.words.to_arrays("words"), **rows}, {})

    def __repr__(self) -> str:
        return f"<Lexicon of {len(self.words):,} words and {len(self.costs):,} pronunciations>"

    def __contains__(self, word: str) -> bool:
        return headword(word) in self.words

    def entries(self) -> Iterator[Entry]:
        words = list(self.words)
        for row, (word_id, cost) in enumerate(zip(self.word_ids.tolist(), self.costs.tolist(), strict=True)):
            yield words[word_id], tuple(self._phones(row)), math.exp(-cost)

    def pronunciations(self, word: str) -> list[Pronunciation]:
        """The variants listed for a word, likeliest first."""
        found = [Pronunciation(tuple(self._phones(row)), float(self.costs[row])) for row in self._rows(word)]
        return sorted(found, key=lambda pronunciation: pronunciation.cost)

    def words_pronounced(self, phones: Sequence[int]) -> list[str]:
        """The homophones that have exactly these phones."""
        wanted, rows = bytes(map(int, phones)), range(len(self.costs))
        first = last = bisect_right(rows, wanted, key=self._phones)
        while first and self._phones(first - 1) == wanted:
            first -= 1
        return [self.words[word_id] for word_id in self.word_ids[first:last].tolist()]

    def with_entries(self, entries: Iterable[Entry]) -> "Lexicon":
        """A lexicon with these entries too. One that is already listed keeps its higher probability."""
        rows = _sorted_rows(entries)
        if not rows:
            return self
        words, new_ids = _extended(self.words, {word for _, word, _ in rows})
        word_ids, costs = new_ids[self.word_ids], self.costs.copy()
        places, added = [], []
        for phones, word, cost in rows:
            place = bisect_right(range(len(costs)), phones, key=self._phones)
            word_id, row = words.id_of(word), place - 1
            while row >= 0 and self._phones(row) == phones:
                if word_ids[row] == word_id:
                    costs[row] = min(costs[row], cost)
                    break
                row -= 1
            else:
                places.append(place)
                added.append((phones, word_id, cost))
        units, offsets = _inserted(self.units, self.offsets, places, [phones for phones, _, _ in added])
        word_ids = np.insert(word_ids, places, [word_id for _, word_id, _ in added])
        return Lexicon(words, units, offsets, word_ids, np.insert(costs, places, [cost for _, _, cost in added]))

    def _rows(self, word: str) -> list[int]:
        word_id = self.words.id_of(headword(word))
        return np.flatnonzero(self.word_ids == word_id).tolist() if word_id >= 0 else []

    def _phones(self, row: int) -> bytes:
        return self.units[self.offsets[row] : self.offsets[row + 1]].tobytes()

    def _is_consistent(self) -> bool:
        arrays = (self.units, self.offsets, self.word_ids, self.costs)
        if [(array.dtype, array.ndim) for array in arrays] != [("u1", 1), ("i4", 1), ("i4", 1), ("f4", 1)]:
            return False
        if not 0 < len(self.costs) == len(self.word_ids) == len(self.offsets) - 1:
            return False
        lengths = np.diff(self.offsets)
        return bool(
            self.offsets[0] == self.offsets.min() == 0
            and self.offsets[-1] == len(self.units)
            and 1 <= lengths.min() <= lengths.max() <= MAX_PHONES
            and self.units.max() < len(PHONES)
            and 0 <= self.word_ids.min() <= self.word_ids.max() < len(self.words)
            and 0 <= self.costs.min() <= self.costs.max() < math.inf
            and _is_sorted(self.units, self.offsets[:-1], lengths)
        )


def _sorted_rows(entries: Iterable[Entry]) -> list[tuple[bytes, str, float]]:
    best: dict[tuple[bytes, str], float] = {}
    for word, phones, probability in entries:
        if word.split() != [word]:
            raise HierdecodeError(f"{word!r} is not one word; join its parts with a hyphen, or list them apart")
        if not 0 < len(phones) <= MAX_PHONES or min(phones) < 0 or max(phones) >= len(PHONES):
            raise HierdecodeError(f"'{word}' needs 1 to {MAX_PHONES} phone ids, each from 0 to {len(PHONES) - 1}")
        if not 0 < probability <= 1:
            raise HierdecodeError(f"'{word}' has probability {probability}; give one above 0 and at most 1")
        key = (bytes(map(int, phones)), headword(word))
        best[key] = max(probability, best.get(key, 0))
    return sorted((phones, word, abs(math.log(probability))) for (phones, word), probability in best.items())


def _inserted(
    data: np.ndarray, offsets: np.ndarray, places: list[int], rows: list[bytes]
) -> tuple[np.ndarray, np.ndarray]:
    """Ragged rows with others put in before the rows numbered `places`."""
    lengths = np.array([len(row) for row in rows], np.int32)
    merged = np.insert(data, np.repeat(offsets[places], lengths), np.frombuffer(b"".join(rows), np.uint8))
    return merged, offsets_of(np.insert(np.diff(offsets), places, lengths))


def _extended(vocabulary: Vocabulary, words: set[str]) -> tuple[Vocabulary, np.ndarray]:
    """A vocabulary with these words too, and the new id of each old one, without decoding the old words."""
    missing = sorted(word for word in words if word not in vocabulary)
    places = [bisect_right(range(len(vocabulary)), word, key=vocabulary.__getitem__) for word in missing]
    lines = [f"{word}\n".encode() for word in missing]
    old_ids = np.arange(len(vocabulary), dtype=np.int32)
    new_ids = old_ids + np.searchsorted(places, old_ids, side="right").astype(np.int32)
    return Vocabulary(*_inserted(vocabulary.blob, vocabulary.offsets, places, lines)), new_ids


def _is_sorted(units: np.ndarray, starts: np.ndarray, lengths: np.ndarray) -> bool:
    """Compares neighbouring rows eight phones at a time, as big-endian integers."""
    padded = np.concatenate([units + 1, np.zeros(MAX_PHONES + 8, np.uint8)])
    windows = np.ndarray(len(padded) - 7, ">u8", padded, strides=(1,))
    masks = np.array([(1 << 64) - (1 << 8 * (8 - kept)) for kept in range(9)], np.uint64)

    def keys(rows: np.ndarray | slice, depth: int) -> np.ndarray:
        return windows[starts[rows] + depth] & masks[np.clip(lengths[rows] - depth, 0, 8)]

    first = keys(slice(None), 0)
    left, right, rows, depth = first[:-1], first[1:], np.arange(len(first) - 1), 0
    while len(rows):
        if (left > right).any():
            return False
        depth += 8
        rows = rows[(left == right) & (lengths[rows] >= depth)]
        left, right = keys(rows, depth), keys(rows + 1, depth)
    return True
