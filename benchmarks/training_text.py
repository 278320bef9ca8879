"""The text of the shipped language models as arrays of words, cut into utterances."""

import random
import re
import string
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, count
from pathlib import Path

import numpy as np
from measuring import SHARED

from hierdecode.io.files import read_lines
from hierdecode.language.ngram.corpus import Corpus
from hierdecode.language.ragged import offsets_of, spans
from hierdecode.language.vocabulary import Vocabulary
from hierdecode.text.normalise import ENGLISH, Token, spoken_tokens, spoken_words
from hierdecode.text.numbers import FRACTION, MONTHS, SCALES, SHORT_MONTHS, UNITS
from hierdecode.text.roman import LABELS, RULERS, roman_value
from hierdecode.text.sentences import continuation, ending
from hierdecode.text.words import SENTENCE_END, SENTENCE_START, UNKNOWN_WORD, folded

NOTHING, COMMA, DASH, STOP, LINE_END = range(5)  # what follows a word
LONGEST_STOCK_PARAGRAPH = 60  # characters
STOCK_NAMES = {"Tom|Sami|Ziri|Yanni|Fadil": ("He", "him", "his"), "Mary|Layla|Rima|Skura": ("She", "her", "her")}
KEPT_WITH_NAME = 0.02
JOINED_SHARE = 0.3  # "e-mail" is one word if "email" is at least this common beside it


@dataclass(frozen=True)
class Text:
    words: list[str]
    ids: np.ndarray
    after: np.ndarray  # NOTHING, COMMA and so on, for each of `ids`

    @classmethod
    def read(cls, lines: Iterable[str], joins: bool) -> "Text":
        """Each distinct chunk is normalised once, which is several times as quick as a sentence at a time."""
        numbers: dict[str | Token, int] = defaultdict(count().__next__)
        chunks, line_ends = array("i"), array("i")
        in_context: list[tuple[int, int]] = []
        for line in lines:
            chunks.fromlist([*map(numbers.__getitem__, line.split())])
            line_ends.append(len(chunks) - 1)
        ids = np.frombuffer(chunks, np.int32)
        written = [str(chunk) for chunk in numbers]
        for at in _depending_on_neighbours(written, ids):
            window = " ".join(written[chunk] for chunk in ids[at - 1 : at + 2].tolist())
            in_context.append((at, numbers[spoken_tokens(window, ENGLISH)[1]]))
        for at, number in in_context:
            ids[at] = number
        tokens = [Token(key, tuple(spoken_words(key, ENGLISH))) if isinstance(key, str) else key for key in numbers]
        after = np.array([_pause_after(written) for written, _ in tokens], np.uint8)[ids]
        firmness, overruled = (
            np.array([of(t.written) for t in tokens], np.uint8)[ids] for of in (ending, continuation)
        )
        after[firmness > np.roll(overruled, -1)] = STOP
        after[line_ends] = LINE_END
        return _expanded(_joined(tokens, np.bincount(ids)) if joins else [t.spoken for t in tokens], ids, after)

    def respelt(self, spellings: Mapping[str, str]) -> "Text":
        return _expanded([spellings.get(word, word).split() for word in self.words], self.ids, self.after)

    def without(self, sentences: Iterable[Sequence[str]]) -> "Text":
        numbers = {word: number for number, word in enumerate(self.words)}
        unwanted = {np.array([numbers.get(word, -1) for word in words], np.int32).tobytes() for words in sentences}
        stops = np.flatnonzero(self.after >= STOP) + 1
        lengths, data = np.diff(stops, prepend=0), self.ids.tobytes()
        bounds = zip((4 * (stops - lengths)).tolist(), (4 * stops).tolist(), strict=True)
        kept = np.repeat([data[start:stop] not in unwanted for start, stop in bounds], lengths)
        return Text(self.words, self.ids[kept], self.after[kept])

    def utterances(self, vocabulary: Vocabulary, cuts: Sequence[float]) -> Corpus:
        """`cuts` are the chances that an utterance ends at NOTHING, at a COMMA, and so on."""
        chance = np.random.default_rng(0).random(len(self.ids), np.float32)
        ends = np.flatnonzero(chance < np.array(cuts, np.float32)[self.after]) + 1
        numbers = defaultdict(lambda: vocabulary.id_of(UNKNOWN_WORD), zip(vocabulary, count()))
        ids = np.array([numbers[word] for word in self.words], np.int32)[self.ids]
        start, end = numbers[SENTENCE_START], numbers[SENTENCE_END]
        return Corpus(vocabulary, np.roll(np.insert(ids, np.repeat(ends, 2), np.tile([end, start], len(ends))), 1))

    def counts(self) -> Counter[str]:
        return Counter(dict(zip(self.words, np.bincount(self.ids, minlength=len(self.words)).tolist(), strict=True)))


