"""Confusion networks, word confidence and minimum-Bayes-risk decoding, all from one alignment.

Every path is aligned by edit distance with a pivot sentence that has an empty slot around each word. That needs no
times, so it serves n-best tables as well as lattices.
"""

from bisect import insort
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from hierdecode.lattice import _edit, _graph
from hierdecode.lattice.canonical import NO_WORD
from hierdecode.lattice.data import LatticeData
from hierdecode.lattice.hypothesis import Hypothesis, Word, WordConfidence
from hierdecode.lattice.paths import best_path, hypothesis_of
from hierdecode.lattice.posteriors import pruned, scale_of

_BEAM = 12.0  # in scaled scores: paths under 6e-6 of the best one's probability change nothing that shows
_LEAST_POSTERIOR = 1e-4
MAX_PASSES = 10
_ABSENT = -2  # a pivot's word that is not in the lattice


@dataclass(frozen=True)
class Slot:
    """Rival words and their posteriors, likeliest first; the text "" means no word. Times are the likeliest word's."""

    choices: list[tuple[str, float]]
    start: float | None
    end: float | None


@dataclass(frozen=True)
class Consensus:
    words: tuple[Word, ...]
    expected_errors: float

    @property
    def text(self) -> str:
        return " ".join(word.text for word in self.words)


def confidences(lattice: LatticeData, hypothesis: Hypothesis) -> list[WordConfidence]:
    _, slots = PivotAligner(lattice).align([key for word in hypothesis.words for key in word.keys])
    remaining = iter(slots[1::2])
    return [_confidence(word, [next(remaining) for _ in word.keys]) for word in hypothesis.words]


def _confidence(word: Word, slots: list[Slot]) -> WordConfidence:
    """A word that is written for several spoken ones is as sure as the least sure of them."""
    keys = word.keys
    share, at = min((dict(slot.choices).get(keys[at], 0.0), at) for at, slot in enumerate(slots))
    rivals = [(" ".join(filter(None, (*keys[:at], text, *keys[at + 1 :]))), p) for text, p in slots[at].choices]
    return WordConfidence(word, share, [rival for rival in rivals if rival[0] != " ".join(keys)])


def confusion_network(lattice: LatticeData) -> list[Slot]:
    return [slot for slot in _settle(lattice)[1] if any(text for text, _ in slot.choices)]


def consensus(lattice: LatticeData) -> Consensus:
    expected_errors, slots = _settle(lattice)
    return Consensus(tuple(_likeliest_words(slots)), expected_errors)


def _likeliest_words(slots: list[Slot]) -> list[Word]:
    return [Word(slot.choices[0][0], slot.start, slot.end) for slot in slots if slot.choices[0][0]]


def _settle(lattice: LatticeData) -> tuple[float, list[Slot]]:
    """Replace the pivot by each slot's likeliest word until that changes nothing."""
    aligner = PivotAligner(lattice)
    pivot = [word.text for word in hypothesis_of(lattice, best_path(lattice)).words]
    for _ in range(MAX_PASSES):
        expected_errors, slots = aligner.align(pivot)
        previous, pivot = pivot, [word.text for word in _likeliest_words(slots)]
        if pivot == previous:
            break
    return expected_errors, slots


class PivotAligner:
    def __init__(self, whole: LatticeData, key: Callable[[str], str] = str):
        """Words with the same `key` match, and pivots are given as keys."""
        self.lattice = lattice = pruned(whole, _BEAM / scale_of(whole))
        scores = lattice.totals() * scale_of(lattice)
        reached = _graph.forward(lattice.source, lattice.target, scores, lattice.node_count, 0, summed=True)
        self.share = np.exp(np.minimum(reached[lattice.source] + scores - reached[lattice.target], 0))
        before = _graph.words_before(lattice.source, lattice.target, lattice.word, scores, lattice.node_count)
        self.progress = before / max(before[-1], 1)
        self.index = {key(text): index for index, text in enumerate(lattice.words)}
        self.labels = np.array([*(self.index[key(text)] for text in lattice.words), NO_WORD], np.int32)[lattice.word]

    def align(self, pivot: Sequence[str]) -> tuple[float, list[Slot]]:
        """The expected edit distance from the pivot, and the slots; the pivot's own words have the odd ones."""
        lattice = self.lattice
        labels = np.full(2 * len(pivot) + 1, NO_WORD, np.int32)
        labels[1::2] = [self.index.get(text, _ABSENT) for text in pivot]
        place = (self.progress * len(labels)).astype(np.int32)
        distance, slot, arc, mass = _edit.align_to_slots(
            lattice.source, lattice.target, self.labels, self.share, place, labels
        )
        keys, group = np.unique(slot * len(lattice.words) + lattice.word[arc], return_inverse=True)
        posterior = np.bincount(group, mass)
        spans = np.full((len(keys), 2), None)
        if lattice.times is not None and len(keys):
            ends = [np.bincount(group, mass * lattice.times[nodes[arc]]) for nodes in (lattice.source, lattice.target)]
            spans = (np.stack(ends) / posterior).round(3).T
        position, word = np.divmod(keys, max(len(lattice.words), 1))
        no_word = 1 - np.bincount(position, posterior, len(labels))
        shown = np.flatnonzero(posterior >= _LEAST_POSTERIOR)
        shown = shown[np.lexsort((-posterior[shown], position[shown]))]
        texts = [lattice.words[index] for index in word[shown].tolist()]
        choices = list(zip(texts, np.minimum(posterior[shown], 1).tolist(), strict=True))
        bounds = pairwise(np.searchsorted(position[shown], np.arange(len(labels) + 1)).tolist())
        return distance, [
            Slot(_with_no_word(choices[low:high], rest), *(spans[shown[low]].tolist() if low < high else (None, None)))
            for (low, high), rest in zip(bounds, no_word.tolist(), strict=True)
        ]


def _with_no_word(choices: list[tuple[str, float]], posterior: float) -> list[tuple[str, float]]:
    if posterior >= _LEAST_POSTERIOR or not choices:
        insort(choices, ("", posterior), key=lambda choice: -choice[1])
    return choices
