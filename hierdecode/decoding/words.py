"""Reading the search's spans as words. What matched no word is spelt from its sound."""

from dataclasses import dataclass

from hierdecode.decoding.models import Models
from hierdecode.decoding.results import DecodedWord
from hierdecode.decoding.word_graph import WordGraph
from hierdecode.evidence.scorer import Scorer, Segment
from hierdecode.search.search import Span
from hierdecode.text.markers import UNKNOWN_WORD


@dataclass(frozen=True, eq=False)
class WordReader:
    models: Models
    scorer: Scorer
    words: WordGraph

    def read(self, span: Span, segment: Segment) -> tuple[DecodedWord, float]:
        """The word, and the cost of its pronunciation."""
        loop, times = self.words.graph.loop, (segment.edges.item(span.start), segment.edges.item(span.end))
        if not (loop and self.words.is_guess(span.entry)):
            text, names, cost = self.words.spelt(span.entry)
            return DecodedWord(text, *times, names), cost
        units = self.scorer.heard(segment.observations[span.start : span.end])
        word = DecodedWord(self._spelling(units), *times, self.scorer.phone_set.names(units), guessed=True)
        return word, loop.cost + loop.cost_of(units)

    def _spelling(self, units: tuple[int, ...]) -> str:
        return (self.models.units(self.scorer).spell(units) if units else "") or UNKNOWN_WORD
