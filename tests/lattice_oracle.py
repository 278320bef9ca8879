"""Seeded random lattices, and answers about them by listing every path."""

import numpy as np

from hierdecode.lattice.lattice import Lattice
from hierdecode.lattice.weights import Weights

WORDS = ("the", "cat", "sat", "down", "on")


def random_arrays(seed, words=WORDS):
    """Shuffled nodes and arcs, with parallel arcs, arcs without words, and repeated word sequences."""
    rng = np.random.default_rng(seed)
    count = int(rng.integers(2, 9))
    pairs = [(node, node + 1) for node in range(count - 1)]
    pairs += [sorted(rng.choice(count, 2, replace=False)) for _ in range(rng.integers(0, 14))]
    source, target = rng.permutation(np.array(pairs)).T
    name = rng.permutation(count)
    return {
        "words": words,
        "source": name[source],
        "target": name[target],
        "word": rng.integers(-1, len(words), len(source)),
        **{column: -3 * rng.random(len(source)) for column in ("acoustic", "language", "pronunciation")},
        "times": np.argsort(name) / 4,
        "start": int(name[0]),
        "end": int(name[-1]),
        "weights": Weights(float(rng.uniform(0.5, 2)), float(rng.uniform(-1, 1))),
        "id": f"random-{seed}",
    }


def random_lattice(seed, words=WORDS):
    return Lattice(**random_arrays(seed, words))


def all_paths(arrays):
    """Each path's arcs and words, from the arrays that a lattice is built of or from `vars(lattice)`."""

    def from_node(node):
        if node == arrays["end"]:
            yield []
        for arc in np.flatnonzero(arrays["source"] == node):
            yield from ([arc, *rest] for rest in from_node(arrays["target"][arc]))

    return [
        (path, [arrays["words"][index] for index in arrays["word"][path] if index >= 0])
        for path in from_node(arrays["start"])
    ]


def total_of(arrays, path, words, language=None, weights=None):
    weights = weights or arrays["weights"]
    language = arrays["language"][path].sum() if language is None else language
    weighted = weights.lm_weight * (language + arrays["pronunciation"][path].sum())
    return arrays["acoustic"][path].sum() + weighted - weights.word_penalty * len(words)


def best_totals(arrays, language=lambda words, old: old, weights=None):
    """The best total of each sentence."""
    totals = {}
    for path, words in all_paths(arrays):
        total = total_of(arrays, path, words, language(words, arrays["language"][path].sum()), weights)
        totals[" ".join(words)] = max(total, totals.get(" ".join(words), -np.inf))
    return totals


def totals_in(lattice):
    return {hypothesis.text: hypothesis.total for hypothesis in lattice.hypotheses()}


def sausage(*slots, **options):
    """A row of choices, each a dict of probabilities by word; "" is no word."""
    arcs = [(place, word, probability) for place, slot in enumerate(slots) for word, probability in slot.items()]
    source, words, probabilities = zip(*arcs, strict=True)
    word = [index if text else -1 for index, text in enumerate(words)]
    times = np.arange(len(slots) + 1)
    return Lattice(words, source, np.add(source, 1), word, np.log(probabilities), times=times, **options)
