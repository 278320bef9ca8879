"""Where sentences end. A chunk is a run of characters between spaces."""

import re
from enum import IntEnum
from functools import lru_cache

from hierdecode.text.normalise import ABBREVIATIONS

SENTENCE_MARKS = ".!?…。！？؟।॥۔։።"
CLOSERS = "\"'”’»)]」』）"
_CLOSERS_AND_EMPHASIS = f"{CLOSERS}_“«"  # German closes with the marks that others open with
_OPENERS = "\"'“„‘«([_"
_MAY_BE_LAST = {"etc", "jr", "sr", "esq", "ave", "dept", "inc", "ltd", "co", "corp", "blvd", "ph.d"}
_NEVER_LAST = (ABBREVIATIONS - _MAY_BE_LAST) | {"e.g", "i.e", "cf", "sen"}
_BEFORE_NUMBERS = {
    "no", "nr", "p", "pp", "fig", "vol", "jan", "feb", "mar", "apr", "aug", "sep", "sept", "oct", "nov", "dec",
}  # fmt: skip
_DOTTED_LETTERS = re.compile(r"(?:[a-z]\.)+[a-z]")
_UNSPACED_SENTENCE = re.compile(rf"[^。！？]*[。！？]+[{re.escape(CLOSERS)}]*|.+")


class Ending(IntEnum):
    """How firmly a chunk ends its sentence. It does so if this is above the next chunk's `continuation`."""

    NO = 0
    UNLESS_LOWER_CASE_OR_NUMBER_FOLLOWS = 1
    UNLESS_NUMBER_FOLLOWS = 2
    YES = 3


def split_sentences(paragraph: str) -> list[str]:
    """The sentences, with one space between their chunks."""
    chunks = paragraph.split()
    if "。" in paragraph or "！" in paragraph or "？" in paragraph:
        chunks = [part for chunk in chunks for part in split_unspaced(chunk)]
    sentences, start = [], 0
    for stop, firmness in enumerate(map(ending, chunks[:-1]), 1):
        if firmness and firmness > continuation(chunks[stop]):
            sentences.append(" ".join(chunks[start:stop]))
            start = stop
    return [*sentences, " ".join(chunks[start:])] if chunks else []


def split_unspaced(chunk: str) -> list[str]:
    """Chinese and Japanese put no space after a sentence."""
    return [chunk] if chunk.isascii() else _UNSPACED_SENTENCE.findall(chunk)


@lru_cache(maxsize=1 << 19)
def ending(chunk: str) -> Ending:
    bare = chunk.rstrip(_CLOSERS_AND_EMPHASIS)
    if not bare or bare[-1] not in SENTENCE_MARKS or _is_never_last(chunk):
        return Ending.NO
    if bare != chunk or bare.endswith(("..", "…")) or is_abbreviation(chunk):
        return Ending.UNLESS_LOWER_CASE_OR_NUMBER_FOLLOWS
    return Ending.UNLESS_NUMBER_FOLLOWS if _before_stop(chunk).lower() in _BEFORE_NUMBERS else Ending.YES


def continuation(chunk: str) -> Ending:
    """The firmest ending that this chunk overrules."""
    if chunk[0].isdigit():
        return Ending.UNLESS_NUMBER_FOLLOWS
    return Ending.UNLESS_LOWER_CASE_OR_NUMBER_FOLLOWS if chunk[0].islower() else Ending.NO


def is_abbreviation(chunk: str) -> bool:
    """Whether the final full stop belongs to the word."""
    word = _before_stop(chunk).lower()
    return _is_never_last(chunk) or word in _MAY_BE_LAST or bool(_DOTTED_LETTERS.fullmatch(word))


def _is_never_last(chunk: str) -> bool:
    """A title, such as Dr., or an initial."""
    word = _before_stop(chunk)
    return word.lower() in _NEVER_LAST or (len(word) == 1 and word.isupper() and word != "I")


def _before_stop(chunk: str) -> str:
    """The word before a final full stop; empty if there is none."""
    return chunk[:-1].rpartition("—")[2].rpartition("--")[2].lstrip(_OPENERS) if chunk.endswith(".") else ""
