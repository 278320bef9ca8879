"""Cuts text into items (sentences or lines), each a sequence of chunks: the runs of characters between spaces."""

import unicodedata
from array import array
from collections.abc import Iterable

import numpy as np

from hierdecode.io.errors import HierdecodeError
from hierdecode.markov.sequences import END, END_ID, Sequences, new_numbering, numbered
from hierdecode.text.sentences import Ending, continuation, ending, split_unspaced

SPLITS = ("auto", "sentences", "lines")
_LINE_BREAK = "\0"
_NARROWEST_WRAP = 50  # characters; verse is narrower


def split_items(line_batches: Iterable[list[str]], split: str = "auto") -> Sequences:
    """`lines` takes a line whole; `sentences` joins a paragraph's lines; `auto` joins them only if they are wrapped."""
    if split not in SPLITS:
        raise HierdecodeError(f"cannot split text by {split!r}; choose one of {', '.join(SPLITS)}")
    lines = _chunks_by_line(line_batches)
    if split == "lines":
        return lines.without_empty()
    lines = lines.split(split_unspaced)
    if split == "sentences" or _is_wrapped(lines):
        lines = Sequences(lines.symbols, lines.ids[~_inner_breaks(lines)])
    ends = np.flatnonzero(lines.each(ending) > np.roll(lines.each(continuation), -1))
    return Sequences(lines.symbols, np.insert(lines.ids, ends + 1, END_ID)).without_empty()


def _chunks_by_line(line_batches: Iterable[list[str]]) -> Sequences:
    numbering = new_numbering()
    numbering[_LINE_BREAK] = numbering.pop(END)
    ids = array("i")
    for lines in line_batches:
        text = f" {_LINE_BREAK} ".join([*lines, ""])
        ids.frombytes(numbered(unicodedata.normalize("NFC", text).split(), numbering).tobytes())
    return Sequences([END if symbol == _LINE_BREAK else symbol for symbol in numbering], np.frombuffer(ids, np.int32))


def _lower_case_follows(text: Sequences) -> np.ndarray:
    return np.roll(text.each(lambda chunk: chunk[0].islower()), -1).astype(bool)


def _inner_breaks(lines: Sequences) -> np.ndarray:
    """The line breaks that have text on both sides."""
    breaks = lines.ids == END_ID
    return breaks & ~np.hstack([True, breaks])[:-1] & ~np.hstack([breaks, True])[1:]


def _is_wrapped(lines: Sequences) -> bool:
    """Whether this is punctuated prose whose lines break in mid-sentence, as shown by their case or even width."""
    breaks, ends = _inner_breaks(lines), lines.each(ending) > Ending.NO
    unfinished = breaks & ~np.roll(ends, 1)
    if not unfinished.any() or unfinished.sum() < 0.3 * breaks.sum() or ends.sum() < 0.1 * unfinished.sum():
        return False
    lower_follows = _lower_case_follows(lines)
    before_sentences = (ends | (breaks & ~unfinished)) & np.roll(lines.ids != END_ID, -1)
    sentences_in_lower_case = np.hstack([lower_follows[before_sentences], lower_follows[-1]]).mean()
    if lower_follows[unfinished].mean() - sentences_in_lower_case > 0.4:
        return True
    line_ends = np.flatnonzero(lines.ids == END_ID)
    widths = np.diff(np.cumsum(lines.each(lambda chunk: len(chunk) + 1))[line_ends], prepend=0)
    narrow, wide = np.percentile(widths[unfinished[line_ends]], [20, 90])
    return bool(narrow >= max(_NARROWEST_WRAP, 0.8 * wide))
