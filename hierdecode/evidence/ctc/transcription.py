"""For labels that write more than plain letters: their own words, and steps that spell how those are spoken."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from hierdecode.evidence.ctc.labels import Labels
from hierdecode.evidence.ctc.pieces import is_unspaced, whole_characters
from hierdecode.evidence.scorer import HeardWord, Segment
from hierdecode.text.letters import letters_of

# For each written word, the language model's words for it; none if it has the word itself, or lacks those too.
Spoken = Callable[[list[str]], Sequence[Sequence[str]]]

_WORD_GAP = 0.3  # seconds of blanks, after which a stream no longer waits for the rest of a word
_SURE_OF_WORD, _SURE_OF_NUMBER = 0.9, 0.5  # a word is respelt only if each of its labels is so likely
_IMPOSSIBLE = 30.0


@dataclass
class _Word:
    first: int
    end: int
    text: str = ""
    chance: float = 1.0  # of its least likely label


class Transcriber:
    """Holds back the steps of an unfinished word."""

    def __init__(self, labels: Labels, spoken: Spoken | None):
        self._labels, self._spoken = labels, spoken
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
        return self._as_spoken(words, costs[:done], edges[: done + 1])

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

    def _as_spoken(self, words: list[_Word], costs: np.ndarray, edges: list[float]) -> Segment:
        texts, ids = ["".join(whole_characters(word.text).split()) for word in words], self._labels.phone_set.ids
        rows, starts, heard, done = [], [], [], 0
        for word, text, spoken in zip(
            words, texts, self._spoken(texts) if self._spoken else [()] * len(texts), strict=True
        ):
            keys, times = list(spoken or [letters_of(text)]), (edges[word.first], edges[word.end])
            shown = "".join(self._labels.phone_set.names(self._labels.greedy_units(costs[word.first : word.end])))
            is_sure = word.chance > (_SURE_OF_WORD if any(map(str.isalpha, text)) else _SURE_OF_NUMBER)
            if is_sure and "".join(keys) != letters_of(shown) and all(map(ids.__contains__, "".join(keys))):
                spelt = self._spelling(keys)
                rows += [costs[done : word.first], spelt]
                starts += [*edges[done : word.first], *np.linspace(*times, len(spelt), endpoint=False).round(6)]
                done = word.end
            else:
                keys = [letters_of(shown if is_sure else text)]
            heard.append(HeardWord(text, " ".join(keys), *times))
        return Segment(np.concatenate([*rows, costs[done:]]), np.array([*starts, *edges[done:]]), tuple(heard))

    def _spelling(self, words: list[str]) -> np.ndarray:
        """The costs of a recogniser that is sure of these words."""
        blank, word_break = len(self._labels.spellings), len(self._labels.spellings) + 1
        columns = [word_break]
        for word in words:
            for unit in map(self._labels.phone_set.ids.__getitem__, word):
                columns += [blank, unit] if unit == columns[-1] else [unit]
            columns.append(word_break)
        costs = np.full((len(columns), word_break + 1), _IMPOSSIBLE, np.float32)
        costs[range(len(columns)), columns] = 0
        costs[[0, -1], blank] = 0  # it may be only part of a word
        return costs
