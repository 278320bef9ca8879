"""Reading the search's spans as words. What matched no word is spelt from its sound."""

from dataclasses import dataclass

from hierdecode.decoding.models import Models
from hierdecode.decoding.results import DecodedWord
from hierdecode.decoding.word_graph import WordGraph
from hierdecode.evidence.scorer import Scorer, Segment
from hierdecode.search.search import Span
from hierdecode.text.markers import UNKNOWN_WORD

_CANDIDATES = 8
_ATTESTED_BONUS = 4.0  # for a spelling that the language model has seen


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
        if not units:
            return UNKNOWN_WORD
        if self.scorer.spells_letters:
            return "".join(self.scorer.phone_set.names(units))
        vocabulary = self.models.language.vocabulary
        spellings = self.models.pronouncer.spell(units, _CANDIDATES)
        ranked = [(cost - _ATTESTED_BONUS * (text in vocabulary), text) for text, cost in spellings]
        return min(ranked)[1] if ranked else UNKNOWN_WORD
