"""How words are made of one scorer's units: pronounced in phones, or spelt in letters."""

import math
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from hierdecode.io.errors import SetupError
from hierdecode.language.vocabulary import Vocabulary
from hierdecode.lexicon.entries import Entry, Pronunciation
from hierdecode.lexicon.lexicon import Lexicon
from hierdecode.lexicon.spellings import Spellings, letter_units
from hierdecode.phones.phone_set import CMUDICT, PhoneSet
from hierdecode.phones.symbols import is_english
from hierdecode.search.graph import unit_ngram_costs
from hierdecode.text.words import folded

if TYPE_CHECKING:
    from hierdecode.lexicon.pronouncer import Pronouncer

_TYPICAL_VOCABULARY = 10_000  # enough words to show how a language's words are made
_CANDIDATES = 8
_ATTESTED_BONUS = 4.0  # for a spelling that the language model has seen


@dataclass(frozen=True, eq=False)
class Dictionary:
    """What the user gave of tier 2. The shipped English models stand in for the rest, where the words are English."""

    given: Lexicon | None = None
    added: Mapping[str, Sequence[Sequence[int]]] = field(default_factory=dict)  # a word's given pronunciations
    given_pronouncer: "Pronouncer | None" = None

    def __reduce__(self) -> tuple[object, ...]:
        return Dictionary, (self.given, self.added, self.given_pronouncer)  # another process maps the rest for itself

    @property
    def phone_set(self) -> PhoneSet:
        return self.given.phone_set if self.given else CMUDICT

    @cached_property
    def shipped(self) -> Lexicon:
        return Lexicon.load()

    @cached_property
    def lexicon(self) -> Lexicon:
        """With the pronunciations that were given for added words."""
        given = ((word, phones, 1.0) for word, variants in self.added.items() for phones in variants)
        return (self.given or self.shipped).with_entries(given)

    @cached_property
    def pronouncer(self) -> "Pronouncer | None":
        from hierdecode.lexicon.pronouncer import Pronouncer

        return self.given_pronouncer or (Pronouncer.load() if is_english(self.phone_set) else None)


@dataclass(frozen=True, eq=False)
class WordUnits(ABC):
    phone_set: PhoneSet
    dictionary: Dictionary
    vocabulary: Vocabulary  # of the language model

    @abstractmethod
    def table(self) -> Lexicon | Spellings:
        """All known words."""

    @abstractmethod
    def table_of(self, words: Collection[str]) -> Lexicon | Spellings:
        """These words alone."""

    @abstractmethod
    def pronunciations(self, word: str) -> tuple[list[Pronunciation], bool]:
        """Any word in these units (none, if it cannot be said), and whether that is a guess."""

    @abstractmethod
    def spell(self, units: Sequence[int], stress: Sequence[bool] = ()) -> str:
        """A spelling for units that matched no word; perhaps empty."""

    @abstractmethod
    def typical_words(self) -> Lexicon | Spellings: ...

    @cached_property
    def unit_costs(self) -> np.ndarray:
        """An n-gram model of the units inside words."""
        words = self.typical_words()
        return unit_ngram_costs(words.units, words.offsets, len(self.phone_set))


class Pronounced(WordUnits):
    @cached_property
    def lexicon(self) -> Lexicon:
        return self._knowing(self.dictionary.lexicon.in_units(self.phone_set), self.dictionary.added)

    def table(self) -> Lexicon:
        accented = (word for word in self.vocabulary.non_ascii() if folded(word) in self.lexicon)
        return self._knowing(self.lexicon, accented)

    def table_of(self, words: Collection[str]) -> Lexicon:
        return Lexicon.from_entries(self._entries(words, self.lexicon), self.phone_set)

    def pronunciations(self, word: str) -> tuple[list[Pronunciation], bool]:
        return self._pronunciations(word, self.lexicon)

    def spell(self, units: Sequence[int], stress: Sequence[bool] = ()) -> str:
        pronouncer, names = self.dictionary.pronouncer, self.phone_set.names(units)
        if pronouncer is None or not all(name in pronouncer.phone_set.ids for name in names):
            return "".join(names)
        spellings = pronouncer.spell([pronouncer.phone_set.ids[name] for name in names], _CANDIDATES, stress)
        ranked = [(cost - _ATTESTED_BONUS * (text in self.vocabulary), text) for text, cost in spellings]
        return min(ranked)[1] if ranked else ""

    def typical_words(self) -> Lexicon:
        is_enough = len(self.lexicon.words) >= _TYPICAL_VOCABULARY or self.phone_set != CMUDICT
        return self.lexicon if is_enough else self.dictionary.shipped

    def _pronunciations(self, word: str, lexicon: Lexicon) -> tuple[list[Pronunciation], bool]:
        from hierdecode.lexicon.additions import pronunciations_for

        return pronunciations_for(word, lexicon, None if word in lexicon else self.dictionary.pronouncer)

    def _knowing(self, lexicon: Lexicon, words: Iterable[str]) -> Lexicon:
        return lexicon.with_entries(self._entries([word for word in words if word not in lexicon], lexicon))

    def _entries(self, words: Iterable[str], lexicon: Lexicon) -> Iterable[Entry]:
        for word in words:
            variants, _ = self._pronunciations(word, lexicon)
            if not variants:
                raise SetupError(f"cannot guess how '{word}' sounds; spell it out, or give its phonemes in --add-words")
            yield from (Entry(word, way.phones, min(math.exp(-way.cost), 1), way.stress) for way in variants)


class Spelt(WordUnits):
    @cached_property
    def spellings(self) -> Spellings:
        given = self.dictionary.given
        return Spellings.of(given.words if given else self.vocabulary, self.phone_set)

    def table(self) -> Spellings:
        if not self.dictionary.added:
            return self.spellings
        return Spellings.of(self.spellings.words.union(Vocabulary.from_words(self.dictionary.added)), self.phone_set)

    def table_of(self, words: Collection[str]) -> Spellings:
        return Spellings.of_any(words, self.phone_set)

    def pronunciations(self, word: str) -> tuple[list[Pronunciation], bool]:
        units = letter_units(word, self.phone_set)
        return [Pronunciation(units, 0.0, (), self.phone_set)] if units else [], False

    def spell(self, units: Sequence[int], stress: Sequence[bool] = ()) -> str:
        return "".join(self.phone_set.names(units))

    def typical_words(self) -> Spellings:
        if len(self.spellings.words) >= _TYPICAL_VOCABULARY or not "".join(self.phone_set.symbols).isascii():
            return self.spellings
        return Spellings.of(self.dictionary.shipped.words, self.phone_set)
