"""The word graphs that a Decoder has built. They are large, so only the Decoder keeps them alive."""

import weakref
from typing import Any

import numpy as np

from hierdecode.decoding.compatibility import check_lexicon
from hierdecode.decoding.models import Models
from hierdecode.decoding.word_graph import WordGraph
from hierdecode.decoding.word_units import WordUnits
from hierdecode.evidence.scorer import Scorer
from hierdecode.language.ngram.model import LanguageModel
from hierdecode.language.recent import Recent
from hierdecode.lexicon.lexicon import Lexicon
from hierdecode.phones.symbols import is_english
from hierdecode.text.words import SENTENCE_END

_GRAPHS_KEPT = 4
_FEW_WORDS = 0.001


class WordGraphs:
    def __init__(self, models: Models, lender: "weakref.ref[WordGraphs] | None" = None):
        self.models, self._lender = models, lender
        self._graphs = Recent[Any, WordGraph](_GRAPHS_KEPT)

    def borrowed(self) -> "WordGraphs":
        """A view that keeps no graph. Once these are gone, it builds one whenever it is asked."""
        return WordGraphs(self.models, weakref.ref(self))

    def of(self, scorer: Scorer) -> WordGraph:
        if self._lender:
            return (self._lender() or WordGraphs(self.models)).of(scorer)
        tuned = scorer.defaults
        guess = (tuned.guess_cost if self.models.guesses else None, tuned.guess_limits, tuned.guess_scale)
        key = (self.models.units(scorer), *guess, scorer.hears_stress)
        return self._graphs.get(key, lambda: self._build(*key))

    def _build(
        self, units: WordUnits, guess_cost: float | None, limits: tuple[float, float], scale: float, stressed: bool
    ) -> WordGraph:
        models = self.models
        if models.is_grammar:
            table = units.table_of([word for word in models.language.vocabulary if word != SENTENCE_END])
        else:
            table = units.table()
        if isinstance(table, Lexicon) and isinstance(models.language, LanguageModel):
            given = models.dictionary.given
            check_lexicon(models.language, given or table, given is None, bool(models.name))
        if (
            guess_cost is not None
            and len(table.word_ids) <= _FEW_WORDS * len(table.words)
            and (models.name or not len(table.word_ids))
        ):
            guess_cost, limits = 0.0, (0.0, 0.0)  # the model is of another script, so all is best left as heard
        guess = None if guess_cost is None else (np.minimum(scale * units.unit_costs, limits[1]), guess_cost, limits[0])
        english = is_english(models.dictionary.phone_set)
        return WordGraph(table, models.language, models.dictionary.added, guess, stressed, english)
