"""Cuts text into items (sentences or lines), each a sequence of chunks: the runs of characters between spaces."""

import re
import unicodedata
from array import array
from collections.abc import Iterable
from enum import IntEnum

import numpy as np

from hierdecode.io.errors import HierdecodeError
from hierdecode.markov.sequences import END, END_ID, Sequences, new_numbering, numbered
from hierdecode.text.normalise import ABBREVIATIONS

SPLITS = ("auto", "sentences", "lines")
SENTENCE_MARKS = ".!?…。！？؟।॥۔։።"
CLOSERS = "\"'”’»)]」』）"
_MAY_BE_LAST = {"etc", "jr", "sr", "esq", "ave", "dept", "inc", "ltd", "co", "corp", "blvd", "ph.d"}
_NEVER_LAST = (ABBREVIATIONS - _MAY_BE_LAST) | {"e.g", "i.e", "cf", "sen"}
_DOTTED_LETTERS = re.compile(r"(?:[a-z]\.)+[a-z]")
_OPENERS = "\"'“‘«(["
_UNSPACED_SENTENCE = re.compile(rf"[^。！？]*[。！？]+[{re.escape(CLOSERS)}]*|.+")
_LINE_BREAK = "\0"
_NARROWEST_WRAP = 50  # characters; verse is narrower


class _Ending(IntEnum):
    NO = 0
    UNLESS_LOWER_CASE_FOLLOWS = 1
    YES = 2


def is_abbreviation(chunk: str) -> bool:
    """Whether the final full stop belongs to the word."""
    if not chunk.endswith("."):
        return False
    word = chunk[:-1].lstrip(_OPENERS).lower()
    return _is_never_last(chunk) or word in _MAY_BE_LAST or bool(_DOTTED_LETTERS.fullmatch(word))


def split_items(line_batches: Iterable[list[str]], split: str = "auto") -> Sequences:
    """`lines` takes a line whole; `sentences` joins a paragraph's lines; `auto` joins them only if they are wrapped."""
    if split not in SPLITS:
        raise HierdecodeError(f"cannot split text by {split!r}; choose one of {', '.join(SPLITS)}")
    lines = _chunks_by_line(line_batches)
    if split == "lines":
        return lines.without_empty()
    lines = lines.split(lambda chunk: [chunk] if chunk.isascii() else _UNSPACED_SENTENCE.findall(chunk))
    if split == "sentences" or _is_wrapped(lines):
        lines = Sequences(lines.symbols, lines.ids[~_inner_breaks(lines)])
    ends = np.flatnonzero(_sentence_ends(lines))
    return Sequences(lines.symbols, np.insert(lines.ids, ends + 1, END_ID)).without_empty()


def _chunks_by_line(line_batches: Iterable[list[str]]) -> Sequences:
    numbering = new_numbering()
    numbering[_LINE_BREAK] = numbering.pop(END)
    ids = array("i")
    for lines in line_batches:
        text = f" {_LINE_BREAK} ".join([*lines, ""])
        ids.frombytes(numbered(unicodedata.normalize("NFC", text).split(), numbering).tobytes())
    return Sequences([END if symbol == _LINE_BREAK else symbol for symbol in numbering], np.frombuffer(ids, np.int32))


def _is_never_last(chunk: str) -> bool:
    """A title, such as Dr., or an initial."""
    word = chunk[:-1].lstrip(_OPENERS)
    return chunk[-1] == "." and (word.lower() in _NEVER_LAST or (len(word) == 1 and word.isupper() and word != "I"))


def _ending(chunk: str) -> _Ending:
    bare = chunk.rstrip(CLOSERS)
    if not bare or bare[-1] not in SENTENCE_MARKS or _is_never_last(chunk):
        return _Ending.NO
    doubtful = bare != chunk or bare.endswith(("..", "…")) or is_abbreviation(chunk)
    return _Ending.UNLESS_LOWER_CASE_FOLLOWS if doubtful else _Ending.YES


def _lower_case_follows(text: Sequences) -> np.ndarray:
    return np.roll(text.each(lambda chunk: chunk[0].islower()), -1).astype(bool)


def _sentence_ends(text: Sequences) -> np.ndarray:
    ending = text.each(_ending)
    return (ending == _Ending.YES) | ((ending == _Ending.UNLESS_LOWER_CASE_FOLLOWS) & ~_lower_case_follows(text))


def _inner_breaks(lines: Sequences) -> np.ndarray:
    """The line breaks that have text on both sides."""
    breaks = lines.ids == END_ID
    return breaks & ~np.append(True, breaks)[:-1] & ~np.append(breaks, True)[1:]


def _is_wrapped(lines: Sequences) -> bool:
    """Whether this is punctuated prose whose lines break in mid-sentence, as shown by their case or even width."""
    breaks, ends = _inner_breaks(lines), lines.each(_ending) > _Ending.NO
    unfinished = breaks & ~np.roll(ends, 1)
    if not unfinished.any() or unfinished.sum() < 0.3 * breaks.sum() or ends.sum() < 0.1 * unfinished.sum():
        return False
    lower_follows = _lower_case_follows(lines)
    before_sentences = (ends | (breaks & ~unfinished)) & np.roll(lines.ids != END_ID, -1)
    sentences_in_lower_case = np.append(lower_follows[before_sentences], lower_follows[-1]).mean()
    if lower_follows[unfinished].mean() - sentences_in_lower_case > 0.4:
        return True
    line_ends = np.flatnonzero(lines.ids == END_ID)
    widths = np.diff(np.cumsum(lines.each(lambda chunk: len(chunk) + 1))[line_ends], prepend=0)
    narrow, wide = np.percentile(widths[unfinished[line_ends]], [20, 90])
    return bool(narrow >= max(_NARROWEST_WRAP, 0.8 * wide))
