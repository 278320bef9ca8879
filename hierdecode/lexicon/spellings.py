"""Words as strings of letters, in the same flat form as a lexicon's strings of phones."""

import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from hierdecode.language.ragged import offsets_of
from hierdecode.language.vocabulary import Vocabulary
from hierdecode.phones.phone_set import MAX_UNITS, PhoneSet
from hierdecode.text.folding import folded

# Rows are sorted as strings in which a character's code is its unit.
_END, _FOREIGN = chr(MAX_UNITS), chr(MAX_UNITS + 1)


@dataclass(frozen=True, eq=False)
class Spellings:
    words: Vocabulary
    units: np.ndarray
    offsets: np.ndarray
    word_ids: np.ndarray
    costs: np.ndarray
    phone_set: PhoneSet  # its units are single characters

    @classmethod
    def of(cls, words: Vocabulary, phone_set: PhoneSet) -> "Spellings":
        """A row for each word that the letters can spell, if need be in another case or without its accents."""
        return cls._of(words, phone_set, _FOREIGN)

    @classmethod
    def of_any(cls, words: Iterable[str], phone_set: PhoneSet) -> "Spellings":
        """The same, but a character that has no letter, such as a hyphen, is left out of its word."""
        return cls._of(Vocabulary.from_words(words), phone_set, "")

    @classmethod
    def _of(cls, words: Vocabulary, letters: PhoneSet, lacking: str) -> "Spellings":
        text = str(words.blob.data, "utf-8")
        table = {ord(each): "".join(map(chr, _units(each, letters))) or lacking for each in set(text)}
        rows = text.translate(table | {ord("\n"): _END}).split(_END)
        ids = sorted((at for at, row in enumerate(rows) if row and _FOREIGN not in row), key=rows.__getitem__)
        rows = [rows[at] for at in ids]
        units, offsets = np.frombuffer("".join(rows).encode("utf-16-le"), "<u2"), offsets_of(list(map(len, rows)))
        return cls(words, units, offsets, np.array(ids, np.int32), np.zeros(len(ids), np.float32), letters)


def letter_units(word: str, phone_set: PhoneSet) -> tuple[int, ...]:
    """One word as `Spellings.of_any` spells it."""
    return tuple(unit for character in unicodedata.normalize("NFC", word) for unit in _units(character, phone_set))


@lru_cache(4096)
def _units(character: str, letters: PhoneSet) -> tuple[int, ...]:
    """A character stands for itself if it can. Only then do case, decomposition and accents give way."""
    parts = unicodedata.normalize("NFD", character.replace("’", "'"))
    for form in (character, character.casefold(), parts, folded(character), parts[0]):
        for cased in (form, form.lower(), form.upper()):
            if all(map(letters.ids.__contains__, cased)):
                return tuple(map(letters.ids.__getitem__, cased))
    return ()
