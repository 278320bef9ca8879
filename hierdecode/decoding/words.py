"""Reading the search's spans as words. What matched no word is spelt from its sound."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from hierdecode.decoding._words import read_words
from hierdecode.decoding.models import Models
from hierdecode.decoding.results import DecodedWord
from hierdecode.decoding.word_graph import Described, Variant, WordGraph
from hierdecode.evidence.scorer import Scorer, Segment
from hierdecode.search.search import Span
from hierdecode.text.words import UNKNOWN_WORD

if TYPE_CHECKING:
    from hierdecode.decoding.biasing import Biasing


@dataclass(frozen=True, eq=False)
class WordReader:
    models: Models
    scorer: Scorer
    words: WordGraph
    biasing: "Biasing | None"

    @property
    def guess(self) -> int:
        """The number that the search gives the loop for unknown words, among those of the pronunciations."""
        return len(self.words.graph.pronunciations)

    def read(self, spans: Iterable[Span], segment: Segment) -> tuple[tuple[DecodedWord, ...], list[float]]:
        """The words, and the cost of each one's pronunciation."""
        known = self.words.described  # an overlay's word has a number of its own, which is never kept there
        return read_words(spans, segment.edges.tolist(), known, partial(self._describe, segment))

    def variants_of(self, word: str) -> list[Variant]:
        return (self.biasing.variants_of(word) if self.biasing else []) or self.words.variants_of(word)

    def spelling(self, observations: np.ndarray) -> str:
        """Of a word that matched none, from its own steps."""
        units, stress = self.scorer.heard(observations), self.scorer.heard_stress(observations)
        return (self.models.units(self.scorer).spell(units, stress) if units else "") or UNKNOWN_WORD

    def _describe(self, segment: Segment, span: Span) -> Described:
        number, loop = span.pronunciation, self.words.graph.loop
        if number < self.guess:
            variant = self.words.variant(number)
            described = self.words.described[number] = self._fields(variant.text, variant.units), variant.cost
            return described
        if loop and number == self.guess:
            observations = segment.observations[span.start : span.end]
            units = self.scorer.heard(observations)
            return self._fields(self.spelling(observations), units, guessed=True), loop.cost + loop.cost_of(units)
        assert self.biasing
        variant = self.biasing.variant(number - self.guess - 1)
        return self._fields(variant.text, variant.units), variant.cost

    def _fields(self, text: str, units: Sequence[int], guessed: bool = False) -> dict[str, Any]:
        phones = self.scorer.phone_set.names(units)
        return {"text": text, "start": None, "end": None, "phones": phones, "guessed": guessed, "key": text}
