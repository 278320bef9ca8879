"""Scoring given sentences as the search would, with any second pass."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import TYPE_CHECKING

import numpy as np

from hierdecode.decoding.decoded_word import DecodedWord
from hierdecode.decoding.fitting import UNSAYABLE_COST, Fit, Fitter, GivenWord, given_word
from hierdecode.decoding.recognition import Adapted, Recogniser
from hierdecode.language.ngram.model import LanguageModel
from hierdecode.lattice.canonical import NO_WORD
from hierdecode.search.pruning import Pruning

if TYPE_CHECKING:
    from hierdecode.lattice.lattice import Lattice
    from hierdecode.lattice.second_pass import SecondPass

_ALIGNED_AT_ONCE = 200  # sentences


@dataclass(frozen=True)
class ScoredSentence:
    """Scores are natural logs. Without evidence, `acoustic` is None."""

    given: list[GivenWord]
    words: tuple[DecodedWord, ...]  # with times and phones, if it was aligned
    word_costs: np.ndarray  # the language model's, and last that of the end
    acoustic: float | None
    pronunciation: float
    language: float
    bonus: float  # the part of `pronunciation` that boosts and a context gave
    total: float = 0.0


def score_sentences(
    sentences: Sequence[Sequence[str]],
    recogniser: Recogniser,
    segments: Adapted | None,
    second_passes: "Sequence[SecondPass]" = (),
    id: str | None = None,
    beam: float | None = None,
) -> tuple[list[ScoredSentence], float]:
    """With the scale that turns totals into log odds. With a `beam`, like sentences share one search."""
    weights, word_of = recogniser.weights, cache(partial(given_word, recogniser))
    scored = [_with_language_scores(list(map(word_of, words)), recogniser) for words in sentences]
    # Without evidence the totals are the language models' own probabilities, which need no calibration.
    scale = 1 / (weights.lm_weight or 1) if segments is None else recogniser.posterior_scale
    if segments is not None:
        scored = _with_acoustic_scores(scored, recogniser, Fitter(recogniser, segments), beam)
    if second_passes:
        lattices = [_path(sentence, recogniser, scale).named(id) for sentence in scored]
        for second_pass in second_passes:
            lattices = second_pass.of_rivals(lattices, recogniser.bias.prompt)
        bests = zip(scored, (lattice.best() for lattice in lattices), strict=True)
        scored = [replace(each, pronunciation=best.pronunciation, language=best.language) for each, best in bests]
        weights, scale = lattices[0].weights, lattices[0].posterior_scale or scale

    def total(each: ScoredSentence) -> float:
        weighted = weights.lm_weight * (each.pronunciation + each.language)
        return (each.acoustic or 0) + weighted - weights.word_penalty * len(each.given)

    return [replace(each, total=total(each)) for each in scored], scale


def _with_language_scores(given: list[GivenWord], recogniser: Recogniser) -> ScoredSentence:
    graph, texts = recogniser.words, [word.text for word in given]
    automaton = graph.language.automaton
    word_costs = automaton.walk([*(word.id for word in given), automaton.end_word], graph.unknown_word)[0].astype(float)
    language = 0 - float(word_costs.sum()) - sum(word.unlisted_cost for word in given)
    if isinstance(model := graph.language, LanguageModel) and model.exact:
        language += model.score(texts) - replace(model, exact=None).score(texts)
    if language == -math.inf:
        language = -UNSAYABLE_COST * (len(given) + 1)
    bonus = recogniser.bonus(texts)
    pronunciation = bonus - sum(word.spelling_cost for word in given)
    return ScoredSentence(given, (), word_costs, None, pronunciation, language, bonus)


def _with_acoustic_scores(
    sentences: list[ScoredSentence], recogniser: Recogniser, fitter: Fitter, beam: float | None
) -> list[ScoredSentence]:
    lm_weight, fits = recogniser.weights.lm_weight, dict[int, Fit | None]()
    if beam:
        known = [at for at, each in enumerate(sentences) if not any(word.is_unknown for word in each.given)]
        for group in (known[first : first + _ALIGNED_AT_ONCE] for first in range(0, len(known), _ALIGNED_AT_ONCE)):
            fits.update(zip(group, fitter.together([sentences[at].given for at in group], Pruning(beam)), strict=True))
        fits |= {at: fitter.alone(each.given, Pruning(beam)) for at, each in enumerate(sentences) if at not in fits}
    fits = {at: fits.get(at) or fitter.alone(each.given) for at, each in enumerate(sentences)}
    # More phones than the evidence has room for: worse than any rival that fits.
    worst = min((fit.acoustic for fit in fits.values() if fit), default=0.0)
    worst += lm_weight * min(sentence.language + sentence.pronunciation for sentence in sentences)
    aligned = []
    for sentence, fit in zip(sentences, fits.values(), strict=True):
        misfit = worst - max(1, lm_weight) * UNSAYABLE_COST * max(len(sentence.given), 1)
        fit = fit or Fit(misfit, 0.0, tuple(DecodedWord(word.text) for word in sentence.given))
        pronunciation = sentence.pronunciation + fit.pronunciation
        aligned.append(replace(sentence, words=fit.words, acoustic=fit.acoustic, pronunciation=pronunciation))
    return aligned


def _path(sentence: ScoredSentence, recogniser: Recogniser, scale: float) -> "Lattice":
    """The sentence as a lattice of its own, so that no rival can prune it. Its last arc has the other scores."""
    from hierdecode.lattice.lattice import Lattice

    nodes, language = np.arange(len(sentence.given) + 2), -sentence.word_costs[:-1].clip(max=UNSAYABLE_COST)
    spelling = -np.array([word.spelling_cost for word in sentence.given])
    return Lattice(
        *([word.text for word in sentence.given], nodes[:-1], nodes[1:], [*nodes[:-2], NO_WORD]),
        acoustic=[*np.zeros(len(sentence.given)), sentence.acoustic or 0],
        language=[*language, sentence.language - language.sum()],
        pronunciation=[*spelling, sentence.pronunciation - spelling.sum()],
        times=nodes,
        weights=recogniser.weights,
        time_unit=recogniser.scorer.time_unit,
        posterior_scale=scale,
        neural_factor=recogniser.scorer.defaults.neural_factor,
    )
