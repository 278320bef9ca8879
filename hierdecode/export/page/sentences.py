"""Whole sentences as rivals: how each differs from the winner, and where its words would lie."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from rapidfuzz.distance import LCSseq

from hierdecode.alignment.goodness import place_words
from hierdecode.decoding.recognition import Recogniser
from hierdecode.decoding.rivals import Rival
from hierdecode.evidence.scorer import Evidence
from hierdecode.export.page.parts import Record, word_record
from hierdecode.lattice.weights import Weights
from hierdecode.search.forced import Aligner
from hierdecode.search.pruning import EXACT
from hierdecode.text.comparable import comparable_words
from hierdecode.text.normalise import spoken_tokens

TIERS = ("acoustic", "pronunciation", "language")
_CONTEXT_WORDS = 5
_MOST_SCORED_APART = 40  # differences; each takes an alignment of the whole sentence


class Bonuses(NamedTuple):
    """A result's pronunciation score includes these. The page shows them apart."""

    both: Recogniser
    boosts_alone: Recogniser

    def of(self, keys: Sequence[str]) -> dict[str, float]:
        boost = self.boosts_alone.bonus(keys)
        return {"boost": boost, "context": self.both.bonus(keys) - boost}

    def of_text(self, text: str) -> dict[str, float]:
        return self.of(self.both.models.language.words_of(text))


def score_record(scores: Mapping[str, float], bonuses: Mapping[str, float]) -> Record:
    """`scores` are the tiers', unweighted, and the word penalty."""
    apart = {**scores, **bonuses, "pronunciation": scores["pronunciation"] - sum(bonuses.values())}
    return {name: round(score, 5) for name, score in apart.items()}


def scores_of(scored: Any, bonuses: Mapping[str, float], weights: Weights) -> Record:
    """Of a Rival or a Hypothesis."""
    scores = {tier: getattr(scored, tier) or 0 for tier in TIERS}
    weighted = scores["acoustic"] + weights.lm_weight * (scores["pronunciation"] + scores["language"])
    return score_record(scores | {"penalty": weighted - scored.total}, bonuses)


def sentence_record(words: Sequence[str], winner: Sequence[str], scores: Record) -> Record:
    """`runs` are pieces of its text, each with whether it differs from the winner."""
    runs, done = [], 0
    for first, last, _, _ in _differences(words, winner):
        runs += [(_elided(words[done:first]), False), (" ".join(words[first:last]) or "∅", True)]
        done = last
    runs.append((_elided(words[done:]), False))
    return {"runs": [run for run in runs if run[0]], "won": list(words) == list(winner)} | scores


def ranking(rivals: Sequence[Rival], scores: Callable[[Rival], Record]) -> list[Record]:
    return [sentence_record(each.text.split(), rivals[0].text.split(), scores(each)) for each in rivals]


def untimed_words(text: str) -> list[Record]:
    return [{"text": word, "confidence": None, "phones": []} for word in text.split()]


def timed_words(
    recogniser: Recogniser, evidence: Evidence, rivals: Sequence[Rival]
) -> tuple[float, list[list[Record]]]:
    """The evidence's duration, and each sentence's written words as they best fit it."""
    scorer, found = evidence.scorer, []
    segments = recogniser.adapted(evidence)
    edges = np.concatenate([np.zeros(1, int), *(segment.edges[1:] for segment, _ in segments)])
    for rival in rivals:
        tokens = spoken_tokens(rival.text, recogniser.models.language.language)
        said = [
            (owner, recogniser.models.pronunciations(word, scorer)[0])
            for owner, token in enumerate(tokens)
            for word in token.spoken
        ]
        said = [(owner, variants) for owner, variants in said if variants]
        aligner = Aligner(
            [variants for _, variants in said], scorer.topology.units, recogniser.weights.overridden(word_penalty=0)
        )
        placed, end = place_words(aligner, scorer, EXACT, recogniser.cost_blocks(segments), edges), 0.0
        words = []
        for owner, token in enumerate(tokens):
            own = [word for word in placed if said[word.position][0] == owner]
            start, end = (own[0].start, own[-1].end) if own else (end, end)
            phones = [phone for word in own for phone in word.phones]
            goodness = sum(phone.goodness for phone in phones) / len(phones) if phones else None
            words.append(word_record(token.written, start, end, goodness, phones, scorer))
        found.append(words)
    return edges.item(-1), found


def add_rivals(
    words: Sequence[Record],
    rivals: Sequence[Rival],
    scores: Callable[[Rival], Record],
    rank: Callable[[list[str]], Sequence[Rival]],
) -> None:
    """Give each of the winner's words what other sentences have there, and what that one change would gain or cost."""
    ours, won = rivals[0].text.split(), scores(rivals[0])
    changes: dict[tuple[int, int, tuple[str, ...]], Rival] = {}
    for rival in rivals[1:]:
        theirs = rival.text.split()
        for their_first, their_last, first, last in _differences(theirs, ours):
            changes.setdefault((first, last, tuple(theirs[their_first:their_last])), rival)
    changed = {key: " ".join([*ours[: key[0]], *key[2], *ours[key[1] :]]) for key in changes if key[0] < key[1]}
    scored = {" ".join(rival.text.split()): rival for rival in rivals}
    if unscored := list(dict.fromkeys(text for text in changed.values() if text not in scored))[:_MOST_SCORED_APART]:
        scored |= {rival.text: rival for rival in rank(unscored)}
    for word in words:
        word["rivals"] = []
    for (first, last, new), text in changed.items():
        gains = {name: score - won[name] for name, score in scores(scored.get(text, changes[first, last, new])).items()}
        texts = {"text": " ".join(new), "instead": " ".join(ours[first:last]), "isWholeSentence": text not in scored}
        for word in words[first:last]:
            word["rivals"].append(texts | gains)


def _differences(words: Sequence[str], winner: Sequence[str]) -> list[tuple[int, int, int, int]]:
    """Each range of `words` that differs, and the range of `winner` that it stands for."""
    found, done, winner_done = [], 0, 0
    for first, winner_first, size in LCSseq.editops(_as_said(words), _as_said(winner)).as_matching_blocks():
        if (first, winner_first) != (done, winner_done):
            found.append((done, first, winner_done, winner_first))
        done, winner_done = first + size, winner_first + size
    return found


def _as_said(words: Sequence[str]) -> list[str]:
    return [" ".join(comparable_words(word)) for word in words]


def _elided(words: Sequence[str]) -> str:
    is_long = len(words) > 2 * _CONTEXT_WORDS + 3
    return " ".join([*words[:_CONTEXT_WORDS], "…", *words[-_CONTEXT_WORDS:]] if is_long else words)
