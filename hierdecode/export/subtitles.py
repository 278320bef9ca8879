"""Timed words as subtitles: cues of at most two lines, broken at sentence ends and pauses."""

from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise

import numpy as np

from hierdecode.alignment.results import NOT_SPOKEN, AlignedWord, Alignment
from hierdecode.alignment.subtitle_files import Cue, clock, srt_text, vtt_text
from hierdecode.export.textgrid import Interval
from hierdecode.text.sentences import CLOSERS, continuation, ending

_LINE_CHARACTERS = 42
_LONGEST_SECONDS = 7.0
_SHORTEST_SECONDS = 1.0  # on screen, where the next cue leaves room
_FLASH_SECONDS = 0.3  # too short to read: such a cue overlaps the next
_MOST_UNSPOKEN = 12  # words in a row that are still shown with their sentence
_LONG_PAUSE = 1.0
_CLAUSE_PAUSE = 0.25  # what a comma counts for
_BALANCE = 0.3  # seconds of pause that are worth a break at the very edge, not the middle


def subtitles(output_format: str, found: Sequence[Interval]) -> str:
    """Cues as SRT or WebVTT."""
    if output_format == "srt":
        return "".join(
            f"{number}\n{clock(start, ',')} --> {clock(end, ',')}\n{srt_text(text)}\n\n"
            for number, (start, end, text) in enumerate(found, 1)
        )
    return "WEBVTT\n\n" + "".join(
        f"{clock(start, '.')} --> {clock(end, '.')}\n{vtt_text(text)}\n\n" for start, end, text in found
    )


def cues(*lines: Sequence[Interval]) -> list[Interval]:
    """Each line of words starts a cue."""
    groups = [group for line in lines for sentence in _sentences(line) for group in _fitted(sentence)]
    found = sorted(Interval(group[0].start, group[-1].end, "\n".join(_lines(group))) for group in groups)
    spans = _readable([cue[:2] for cue in found])
    return [Interval(*span, cue.text) for span, cue in zip(spans, found, strict=True)]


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
            if waiting and starts[0] - since >= _SHORTEST_SECONDS and not waiting[-1].text.endswith(":"):
                shown.append([Interval(since, since + _SHORTEST_SECONDS, word.text) for word in waiting])
                waiting = []
            shown.append(waiting + line)
            waiting = []
        else:
            waiting += line
    return [*shown[:-1], shown[-1] + waiting] if shown else []


def cue_times(alignment: Alignment, old: Sequence[Cue]) -> list[tuple[float, float]]:
    """New times for the cues that were the transcript. One of which nothing was heard moves with its neighbours."""
    timed = groupby((word for word in alignment.words if word.end > word.start), lambda word: word.line)
    heard = {at: _main_span(list(words), old[at].end - old[at].start) for at, words in timed}
    moves = np.array([(at, start - old[at].start) for at, (start, _) in heard.items()] or [(0, 0)])
    spans: list[tuple[float, float]] = []
    for at, (cue, shift) in enumerate(zip(old, np.interp(range(len(old)), *moves.T).tolist(), strict=True)):
        if at not in heard:
            earliest, later = spans[-1][1] if spans else 0.0, moves[moves[:, 0].searchsorted(at) :, 0]
            latest = heard[int(later[0])][0] if len(later) and heard else np.inf
            start = max(min(cue.start + shift, latest - _SHORTEST_SECONDS), min(earliest, latest))
            end = min(start + cue.end - cue.start, latest)
        spans.append(heard.get(at) or (start, end if end - start >= _FLASH_SECONDS else start + _SHORTEST_SECONDS))
    return _readable(spans)


def _main_span(words: Sequence[AlignedWord], old_length: float) -> tuple[float, float]:
    """A word that was found far from the rest of its cue has strayed into other sound."""
    longest = max(old_length, _LONGEST_SECONDS)
    cuts = [at for at in range(1, len(words)) if words[at].start - words[at - 1].end > longest]
    first, last = max(pairwise([0, *cuts, len(words)]), key=lambda run: run[1] - run[0])
    return words[first].start, words[last - 1].end


def _readable(spans: Sequence[tuple[float, float]]) -> list[tuple[float, float]]:
    longer = [(start, max(end, min(start + _SHORTEST_SECONDS, until))) for (start, end), (until, _) in pairwise(spans)]
    return [*longer, *spans[-1:]]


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