def read_source(source: str, folder: Path) -> Text:
    """The books, or one of the files of modern_text.py. The arrays are kept in that folder for the next run."""
    kept = folder / f"{source}.npz"
    if not kept.exists():
        lines = _book_paragraphs() if source == "books" else read_lines(folder / f"{source}.txt")
        text = Text.read(_without_stock_names(lines) if source == "tatoeba" else lines, joins=source != "books")
        words = np.frombuffer("\n".join(text.words).encode(), np.uint8)
        np.savez(kept, words=words, ids=text.ids, after=text.after)
    with np.load(kept) as arrays:
        return Text(arrays["words"].tobytes().decode().split("\n"), arrays["ids"], arrays["after"])


def _book_paragraphs() -> Iterator[str]:
    seen = set()
    for path in [*sorted((SHARED / "text").glob("books-*.bz2")), SHARED / "text" / "sonnets.txt"]:
        for paragraph in read_lines(path):
            is_index_entry = paragraph.rstrip(".")[-1:].isdigit()
            if not is_index_entry and (len(paragraph) <= LONGEST_STOCK_PARAGRAPH or hash(paragraph) not in seen):
                seen.add(hash(paragraph))
                yield paragraph


def _without_stock_names(lines: Iterable[str]) -> Iterator[str]:
    """Tatoeba's Tom and Mary become pronouns where the case is plain. Few of their other sentences are kept."""
    chance, any_name = random.Random(0), re.compile(rf"\b(?:{'|'.join(STOCK_NAMES)})\b")
    for line in lines:
        for names, (subject, object_, possessive) in STOCK_NAMES.items() if any_name.search(line) else ():
            line = re.sub(rf"^(?:{names}) (?!and )", f"{subject} ", line)
            line = re.sub(rf"(?<! and)(?<! is) (?:{names})(?=\W*$)", f" {object_}", line)
            line = re.sub(rf" (?:{names})'s ", f" {possessive} ", line)
        if not any_name.search(line) or chance.random() < KEPT_WITH_NAME:
            yield line


def _depending_on_neighbours(written: list[str], ids: np.ndarray) -> list[int]:
    """The positions of "St.", and of pairs such as "May 5", "$5 million", "2 km", "1 1/2" and "Henry V"."""
    bare = [chunk.strip(string.punctuation) for chunk in written]
    partners = {*MONTHS, *map(str.title, SHORT_MONTHS), *SCALES, *UNITS, "No"}
    tests = (
        lambda chunk: chunk[:1].isdigit(),
        lambda chunk: chunk in partners or re.fullmatch(f"{FRACTION}|[¼-¾⅐-⅞]", chunk) is not None,
        lambda chunk: chunk == "St" or roman_value(chunk) > 1,
        lambda chunk: chunk.istitle() and chunk.lower() in LABELS | RULERS,
    )
    number, partner, alone, leading = (np.array([*map(test, bare)])[ids] for test in tests)
    pair = (number & np.roll(partner, -1)) | (partner & np.roll(number, -1))
    return (np.flatnonzero((pair | np.roll(pair | leading, 1) | alone)[1:-1]) + 1).tolist()


def _pause_after(written: str) -> int:
    bare = written.rstrip("\"'”’)_")
    return COMMA if bare.endswith(",") else DASH if bare.endswith((";", ":", "—", "--", "..", "…")) else NOTHING


def _joined(tokens: list[Token], counts: np.ndarray) -> list[tuple[str, ...]]:
    totals: Counter[tuple[str, ...]] = Counter()
    for token, number in zip(tokens, counts.tolist(), strict=True):
        totals[token.spoken] += number
    return [
        joined if "-" in written and totals[joined := ("".join(said),)] > JOINED_SHARE * totals[said] else said
        for written, said in tokens
    ]


def _expanded(readings: Sequence[Sequence[str]], ids: np.ndarray, after: np.ndarray) -> Text:
    """Each id gives way to its words, spelt as in CMUdict. What followed it follows the last word so far."""
    numbers: dict[str, int] = defaultdict(count().__next__)
    said = np.array([numbers[word if word.isascii() else folded(word)] for word in chain(*readings)], np.int32)
    offsets = offsets_of([len(words) for words in readings])
    parts, marks = [], []
    for block in range(0, len(ids), 1 << 22):  # bounds the memory
        some, follows = ids[block : block + (1 << 22)], after[block : block + (1 << 22)]
        lengths = np.diff(offsets)[some]
        parts.append(said[spans(offsets[some], lengths)])
        marks.append(np.zeros(len(parts[-1]), np.uint8))
        marked = np.flatnonzero(follows)
        np.maximum.at(marks[-1], np.maximum(np.cumsum(lengths)[marked] - 1, 0), follows[marked])
    return Text(list(numbers), np.concatenate(parts), np.concatenate(marks))
