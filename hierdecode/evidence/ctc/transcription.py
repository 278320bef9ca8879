"""For labels that write more than plain letters: their greedy transcript, and steps that spell it anew."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from hierdecode.evidence.ctc.labels import Labels
from hierdecode.evidence.ctc.pieces import is_unspaced, whole_characters
from hierdecode.evidence.scorer import GreedyWord, Segment
from hierdecode.text.words import letters_of

_WORD_GAP = 0.3  # seconds of blanks, after which a stream no longer waits for the rest of a word
_CONFIDENT_WORD, _CONFIDENT_NUMBER = 0.9, 0.5  # a word is respelt only if each of its labels is so likely
_IMPOSSIBLE = 30.0


@dataclass
class _Word:
    first: int
    end: int
    text: str = ""
    chance: float = 1.0  # of its least likely label


class Transcriber:
    """Holds back the steps of an unfinished word."""

    def __init__(self, labels: Labels):
        self._labels = labels
        self._costs = np.zeros((0, len(labels.spellings) + 2), np.float32)
        self._starts: list[float] = []
        self._best: list[tuple[int, float]] = []

    def add(self, steps: Segment, best: np.ndarray, chances: np.ndarray, is_last: bool) -> Segment:
        """`best` is each step's likeliest label, and `chances` its probability."""
        costs, edges = np.concatenate([self._costs, steps.observations]), self._starts + steps.edges.tolist()
        self._best += zip(best.tolist(), chances.tolist(), strict=True)
        words, is_open = self._words()
        done = len(costs)
        if (
            words
            and not is_last
            and (words[-1].end == done or (is_open and edges[-1] - edges[words[-1].end] < _WORD_GAP))
        ):
            done = words.pop().first
        self._costs, self._starts, self._best = costs[done:], edges[done:-1], self._best[done:]
        return self._segment(words, costs[:done], edges[: done + 1])

    def _words(self) -> tuple[list[_Word], bool]:
        """The greedy reading, and whether its last word may go on."""
        words: list[_Word] = []
        is_open, end = False, 0
        for label, run in groupby(self._best, key=lambda step: step[0]):
            piece, chances = self._labels.pieces[label], [chance for _, chance in run]
            first, end = end, end + len(chances)
            is_open = is_open and not piece.starts_word and not self._stand_apart(words[-1].text, piece.text)
            if piece.text:
                if not is_open:
                    words.append(_Word(first, end))
                word = words[-1]
                word.end, word.text, word.chance = end, word.text + piece.text, min(word.chance, max(chances))
                is_open = not piece.ends_word
        return words, is_open

    def _stand_apart(self, text: str, more: str) -> bool:
        """Where nothing marks words, each label of letters is taken alone, and the search finds the words."""
        letters = letters_of(text)
        if not letters or not letters_of(more) or (letters[-1] + more[0]).isdigit():
            return False
        return not self._labels.marks_words or is_unspaced(letters[-1]) or is_unspaced(more)

    def _segment(self, words: list[_Word], costs: np.ndarray, edges: list[float]) -> Segment:
        """A confident word's steps spell its text, also where its labels were only parts of characters."""
        labels, greedy, keys = self._labels, [], []
        for word in words:
            text = "".join(whole_characters(word.text).split())
            shown = letters_of("".join(labels.phone_set.names(labels.greedy_units(costs[word.first : word.end]))))
            is_confident = word.chance > (_CONFIDENT_WORD if any(map(str.isalpha, text)) else _CONFIDENT_NUMBER)
            key = shown if is_confident else letters_of(text)
            greedy.append(GreedyWord(text, key, edges[word.first], edges[word.end], is_confident))
            keys.append(letters_of(text) if is_confident else None)
        return respelt(Segment(costs, np.array(edges), tuple(greedy)), keys, labels)


def respelt(segment: Segment, keys: Sequence[str | None], labels: Labels) -> Segment:
    """As `Scorer.respelt`. A key is passed over if the labels lack one of its letters."""
    costs, edges, greedy = segment.observations, segment.edges, list(segment.greedy_words)
    rows, starts, done = [], [], 0
    for at, (word, key) in enumerate(zip(segment.greedy_words, keys, strict=True)):
        letters = (key or "").replace(" ", "")
        if key is None or letters == word.key or not all(map(labels.phone_set.ids.__contains__, letters)):
            continue
        first, end = edges.searchsorted([word.start, word.end]).tolist()
        spelling = _spelling(key.split(" "), labels)
        rows += [costs[done:first], spelling]
        starts += [edges[done:first], np.linspace(word.start, word.end, len(spelling), endpoint=False).round(6)]
        greedy[at], done = word._replace(key=key), end
    if not rows:
        return segment
    return Segment(np.concatenate([*rows, costs[done:]]), np.concatenate([*starts, edges[done:]]), tuple(greedy))


def _spelling(words: list[str], labels: Labels) -> np.ndarray:
    """The costs of a recogniser that is certain of these words."""
    blank, word_break = len(labels.spellings), len(labels.spellings) + 1
    columns = [word_break]
    for word in words:
        for unit in map(labels.phone_set.ids.__getitem__, word):
            columns += [blank, unit] if unit == columns[-1] else [unit]
        columns.append(word_break)
    costs = np.full((len(columns), word_break + 1), _IMPOSSIBLE, np.float32)
    costs[range(len(columns)), columns] = 0
    costs[[0, -1], blank] = 0  # it may be only part of a word
    return costs
