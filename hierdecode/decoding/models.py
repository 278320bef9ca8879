"""Tiers 2 and 3 of a Decoder. Each model is opened, and its code imported, when it is first needed."""

from typing import TYPE_CHECKING, Any

import numpy as np

from hierdecode.decoding.compatibility import check_evidence
from hierdecode.decoding.word_units import Dictionary, Pronounced, Spelt, WordUnits
from hierdecode.evidence.scorer import Scorer
from hierdecode.io.errors import SetupError
from hierdecode.language.cache import Cache
from hierdecode.language.ngram.model import LanguageModel
from hierdecode.language.recent import CONTEXTS_KEPT, Growing
from hierdecode.lexicon.entries import Pronunciation
from hierdecode.lexicon.lexicon import Lexicon
from hierdecode.text.words import known_form, split_punctuation

if TYPE_CHECKING:
    from hierdecode.language.grammar.model import Grammar


class Models:
    def __init__(self, language: "LanguageModel | Grammar | str", dictionary: Dictionary, guess: bool):
        """`language` may be the name of a shipped model. `guess` allows words outside the dictionary."""
        self._given = (language, dictionary, guess)
        self.language = LanguageModel.load(language) if isinstance(language, str) else language
        self.name = language if isinstance(language, str) else None
        self.is_grammar = not isinstance(self.language, LanguageModel)
        self.dictionary, self.guesses = dictionary, guess and not self.is_grammar
        self._units: dict[Any, WordUnits] = {}
        self._caches = Growing[str, Cache](CONTEXTS_KEPT)

    def __reduce__(self) -> tuple[Any, ...]:
        return Models, self._given  # another process maps the shipped models for itself

    @property
    def lexicon(self) -> Lexicon:
        return self.dictionary.lexicon

    def cache(self, context: tuple[str, ...]) -> Cache:
        if not isinstance(self.language, LanguageModel):
            raise SetupError("a grammar has no use for a context; leave out one of them")
        return self._caches.get(context, Cache.empty(self.language), Cache.extended)

    def units(self, scorer: Scorer) -> WordUnits:
        kind = Spelt if scorer.spells_letters else Pronounced
        if (key := (kind, scorer.phone_set)) not in self._units:
            check_evidence(self.language.language, self.dictionary.phone_set, scorer)
            self._units[key] = kind(scorer.phone_set, self.dictionary, self.language.vocabulary)
        return self._units[key]

    def unit_costs(self, scorer: Scorer) -> np.ndarray:
        return self.units(scorer).unit_costs

    def pronunciations(self, word: str, scorer: Scorer) -> tuple[list[Pronunciation], bool]:
        return self.units(scorer).pronunciations(word)

    def spoken(self, written: list[str]) -> list[list[str]]:
        """For each written word, the language model's words for it; none if it has the word itself, or lacks those."""
        from hierdecode.text.normalise import spoken_tokens

        known = self.language.vocabulary
        said = [
            [known_form(word, known) for word in token.spoken]
            for token in spoken_tokens(" ".join(written), self.language.language)
        ]
        return [
            words if split_punctuation(text)[1].lower() not in known and all(word in known for word in words) else []
            for text, words in zip(written, said, strict=True)
        ]
