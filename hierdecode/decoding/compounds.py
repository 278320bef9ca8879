"""Joining the parts of an unknown word. Where no breaks are heard, the search splits one into words that it knows."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from hierdecode.decoding.decoded_word import DecodedWord
from hierdecode.decoding.results import Result
from hierdecode.language.ngram.model import LanguageModel
from hierdecode.lexicon.pronouncer import Pronouncer, Spelling

_CANDIDATES = 8
_LONGEST_PAUSE = 0.2  # seconds
# Tuned with benchmarks/languages.py.
_SPELLING_WEIGHT = 0.7
_PARTS_BONUS = 3.0  # for the spelling that is the parts' own
_LEAST_UNIT_COST = 1.0  # no spelling costs less for each phone, which saves trying most pairs


@dataclass(frozen=True)
class Joiner:
    """The pronouncer has learnt how the text's own words are built, so it prices a compound as the text would."""

    lm: LanguageModel
    pronouncer: Pronouncer

    def __call__(self, result: Result) -> Result:
        words, at = list(result.words), 0
        while at + 1 < len(words):
            is_parted = (
                result.time_unit == "seconds" and (words[at + 1].start or 0) - (words[at].end or 0) > _LONGEST_PAUSE
            )
            if not is_parted and (joined := self._joined(words, at)):
                words[at : at + 2], at = [joined], max(at - 1, 0)
            else:
                at += 1
        return replace(result, words=tuple(words)) if len(words) < len(result.words) else result

    def _joined(self, words: Sequence[DecodedWord], at: int) -> DecodedWord | None:
        first, second = pair = words[at : at + 2]
        before, after = ([word.text for word in side] for side in (words[max(at - 2, 0) : at], words[at + 2 : at + 4]))
        apart = self._language_cost([*before, first.text, second.text, *after])
        apart += sum(self._spelling(word.phones, word.text)[1] for word in pair if word.text not in self.lm.vocabulary)
        gain, phones = apart - self._language_cost([*before, "<unk>", *after]), first.phones + second.phones
        if gain < _SPELLING_WEIGHT * _LEAST_UNIT_COST * len(phones):
            return None
        text, cost = self._spelling(phones, first.text + second.text)
        if cost >= gain or text in self.lm.vocabulary:  # the search has weighed a known word itself
            return None
        return DecodedWord(text, first.start, second.end, phones, True, f"{first.key} {second.key}")

    def _language_cost(self, texts: list[str]) -> float:
        return -self.lm.score(texts)

    def _spelling(self, phones: Sequence[str], of_parts: str) -> tuple[str, float]:
        ids = [self.pronouncer.phone_set.ids.get(phone, -1) for phone in phones]
        spellings = self.pronouncer.spell(ids, _CANDIDATES) or [Spelling(of_parts, math.inf)]
        text, cost = min(spellings, key=lambda each: each[1] - _PARTS_BONUS * (each[0] == of_parts))
        return text, _SPELLING_WEIGHT * cost
