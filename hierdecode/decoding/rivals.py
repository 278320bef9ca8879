"""Ranking given sentences against one piece of evidence."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from hierdecode.decoding.recognition import Adapted, Recogniser
from hierdecode.evidence.scorer import Evidence
from hierdecode.language.automaton import UNLISTED
from hierdecode.language.ngram.model import LanguageModel
from hierdecode.lattice.canonical import NO_WORD
from hierdecode.lexicon.lexicon import Pronunciation
from hierdecode.search.forced import Aligner
from hierdecode.search.graph import UnitLoop
from hierdecode.search.pruning import EXACT
from hierdecode.text.markers import UNKNOWN_WORD

if TYPE_CHECKING:
    from hierdecode.lattice.lattice import Lattice
    from hierdecode.lattice.second_pass import SecondPass

_UNSAYABLE_COST = 30.0  # of a word that has no sound, of one outside the grammar, or of each word that cannot fit


@dataclass(frozen=True)
class Rival:
    """Scores are natural logs. Without evidence, `acoustic` is None and `likeness` compares sounds with the best's."""

    text: str
    acoustic: float | None
    pronunciation: float
    language: float
    total: float
    share: float
    likeness: float | None
    unknown_words: tuple[str, ...]


class _Sentence(NamedTuple):
    variants: list[list[Pronunciation]]  # of each word that can be said
    patterns: list[list[int]]  # of each variant's stress
    language: float
    spelling_cost: float  # of its unknown words, less its boosts
    unknown_words: tuple[str, ...]
    words: list[str]
    word_costs: np.ndarray  # the language model's, and last that of the end
    spelling_costs: list[float]


def rank(
    texts: Sequence[str],
    recogniser: Recogniser,
    evidence: Evidence | None,
    second_pass: "SecondPass | None" = None,
    context: Sequence[str] = (),
) -> list[Rival]:
    weights = recogniser.weights
    sentences = [_sentence(text, recogniser) for text in texts]
    fits: list[tuple[float | None, float]] = [(None, 0.0)] * len(texts)
    if evidence is not None:
        segments = recogniser.adapted(evidence)
        found = [_fit(sentence, recogniser, segments) for sentence in sentences]
        # More phones than the evidence has room for: worse than any rival that fits.
        worst = min((fit[0] for fit in found if fit), default=0.0)
        worst += weights.lm_weight * min(sentence.language - sentence.spelling_cost for sentence in sentences)
        fits = [
            fit or (worst - max(1, weights.lm_weight) * _UNSAYABLE_COST * max(len(sentence.words), 1), 0.0)
            for fit, sentence in zip(found, sentences, strict=True)
        ]
    scores = [
        (acoustic, pronunciation - sentence.spelling_cost, sentence.language)
        for (acoustic, pronunciation), sentence in zip(fits, sentences, strict=True)
    ]
    # Without evidence the totals are the language models' own probabilities, which need no calibration.
    scale = recogniser.posterior_scale if evidence else 1 / (weights.lm_weight or 1)
    if second_pass:
        lattices = [_path(*each, recogniser, scale) for each in zip(sentences, scores, strict=True)]
        lattices = second_pass(lattices, [context] * len(lattices))
        scores = [(tier_1, *_tiers(lattice)) for (tier_1, _, _), lattice in zip(scores, lattices, strict=True)]
        weights, scale = lattices[0].weights, lattices[0].posterior_scale or scale
    totals = np.array([(acoustic or 0) + weights.lm_weight * (tier_2 + tier_3) for acoustic, tier_2, tier_3 in scores])
    totals -= weights.word_penalty * np.array([len(sentence.words) for sentence in sentences])
    shares = np.exp((totals - totals.max()) * scale)
    winner = sentences[totals.argmax()]
    rivals = [
        Rival(text, *tiers, total, share, None if evidence else _likeness(sentence, winner), sentence.unknown_words)
        for text, sentence, tiers, total, share in zip(
            texts, sentences, scores, totals.tolist(), (shares / shares.sum()).tolist(), strict=True
        )
    ]
    return sorted(rivals, key=lambda rival: -rival.total)


