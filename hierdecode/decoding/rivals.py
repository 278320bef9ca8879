"""Ranking given sentences against one piece of evidence."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from hierdecode.decoding.recognition import Recogniser
from hierdecode.decoding.sentence_scores import ScoredSentence, score_sentences
from hierdecode.evidence.scorer import Evidence

if TYPE_CHECKING:
    from hierdecode.lattice.second_pass import SecondPass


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
    bonus: float = 0.0  # the part of `pronunciation` that boosts and a context gave


def rank(
    texts: Sequence[str], recogniser: Recogniser, evidence: Evidence | None, second_pass: "SecondPass | None" = None
) -> list[Rival]:
    sentences = list(map(recogniser.words.language.words_of, texts))
    segments, id = (None, None) if evidence is None else (recogniser.adapted(evidence), evidence.id)
    scored, scale = score_sentences(sentences, recogniser, segments, [second_pass] if second_pass else [], id)
    winner = max(scored, key=lambda each: each.total)
    odds = np.exp([(each.total - winner.total) * scale for each in scored])
    rivals = [
        Rival(
            *(text, each.acoustic, each.pronunciation, each.language, each.total, share),
            likeness=None if evidence else _likeness(each, winner),
            unknown_words=tuple(word.text for word in each.given if word.is_unknown),
            bonus=each.bonus,
        )
        for text, each, share in zip(texts, scored, (odds / odds.sum()).tolist(), strict=True)
    ]
    return sorted(rivals, key=lambda rival: -rival.total)


def _likeness(sentence: ScoredSentence, other: ScoredSentence) -> float:
    """The share of phones that two sentences have in common, each word said in its likeliest way."""
    from rapidfuzz.distance import Levenshtein

    def phones(of: ScoredSentence) -> list[int]:
        likeliest = (min(word.variants, key=lambda said: said.cost) for word in of.given if word.variants)
        return [phone for said in likeliest for phone in said.phones]

    return Levenshtein.normalized_similarity(phones(sentence), phones(other))
