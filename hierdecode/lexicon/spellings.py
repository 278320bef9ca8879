"""Words as strings of letters, in the same flat form as a lexicon's strings of phones."""

import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache, partial

import numpy as np

from hierdecode.language.vocabulary import Vocabulary
from hierdecode.lexicon import _rows
from hierdecode.phones.phone_set import PhoneSet
from hierdecode.text.words import folded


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
        return cls._of(words, phone_set, must_spell_all=True)

    @classmethod
    def of_any(cls, words: Iterable[str], phone_set: PhoneSet) -> "Spellings":
        """The same, but a character that has no letter, such as a hyphen, is left out of its word."""
        return cls._of(Vocabulary.from_words(words), phone_set, must_spell_all=False)

    @classmethod
    def _of(cls, words: Vocabulary, letters: PhoneSet, must_spell_all: bool) -> "Spellings":
        units, offsets = _rows.spell(str(words.blob.data, "utf-8"), partial(_units, letters=letters), must_spell_all)
        ids = np.flatnonzero(offsets[1:] > offsets[:-1]).astype(np.int32)
        _rows.sort(units, offsets, ids)
        return cls(words, *_rows.take(units, offsets, ids), ids, np.zeros(len(ids), np.float32), letters)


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
