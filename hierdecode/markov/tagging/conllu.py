"""CoNLL-U sentences that remember their lines, so that writing one back changes a single column."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, count, islice
from pathlib import Path

from hierdecode.io.errors import HierdecodeError
from hierdecode.io.files import format_suffix, read_lines, source_name
from hierdecode.markov.prose import split_items
from hierdecode.markov.tagging.tokens import sentence_tokens

FORM, UPOS, XPOS = 1, 3, 4
_COLUMNS = 10
_BATCH_LINES = 1000
_RANGE_OR_EMPTY_NODE = re.compile(r"[0-9]+[-.][0-9]+")
_TELLTALE = re.compile(
    r"# *(?:sent_id|text|newdoc id|global\.columns) *=|[0-9-]+(?:\t[^\t]*){3}|[0-9-]+(?: +\S+){8} +(?:_|\S+=\S+)$"
)


@dataclass
class Sentence:
    lines: list[str] = field(default_factory=list)  # comments and the blank lines after it too
    rows: dict[int, list[str]] = field(default_factory=dict)  # each word's columns, by its place in `lines`
    first_line: int = 1
    error: HierdecodeError | None = None  # a broken sentence has lines but no rows

    @classmethod
    def from_chunks(cls, chunks: list[str], number: int) -> "Sentence":
        sentence = cls([f"# sent_id = {number}", f"# text = {' '.join(chunks)}"])
        for tokens in sentence_tokens(chunks):
            for position, token in enumerate(tokens, 1):
                row = [
                    str(len(sentence.rows) + 1),
                    token,
                    *"_______",
                    "SpaceAfter=No" if position < len(tokens) else "_",
                ]
                sentence.rows[len(sentence.lines)] = row
                sentence.lines.append("\t".join(row))
        sentence.lines.append("")
        return sentence

    def column(self, column: int) -> list[str]:
        return [row[column] for row in self.rows.values()]

    def filled(self, column: int, values: Sequence[str]) -> str:
        """The sentence as text, with these values in one column."""
        lines = self.lines.copy()
        for (place, row), value in zip(self.rows.items(), values, strict=True):
            lines[place] = "\t".join([*row[:column], value, *row[column + 1 :]])
        return "\n".join([*lines, ""])


def read_sentences(path: Path, split: str = "auto") -> Iterator[Sentence]:
    """CoNLL-U, known by its name or its opening lines, or else plain text."""
    lines, opening = read_lines(path), []
    for line in lines:
        opening.append(line)
        if line.strip()[:1] not in ("", "#"):
            break
    lines = chain(opening, lines)
    if format_suffix(path) in (".conllu", ".conll") or any(_TELLTALE.match(line.strip()) for line in opening):
        return parse_conllu(lines, source_name(path))
    batches = iter(lambda: list(islice(lines, _BATCH_LINES)), [])
    return map(Sentence.from_chunks, split_items(batches, split), count(1))


def parse_conllu(lines: Iterable[str], source: str) -> Iterator[Sentence]:
    """Every line lands in one sentence. Comments with no words after them make a sentence with no rows."""
    sentence, finished = Sentence(), False
    for number, line in enumerate(lines, 1):
        text = line.strip()
        if text and finished:
            yield sentence
            sentence, finished = Sentence(first_line=number), False
        if not text:
            finished = True
        elif text[0] != "#" and sentence.error is None:
            try:
                _add_row(sentence, text)
            except HierdecodeError as error:
                sentence.rows, sentence.error = {}, error.at(source, number)
        sentence.lines.append(line)
    if sentence.lines:
        yield sentence


def _add_row(sentence: Sentence, text: str) -> None:
    row = text.split("\t")
    if len(row) != _COLUMNS:
        if len(text.split()) != _COLUMNS:
            raise HierdecodeError(f"CoNLL-U has {_COLUMNS} columns, not {len(row)}; part them by tabs, with _ for none")
        row = text.split()
    expected = str(len(sentence.rows) + 1)
    if row[0].strip() == expected:
        if not row[FORM].strip():
            raise HierdecodeError("the word is missing; put it in the second column")
        sentence.rows[len(sentence.lines)] = row
    elif not _RANGE_OR_EMPTY_NODE.fullmatch(row[0].strip()):
        problem = f"word id {row[0][:20]!r} where {expected} is due; count from 1, with a blank line between sentences"
        raise HierdecodeError(problem)
