"""Spoken words, put to a model that has learnt from prose: with capitals, commas and a final mark."""

import math
import re
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

import numpy as np

from hierdecode.io.errors import HierdecodeError
from hierdecode.language.neural.contexts import Context, Job, Request

_ABBREVIATIONS = {"mister": "Mr.", "missus": "Mrs.", "mr": "Mr.", "mrs": "Mrs.", "doctor": "Dr.", "saint": "St."}
# What follows is then speech, and not a document's title. Some tokenisers join a quotation mark to the next word.
_PROMPTS = ('"', "\n", "")
_OPENING_WORDS = ("I", "She", "It", "The", "A", "We", "You", "What", "No", "This")
_PROMPT_TOKENS, _CHARACTERS_PER_TOKEN = 48, 10  # the most of each
_LONGEST_ACRONYM = 4
_LEAST_MARK = math.log(0.1)  # trying a mark costs a run of the model
_FORM_BEAM = 2.0  # among the ways to write one word
_TOKEN_COST = 1.0  # expected of each further token of a word

Tokens = tuple[int, ...]


def as_prose(sentence: str) -> str:
    """Recognisers write "i know" or "I KNOW", and the model has learnt from "I know."."""
    if sentence.isupper() or sentence.islower():
        sentence = re.sub(r"\bi\b", "I", sentence.lower())
    return sentence[:1].upper() + sentence[1:] + ("" if re.search(r"[.!?…][\"'”’]?$", sentence) else ".")


class Question(NamedTuple):
    context: Context
    word: str
    offset: float  # added to the word's score, to rank it among the other questions
    least: float  # the score that it gets at least


class _Attempt(NamedTuple):
    """One way to write a word, scored as far as `context`."""

    question: int
    score: float
    context: Context
    rest: Tokens


