"""Tiers 2 and 3 of a Decoder. Each model is opened, and its code imported, when it is first needed."""

import math
import threading
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from hierdecode.decoding.boosts import Boosts
from hierdecode.decoding.word_graph import WordGraph
from hierdecode.evidence.scorer import Scorer
from hierdecode.io.errors import SetupError
from hierdecode.language.ngram.model import LanguageModel
from hierdecode.language.vocabulary import Vocabulary
from hierdecode.lexicon.lexicon import Lexicon, Pronunciation
from hierdecode.lexicon.spellings import LETTERS, Spellings, letter_units
from hierdecode.phones.inventory import PHONES
from hierdecode.search.graph import unit_ngram_costs
from hierdecode.text.folding import folded
from hierdecode.text.markers import SENTENCE_END

if TYPE_CHECKING:
    from hierdecode.language.grammar.model import Grammar
    from hierdecode.lexicon.pronouncer import Pronouncer

_GRAPHS_KEPT = 3
_TYPICAL_VOCABULARY = 10_000  # enough words to show how English is spelt


@dataclass(frozen=True, eq=False)
class Choices:
    """What the user chose, with their files read; None or a name stands for a shipped model."""

    language: "LanguageModel | Grammar | str"
    lexicon: Lexicon | None = None
    added: Mapping[str, Sequence[Sequence[int]]] = field(default_factory=dict)  # a word's given pronunciations
    guess: bool = True
    pronouncer: "Pronouncer | None" = None


class Models:
    def __init__(self, choices: Choices):
        self.choices = choices
        self.language = LanguageModel.load(choices.language) if isinstance(choices.language, str) else choices.language
        self.is_grammar = not isinstance(self.language, LanguageModel)
        self._lock = threading.RLock()
        self._graphs: dict[Any, WordGraph] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return Models, (self.choices,)  # another process maps the shipped models for itself

    @cached_property
    def lexicon(self) -> Lexicon:
        """With the added words."""
        base = self.choices.lexicon or self._shipped_lexicon
        given = ((word, phones, 1.0) for word, variants in self.choices.added.items() for phones in variants)
        return self._knowing(base.with_entries(given), self.choices.added)

    @cached_property
    def pronouncer(self) -> "Pronouncer":
        from hierdecode.lexicon.pronouncer import Pronouncer

        return self.choices.pronouncer or Pronouncer.load()

    def word_graph(self, scorer: Scorer, boosts: Boosts = (), may_guess: bool = True) -> WordGraph:
        defaults, letters = scorer.defaults, scorer.spells_letters
        guess_cost = defaults.guess_cost if may_guess and self.choices.guess and not self.is_grammar else None
        key = (letters, boosts, guess_cost)
        with self._lock:
            graph = self._graphs.pop(key, None)
            if graph is None:
                guess = None if guess_cost is None else (self.unit_costs(scorer), guess_cost)
                table = self._table(letters, {word for words, _ in boosts for word in words})
                graph = WordGraph(table, self.language, self.choices.added, boosts, guess)
            self._graphs[key] = graph
            if len(self._graphs) > _GRAPHS_KEPT:
                del self._graphs[next(iter(self._graphs))]
        return graph

    def unit_costs(self, scorer: Scorer) -> np.ndarray:
        """How English words are made of the scorer's units."""
        return self._letter_unit_costs if scorer.spells_letters else self._phone_unit_costs

    def pronunciations(self, word: str, scorer: Scorer) -> tuple[list[Pronunciation], bool]:
        """Any word in the scorer's units (none, if it cannot be said), and whether that is a guess."""
        from hierdecode.lexicon.additions import pronunciations_for

        if scorer.spells_letters:
            units = letter_units(word)
            return [Pronunciation(units, 0.0)] if units else [], False
        return pronunciations_for(word, self.lexicon, self.pronouncer)

    def _table(self, letters: bool, boosted: set[str]) -> Lexicon | Spellings:
        if self.is_grammar:
            words = [word for word in self.language.vocabulary if word != SENTENCE_END]
            if letters:
                return Spellings.of_any(words)
            return Lexicon.from_entries(entry for word in words for entry in self._entries(word, self.lexicon))
        if not letters:
            accented = {word for word in self.language.vocabulary.non_ascii() if folded(word) in self.lexicon}
            return self._knowing(self.lexicon, boosted | accented)
        known = self.choices.lexicon.words if self.choices.lexicon else self.language.vocabulary
        wanted = boosted | set(self.choices.added)
        return Spellings.of(known.union(Vocabulary.from_words(wanted))) if wanted else self._spellings(known)

    def _knowing(self, lexicon: Lexicon, words: Iterable[str]) -> Lexicon:
        missing = [word for word in words if word not in lexicon]
        return lexicon.with_entries(entry for word in missing for entry in self._entries(word, lexicon))

    def _entries(self, word: str, lexicon: Lexicon) -> list[tuple[str, tuple[int, ...], float]]:
        from hierdecode.lexicon.additions import pronunciations_for

        variants, _ = pronunciations_for(word, lexicon, self.pronouncer)
        if not variants:
            raise SetupError(f"cannot guess how '{word}' sounds; spell it out, or give its phonemes in --add-words")
        return [(word, phones, min(math.exp(-cost), 1)) for phones, cost in variants]

    def _spellings(self, words: Vocabulary) -> Spellings:
        return self._model_spellings if words is self.language.vocabulary else Spellings.of(words)

    @cached_property
    def _model_spellings(self) -> Spellings:
        return Spellings.of(self.language.vocabulary)

    @cached_property
    def _shipped_lexicon(self) -> Lexicon:
        return Lexicon.load()

    @cached_property
    def _phone_unit_costs(self) -> np.ndarray:
        return unit_ngram_costs(self._shipped_lexicon.units, self._shipped_lexicon.offsets, len(PHONES))

    @cached_property
    def _letter_unit_costs(self) -> np.ndarray:
        words = self.language.vocabulary
        spellings = self._spellings(words if len(words) >= _TYPICAL_VOCABULARY else self._shipped_lexicon.words)
        return unit_ngram_costs(spellings.units, spellings.offsets, len(LETTERS))
