"""Two transcripts as the words that are compared, with each number in the reading that the other side has."""

import re
import unicodedata
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby, pairwise

from hierdecode.text.normalise import Token, spoken_tokens
from hierdecode.text.readings import is_suspect, may_vary, readings
from hierdecode.text.words import NOISE_MARK

_ANCHOR = 4  # so many plain words that match in a row part two stretches, which are then searched apart
_MOST_STATES = 200_000  # bounds the time on a long stretch with hardly a word right, which keeps its first readings

# A place in one side: the next of its words in their first readings, and what is left of another reading before that.
_Place = tuple[int, tuple[str, ...]]
_State = tuple[_Place, _Place]


def _unless_mark(sign: str) -> str:
    return " " if unicodedata.category(sign)[0] in "PC" and sign not in "'_" else sign


_ASCII_MARKS = "".join(_unless_mark(chr(code)) for code in range(128))


@dataclass
class ComparableText:
    words: list[str]  # with each token in its first reading
    # By the place of its first word: each token that has other readings, its neighbours, and where its words end.
    tokens: dict[int, tuple[Token, str, str, int]] = field(default_factory=dict)

    @classmethod
    def of(cls, text: str, language: str = "en") -> "ComparableText":
        """Without case, punctuation or noise marks. Hyphens part words; apostrophes stay unless they quote."""
        text = re.sub(NOISE_MARK, " ", text) if re.search(r"[\[{<+♪♫]", text) else text
        if "'" in (text := text.replace("’", "'").replace("‘", "'")):
            text = re.sub(r"(?<![\w'])'(\w(?:[^']|(?<=\w)'(?=\w)){0,500})'(?!\w)", r"\1", text)
        words = _plain_words(text)
        if not may_vary(text, words) or not re.match(r"(?i)eng?(?![a-z])", language):
            return cls(words)
        found, tokens = cls([]), spoken_tokens(text)
        written = ["", *(token.written for token in tokens), ""]
        for before, token, after in zip(written, tokens, written[2:], strict=False):
            start, plain = len(found.words), _plain_words(token.written)
            if not is_suspect(token.written) and not is_suspect(before):
                found.words += plain
                continue
            is_plain = token.spoken == tuple(word.strip("'") for word in plain) or not token.spoken
            found.words += plain if is_plain else map(str.casefold, token.spoken)
            if token.spoken and (not is_plain or len(readings(token, before, after)) > 1):
                found.tokens[start] = token, before, after, len(found.words)
        return found

    def matches(self, place: _Place, stop: int) -> Iterator[tuple[str, _Place]]:
        """Each word that may come next, and the place after it."""
        at, rest = place
        if rest:
            yield rest[0], (at, rest[1:])
        elif at < stop:
            yield self.words[at], (at + 1, ())
            if at in self.tokens:
                token, before, after, end = self.tokens[at]
                for way in [*readings(token, before, after)[1:], tuple(_plain_words(token.written))]:
                    yield from ((word, (end, way[1:])) for word in way[:1])


def comparable_words(text: str, language: str = "en") -> list[str]:
    return ComparableText.of(text, language).words


def in_closest_readings(right: ComparableText, found: ComparableText) -> tuple[list[str], list[str]]:
    """The words of both, in the readings with the fewest errors. Another reading counts only if all of it matches."""
    if right.words == found.words or not (right.tokens or found.tokens):
        return right.words, found.words
    chosen: tuple[list[str], list[str]] = [], []
    for starts, stops in pairwise(_anchors(right, found)):
        usual = right.words[starts[0] : stops[0]], found.words[starts[1] : stops[1]]
        varies = any(
            at in side.tokens for side, *ends in zip((right, found), starts, stops, strict=True) for at in range(*ends)
        )
        words = (varies and usual[0] != usual[1] and _searched(right, found, starts, stops)) or usual
        chosen[0].extend(words[0])
        chosen[1].extend(words[1])
    return chosen


def _plain_words(text: str) -> list[str]:
    if text.isascii():
        text = text.lower().translate(_ASCII_MARKS)
    else:
        text = re.sub(r"[^\w\s']", lambda mark: _unless_mark(mark[0]), unicodedata.normalize("NFKC", text).casefold())
    return [word for word in text.split() if word.strip("'")] if "'" in text else text.split()


def _anchors(right: ComparableText, found: ComparableText) -> Iterator[tuple[int, int]]:
    from rapidfuzz.distance import Levenshtein

    ours, theirs = (
        {at for start, (*_, end) in side.tokens.items() for at in range(start, end)} for side in (right, found)
    )
    yield 0, 0
    for first, second, size in Levenshtein.opcodes(right.words, found.words).as_matching_blocks():
        pairs = ((first + step, second + step) for step in range(size))
        for is_plain, group in groupby(pairs, lambda pair: pair[0] not in ours and pair[1] not in theirs):
            if is_plain and len(run := list(group)) >= _ANCHOR:
                yield from (run[_ANCHOR // 2], run[-_ANCHOR // 2])
    yield len(right.words), len(found.words)


def _searched(
    right: ComparableText, found: ComparableText, starts: tuple[int, int], stops: tuple[int, int]
) -> tuple[list[str], list[str]] | None:
    """A breadth-first search over pairs of places, in which a match is free and an error costs one."""
    first: _State = ((starts[0], ()), (starts[1], ()))
    last: _State = ((stops[0], ()), (stops[1], ()))
    came_from: dict[_State, tuple[_State, str, str]] = {}
    queue = deque([(first, (first, "", ""))])
    while last not in came_from:
        state, step = queue.popleft()
        if state in came_from:
            continue
        if len(came_from) > _MOST_STATES:
            return None
        came_from[state] = step
        (at, rest), (other_at, other_rest) = state
        if not rest and not other_rest:
            ours = [(at + 1, right.words[at])] if at < stops[0] else []
            theirs = [(other_at + 1, found.words[other_at])] if other_at < stops[1] else []
            for end, word in [*ours, (at, "")]:
                for other_end, other in [*theirs, (other_at, "")]:
                    queue.append((((end, ()), (other_end, ())), (state, word, other)))
        others = list(found.matches(state[1], stops[1]))
        for word, place in reversed(list(right.matches(state[0], stops[0]))):
            queue.extendleft(
                ((place, after), (state, word, word)) for other, after in reversed(others) if other == word
            )
    steps = []
    while last != first:
        last, *words = came_from[last]
        steps.append(words)
    return [word for word, _ in reversed(steps) if word], [word for _, word in reversed(steps) if word]
