"""The written form of text that another recogniser wrote. All but its words stays as it is, where it is."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from hierdecode.language.written.crf import COMMA, FULL_STOP, NO_MARK
from hierdecode.language.written.spellings import Spellings
from hierdecode.language.written.writer import PAUSE_BETWEEN_NUMBERS, Writer
from hierdecode.text.sentences import SENTENCE_MARKS, is_abbreviation
from hierdecode.text.words import NOISE_MARK, split_punctuation

_HIDDEN = "\0"  # stands for each character of markup
_CHUNK = r"(?:[^\s-]|(?<![^\W\d_])-|-(?![^\W\d_]))+"  # a hyphen between letters parts two
_LAST_MARK = rf"(.+?)([,，、،{SENTENCE_MARKS}]?)"
_WORDS_PER_STOP = 50  # a text with a stop in so many words has its own punctuation


class _Word(NamedTuple):
    text: str  # without markup
    start: int
    stop: int
    end: int  # of any sign that follows, as in "5%"


def write_passage(
    writer: Writer,
    lines: Sequence[str],
    spellings: Spellings | None = None,
    pauses: Sequence[float | None] | None = None,
    markup: str = "(?!)",
) -> list[str]:
    """Sentences may run across the lines. `pauses` are the seconds after each; `markup` matches what is not shown."""
    source = "\n".join(lines)
    shown = "\n".join(re.sub(markup, lambda tag: _HIDDEN * len(tag[0]), line) for line in lines)
    if not (words := list(_words(shown))):
        return list(lines)
    gaps = [shown[word.stop : following.start] for word, following in pairwise(words)] + [
        f"{shown[words[-1].stop :]}\n"
    ]
    own_marks = list(map(_mark, gaps))
    marks = [*own_marks[:-1], own_marks[-1] and FULL_STOP]
    if own_marks[-1] == FULL_STOP or _WORDS_PER_STOP * own_marks.count(FULL_STOP) >= len(words):
        marks[:-1] = [mark or NO_MARK for mark in marks[:-1]]
    line_of = list(accumulate((gap.count("\n") for gap in gaps), initial=shown.count("\n", 0, words[0].start)))
    after = [pauses[line] if pauses and following > line else None for line, following in pairwise(line_of)]
    barriers = list(accumulate(map(_is_barrier, gaps, after), initial=0))
    line_ends = list(accumulate(("\n" in gap for gap in gaps), initial=0))

    def may_join(start: int, stop: int) -> bool:
        """A token stands where its first word did, and must leave no line empty."""
        return barriers[start] == barriers[stop - 1] and line_ends[stop] - line_ends[start] < 2

    texts = [word.text for word in words]
    has_case = not " ".join(texts).isupper() and (len(texts) < 3 or any(text[0].islower() for text in texts))
    keys = [unicodedata.normalize("NFC", text).replace("İ", "i").lower().replace("’", "'") for text in texts]
    parts, done = list[str](), 0
    for start, stop, token in writer.write(keys, after, spellings, marks, may_join):
        first, last = words[start], words[stop - 1]
        body, mark = (token, "") if token.lower() == keys[start] else re.findall(f"{_LAST_MARK}$", token)[0]
        own = slice(first.start, last.stop)
        if stop - start == 1 and body.replace("İ", "i").lower() == keys[start]:
            keeps_case = has_case and first.text != first.text.lower()
            body, kept = source[own] if keeps_case else _in_case_of(body, source[own], shown[own]), ""
        else:
            kept = "".join(sign for sign, seen in zip(source[own], shown[own], strict=True) if seen in (_HIDDEN, "\n"))
        parts += source[done : first.start], body, source[last.stop : last.end], mark * (not own_marks[stop - 1]), kept
        done = last.end + ("\n" in kept and source.startswith(" ", last.end))
    return "".join([*parts, source[done:]]).split("\n")


def _words(shown: str) -> Iterator[_Word]:
    said = re.sub(NOISE_MARK, lambda noise: " " * len(noise[0]), shown)
    for chunk in re.finditer(_CHUNK, said):
        lead, text, trail = split_punctuation(chunk[0])
        if text.strip("'"):
            text += "." * (trail.startswith(".") and is_abbreviation(f"{text}."))
            start, end = chunk.start() + len(lead), chunk.start() + len(chunk[0].rstrip(_HIDDEN))
            yield _Word(text.replace(_HIDDEN, ""), start, start + len(text), end)


def _mark(gap: str) -> int | None:
    """What the text has between two words; None leaves it to the model."""
    if re.search(f"[{SENTENCE_MARKS}]", gap := re.sub(NOISE_MARK, " ", gap)):
        return FULL_STOP
    return (
        COMMA
        if re.search("[,;:—–，、،]|--", gap)
        else NO_MARK
        if gap == "-" or gap.strip(f" {_HIDDEN}") == "&"
        else None
    )


def _is_barrier(gap: str, pause: float | None) -> bool:
    """Whether one token across it would lose or pass over something: a sign, a noise, another speaker's dash."""
    return (gap != "-" and bool(gap.replace(_HIDDEN, "").strip())) or (pause or 0) >= PAUSE_BETWEEN_NUMBERS


def _in_case_of(written: str, source: str, shown: str) -> str:
    """The word with any markup inside it, and its own kind of accents and apostrophes."""
    written = written if unicodedata.is_normalized("NFC", shown) else unicodedata.normalize("NFD", written)
    if len(written) != len(shown) - shown.count(_HIDDEN):
        return written
    letters = iter(written.replace("'", "’") if "’" in shown else written)
    return "".join(sign if seen == _HIDDEN else next(letters) for sign, seen in zip(source, shown, strict=True))
