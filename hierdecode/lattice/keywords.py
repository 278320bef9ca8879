"""Finding words and phrases in a lattice, each with the probability that it was said there."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import chain

import numpy as np

from hierdecode.io.errors import HierdecodeError
from hierdecode.lattice import _graph
from hierdecode.lattice.canonical import NO_WORD
from hierdecode.lattice.data import LatticeData
from hierdecode.lattice.hypothesis import Keyword, Word
from hierdecode.lattice.posteriors import arc_posteriors
from hierdecode.lattice.splitting import split_words
from hierdecode.text.comparable import comparable_words

_NEGLIGIBLE = 1e-4
_MOST_SHIFT = 2  # words


@dataclass(frozen=True)
class Occurrence:
    """`start` and `end` are times; in a lattice that has none, they count words."""

    probability: float
    arcs: tuple[int, ...]  # of its words, on its likeliest path
    start: float
    end: float


class KeywordList:
    """For other recognisers' lattices, whose case, punctuation and digits do not count."""

    def __init__(self, keywords: Iterable[str] | str, threshold: float):
        if not 0 <= threshold <= 1:
            raise HierdecodeError(f"the threshold is {threshold}; give a probability from 0 to 1")
        typed = [keywords] if isinstance(keywords, str) else keywords
        self._parts_of, self._threshold = cache(comparable_words), threshold
        self._phrases = {tuple(words): text for text in typed if (words := comparable_words(text))}
        if not self._phrases:
            raise HierdecodeError("there are no keywords; give at least one word or phrase")

    def search(self, lattice: LatticeData) -> list[Keyword]:
        """In the order of time. Each has the words as they were typed, so a phrase may come as one word."""
        parts = list(map(self._parts_of, lattice.words))
        known = set(chain.from_iterable(parts))
        if not (wanted := [words for words in self._phrases if known.issuperset(words)]):
            return []
        lattice = split_words(lattice, parts)
        found = [(each, words) for words, each in find(lattice, wanted) if each.probability >= self._threshold]
        found.sort(key=lambda each: each[0].start)
        return [Keyword(self._words(lattice, each, self._phrases[words]), each.probability) for each, words in found]

    def _words(self, lattice: LatticeData, found: Occurrence, typed: str) -> tuple[Word, ...]:
        texts, arcs = typed.split(), list(found.arcs)
        if lattice.times is None:
            return tuple(map(Word, texts))
        if len(texts) != len(arcs):
            return (Word(" ".join(texts), found.start, found.end),)
        return tuple(map(Word, texts, *lattice.times[[lattice.source[arcs], lattice.target[arcs]]].tolist()))


def find(lattice: LatticeData, phrases: Iterable[Sequence[str]]) -> Iterator[tuple[tuple[str, ...], Occurrence]]:
    """Each place of each phrase. Paths that have it at about the same time count together."""
    ids = {word: at for at, word in enumerate(lattice.words)}
    if not (wanted := [tuple(words) for words in phrases if all(word in ids for word in words)]):
        return
    posteriors, times = arc_posteriors(lattice), lattice.times
    if times is None:
        times = _graph.words_before(lattice.source, lattice.target, lattice.word, lattice.totals(), lattice.node_count)
    for words in wanted:
        places: list[Occurrence] = []
        for probability, arcs in sorted(_paths(lattice, posteriors, [ids[word] for word in words]), reverse=True):
            start, end = times[[lattice.source[arcs[0]], lattice.target[arcs[-1]]]].tolist()
            _add(places, Occurrence(probability, arcs, start, end), is_timed=lattice.times is not None)
        yield from ((words, place) for place in places)


def _paths(lattice: LatticeData, posteriors: np.ndarray, words: list[int]) -> Iterator[tuple[float, tuple[int, ...]]]:
    """The probability and the words' arcs of every path that says them: a product of shares of nodes."""
    through = np.bincount(lattice.source, posteriors, lattice.node_count)
    useful = np.flatnonzero(np.isin(lattice.word, [*words, NO_WORD]) & (posteriors > _NEGLIGIBLE))
    leaving = defaultdict(list)
    for arc in useful.tolist():
        leaving[lattice.source.item(arc), lattice.word.item(arc)].append(arc)
    waiting = [(posteriors.item(arc), (arc,), arc) for arc in useful[lattice.word[useful] == words[0]].tolist()]
    while waiting:
        probability, arcs, last = waiting.pop()
        if len(arcs) == len(words):
            yield probability, arcs
        elif probability > _NEGLIGIBLE:
            node = lattice.target.item(last)
            for word in (NO_WORD, words[len(arcs)]):
                for arc in leaving[node, word]:
                    share = posteriors.item(arc) / through.item(node)
                    waiting.append((probability * share, arcs + (arc,) * (word != NO_WORD), arc))


def _add(places: list[Occurrence], new: Occurrence, is_timed: bool) -> None:
    """The likeliest comes first, and gives its times to all that overlap it.

    Without times, a path's words are shifted by its errors before them, so it joins the nearest place with room.
    """
    if is_timed:
        matches = [at for at, place in enumerate(places) if overlap(new, place) or new.start == place.start]
    else:
        roomy = [at for at, place in enumerate(places) if place.probability + new.probability <= 1 + _NEGLIGIBLE]
        near = [at for at in roomy if abs(places[at].start - new.start) <= _MOST_SHIFT]
        matches = sorted(near, key=lambda at: abs(places[at].start - new.start))
    for at in matches[:1]:
        places[at] = replace(places[at], probability=min(places[at].probability + new.probability, 1.0))
    places += [] if matches else [new]


def overlap(one: Keyword | Occurrence, other: Keyword | Occurrence) -> bool:
    shared = min(one.end, other.end) - max(one.start, other.start)
    return shared > min(one.end - one.start, other.end - other.start) / 2
