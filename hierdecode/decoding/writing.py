"""The last step of decoding: a result's words as a writer would set them down."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, partial
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import numpy as np

from hierdecode.decoding.boosts import Bias
from hierdecode.decoding.decoded_word import DecodedWord
from hierdecode.decoding.models import Models
from hierdecode.decoding.results import Result
from hierdecode.language.ngram.model import LanguageModel
from hierdecode.language.written.model import COMMON_WORDS, WrittenModel
from hierdecode.language.written.spellings import Spellings
from hierdecode.language.written.writer import Writer
from hierdecode.text.normalise import ENGLISH

if TYPE_CHECKING:
    from hierdecode.language.grammar.model import Grammar

_LONGEST_USUAL_GAP = 0.1  # seconds


class Writing:
    def __init__(self, models: Models, added_words: Sequence[str]):
        self._models, self._added_words = models, added_words
        self._last: tuple[list[str], Spellings] | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        return Writing, (self._models, self._added_words)  # another process maps the shipped model for itself

    def step(self, bias: Bias) -> Callable[[Result], Result]:
        """For `Result.write`."""
        named = [*(words for words, weight in bias.boosts if weight >= 0), bias.prefix]
        typed, last = [getattr(words, "typed", "") for words in named], self._last
        if last is None or last[0] != typed:
            last = self._last = typed, self._spellings(typed)
        return partial(self._write, *last, self._models.cache(bias.context).spellings if bias.context else {})

    def _spellings(self, typed: Sequence[str], from_context: Sequence[str] = ()) -> Spellings:
        language = self._models.language
        in_grammar = () if isinstance(language, LanguageModel) else language.typed
        singly = ([word] for word in from_context)  # a list that is all in capitals would be ignored
        return Spellings([*singly, in_grammar, self._added_words, typed], language.words_of)

    @cached_property
    def _writer(self) -> Writer:
        return writer_for(self._models.language)

    def _write(self, typed: list[str], spellings: Spellings, in_context: Mapping[str, str], result: Result) -> Result:
        words = result.words
        keys = [word.text for word in words]
        has_own_spelling = result.greedy_words and keys != [word.key for word in words]
        if not words or has_own_spelling:
            return result
        if from_context := [in_context[key] for key in keys if key in in_context]:
            spellings = self._spellings(typed, from_context)
        pauses = _pauses(words) if result.time_unit == "seconds" else None
        written = list(words)
        for start, stop, text in reversed(self._writer.write(keys, pauses, spellings)):
            if stop - start > 1:
                written[start:stop] = [_merged(words[start:stop], text)]
            elif text != keys[start]:
                word = words[start]
                written[start] = DecodedWord(text, word.start, word.end, word.phones, word.guessed, word.key)
        return replace(result, words=tuple(written))


def writer_for(model: "LanguageModel | Grammar") -> Writer:
    """For the model's language, with what it has learnt from its text."""
    learnt = model.written if isinstance(model, LanguageModel) else ()
    language = model.language or (learnt[-1].language if learnt else None)
    english = WrittenModel.load() if language in (ENGLISH, None) else None
    if english and (language or (not learnt and english.knows_language_of(_commonest_words(model)))):
        return Writer([english, *(each for each in learnt if each.language == ENGLISH)], ENGLISH)
    return Writer([each for each in learnt if each.language != ENGLISH], language)


def _commonest_words(model: "LanguageModel | Grammar") -> list[str]:
    costs = model.unigram_costs if isinstance(model, LanguageModel) else np.zeros(len(model.vocabulary))
    count = min(COMMON_WORDS, len(model.vocabulary))
    words = (model.vocabulary[word] for word in costs.argpartition(count - 1)[:count])
    return [word for word in words if not word.startswith("<")]


def _pauses(words: Sequence[DecodedWord]) -> list[float]:
    """Beyond the usual gap: CTC leaves one even between words that are run together."""
    gaps = [(after.start or 0) - (word.end or 0) for word, after in pairwise(words)] + [0.0]
    usual = min(sorted(gaps)[len(gaps) // 2], _LONGEST_USUAL_GAP)
    return [gap - usual for gap in gaps]


def _merged(words: Sequence[DecodedWord], text: str) -> DecodedWord:
    phones = tuple(phone for word in words for phone in word.phones)
    guessed, key = any(word.guessed for word in words), " ".join(word.key for word in words)
    return DecodedWord(text, words[0].start, words[-1].end, phones, guessed, key)
