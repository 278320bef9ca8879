"""Combining several recognisers' lattices of one utterance into one confusion network."""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np

from hierdecode.io.errors import HierdecodeError
from hierdecode.lattice.canonical import NO_WORD
from hierdecode.lattice.confusion_network import MAX_PASSES, PivotAligner, Slot
from hierdecode.lattice.data import TIME_UNITS, AnyLattice, LatticeData
from hierdecode.lattice.paths import best_path, hypothesis_of
from hierdecode.lattice.splitting import split_words
from hierdecode.lattice.weights import LIST_WEIGHTS, Weights
from hierdecode.text.comparable import comparable_words

_DECIMALS = 6  # so that votes which are equal but for rounding tie


def combine(lattices: Sequence[AnyLattice], weights: Sequence[float] | None = None) -> AnyLattice:
    shares = shares_of(weights, len(lattices))
    ranked = sorted((each for each in zip(shares, lattices, strict=True) if each[0]), key=lambda each: -each[0])
    shares, lattices = [share for share, _ in ranked], [lattice for _, lattice in ranked]
    parts_of = cache(comparable_words)

    def key(text: str) -> str:
        return " ".join(parts_of(text)) or text

    aligners = [PivotAligner(lattice, key) for lattice in _parted_alike(lattices, parts_of)]
    # The pivot only improves step by step, so each recogniser's own answer gets a try.
    starts = (hypothesis_of(each.lattice, best_path(each.lattice)).words for each in aligners)
    pivots = dict.fromkeys(tuple(key(word.text) for word in words) for words in starts)
    _, columns = min((_settle(aligners, shares, pivot, key) for pivot in pivots), key=lambda settled: settled[0])
    unit = min((each.time_unit for each in lattices if each.times is not None), key=TIME_UNITS.index, default=None)
    clocks = [share * (each.times is not None and each.time_unit == unit) for share, each in ranked]
    in_style = _style_of(lattices[0])
    slots = [_merged(column, shares, clocks, key, in_style) for column in columns]
    fields = _sausage([slot for slot in slots if any(text for text, _ in slot.choices)], unit is not None)
    id = next(filter(None, (lattice.id for lattice in lattices)), None)
    return replace(lattices[0], **fields, id=id, time_unit=unit or TIME_UNITS[0])


def shares_of(weights: Sequence[float] | None, count: int) -> list[float]:
    if not count:
        raise HierdecodeError("there is nothing to combine; give one lattice of each recogniser")
    weights = [1.0] * count if weights is None else list(weights)
    if len(weights) != count:
        raise HierdecodeError(f"there are {len(weights)} weights for {count} recognisers; give one for each")
    if not all(0 <= weight < math.inf for weight in weights) or not any(weights):
        raise HierdecodeError("the recognisers' weights must be 0 or more, and not all 0; give weights such as 2, 1, 1")
    return [weight / sum(weights) for weight in weights]


def _parted_alike(lattices: Sequence[LatticeData], parts_of: Callable[[str], list[str]]) -> list[LatticeData]:
    """A word such as "42" or "worn-out" is split if some recogniser has all its parts as words."""
    keys = [{" ".join(parts_of(text)) for text in lattice.words} for lattice in lattices]

    def parted(text: str) -> list[str]:
        parts = parts_of(text)
        return parts if len(parts) > 1 and any(known.issuperset(parts) for known in keys) else [text]

    return [split_words(lattice, list(map(parted, lattice.words))) for lattice in lattices]


def _settle(
    aligners: Sequence[PivotAligner], shares: Sequence[float], pivot: Sequence[str], key: Callable[[str], str]
) -> tuple[float, list[tuple[Slot, ...]]]:
    """The expected errors, and for each place every recogniser's slot."""
    for _ in range(MAX_PASSES):
        errors, slots = zip(*(aligner.align(pivot) for aligner in aligners), strict=True)
        columns = list(zip(*slots, strict=True))
        previous, pivot = pivot, tuple(filter(None, (_votes(column, shares, key)[0][0] for column in columns)))
        if pivot == previous:
            break
    return round(float(np.dot(errors, shares)), 3), columns


def _votes(column: Sequence[Slot], shares: Sequence[float], key: Callable[[str], str]) -> list[tuple[str, float]]:
    """By key, the likeliest first. A tie goes to the earlier recogniser."""
    votes: dict[str, float] = defaultdict(float)
    for slot, share in zip(column, shares, strict=True):
        for text, posterior in slot.choices:
            votes[key(text)] += share * posterior
    return sorted(((word, round(vote, _DECIMALS)) for word, vote in votes.items()), key=lambda each: -each[1])


def _merged(
    column: Sequence[Slot],
    shares: Sequence[float],
    clocks: Sequence[float],
    key: Callable[[str], str],
    in_style: Callable[[str], str],
) -> Slot:
    """A word is spelt by the first recogniser that has it. Times are the mean of those that favour the winner."""
    votes = _votes(column, shares, key)
    spellings = {key(text): text for slot in column[::-1] for text, _ in slot.choices[::-1]}
    timed = [(slot, clock) for slot, clock in zip(column, clocks, strict=True) if clock and slot.start is not None]
    timed = [each for each in timed if key(each[0].choices[0][0]) == votes[0][0]] or timed
    spans, weights = [(slot.start, slot.end) for slot, _ in timed], [clock for _, clock in timed]
    start, end = np.average(np.array(spans, float), 0, weights).tolist() if timed else (None, None)
    return Slot([(in_style(spellings[word]), vote) for word, vote in votes if vote], start, end)


def _style_of(lattice: LatticeData) -> Callable[[str], str]:
    text = " ".join(lattice.words)
    return str.upper if text.isupper() and len(text) > 1 else str.lower if text.islower() else str


def _sausage(slots: Sequence[Slot], is_timed: bool) -> dict[str, Any]:
    """The slots in a row. Slot i lies between the nodes 2i + 1 and 2i + 2, with a pause on either side."""
    arcs = [(node, "", 1.0) for node in range(0, 2 * len(slots) + 1, 2)]
    arcs += [(2 * at + 1, *choice) for at, slot in enumerate(slots) for choice in slot.choices]
    source, texts, posteriors = zip(*arcs, strict=True)
    return {
        "words": texts,
        "source": source,
        "target": np.add(source, 1),
        "word": [at if text else NO_WORD for at, text in enumerate(texts)],
        "acoustic": np.log(posteriors),
        "language": None,
        "pronunciation": None,
        "times": _node_times(slots) if is_timed else None,
        "end": 2 * len(slots) + 1,
        "weights": Weights(),
        "posterior_scale": 1.0,
        "neural_factor": 1.0,
        "rescoring_weights": LIST_WEIGHTS,
    }


def _node_times(slots: Sequence[Slot]) -> np.ndarray:
    """The winning words' own, made to rise. Other slots get the room that is left between those."""
    spans = [(slot.start, slot.end) if slot.choices[0][0] else (None, None) for slot in slots]
    times = np.array([0, *(time for span in spans for time in span), None], float)
    known = np.flatnonzero(~np.isnan(times))
    return np.interp(np.arange(len(times)), known, np.maximum.accumulate(times[known])).round(3)