class Prose:
    """Scores a word by summing over the ways to write it. The likeliest of them becomes the context."""

    def __init__(self, encode: Callable[[str], Sequence[int]]):
        self._encode, self._encoded = encode, lru_cache(8)(lambda text: tuple(encode(text)))
        apart = (prompt for prompt in _PROMPTS if all(self._tokens_after(prompt, word) for word in _OPENING_WORDS))
        self._prompt = next(apart, "")
        self._forms = lru_cache(100_000)(self._tokenised_forms)
        self._final = self._mark_tokens(mark + closing for mark in ".?!" for closing in ("", '"', "”"))
        self._inner = self._mark_tokens(",.?!;:")
        self._prompt_tokens = tuple(encode(self._prompt))

    def prompt(self, earlier: Sequence[str], window: int) -> list[int]:
        """The tokens before the first word. Earlier sentences come as lines of a dialogue."""
        lines = "".join(f"{self._prompt}{as_prose(each)}{self._prompt.strip()}\n" for each in earlier if each.strip())
        tokens = self._encode(lines[-_CHARACTERS_PER_TOKEN * _PROMPT_TOKENS :]) if lines else []
        return [*tokens[-min(_PROMPT_TOKENS, window // 2) :], *self._prompt_tokens]

    def opening(self, start: Context, earlier: Sequence[str] = ()) -> Context:
        """The context after the prompt."""
        if earlier:  # in a tree of its own, which is freed with the sentence
            start = start.copy()
        context = [start, *start.along(self.prompt(earlier, start.window))][-1]
        context.is_opening = True
        return context

    def plain_contexts(self, context: Context, word: str) -> list[Context]:
        """After each token of the word, written in the way that takes the fewest."""
        shortest = min(self._forms(word, context.is_opening), key=len)
        return list(context.along(shortest))

    def end_score(self, context: Context) -> float:
        """Of ending the sentence in a context that has been read."""
        if not self._final or context.tokens[-1] in self._final:
            return 0.0
        return float(np.logaddexp.reduce(context.scores[self._final]))

    def score_words(
        self, questions: Sequence[Question], best: float, beam: float, likely: Callable[[], Iterable[Context]]
    ) -> Job[dict[int, tuple[float, Context]]]:
        """By question, the word's score and the context after it, unless it falls `beam` behind the best offset score.

        The contexts must have been read.
        """
        marks = {context: self._likely_marks(context) for context in {question.context for question in questions}}
        attempts = [
            _Attempt(number, 0.0, context, (*mark, *form))
            for number, (context, word, *_) in enumerate(questions)
            for mark in marks[context]
            for form in self._forms(word, context.is_opening)
        ]
        likeliest: dict[int, tuple[float, Context]] = {}
        sums: dict[int, float] = {}
        for number, (context, word, offset, least) in enumerate(questions):
            if least > -math.inf and least + offset >= best - beam:
                sums[number], likeliest[number] = least, (least, self.plain_contexts(context, word)[-1])
        while attempts:
            unfinished = []
            for number, score, context, rest in attempts:
                score += context.scores.item(rest[0])
                if not score + questions[number].offset >= best - beam:
                    continue
                if rest[1:]:
                    unfinished.append(_Attempt(number, score, context.after(rest[0]), rest[1:]))
                    continue
                sums[number] = float(np.logaddexp(sums[number], score)) if number in sums else score
                best = max(best, sums[number] + questions[number].offset)
                if number not in likeliest or score > likeliest[number][0]:
                    likeliest[number] = score, context.after(rest[0])
            unfinished = [each for each in unfinished if each.score + questions[each.question].offset >= best - beam]
            attempts = _promising(unfinished, sums)
            ahead = (context for attempt in attempts for context in attempt.context.along(attempt.rest[:-1]))
            yield Request([attempt.context for attempt in attempts], chain(ahead, likely()))
        return {number: (score, likeliest[number][1]) for number, score in sums.items()}

    def _mark_tokens(self, marks: Iterable[str]) -> list[int]:
        return sorted({tokens[0] for mark in marks if (tokens := self._tokens_after("a", mark))})

    def _likely_marks(self, context: Context) -> list[Tokens]:
        if context.is_opening:
            return [()]
        return [(), *((mark,) for mark in self._inner if context.scores.item(mark) > _LEAST_MARK)]

    def _tokenised_forms(self, word: str, is_first: bool) -> list[Tokens]:
        small = word.lower() if word.isupper() else word
        capitalised = small[:1].upper() + small[1:]
        forms = [capitalised if is_first else small, capitalised, _ABBREVIATIONS.get(small, capitalised)]
        if len(word) <= _LONGEST_ACRONYM:
            forms.append(word.upper())
        before, space = (self._prompt, "") if is_first else ("a", " ")
        tokenised = (self._tokens_after(before, space + form) for form in dict.fromkeys(forms))
        if found := list(filter(None, dict.fromkeys(tokenised))):
            return found
        if alone := tuple(self._encode(space + forms[0])):  # every form has merged with what stood before it
            return [alone]
        raise HierdecodeError(f"the neural model's tokenizer cannot write '{word}'; use a model of this language")

    def _tokens_after(self, before: str, text: str) -> Tokens:
        """Some tokenisers treat the start of a text differently. There are none if one token spans the two."""
        earlier, tokens = self._encoded(before), tuple(self._encode(before + text))
        return tokens[len(earlier) :] if tokens[: len(earlier)] == earlier else ()


def _promising(attempts: list[_Attempt], finished: dict[int, float]) -> list[_Attempt]:
    """Those that may add much to their word's score, and so are worth a run of the model."""
    hopes = [(attempt, attempt.score - _TOKEN_COST * len(attempt.rest)) for attempt in attempts]
    best = dict(finished)
    for attempt, hope in hopes:
        best[attempt.question] = max(hope, best.get(attempt.question, hope))
    return [attempt for attempt, hope in hopes if hope >= best[attempt.question] - _FORM_BEAM]
