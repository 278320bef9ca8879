"""ARPA files, the text form of back-off n-gram models."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, repeat
from pathlib import Path

import numpy as np

from hierdecode.io.errors import HierdecodeError, located
from hierdecode.io.files import read_line_batches, source_name, write_text
from hierdecode.io.progress import with_progress
from hierdecode.language.arc_table import ArcTable
from hierdecode.language.automaton import MAX_ORDER, WordAutomaton
from hierdecode.language.ngram import _arpa
from hierdecode.language.ngram.linking import NEVER, build_automaton, fold, history_arcs, ngrams_of
from hierdecode.language.ngram.ngrams import Ngrams
from hierdecode.language.vocabulary import Vocabulary
from hierdecode.text.words import SENTENCE_END, SENTENCE_START, UNKNOWN_WORD

_LN_10 = math.log(10)
_ABSENT_UNKNOWN_COST = 100 * _LN_10  # as in KenLM
_MARKERS = (SENTENCE_START, SENTENCE_END, UNKNOWN_WORD)
_WRITTEN_AT_ONCE = 200_000


@dataclass(frozen=True, eq=False)
class _Section:
    rows: np.ndarray  # int32[k, n]: words, numbered as they first appeared
    logs: np.ndarray  # float32[k, 2]: log10 of the probability and of the back-off weight


def read_arpa(path: Path) -> tuple[Vocabulary, WordAutomaton, int]:
    """The model in lower case, and its order."""
    with located(source_name(path)):
        reader = _Reader()
        for lines in with_progress(read_line_batches(path), f"Reading {path.name}"):
            reader.feed(lines)
        sections = reader.finish()
        order = max(n for n, section in enumerate(sections, 1) if len(section.rows) or n == 1)
        return *_build([word.decode() for word in reader.word_ids], sections), order


class _Reader:
    def __init__(self) -> None:
        self.word_ids: dict[bytes, int] = {}
        self._declared: dict[int, int] = {}
        self._parts: dict[int, list[_Section]] = {}
        self._order = 0  # of the section being read
        self._in_data = self._ended = False
        self._lines_done = 0

    def feed(self, lines: list[str]) -> None:
        position = 0
        while position < len(lines) and not self._ended:
            if self._order:
                position = self._read_entries(lines, position)
            if position < len(lines):
                with located(None, self._lines_done + position + 1):
                    self._read_heading(lines[position].strip().lower())
                position += 1
        self._lines_done += len(lines)

    def finish(self) -> list[_Section]:
        if not self._in_data:
            raise HierdecodeError(
                "not a language model (no \\data\\ line); name an ARPA or .hdm file, or make one from text with "
                "`hierdecode train lm`"
            )
        if not self._ended:
            raise HierdecodeError("ends before its \\end\\ line, so it was cut short; copy it again")
        sections = []
        for n in range(1, max(self._declared, default=1) + 1):
            parts = [_Section(np.empty((0, n), np.int32), np.empty((0, 2), np.float32)), *self._parts.pop(n, [])]
            sections.append(_Section(np.concatenate([p.rows for p in parts]), np.concatenate([p.logs for p in parts])))
            found, declared = len(sections[-1].rows), self._declared.get(n, 0)
            if found != declared:
                raise HierdecodeError(f"declares {declared:,} {n}-grams but has {found:,}; copy or build it again")
        return sections

    def _read_entries(self, lines: list[str], position: int) -> int:
        rows = np.empty((len(lines) - position, self._order), np.int32)
        logs = np.empty((len(rows), 2), np.float32)
        position, count = _arpa.read_entries(lines, position, self.word_ids, rows, logs)
        self._parts.setdefault(self._order, []).append(_Section(rows[:count].copy(), logs[:count].copy()))
        return position

    def _read_heading(self, line: str) -> None:
        if not self._in_data:
            self._in_data = line == "\\data\\"
        elif line == "\\end\\":
            self._ended = True
        elif heading := re.fullmatch(r"\\(\d{1,9})-grams:", line):
            self._order = int(heading[1])
            if self._order not in self._declared:
                raise HierdecodeError(f"{self._order}-grams are not declared under \\data\\; add their count there")
        elif self._order:
            raise HierdecodeError(
                f"expected a log probability of at most 0, {self._order} word(s) and perhaps a back-off weight; "
                "the file is damaged or cut short, so copy it again"
            )
        elif count := re.fullmatch(r"ngram\s+(\d{1,9})\s*=\s*(\d{1,18})", line):
            if not 1 <= int(count[1]) <= MAX_ORDER:
                raise HierdecodeError(f"order {count[1]} is not from 1 to {MAX_ORDER}; use a model of lower order")
            self._declared[int(count[1])] = int(count[2])
        elif line:
            raise HierdecodeError("expected a count such as 'ngram 1=500'; repair the line")


def _build(words: list[str], sections: list[_Section]) -> tuple[Vocabulary, WordAutomaton]:
    # Words that differ only in case stay apart until their probabilities can be added.
    words = [word.lower() if word.lower() in _MARKERS[:2] else word for word in words]
    folded = Vocabulary.from_words([*map(str.lower, words), *_MARKERS])
    added = set(_MARKERS).difference(map(str.lower, words))
    if SENTENCE_END in added:
        raise HierdecodeError(f"has no {SENTENCE_END}, so no sentence could end; build it with sentence markers")
    cased = {word: id_ for id_, word in enumerate(sorted({*words, *added}, key=lambda word: (word.lower(), word)))}
    start, end = cased[SENTENCE_START], cased[SENTENCE_END]
    ids = np.array([cased[word] for word in words], np.int32)
    sections = [_within_sentences(ids[section.rows], section.logs, start, end) for section in sections]
    sections[0] = _without_repeats_of(end, sections[0])
    ngrams, indices = Ngrams.from_rows([section.rows for section in sections], len(cased))
    costs, backoff_costs = np.full(len(ngrams), np.nan, np.float32), np.zeros(len(ngrams), np.float32)
    for n, (section, index) in enumerate(zip(sections, indices, strict=True), 1):
        if len(repeated := np.flatnonzero(np.bincount(index) > 1)):
            twice = " ".join(np.array(list(cased), object)[ngrams.rows(n, repeated)[0]])
            raise HierdecodeError(f"lists the n-gram '{twice}' twice; remove one")
        costs[index] = 0 - _LN_10 * section.logs[:, 0]
        if n < len(sections):
            backoff_costs[index] = 0 - _LN_10 * section.logs[:, 1]
    costs[start] = NEVER
    for word, id_ in cased.items():
        if math.isnan(costs[id_]):
            if word.lower() != UNKNOWN_WORD:
                raise HierdecodeError(f"the word '{word}' is not among the 1-grams; add it there")
            costs[id_] = _ABSENT_UNKNOWN_COST
    automaton = build_automaton(ngrams, costs, start, end, backoff_costs)
    if len(folded) < len(cased):
        lower_ids = {word: id_ for id_, word in enumerate(folded)}
        automaton = fold(automaton, np.array([lower_ids[word.lower()] for word in cased], np.int32), start)
    return folded, automaton


def _without_repeats_of(word: int, unigrams: _Section) -> _Section:
    """A widely copied recipe adds a second line for </s>. KenLM uses the first."""
    repeats = np.flatnonzero(unigrams.rows[:, 0] == word)[1:]
    return _Section(np.delete(unigrams.rows, repeats, axis=0), np.delete(unigrams.logs, repeats, axis=0))


def _within_sentences(rows: np.ndarray, logs: np.ndarray, start: int, end: int) -> _Section:
    """IRSTLM and others list n-grams such as `</s> <s>`, which no sentence can use."""
    usable = ~((rows[:, 1:] == start) | (rows[:, :-1] == end)).any(axis=1)
    return _Section(rows[usable], logs[usable])


def write_arpa(path: Path, vocabulary: Vocabulary, model: WordAutomaton, order: int) -> None:
    automaton = ArcTable.of(model)
    ngrams, words = ngrams_of(automaton), np.array(list(vocabulary), object)
    backoff_costs = np.zeros(len(ngrams), np.float32)
    backoff_costs[history_arcs(automaton)[1:]] = automaton.backoff_cost[1:]
    spans = [
        ngrams.span(n) for n in range(1, max(order, ngrams.order + int(backoff_costs[ngrams.spans[-1]].any())) + 1)
    ]
    with write_text(path) as stream:
        stream.write("\\data\\\n")
        stream.writelines(f"ngram {n}={span.stop - span.start}\n" for n, span in enumerate(spans, 1))
        for n, span in enumerate(spans, 1):
            stream.write(f"\n\\{n}-grams:\n")
            for first in with_progress(range(span.start, span.stop, _WRITTEN_AT_ONCE), f"Writing {n}-grams"):
                block = slice(first, min(first + _WRITTEN_AT_ONCE, span.stop))
                texts = map(" ".join, zip(*words[ngrams.rows(n, block).T].tolist(), strict=True))
                endings = _logs(backoff_costs[block], "\t{:.8g}\n") if n < len(spans) else repeat("\n")
                entries = zip(_logs(np.maximum(automaton.arc_cost[block], 0), "{:.8g}\t"), texts, endings, strict=False)
                stream.write("".join(chain.from_iterable(entries)))
        stream.write("\n\\end\\\n")


def _logs(costs: np.ndarray, pattern: str) -> Iterator[str]:
    distinct, positions = np.unique(costs, return_inverse=True)
    texts = [pattern.format(0 - cost / _LN_10) for cost in distinct.tolist()]
    return map(texts.__getitem__, positions.tolist())
