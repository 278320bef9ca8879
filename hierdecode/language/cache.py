"""A cache language model: words and pairs of words that were used lately are likely to come again."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

from hierdecode.io.errors import HierdecodeError
from hierdecode.io.files import read_lines
from hierdecode.language.ngram.model import LanguageModel

MAX_SENTENCES = 200_000
PROMPT_SENTENCES = 8  # the most that a neural model is shown
RARE_COST = 14.0  # a word of the context is at least this likely, before its bonus
# Tuned with benchmarks/context.py. A word's weight falls with its age, counted in words.
_AGE_OFFSET = 30.0
_PRIOR_WEIGHT = 0.3  # so that a context of a few words counts for less
_WORD_SHARE, _PAIR_SHARE = 0.04, 0.01  # of the cache, in the mixture with the model
_LEAST_BONUS = 0.3  # of a pair; smaller ones would only slow the search
_TRIPLE_WORDS, _TRIPLE_BONUS = 24, 2.0
_QUESTION_SHARE, _FEWEST_CHOICES = 0.1, 3  # the share is divided among its content words
_CONTENT_COST = 6.5  # a commoner word is a function word
_ENDING_BONUS = 1.5
_TRIGGERING_WORDS, _TRIGGERED_WORDS = 30, 40
_REMEMBERED_SENTENCES = 500
_NAME_COST = 11.0  # a commoner word's capitals are left to the written form
# With its mark, or as a recogniser gives it: with no mark at all.
_QUESTION = (
    r"[?？؟]\W*$|(?i:^(?=[^.!]{0,60}$)(?:(?:wh(?:at|ich|o|ere|y)|how)(?: \w+){0,2} (?:do|does|did|is|are|would|shall)"
    r"|(?:do|did|are|would|can|have) you|shall (?:i|we)|is (?:it|the))\b)"
)
_SECOND = 0xFFFFFFFF  # of the two ids in a pair's key

ContextRequest = str | Path | Iterable[str] | None


class Bonuses(NamedTuple):
    """Natural logs, to be added to the language model's. A pair's comes on top of its second word's."""

    words: np.ndarray
    firsts: np.ndarray  # the pairs are sorted
    seconds: np.ndarray
    pairs: np.ndarray
    endings: np.ndarray  # by word: for ending the sentence after it


def read_context(request: ContextRequest) -> tuple[str, ...]:
    """Its sentences, the latest last."""
    if isinstance(request, str):
        request = re.sub(r"([.!?]) ", "\\1\n", request).splitlines()
    lines = read_lines(request) if isinstance(request, Path) else () if request is None else request
    sentences = tuple(lines) if isinstance(lines, Iterable) else (lines,)
    if len(sentences) > MAX_SENTENCES:
        raise HierdecodeError(f"the context has over {MAX_SENTENCES:,} sentences; train a model on so much text")
    if not all(issubclass(kind, str) for kind in set(map(type, sentences))):
        raise HierdecodeError("a context is text; give a string, a list of sentences or a Path")
    return sentences


def remembered(said: tuple[str, ...], more: Iterable[str]) -> tuple[str, ...]:
    """A conversation forgets many sentences at once, since its cache must then be made again."""
    return (*(said if len(said) < 2 * _REMEMBERED_SENTENCES else said[-_REMEMBERED_SENTENCES:]), *more)


