"""A turn made ready for aligning: its written words, which of them are said, in what ways, and with what phones."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import count
from typing import NamedTuple

from hierdecode.lexicon.lexicon import Pronunciation
from hierdecode.text.normalise import ENGLISH, Token, spoken_tokens
from hierdecode.text.readings import readings
from hierdecode.text.words import ASIDE_WORDS, NOISE_MARK

Pronounce = Callable[[str], tuple[Sequence[Pronunciation], bool]]  # a word's variants, and whether they are guesses

_MOST_READINGS = 48
_MARKUP = r"</?(?:[ibus]|em)>"
_NAME = r"[^\W\d_][\w.'’#-]*"
_LABEL = rf"(?m:^)[ \t>–—-]*{_NAME}(?: (?:{_NAME}|\d+)){{0,2}}(?: \({ASIDE_WORDS}\))? ?:(?!\S)"
_ASIDE = rf"{_LABEL}|(?<!\S)\({ASIDE_WORDS}\)(?!\w)"


class Term(NamedTuple):
    """A token of the transcript that can be said."""

    token: int
    readings: tuple[tuple[str, ...], ...]  # the usual one first
    aside: int | None  # the number of the label or parenthesis that it is in, which may or may not be said


@dataclass(frozen=True, eq=False)
class Script:
    tokens: list[Token]
    lines: list[int]  # of each token
    terms: list[Term]
    noises: dict[int, list[int]]  # by the number of the term after them: the tokens that stand for any sound
    variants: Mapping[str, Sequence[Pronunciation]]
    guessed: frozenset[str]

    @classmethod
    def of(cls, lines: Sequence[str], pronounce: Pronounce, language: str | None) -> "Script":
        tokens, line_numbers, terms, noises = [], [], list[Term](), dict[int, list[int]]()
        found: dict[str, tuple[Sequence[Pronunciation], bool]] = {}

        def known(word: str) -> tuple[Sequence[Pronunciation], bool]:
            return found.get(word) or found.setdefault(word, pronounce(word))

        marked = list(marked_tokens(lines, language))
        written = ["", *(token.written for token, *_ in marked), ""]
        for number, (token, line, is_noise, aside) in enumerate(marked):
            ways = [token.spoken]
            if language in (None, ENGLISH) and token.spoken:
                ways = readings(token, written[number], written[number + 2])[:_MOST_READINGS]
            if any(known(word)[1] for word in token.spoken):  # the lexicon may list it whole, as with "l'eau" or "b2b"
                whole = re.sub(r"^\W+|\W+$", "", token.written).lower()
                ways = [(whole,)] if whole and known(whole)[0] and not known(whole)[1] else ways
            # A word that cannot be said is left out of its token, which is then a mismatch.
            sayable = [way for way in ways if way and all(known(word)[0] for word in way)]
            sayable = sayable or [part for part in [tuple(word for word in ways[0] if known(word)[0])] if part]
            if sayable:
                terms.append(Term(number, tuple(sayable), aside))
            elif is_noise or token.spoken:
                noises.setdefault(len(terms), []).append(number)
            tokens.append(token._replace(spoken=sayable[0] if sayable and sayable[0] in ways else token.spoken))
            line_numbers.append(line)
        variants = {word: variants for word, (variants, _) in found.items()}
        guessed = frozenset(word for word, (variants, is_guess) in found.items() if is_guess and variants)
        return cls(tokens, line_numbers, terms, noises, variants, guessed)

    def fewest_units(self, term: Term) -> int:
        return min(sum(min(len(each.phones) for each in self.variants[word]) for word in way) for way in term.readings)


def marked_tokens(lines: Sequence[str], language: str | None) -> Iterator[tuple[Token, int, bool, int | None]]:
    """Each token with its line, whether it is a noise mark, and the number of its aside if it is in one."""
    numbers, masked, marks = count(), [], []
    for line, text in enumerate(lines):
        plain = re.sub(_MARKUP, _blanked, text)
        said = re.sub(NOISE_MARK, _blanked, plain)
        masked.append(said)
        asides: dict[int, int] = {}
        for aside in re.finditer(_ASIDE, plain):
            names = re.findall(_NAME, aside[0].split("(")[0])
            if len(names) < 2 or not any(name[0].islower() for name in names):
                asides |= dict.fromkeys(range(*aside.span()), next(numbers))
        for chunk in re.finditer(r"\S+", text):
            start, end = chunk.span()
            marks.append((chunk[0], line, said[start:end] != plain[start:end], asides.get(start)))
    for (written, line, is_noise, number), token in zip(marks, spoken_tokens(" ".join(masked), language), strict=True):
        yield Token(written, token.spoken), line, is_noise, number


def _blanked(match: re.Match[str]) -> str:
    """Bare punctuation, with the same spaces."""
    return re.sub(r"\S", "*", match[0])
