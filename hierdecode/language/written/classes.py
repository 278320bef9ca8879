"""Classes of words that stand in like places, so that what is learnt of one word holds for its fellows."""

import numpy as np

CLASSES = 126  # they are stored in a signed byte, from 1 up
_MOST_WORDS = 40_000
_LEAST_COUNT = 15
_CONTEXT_WORDS = 250
_OWN_CLASS = 50  # so many of the commonest words are like no other
_ROUNDS = 12


def word_classes(word_ids: np.ndarray, word_count: int, chance: np.random.Generator) -> np.ndarray:
    """Spherical k-means on the counts of each word's neighbours. Rare words get the class 0."""
    counts = np.bincount(word_ids, minlength=word_count)
    order = np.argsort(-counts, kind="stable")
    ranks = np.argsort(order).astype(np.int32)[word_ids]
    known = min(int((counts >= _LEAST_COUNT).sum()), _MOST_WORDS)
    found = np.arange(1, known + 1)
    if known > CLASSES:
        sides = (_neighbours(ranks[1:], ranks[:-1], known), _neighbours(ranks[:-1], ranks[1:], known))
        found[_OWN_CLASS:] = _OWN_CLASS + 1 + _k_means(np.hstack(sides)[_OWN_CLASS:], CLASSES - _OWN_CLASS, chance)
    classes = np.zeros(word_count, np.int8)
    classes[order[:known]] = found
    return classes


def _neighbours(words: np.ndarray, neighbours: np.ndarray, known: int) -> np.ndarray:
    cells = np.minimum(words, known) * _CONTEXT_WORDS + np.minimum(neighbours, _CONTEXT_WORDS - 1)
    counts = np.bincount(cells, minlength=(known + 1) * _CONTEXT_WORDS).reshape(-1, _CONTEXT_WORDS)[:known]
    return _unit_rows(np.sqrt(counts, dtype=np.float32))


def _k_means(points: np.ndarray, k: int, chance: np.random.Generator) -> np.ndarray:
    """The first centres are among the commonest words, which matter most."""
    centres = points[chance.choice(min(len(points), 10 * k), k, replace=False)]
    weights = 1 / np.arange(_OWN_CLASS, _OWN_CLASS + len(points), dtype=np.float32)
    for _ in range(_ROUNDS):
        nearest = (points @ centres.T).argmax(axis=1)
        centres = _unit_rows((nearest == np.arange(k)[:, None]) * weights @ points)
    return nearest


def _unit_rows(rows: np.ndarray) -> np.ndarray:
    return rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-9)
