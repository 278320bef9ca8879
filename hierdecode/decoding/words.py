"""Reading the search's spans as words. What matched no word is spelt from its sound."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from hierdecode.decoding.models import Models
from hierdecode.decoding.results import DecodedWord
from hierdecode.decoding.word_graph import Variant, WordGraph
from hierdecode.evidence.scorer import Scorer, Segment
from hierdecode.search.search import Span
from hierdecode.text.markers import UNKNOWN_WORD

if TYPE_CHECKING:
    from hierdecode.decoding.boosting import BoostedWords


@dataclass(frozen=True, eq=False)
class WordReader:
    models: Models
    scorer: Scorer
    words: WordGraph
    boosted: "BoostedWords | None"

    @property
    def guess(self) -> int:
        """The number that the search gives the loop for unknown words, among those of the pronunciations."""
        return len(self.words.graph.pronunciations)

    def read(self, span: Span, segment: Segment) -> tuple[DecodedWord, float]:
        """The word, and the cost of its pronunciation."""
        loop, times = self.words.graph.loop, (segment.edges.item(span.start), segment.edges.item(span.end))
        if not (loop and span.pronunciation == self.guess):
            variant = self._variant(span.pronunciation)
            return DecodedWord(variant.text, *times, self.scorer.phone_set.names(variant.units)), variant.cost
        units = self.scorer.heard(segment.observations[span.start : span.end])
        word = DecodedWord(self._spelling(units), *times, self.scorer.phone_set.names(units), guessed=True)
        return word, loop.cost + loop.cost_of(units)

    def variants_of(self, word: str) -> list[Variant]:
        return (self.boosted.variants_of(word) if self.boosted else []) or self.words.variants_of(word)

    def _variant(self, pronunciation: int) -> Variant:
        if self.boosted and pronunciation > self.guess:
            return self.boosted.variants[pronunciation - self.guess - 1]
        return self.words.variant(pronunciation)

    def _spelling(self, units: tuple[int, ...]) -> str:
        return (self.models.units(self.scorer).spell(units) if units else "") or UNKNOWN_WORD
