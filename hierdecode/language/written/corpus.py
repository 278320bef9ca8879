"""Cased and punctuated text as words, each with the cases and the marks that the text allows it."""

import re
import struct
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from hierdecode.language.written.crf import CAPITAL, COMMA, FULL_STOP, LOWER, NO_MARK, QUESTION_MARK, SPECIAL
from hierdecode.text.normalise import spoken_words
from hierdecode.text.sentences import CLOSERS, SENTENCE_MARKS, Ending, ending, is_abbreviation

# Labels are sets, a bit for each: a dash may stand for several marks, and a sentence's first capital says little.
ANY = 15
STOPS = 1 << FULL_STOP | 1 << QUESTION_MARK
_GLYPHS = {COMMA: ",，、،", FULL_STOP: ".。।۔։።", QUESTION_MARK: "?？؟"}
_NO_WORD = -1  # a record of bare punctuation, which belongs to the word before
_RECORD = np.dtype([("word", "<i4"), ("form", "<i4"), ("case", "u1"), ("marks", "u1")])
_CUT_AT_STOP = 0.5  # recordings hold a sentence or a few, whatever the length of a paragraph


@dataclass(frozen=True, eq=False)
class CasedText:
    words: list[str]  # distinct, in lower case
    forms: list[str]  # distinct, as written
    word_ids: np.ndarray
    form_ids: np.ndarray
    cases: np.ndarray
    marks: np.ndarray
    line_ends: np.ndarray
    glyphs: tuple[str, ...]  # the text's own comma, full stop and question mark, and what opens a question

    @classmethod
    def read(cls, lines: Iterable[str], language: str | None) -> "CasedText":
        """A line in one case teaches no capitals, and one that ends without a stop teaches no marks."""
        chunks, data, notes = _Chunks(language), bytearray(), []
        for line in lines:
            is_cased = line != line.lower() and line != line.upper()
            is_punctuated = line.rstrip(f"{CLOSERS}“« \t")[-1:] in tuple(SENTENCE_MARKS)
            if is_cased or is_punctuated:
                data += b"".join(map(chunks.__getitem__, line.split()))
                notes.append((len(data) // _RECORD.itemsize, is_cased, is_punctuated))
        ends, cased, punctuated = np.array(notes, int).reshape(-1, 3).T
        records = np.frombuffer(data, _RECORD)
        is_word = records["word"] != _NO_WORD
        bare = np.flatnonzero(~is_word[1:]) + 1
        bare = bare[~np.isin(bare, ends)]  # but for a dash that opens a line
        records["marks"][bare - 1] = records["marks"][bare]
        ends = ends - np.searchsorted(np.flatnonzero(~is_word), ends)
        records, lengths = records[is_word], np.diff(ends, prepend=0)
        ends = ends[lengths > 0]
        cases, marks = 1 << records["case"], records["marks"].copy()
        marks[ends - 1] = np.where(marks[ends - 1] & STOPS, marks[ends - 1] & STOPS, STOPS)
        cases[np.roll(marks & STOPS > 0, 1) & (cases == 1 << CAPITAL)] |= 1 << LOWER
        cases[np.repeat(cased == 0, lengths)] = ANY
        marks[np.repeat(punctuated == 0, lengths)] = ANY
        word_ids, form_ids = records["word"].copy(), records["form"].copy()
        return cls(list(chunks.words), list(chunks.forms), word_ids, form_ids, cases, marks, ends, _glyphs(chunks))

    def passages(self, chance: np.random.Generator) -> Iterator[slice]:
        """Runs of whole sentences that cover the text, in random order."""
        stops = np.flatnonzero(self.marks | STOPS == STOPS) + 1
        edges = np.union1d(stops[chance.random(len(stops)) < _CUT_AT_STOP], [0, *self.line_ends])
        order = chance.permutation(len(edges) - 1)
        return map(slice, edges[order].tolist(), edges[order + 1].tolist())


class _Chunks(dict[str, bytes]):
    """The records of each run of characters between spaces, worked out when it is first met."""

    def __init__(self, language: str | None):
        self.language = language
        self.words: dict[str, int] = {}
        self.forms: dict[str, int] = {}

    def __missing__(self, chunk: str) -> bytes:
        forms, marks = _forms(chunk, self.language), _marks(chunk)
        records = [struct.pack("<iiBB", _NO_WORD, 0, 0, marks)] if marks != 1 << NO_MARK and not forms else []
        for count, (word, form) in enumerate(forms, 1):
            ids = self.words.setdefault(word, len(self.words)), self.forms.setdefault(form, len(self.forms))
            inner = ANY if "—" in chunk or "--" in chunk else 1 << NO_MARK
            records.append(struct.pack("<iiBB", *ids, case_of(form), marks if count == len(forms) else inner))
        return self.setdefault(chunk, b"".join(records))


def case_of(form: str) -> int:
    return LOWER if form == form.lower() else CAPITAL if form[1:] == form[1:].lower() else SPECIAL


def _forms(chunk: str, language: str | None) -> list[tuple[str, str]]:
    """The chunk's words as they are decoded, and as written. Numbers stay in digits, as they are when marks are set."""
    if number := re.fullmatch(r"[^\w$£€]*([$£€]?\d(?:[\d.,:]*\d)?(?:%|st|nd|rd|th|s)?)\W*", chunk):
        return [(number[1], number[1])]
    chunk = chunk.replace("’", "'")
    forms, lowered, at = [], chunk.lower(), 0
    for word in spoken_words(chunk, language):
        if len(lowered) == len(chunk) and (start := lowered.find(word, at)) >= 0:
            at = start + len(word)
            forms.append((word, chunk[start:at]))
        else:  # as in "Mr."
            forms.append((word, word if chunk == lowered or forms else word.capitalize()))
    return forms


def _marks(chunk: str) -> int:
    tail = chunk[len(re.sub(r"[\W_]+$", "", chunk)) :]
    if not tail:
        return 1 << NO_MARK
    if any(glyph in tail for glyph in _GLYPHS[QUESTION_MARK]):
        return 1 << QUESTION_MARK
    if any(glyph in tail for glyph in _GLYPHS[COMMA]):
        return 1 << COMMA
    if ".." in tail or any(glyph in tail for glyph in "…—–-"):
        return ANY
    if ending(chunk) != Ending.NO:
        return 1 << FULL_STOP | is_abbreviation(chunk) << NO_MARK
    if ";" in tail or ":" in tail:
        return 1 << COMMA | 1 << FULL_STOP
    return 1 << NO_MARK


def _glyphs(chunks: Iterable[str]) -> tuple[str, ...]:
    counts = Counter("".join(chunks))
    opener = "¿" if 4 * counts["¿"] > counts["?"] else ""
    return (*(max(glyphs, key=counts.__getitem__) for glyphs in _GLYPHS.values()), opener)
