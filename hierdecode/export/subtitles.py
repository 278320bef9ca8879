"""Timed words as subtitles: cues of at most two lines, broken at sentence ends and pauses."""

import html
import re
from collections.abc import Iterator, Sequence

from hierdecode.export.textgrid import Interval
from hierdecode.text.normalise import ABBREVIATIONS

_LINE_CHARACTERS = 42
_LONGEST_SECONDS = 7.0
_SHORTEST_SECONDS = 1.0  # on screen, where the next cue leaves room
_LONG_PAUSE = 1.0
_CLAUSE_PAUSE = 0.25  # what a comma counts for
_BALANCE = 0.3  # seconds of pause that are worth a break at the very edge, not the middle
_CLOSERS = "\"')]»”’"
_WORD_JOINER = "\u2060"


def srt(words: Sequence[Interval]) -> str:
    # SRT has no escapes. An invisible character keeps players from seeing tags, entities, style codes or times.
    def literal(text: str) -> str:
        return re.sub(r"<|\{|\\|--(?=>)|&(?=#?\w+;)", rf"\g<0>{_WORD_JOINER}", text)

    return "".join(
        f"{number}\n{_clock(start, ',')} --> {_clock(end, ',')}\n{literal(text)}\n\n"
        for number, (start, end, text) in enumerate(cues(words), 1)
    )


def vtt(words: Sequence[Interval]) -> str:
    return "WEBVTT\n\n" + "".join(
        f"{_clock(start, '.')} --> {_clock(end, '.')}\n{html.escape(text, quote=False)}\n\n"
        for start, end, text in cues(words)
    )


def cues(words: Sequence[Interval]) -> list[Interval]:
    groups = [group for sentence in _sentences(_heard(words)) for group in _fitted(sentence)]
    found = []
    for group, following in zip(groups, [*groups[1:], None], strict=False):
        start, end = group[0].start, group[-1].end
        if following:
            end = max(end, min(start + _SHORTEST_SECONDS, following[0].start))
        found.append(Interval(start, end, "\n".join(_lines(group))))
    return found


def _heard(words: Sequence[Interval]) -> list[Interval]:
    """Words with no length stay with their sentence, unless none of it was spoken."""
    kept: list[Interval] = []
    first = 0
    for last, word in enumerate(words, 1):
        if _ends_sentence(word.text) or last == len(words):
            sentence, first = words[first:last], last
            spoken = [each for each in sentence if each.end > each.start]
            # Those before the first spoken word take its time, not that of the sentence before.
            kept += (
                each._replace(start=max(each.start, spoken[0].start), end=max(each.end, spoken[0].start))
                for each in sentence
                if spoken
            )
    return kept


def _sentences(words: Sequence[Interval]) -> Iterator[Sequence[Interval]]:
    first = 0
    for last, word in enumerate(words, 1):
        if last == len(words) or _ends_sentence(word.text) or words[last].start - word.end >= _LONG_PAUSE:
            yield words[first:last]
            first = last


def _ends_sentence(text: str) -> bool:
    bare = text.rstrip(_CLOSERS)
    is_short_form = bare[:-1].lower() in ABBREVIATIONS or re.fullmatch(r"(?:[A-HJ-Z]\.)|(?:\w\.){2,}", bare)
    return bare.endswith(("!", "?", "…")) or (bare.endswith(".") and not is_short_form)


def _fitted(words: Sequence[Interval]) -> Iterator[Sequence[Interval]]:
    """Split at the best breaks until each part fits a cue. A part that has no length has no cue."""
    if len(words) == 1 or (words[-1].end - words[0].start <= _LONGEST_SECONDS and _fits_two_lines(words)):
        if words[-1].end > words[0].start:
            yield words
        return

    def merit(at: int) -> float:
        clause = words[at - 1].text.rstrip(_CLOSERS).endswith((",", ";", ":", "—", "–"))
        return words[at].start - words[at - 1].end + _CLAUSE_PAUSE * clause - _BALANCE * abs(2 * at / len(words) - 1)

    margin = max(len(words) // 6, 1)
    at = max(range(margin, len(words) - margin + 1), key=merit)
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


def _clock(seconds: float, decimal_mark: str) -> str:
    whole, milliseconds = divmod(round(seconds * 1000), 1000)
    return f"{whole // 3600:02}:{whole // 60 % 60:02}:{whole % 60:02}{decimal_mark}{milliseconds:03}"