@dataclass(frozen=True, eq=False)
class Cache:
    """Words and pairs are numbered as they first come, so more text only adds to the arrays."""

    model: LanguageModel
    ids: Mapping[str, int]
    spellings: Mapping[str, str]  # of rare words that were last written with capitals
    last: tuple[str, ...]  # the words of the last sentence
    is_asked: bool  # that was a question
    model_ids: np.ndarray  # by word
    word_costs: np.ndarray  # the model's
    pair_rarities: np.ndarray  # 1 over the probability of the second word after the first
    pair_keys: np.ndarray  # sorted
    pair_ids: np.ndarray  # of those keys
    text: np.ndarray  # as words' ids
    text_pairs: np.ndarray  # the pair that each word ends, plus 1; 0 at a sentence's start

    @classmethod
    def empty(cls, model: LanguageModel) -> "Cache":
        ids, costs = np.zeros(0, np.int64), np.zeros(0)
        return cls(model, {}, {}, (), False, ids, costs, costs, ids, ids, ids, ids)

    @cached_property
    def words(self) -> tuple[str, ...]:
        return tuple(self.ids)

    def extended(self, sentences: Sequence[str]) -> "Cache":
        model, ids, said = self.model, dict(self.ids), [self.model.words_of(each) for each in sentences]
        text = np.array([ids.setdefault(word, len(ids)) for words in said for word in words], np.int64)
        model_ids = np.r_[self.model_ids, model.word_ids(list(ids)[len(self.ids) :])].astype(np.int32)
        is_unknown = model_ids == model.unknown_word
        word_costs = np.where(is_unknown, RARE_COST, model.unigram_costs[model_ids].clip(max=RARE_COST))

        follows = np.array([at > 0 for words in said for at in range(len(words))], bool)
        keys = (np.roll(text, 1) << 32 | text)[follows]
        new_keys = np.unique(keys)
        places = self.pair_keys.searchsorted(new_keys)
        is_new = places == self.pair_keys.searchsorted(new_keys, "right")
        new_keys, places = new_keys[is_new], places[is_new]
        pair_keys = np.insert(self.pair_keys, places, new_keys)
        pair_ids = np.insert(self.pair_ids, places, len(self.pair_ids) + np.arange(len(new_keys)))
        text_pairs = np.zeros(len(text), np.int64)
        text_pairs[follows] = 1 + pair_ids[pair_keys.searchsorted(keys)]
        firsts, seconds = new_keys >> 32, new_keys & _SECOND
        states = model.automaton.step_all(np.zeros(len(firsts)), model_ids[firsts])[1]
        costs = model.automaton.step_all(states, model_ids[seconds])[0] - model.unigram_costs[model_ids[seconds]]

        spellings = dict(self.spellings)
        for sentence in sentences:
            _note_spellings(sentence, ids, word_costs, is_unknown, spellings)
        asking = [
            (tuple(words), bool(re.search(_QUESTION, each)))
            for words, each in zip(said, sentences, strict=True)
            if words
        ]
        return Cache(
            *(model, ids, spellings, *(asking[-1] if asking else (self.last, self.is_asked))),
            *(model_ids, word_costs, np.r_[self.pair_rarities, np.exp(costs + word_costs[seconds])]),
            *(pair_keys, pair_ids, np.r_[self.text, text], np.r_[self.text_pairs, text_pairs]),
        )

    @cached_property
    def bonuses(self) -> Bonuses:
        """What mixing the cache into the model would add, were the word's history a typical one."""
        weights = 1 / np.arange(len(self.text) + _AGE_OFFSET - 1, _AGE_OFFSET - 1, -1)
        weights /= weights.sum() + _PRIOR_WEIGHT
        plain = np.exp(-self.word_costs)
        mixed = plain + _WORD_SHARE * np.bincount(self.text, weights, len(plain))
        endings = np.zeros(len(plain))
        if self.is_asked:  # its answer may well be one of its own words, and no more
            asked = self.text[-len(self.last) :]
            asked = asked[self.word_costs[asked] > _CONTENT_COST]
            mixed[asked] += _QUESTION_SHARE / max(len(asked), _FEWEST_CHOICES)
            endings[asked] = _ENDING_BONUS
        gains = mixed / plain
        shares = _PAIR_SHARE * np.bincount(self.text_pairs, weights, len(self.pair_ids) + 1)[1:]
        firsts, seconds = self.pair_keys >> 32, self.pair_keys & _SECOND
        odds = (shares * self.pair_rarities).take(self.pair_ids) / (mixed.take(firsts) * gains.take(seconds))
        kept = np.flatnonzero(odds > math.expm1(_LEAST_BONUS))
        return Bonuses(np.log(gains), firsts[kept], seconds[kept], np.log1p(odds[kept]), endings)

    @cached_property
    def triples(self) -> dict[tuple[str, ...], float]:
        """Bonuses for the latest words, three at a time. Those seldom match by chance, so they can be firm."""
        words = [self.words[id] for id in self.text[-_TRIPLE_WORDS:].tolist()]
        follows = self.text_pairs[-_TRIPLE_WORDS:] > 0
        return {tuple(words[at : at + 3]): _TRIPLE_BONUS for at in np.flatnonzero(follows[1:-1] & follows[2:]).tolist()}

    @cached_property
    def triggered(self) -> dict[str, float]:
        """Bonuses for the words that a question brings to mind. After a statement they gain nothing."""
        from hierdecode.language.triggers import Triggers
        from hierdecode.text.normalise import ENGLISH

        if not self.is_asked or self.model.language != ENGLISH:
            return {}
        found = Triggers.shipped().strongest(self.last[-_TRIGGERING_WORDS:], _TRIGGERED_WORDS)
        return {word: gain for word, gain in found.items() if word in self.model.vocabulary and word not in self.last}

    def gains(self, before: Sequence[str]) -> tuple[list[str], np.ndarray]:
        """The cache's own words and then those that it triggers, each with its bonus after these words."""
        bonuses, ids = self.bonuses, dict(self.ids)
        triggered = [ids.setdefault(word, len(ids)) for word in self.triggered]
        gains = np.r_[bonuses.words, np.zeros(len(ids) - len(self.ids))]
        gains[triggered] += list(self.triggered.values())
        following = bonuses.firsts == (self.ids.get(before[-1], -1) if before else -1)
        gains[bonuses.seconds[following]] += bonuses.pairs[following]
        for (*first, last), bonus in self.triples.items():
            gains[ids[last]] += bonus * (first == list(before[-2:]))
        return list(ids), gains


def _note_spellings(
    sentence: str, ids: Mapping[str, int], costs: np.ndarray, is_unknown: np.ndarray, spellings: dict[str, str]
) -> None:
    """A capital that opens a sentence shows a name only if the model has never met the word."""
    for at, typed in enumerate(() if sentence.isupper() else re.findall(r"\w+(?:['’]\w+)*", sentence)):
        word = typed.lower().replace("’", "'")
        if word in ids and costs.item(ids[word]) > _NAME_COST:
            if typed.islower():
                spellings.pop(word, None)
            elif at or is_unknown.item(ids[word]) or not typed.istitle():
                spellings[word] = typed
