"""Timed words as subtitles: cues of at most two lines, broken at sentence ends and pauses."""

from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise

import numpy as np

from hierdecode.alignment.results import NOT_SPOKEN, AlignedWord, Alignment
from hierdecode.alignment.retiming import SHORTEST_SECONDS, readable
from hierdecode.export.textgrid import Interval
from hierdecode.text.sentences import CLOSERS, continuation, ending

_LINE_CHARACTERS = 42
_LONGEST_SECONDS = 7.0
_MOST_UNSPOKEN = 12  # words in a row that are still shown with their sentence
_LONG_PAUSE = 1.0
_CLAUSE_PAUSE = 0.25  # what a comma counts for
_BALANCE = 0.3  # seconds of pause that are worth a break at the very edge, not the middle


def cues(*lines: Sequence[Interval]) -> list[Interval]:
    """Each line of words starts a cue."""
    groups = [group for line in lines for sentence in _sentences(line) for group in _fitted(sentence)]
    found = sorted(Interval(group[0].start, group[-1].end, "\n".join(_lines(group))) for group in groups)
    return [Interval(*readable(cue[:2], after.start), cue.text) for cue, after in pairwise(found)] + found[-1:]


def shown_lines(alignment: Alignment) -> list[list[Interval]]:
    """A transcript's lines, without the sentences of which nothing was spoken.

    A line that has no time of its own, such as a bracketed sound, is shown in the pause after the line before. If
    there is none, or it is a speaker's label, it joins the next line.
    """
    lines = [list(_shown(list(words))) for _, words in groupby(alignment.words, lambda word: word.line)]
    shown: list[list[Interval]] = []
    waiting: list[Interval] = []
    for line in lines:
        if starts := [word.start for word in line if word.end > word.start]:
            since = shown[-1][-1].end if shown else 0.0
            if waiting and starts[0] - since >= SHORTEST_SECONDS and not waiting[-1].text.endswith(":"):
                shown.append([Interval(since, since + SHORTEST_SECONDS, word.text) for word in waiting])
                waiting = []
            shown.append(waiting + line)
            waiting = []
        else:
            waiting += line
    return [*shown[:-1], shown[-1] + waiting] if shown else []


def _shown(words: Sequence[AlignedWord]) -> Iterator[Interval]:
    first = 0
    for last in range(1, len(words) + 1):
        if last == len(words) or _ends_sentence(words[last - 1].text, words[last].text):
            sentence, first = words[first:last], last
            if {word.doubt for word in sentence if word.spoken} != {NOT_SPOKEN}:
                for doubt, run in groupby(sentence, lambda word: word.doubt):
                    kept = [Interval(word.start, word.end, word.text) for word in run]
                    yield from kept if doubt != NOT_SPOKEN or len(kept) <= _MOST_UNSPOKEN else ()


def _sentences(words: Sequence[Interval]) -> Iterator[list[Interval]]:
    """Words with no length go with the sentence that they are in, or else with the one before."""
    timed = [at for at, word in enumerate(words) if word.end > word.start]
    firsts = [0]
    for before, after in pairwise(timed):
        ends = [at for at in range(before + 1, after + 1) if _ends_sentence(words[at - 1].text, words[at].text)]
        if ends or words[after].start - words[before].end >= _LONG_PAUSE:
            firsts.append(ends[-1] if ends else after)
    for first, last in pairwise([*firsts, len(words)] if timed else []):
        start = next(word.start for word in words[first:last] if word.end > word.start)
        yield [word._replace(start=max(word.start, start), end=max(word.end, start)) for word in words[first:last]]


def _ends_sentence(text: str, following: str) -> bool:
    return ending(text) > continuation(following)


def _fitted(words: Sequence[Interval]) -> Iterator[Sequence[Interval]]:
    """Split at the best breaks until each part fits a cue, as far as each part can keep some length."""
    if len(words) == 1 or (words[-1].end - words[0].start <= _LONGEST_SECONDS and _fits_two_lines(words)):
        yield words
        return

    def merit(at: int) -> float:
        clause = words[at - 1].text.rstrip(CLOSERS).endswith((",", ";", ":", "—", "–"))
        if words[0].start == words[at - 1].end or words[at].start == words[-1].end:
            return -np.inf
        return words[at].start - words[at - 1].end + _CLAUSE_PAUSE * clause - _BALANCE * abs(2 * at / len(words) - 1)

    margin = max(len(words) // 6, 1)
    at = max(range(1, len(words)), key=lambda at: merit(at) - _LONGEST_SECONDS * (min(at, len(words) - at) < margin))
    if merit(at) == -np.inf:
        yield words
        return
    yield from _fitted(words[:at])
    yield from _fitted(words[at:])


def _fits_two_lines(words: Sequence[Interval]) -> bool:
    return len(words) <= _LINE_CHARACTERS and max(map(len, _lines(words))) <= _LINE_CHARACTERS


def _lines(words: Sequence[Interval]) -> tuple[str, ...]:
    texts = [word.text for word in words]
    if len(texts) == 1 or len(" ".join(texts)) <= _LINE_CHARACTERS:
        return (" ".join(texts),)
    ways = ((" ".join(texts[:at]), " ".join(texts[at:])) for at in range(1, len(texts)))
    return min(ways, key=lambda lines: max(map(len, lines)))
