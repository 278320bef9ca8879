"""Words as strings of letters, in the same flat form as a lexicon's strings of phones."""

import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from hierdecode.language.ragged import offsets_of
from hierdecode.language.vocabulary import Vocabulary

LETTERS = "'0123456789abcdefghijklmnopqrstuvwxyz"  # in byte order, so a sorted vocabulary gives sorted rows
_FOREIGN = 255


@dataclass(frozen=True, eq=False)
class Spellings:
    words: Vocabulary
    units: np.ndarray
    offsets: np.ndarray
    word_ids: np.ndarray
    costs: np.ndarray

    @classmethod
    def of(cls, words: Vocabulary) -> "Spellings":
        """A row for each word that LETTERS can spell."""
        table = bytes(LETTERS.index(chr(code)) if chr(code) in LETTERS else _FOREIGN for code in range(256))
        units = np.frombuffer(words.blob.tobytes().translate(table, b"\n"), np.uint8)
        offsets = words.offsets - np.arange(len(words) + 1, dtype=np.int32)
        lengths = np.diff(offsets)
        spelt = lengths > 0
        spelt[np.searchsorted(offsets, np.flatnonzero(units == _FOREIGN), side="right") - 1] = False
        offsets = offsets_of(lengths[spelt])
        word_ids = np.flatnonzero(spelt).astype(np.int32)
        return cls(words, units[np.repeat(spelt, lengths)], offsets, word_ids, np.zeros(len(word_ids), np.float32))

    @classmethod
    def of_any(cls, words: Iterable[str]) -> "Spellings":
        """A row for each of a few words, spelt as nearly as LETTERS allows."""
        vocabulary = Vocabulary.from_words(words)
        rows = sorted((units, word_id) for word_id, word in enumerate(vocabulary) if (units := letter_units(word)))
        joined = np.array([unit for units, _ in rows for unit in units], np.uint8)
        offsets = offsets_of([len(units) for units, _ in rows])
        word_ids = np.array([word_id for _, word_id in rows], np.int32)
        return cls(vocabulary, joined, offsets, word_ids, np.zeros(len(rows), np.float32))


def letter_units(word: str) -> tuple[int, ...]:
    """Leaves out what LETTERS lacks, such as accents and hyphens."""
    letters = unicodedata.normalize("NFKD", word.casefold().replace("’", "'"))
    return tuple(LETTERS.index(letter) for letter in letters if letter in LETTERS)