def _sentence(text: str, recogniser: Recogniser) -> _Sentence:
    graph, models, scorer = recogniser.words, recogniser.models, recogniser.scorer
    vocabulary, words = graph.language.vocabulary, graph.language.words_of(text)
    loop = graph.graph.loop or UnitLoop(0, models.unit_costs(scorer), graph.guess_share)
    variants, patterns, ids, unknown, unlisted_cost = [], [], [], [], 0.0
    spelling_cost = recogniser.biasing.sentence_cost(words) if recogniser.biasing else 0.0
    spelling_costs = [0.0] * len(words)
    for at, word in enumerate(words):
        if known := recogniser.reader.variants_of(word):
            variants.append([Pronunciation(variant.units, variant.cost) for variant in known])
            patterns.append([variant.stress_pattern for variant in known])
            ids.append(known[0].word)
            unlisted_cost += known[0].unlisted_cost if known[0].word == UNLISTED else 0
            continue
        variants.append(models.pronunciations(word, scorer)[0])
        ids.append(vocabulary.id_of(word if word in vocabulary else UNKNOWN_WORD))
        patterns.append([0] * len(variants[-1]))
        unknown.append(word)
        if not variants[-1]:
            spelling_costs[at] = _UNSAYABLE_COST
        elif word not in vocabulary:  # <unk> stands for all unknown words; this is only one of them
            spelling_costs[at] = loop.cost + loop.cost_of(variants[-1][0].phones)
    automaton = graph.language.automaton
    word_costs = automaton.walk([*ids, automaton.end_word], graph.unknown_word)[0].astype(float)
    language, spelling_cost = 0 - word_costs.sum() - unlisted_cost, spelling_cost + sum(spelling_costs)
    if isinstance(model := graph.language, LanguageModel) and model.exact:
        language += model.score(words) - replace(model, exact=None).score(words)
    if language == -math.inf:
        language = -_UNSAYABLE_COST * (len(words) + 1)
    variants, patterns = [said for said in variants if said], [said for said in patterns if said]
    return _Sentence(
        variants, patterns, float(language), spelling_cost, tuple(unknown), words, word_costs, spelling_costs
    )


def _path(
    sentence: _Sentence, scores: tuple[float | None, float, float], recogniser: Recogniser, scale: float
) -> "Lattice":
    """The sentence as a lattice of its own, so that no rival can prune it. Its last arc has the other scores."""
    from hierdecode.lattice.lattice import Lattice

    nodes, (acoustic, pronunciation, language) = np.arange(len(sentence.words) + 2), scores
    own_language, spelling = -sentence.word_costs[:-1].clip(max=_UNSAYABLE_COST), -np.array(sentence.spelling_costs)
    return Lattice(
        *(sentence.words, nodes[:-1], nodes[1:], [*nodes[:-2], NO_WORD]),
        acoustic=[*np.zeros(len(sentence.words)), acoustic or 0],
        language=[*own_language, language - own_language.sum()],
        pronunciation=[*spelling, pronunciation - spelling.sum()],
        times=nodes,
        weights=recogniser.weights,
        time_unit=recogniser.scorer.time_unit,
        posterior_scale=scale,
    )


def _tiers(lattice: "Lattice") -> tuple[float, float]:
    best = lattice.best()
    return best.pronunciation, best.language


def _fit(sentence: _Sentence, recogniser: Recogniser, segments: Adapted) -> tuple[float, float] | None:
    """The acoustic and pronunciation scores of the best alignment, if there is one."""
    scorer, weights = recogniser.scorer, recogniser.weights.overridden(word_penalty=0)
    aligner = Aligner(
        sentence.variants, scorer.topology.units, weights, end_columns=sentence.patterns if scorer.hears_stress else ()
    )
    outcome = aligner.search.run(scorer.topology, EXACT, recogniser.cost_blocks(segments), alignment=True)
    if not outcome.complete:
        return None
    cost = sum(sentence.variants[word["position"]][word["variant"]].cost for word in aligner.path(outcome).words)
    return weights.lm_weight * cost - outcome.cost, 0.0 - cost


def _likeness(sentence: _Sentence, other: _Sentence) -> float:
    """The share of phones that two sentences have in common, each word said in its likeliest way."""
    from rapidfuzz.distance import Levenshtein

    def phones(of: _Sentence) -> list[int]:
        return [phone for variants in of.variants for phone in min(variants, key=lambda said: said.cost).phones]

    return Levenshtein.normalized_similarity(phones(sentence), phones(other))
