"""From spoken words, and the pauses between them, to written tokens."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import pairwise

import numpy as np

from hierdecode.language.written.crf import (
    CAPITAL,
    CASES,
    CLAUSE_MARKS,
    COMMA,
    FULL_STOP,
    LOWER,
    MARKS,
    QUESTION_MARK,
)
from hierdecode.language.written.digits import Rewrite, english_digits, other_digits
from hierdecode.language.written.model import WrittenModel, scores
from hierdecode.language.written.spellings import Spellings
from hierdecode.text.normalise import ENGLISH
from hierdecode.text.numbers import MONTHS

# What a pause adds to the log odds of a mark, by its length in steps; docs/benchmarks/written.md has the grounds.
_PAUSE_STEP = 0.05  # seconds
_PAUSES = (0.0, 0.1, 0.3, 0.6, 1.0, 2.0)
_FOR_COMMA = (-0.35, 1.2, 2.0, 2.3, 2.3, 2.3)
_FOR_STOP = (-2.0, -0.5, 1.5, 3.5, 5.0, 7.0)
_PAUSE_SCORES = np.column_stack([
    np.interp(np.arange(0, _PAUSES[-1], _PAUSE_STEP), _PAUSES, _FOR_COMMA if mark == COMMA else _FOR_STOP)
    for mark in CLAUSE_MARKS
]).astype(np.float32)  # fmt: skip
PAUSE_BETWEEN_NUMBERS = 0.6
_COMMA_THRESHOLD = 0.55  # at an even chance, commas in everyday sentences were wrong more often than right
_FOR_NAME, _FOR_BRAND = 5.0, 60.0  # log odds: a user's "May" leaves "I may" alone, but "iPhone" is never in doubt
_PLAIN_GLYPHS = (",", ".", "?", "")

_SHORT = {"mister": "Mr.", "missus": "Mrs.", "doctor": "Dr."}
# Some recognisers abbreviate, but the model has learnt the spoken words.
TITLES = {form: word for word, short in _SHORT.items() for form in (word, short.lower(), short[:-1].lower())}
_DETERMINERS = {"a", "the", "my", "your", "his", "her", "our", "their"}
_NOT_NAMES = MONTHS | {"I", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"}


class Writer:
    """With no model, it gives a first capital and a last full stop, and ends a sentence at a long pause."""

    def __init__(self, models: Sequence[WrittenModel], language: str | None):
        self._models, self._language = models, language
        self._special = {word: form for model in models for word, form in model.special.items()}
        self._names = {word: form for model in models for word, form in model.names.items()}
        *glyphs, self._question_opener = models[-1].glyphs if models else _PLAIN_GLYPHS
        self._glyphs = ("", *glyphs)

    def write(
        self,
        words: Sequence[str],
        pauses: Sequence[float | None] | None = None,
        spellings: Spellings | None = None,
        own_marks: Sequence[int | None] | None = None,
        may_join: Callable[[int, int], bool] = lambda start, stop: True,
    ) -> list[Rewrite]:
        """Tokens that cover the words in order. `pauses` are the seconds after each word, where they are known.

        A text may have its `own_marks` after some words, which then part numbers in place of the pauses, and spans of
        words that may not become one token.
        """
        if not words:
            return []
        fixed = [each for each in spellings.rewrites(words) if may_join(*each[:2])] if spellings else []
        taken = {at for start, stop, _ in fixed for at in range(start, stop)}
        parted = own_marks or [(pause or 0) >= PAUSE_BETWEEN_NUMBERS for pause in pauses or ()]
        for number in self._numbers(words, [at for at, is_cut in enumerate(parted, 1) if is_cut]):
            if all(taken.isdisjoint(range(start, stop)) and may_join(start, stop) for start, stop, _ in number):
                fixed += number
        texts, edges = _rewritten(words, sorted(fixed)) if fixed else (list(words), list(range(len(words) + 1)))
        lowered = [text.lower() for text in texts]
        keys = [TITLES.get(text, text) for text in lowered] if self._language == ENGLISH else lowered
        marks, cases = self._labels(keys, pauses and [pauses[stop - 1] for stop in edges[1:]])
        if own_marks:
            marks = [
                mark if (own := own_marks[stop - 1]) is None else own
                for mark, stop in zip(marks, edges[1:], strict=True)
            ]
        for at, (key, case) in enumerate(zip(lowered, cases, strict=True)):
            if texts[at] == key and edges[at] not in taken and case:
                texts[at] = self._names.get(key) or self._in_case(key, case)
        if self._language == ENGLISH and not TITLES.keys().isdisjoint(keys):
            for at, title in list(short_titles(keys, texts, marks)):
                texts[at] = texts[at] if edges[at] in taken else title
        self._punctuate(texts, marks)
        return list(map(Rewrite, edges, edges[1:], texts))

    def _numbers(self, words: Sequence[str], cuts: list[int]) -> Iterator[list[Rewrite]]:
        for first, last in pairwise([0, *cuts, len(words)]):
            stretch = words[first:last]
            found = (
                english_digits(stretch) if self._language == ENGLISH else other_digits(stretch, self._language or "")
            )
            for number in found:
                yield [Rewrite(first + start, first + stop, text) for start, stop, text in number]

    def _labels(self, keys: list[str], pauses: Sequence[float | None] | None) -> tuple[list[int], list[int]]:
        """The likeliest label of each word, so that a mark stands only where one is likelier than none."""
        if not self._models:
            ends = [(pause or 0) >= _PAUSES[-2] for pause in pauses or [0] * len(keys)]
            return [FULL_STOP * end for end in ends[:-1]] + [FULL_STOP], [0] * len(keys)
        mark_scores, case_scores = scores(self._models, keys)
        for at, key in enumerate(keys if self._names else ()):
            if form := self._names.get(key):
                case_scores[at, LOWER] -= _FOR_NAME if form.isupper() or form[1:].islower() else _FOR_BRAND
        if pauses:
            scored = _PAUSE_SCORES.take([int((pause or 0) / _PAUSE_STEP) for pause in pauses], 0, mode="clip")
            scored[[pause is None for pause in pauses]] = 0
            mark_scores[:, : len(CLAUSE_MARKS)] += scored
        marks = [
            COMMA if comma > _COMMA_THRESHOLD else (stop + ask > max(none, comma)) * (FULL_STOP + (ask > stop))
            for none, comma, stop, ask in MARKS.posteriors(mark_scores).tolist()
        ]
        return marks, CASES.posteriors(case_scores).argmax(axis=1).tolist()

    def _in_case(self, word: str, case: int) -> str:
        """A capital that would change the word, as SS would ß, is not used."""
        is_initials = word[1:2] == word[3:4] == "." and word not in ("e.g.", "i.e.")
        form = (
            word[0].upper() + word[1:]
            if case == CAPITAL and not is_initials
            else self._special.get(word) or word.upper()
        )
        if self._language and self._language[:2] in ("tr", "az") and word[0] == "i":
            return f"İ{form[1:]}"
        return form if form.lower() == word and word[0] != "<" else word

    def _punctuate(self, texts: list[str], marks: Sequence[int]) -> None:
        first = 0
        for at, mark in enumerate(marks):
            if mark:
                glyph = self._glyphs[mark]
                texts[at] = texts[at].removesuffix(glyph) + glyph  # "Inc." takes no second stop
            if mark >= FULL_STOP:
                if texts[first].islower() and texts[first][0].isalpha():
                    texts[first] = self._in_case(texts[first], CAPITAL)
                if mark == QUESTION_MARK:
                    texts[first] = self._question_opener + texts[first]
                first = at + 1


def _rewritten(words: Sequence[str], rewrites: Iterable[Rewrite]) -> tuple[list[str], list[int]]:
    """The tokens, and the word at which each starts."""
    texts: list[str] = []
    edges = [0]
    for start, stop, text in rewrites:
        texts += [*words[edges[-1] : start], text]
        edges += [*range(edges[-1] + 1, start + 1), stop]
    return texts + list(words[edges[-1] :]), edges + list(range(edges[-1] + 1, len(words) + 1))


def short_titles(keys: Sequence[str], texts: Sequence[str], marks: Sequence[int]) -> Iterator[tuple[int, str]]:
    """The place of each title that a name follows, and how it is written. `texts` have their capitals."""
    for at, key in enumerate(keys[:-1]):
        if key in _SHORT and not marks[at]:
            name = at + 3 if keys[at + 1 : at + 3] == ["and", "missus"] and at + 3 < len(keys) else at + 1
            if texts[name][0].isupper():
                if key == "doctor" and at > 0 and keys[at - 1] in _DETERMINERS:
                    yield at, key  # "the doctor Sarah recommended"
                elif texts[name].partition("'")[0] not in _NOT_NAMES:
                    yield at, _SHORT[key]
