"""Cutting spellings and their pronunciations into graphones, such as `ph`:F and `x`:K S, by EM.

A graphone has up to four letters and one phone, or one letter and two phones. Neither side is ever empty, so a search
in either direction reads input at every step.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from hierdecode.io.progress import with_progress

GRAPHONE_LETTERS, GRAPHONE_PHONES = 4, 2  # at most
_SHAPES = ((1, 1), (2, 1), (3, 1), (4, 1), (1, 2))  # letters, phones
# Maximum likelihood favours long graphones, which generalise badly; these hold them back.
_SHAPE_WEIGHTS = (1, 0.3, 0.03, 0.01, 0.01)
_EM_STEPS = 6
_LONGEST_WORD = 40

Graphone = tuple[str, tuple[int, ...]]


@dataclass(frozen=True)
class _Batch:
    """Words with equally many letters and phones."""

    pairs: list[Graphone]
    steps: list[tuple[int, int, np.ndarray]]  # for each first phone and shape, graphones' ids [first letter, word]

    def grid(self) -> np.ndarray:
        """Zeros, [phones read, letters read, word]."""
        word, phones = self.pairs[0]
        return np.zeros((len(phones) + 1, len(word) + 1, len(self.pairs)))


def align_graphones(pairs: Sequence[Graphone]) -> list[list[Graphone]]:
    """The likeliest cut of each pair of a spelling and phones. Those that have none, such as "dr", are left out."""
    batches, count = _batches(pairs)
    probabilities = np.full(count, 0.01)
    for _ in with_progress(range(_EM_STEPS), "aligning"):
        counts = np.zeros_like(probabilities)
        for batch in batches:
            _add_expected_counts(batch, probabilities, counts)
        probabilities = counts / max(counts.sum(), 1)
    return [cut for batch in batches for cut in _best_cuts(batch, probabilities)]


def _batches(pairs: Sequence[Graphone]) -> tuple[list[_Batch], int]:
    by_size = defaultdict(list)
    for word, phones in pairs:
        if len(word) <= _LONGEST_WORD and len(phones) <= GRAPHONE_PHONES * len(word):
            by_size[len(word), len(phones)].append((word, phones))
    radix = 1 + max((max(phones) for _, phones in pairs), default=0)
    spellings: dict[str, int] = defaultdict(lambda: len(spellings))
    ids: dict[int, int] = defaultdict(lambda: len(ids))  # only graphones that occur: all would be too many to count
    batches = []
    for (length, size), group in sorted(by_size.items()):
        said, steps = np.array([phones for _, phones in group], np.int64).T, []
        for shape, (letters, phone_count) in enumerate(_SHAPES):
            if letters <= length and phone_count <= size:
                rows = [[spellings[word[at : at + letters]] for word, _ in group] for at in range(length - letters + 1)]
                sounds = said if phone_count == 1 else (said[:-1] + 1) * radix + said[1:]
                distinct, at = np.unique(sounds[:, None] + np.array(rows) * radix * (radix + 1), return_inverse=True)
                codes = np.array([ids[code] for code in distinct.tolist()], np.int32)[at]
                steps += [(phone, shape, codes[phone]) for phone in range(len(codes))]
        batches.append(_Batch(group, sorted(steps, key=lambda step: step[:2])))
    return batches, len(ids)


def _add_expected_counts(batch: _Batch, probabilities: np.ndarray, counts: np.ndarray) -> None:
    steps = [(phone, shape, codes, probabilities[codes] * _SHAPE_WEIGHTS[shape]) for phone, shape, codes in batch.steps]
    forward, backward = batch.grid(), batch.grid()
    forward[0, 0] = 1
    for phone, shape, _, weights in steps:
        letters, phone_count = _SHAPES[shape]
        forward[phone + phone_count, letters:] += forward[phone, :-letters] * weights
    np.divide(1, forward[-1, -1], out=backward[-1, -1], where=forward[-1, -1] > 1e-250)
    for phone, shape, codes, weights in reversed(steps):
        letters, phone_count = _SHAPES[shape]
        onward = backward[phone + phone_count, letters:] * weights
        backward[phone, :-letters] += onward
        np.add.at(counts, codes.ravel(), (forward[phone, :-letters] * onward).ravel())


def _best_cuts(batch: _Batch, probabilities: np.ndarray) -> Iterator[list[Graphone]]:
    best, last_shape = batch.grid(), batch.grid().astype(np.int8)
    best[0, 0] = 1
    for phone, shape, codes in batch.steps:
        letters, phone_count = _SHAPES[shape]
        arriving = best[phone, :-letters] * probabilities[codes] * _SHAPE_WEIGHTS[shape]
        target = np.s_[phone + phone_count, letters:]
        last_shape[target][arriving > best[target]] = shape
        np.maximum(best[target], arriving, out=best[target])
    for index in np.flatnonzero(best[-1, -1]).tolist():
        (word, phones), cut = batch.pairs[index], []
        while word:
            letters, phone_count = _SHAPES[last_shape[len(phones), len(word), index]]
            cut.append((word[-letters:], phones[-phone_count:]))
            word, phones = word[:-letters], phones[:-phone_count]
        yield cut[::-1]
