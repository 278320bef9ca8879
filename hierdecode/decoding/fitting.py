"""Forced alignment of whole sentences, at the costs that the free search would pay for them."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from hierdecode.decoding.decoded_word import DecodedWord
from hierdecode.decoding.recognition import Adapted, Recogniser
from hierdecode.language.automaton import UNLISTED
from hierdecode.lexicon.lexicon import Pronunciation
from hierdecode.search.forced import Aligner, prefix_tree
from hierdecode.search.graph import UnitLoop
from hierdecode.search.pruning import EXACT, Pruning
from hierdecode.text.words import UNKNOWN_WORD

UNSAYABLE_COST = 30.0  # of a word that has no sound, of one outside the grammar, or of each word that cannot fit


class GivenWord(NamedTuple):
    text: str
    id: int  # the language model's
    variants: list[Pronunciation]  # none if it cannot be said
    patterns: list[int]  # of each variant's stress
    is_unknown: bool = False
    unlisted_cost: float = 0.0
    spelling_cost: float = 0.0


class Fit(NamedTuple):
    acoustic: float
    pronunciation: float
    words: tuple[DecodedWord, ...]
    steps: Sequence[tuple[int, int]] = ()  # of the words that can be said


def given_word(recogniser: Recogniser, word: str) -> GivenWord:
    if known := recogniser.reader.variants_of(word):
        variants = [Pronunciation(variant.units, variant.cost) for variant in known]
        unlisted_cost = known[0].unlisted_cost if known[0].word == UNLISTED else 0
        return GivenWord(word, known[0].word, variants, [each.stress_pattern for each in known], False, unlisted_cost)
    vocabulary = recogniser.words.language.vocabulary
    variants = recogniser.models.pronunciations(word, recogniser.scorer)[0]
    spelling_cost = 0.0 if variants else UNSAYABLE_COST
    if variants and word not in vocabulary:  # <unk> stands for all unknown words; this is only one of them
        spelling_cost = _guess_cost(recogniser, variants[0].phones)
    id = vocabulary.id_of(word if word in vocabulary else UNKNOWN_WORD)
    return GivenWord(word, id, variants, [0] * len(variants), True, 0, spelling_cost)


def _guess_cost(recogniser: Recogniser, units: Sequence[int]) -> float:
    graph = recogniser.words
    loop = graph.graph.loop or UnitLoop(0, recogniser.models.unit_costs(recogniser.scorer), graph.guess_share)
    return loop.cost + loop.cost_of(units)


class Fitter:
    def __init__(self, recogniser: Recogniser, segments: Adapted):
        self._recogniser, self._segments = recogniser, segments
        self._blocks = list(recogniser.cost_blocks(segments)) if len(segments) == 1 else None  # a long one's are large
        self._starts = [time for segment, _ in segments for time in segment.edges[:-1].tolist()]
        self._ends = [*(self._starts[:1] or [0]), *(time for each, _ in segments for time in each.edges[1:].tolist())]
        self._may_guess = bool(recogniser.words.graph.loop)
        self._spellings: dict[tuple[int, int], tuple[tuple[int, ...], str]] = {}

    def alone(self, words: list[GivenWord], pruning: Pruning = EXACT) -> Fit | None:
        """An unknown word may also sound like what was heard in its place, if the search would spell that so."""
        sayable = [word for word in words if word.variants]
        guesses = [at for at, word in enumerate(sayable) if word.is_unknown and self._may_guess]
        (fit,) = self.together([words], pruning, guesses)
        if not (fit and guesses and self._blocks):
            return fit
        bounds, respelt = [(0, 0), *fit.steps, (len(self._starts), 0)], {}
        for at, word in ((at, sayable[at]) for at in guesses):
            first, end = bounds[at][1], bounds[at + 2][0]
            units, spelling = self._greedy(first, end)
            if units and units != tuple(word.variants[0].phones) and spelling == word.text:
                cost = _guess_cost(self._recogniser, units) - word.spelling_cost
                variants = [*word.variants, Pronunciation(units, cost)]
                respelt[word.text] = word._replace(variants=variants, patterns=[0] * len(variants))
        return self.together([[respelt.get(w.text, w) for w in words]], pruning, guesses)[0] if respelt else fit

    def _greedy(self, first: int, end: int) -> tuple[tuple[int, ...], str]:
        if (first, end) not in self._spellings:
            steps, recogniser = self._segments[0][0].observations[first:end], self._recogniser
            self._spellings[first, end] = recogniser.scorer.heard(steps), recogniser.reader.spelling(steps)
        return self._spellings[first, end]

    def together(
        self, sentences: Sequence[list[GivenWord]], pruning: Pruning, before_guesses: Sequence[int] = ()
    ) -> list[Fit | None]:
        """Each one's best alignment, if it has one, from one search over the tree of their beginnings."""
        scorer, weights = self._recogniser.scorer, self._recogniser.weights.overridden(word_penalty=0)
        sayable = list({word.text: word for words in sentences for word in words if word.variants}.values())
        ids = {word.text: at for at, word in enumerate(sayable)}
        tree, ends = prefix_tree([[ids[word.text] for word in words if word.variants] for words in sentences], len(ids))
        patterns = [word.patterns for word in sayable] if scorer.hears_stress else ()
        aligner = Aligner([word.variants for word in sayable], scorer.topology.units, weights, None, tree, patterns)
        blocks = self._blocks or self._recogniser.cost_blocks(self._segments)
        is_complete = aligner.search.run(scorer.topology, pruning, blocks, before_guesses=before_guesses).complete
        endings = aligner.search.endings() if is_complete else {}

        @cache
        def aligned(position: int, variant: int, start: int, end: int) -> tuple[DecodedWord, float]:
            word, said = sayable[position], sayable[position].variants[variant]
            times = self._starts[start] if start < end else self._ends[end], self._ends[end]
            return DecodedWord(word.text, *times, scorer.phone_set.names(said.phones), word.is_unknown), said.cost

        def fit(given: list[GivenWord], state: int) -> Fit:
            total, spans = endings[state]
            found = [aligned(*span) for span in aligner.labelled(spans)]
            cost, remaining = sum(cost for _, cost in found), iter(found)
            words = tuple(next(remaining)[0] if word.variants else DecodedWord(word.text) for word in given)
            return Fit(weights.lm_weight * cost - total, 0.0 - cost, words, [span[1:] for span in spans])

        return [fit(given, state) if state in endings else None for given, state in zip(sentences, ends, strict=True)]
