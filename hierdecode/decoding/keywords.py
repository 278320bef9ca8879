"""Finding words and phrases in other speech: their probabilities in the lattice of a search that expects them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from hierdecode.decoding.boosts import Boosts
from hierdecode.decoding.decoded_word import DecodedWord
from hierdecode.decoding.results import DecodedLattice, Keyword, Result
from hierdecode.lattice.canonical import NO_WORD

if TYPE_CHECKING:
    from hierdecode.decoding.recognition import Recogniser
    from hierdecode.language.ngram.model import LanguageModel
    from hierdecode.lattice.lattice import Lattice

# A keyword gets none of its boost if it is as likely as the first cost says, and all of it from the second.
_COMMON_COST, _RARE_COST = 4.0, 12.0
_WAKE_FACTOR = 2.0  # a false wake word does little harm, since a command must follow it
_NEGLIGIBLE = 1e-4


class _Occurrence(NamedTuple):
    probability: float
    arcs: tuple[int, ...]  # of its words


@dataclass(frozen=True)
class Spotter:
    boosts: Boosts
    threshold: float

    @classmethod
    def of(cls, keywords: Boosts, language: "LanguageModel", threshold: float) -> "Spotter":
        """A common word that was boosted like a rare one would be heard everywhere."""

        def rarity(words: Sequence[str]) -> float:
            cost, state = 0.0, 0
            for word in words:
                if word not in language.vocabulary:
                    return 1.0
                more, state = language.automaton.step(state, language.vocabulary.id_of(word))
                cost += more
            return float(np.interp(cost, (_COMMON_COST, _RARE_COST), (0, 1)))

        return cls(tuple((words, weight * rarity(words)) for words, weight in keywords), threshold)

    def spotted(self, result: Result) -> Result:
        return with_only(self.find(result.decoded_lattice), result)

    def listener(self, recogniser: "Recogniser") -> "Recogniser":
        """The one that hears the keywords. With a grammar, that is one of ordinary speech."""
        if not recogniser.models.is_grammar:
            return recogniser
        return recogniser.of_speech(tuple((words, _WAKE_FACTOR * weight) for words, weight in self.boosts))

    def may_go_on(self, keyword: Keyword) -> bool:
        """Whether a longer keyword holds these words, with more to come."""
        said = tuple(word.key for word in keyword.words)
        return any(
            words[at : at + len(said)] == said for words, _ in self.boosts for at in range(len(words) - len(said))
        )

    def find(self, decoded: DecodedLattice) -> tuple[Keyword, ...]:
        """In the order of time. Of two that overlap only the longer is kept, as with "turn on" and "on"."""
        lattice, found = decoded.lattice, list[Keyword]()
        ids = {word: at for at, word in enumerate(lattice.words)}
        wanted = [words for words, _ in self.boosts if all(word in ids for word in words)]
        posteriors = lattice.posteriors() if wanted else np.zeros(0)
        for words in wanted:
            places: list[Keyword] = []
            for probability, arcs in sorted(_occurrences(lattice, posteriors, [ids[w] for w in words]), reverse=True):
                said = tuple(_timed(decoded.words[w], lattice, arc) for w, arc in zip(words, arcs, strict=True))
                _add(places, Keyword(said, probability))
            found += [place for place in places if place.confidence >= self.threshold]
        kept: list[Keyword] = []
        for keyword in sorted(found, key=lambda each: (-len(each.words), -each.confidence)):
            kept += [keyword] * (not any(overlap(keyword, other) for other in kept))
        return tuple(sorted(kept, key=lambda each: each.start))


def with_only(keywords: Sequence[Keyword], result: Result) -> Result:
    return replace(result, words=tuple(word for each in keywords for word in each.words), keywords=tuple(keywords))


def _occurrences(lattice: "Lattice", posteriors: np.ndarray, words: Sequence[int]) -> Iterator[_Occurrence]:
    """Every path that says the words. A path's probability is a product of shares of nodes."""
    through = np.bincount(lattice.source, posteriors, lattice.node_count)
    useful = np.flatnonzero(np.isin(lattice.word, [*words, NO_WORD]) & (posteriors > _NEGLIGIBLE))
    leaving = defaultdict(list)
    for arc in useful.tolist():
        leaving[lattice.source.item(arc), lattice.word.item(arc)].append(arc)
    waiting = [(posteriors.item(arc), (arc,), arc) for arc in useful[lattice.word[useful] == words[0]].tolist()]
    while waiting:
        probability, arcs, last = waiting.pop()
        if len(arcs) == len(words):
            yield _Occurrence(probability, arcs)
        elif probability > _NEGLIGIBLE:
            node = lattice.target.item(last)
            for word in (NO_WORD, words[len(arcs)]):
                for arc in leaving[node, word]:
                    share = posteriors.item(arc) / through.item(node)
                    waiting.append((probability * share, arcs + (arc,) * (word != NO_WORD), arc))


def _timed(word: DecodedWord, lattice: "Lattice", arc: int) -> DecodedWord:
    start, end = np.asarray(lattice.times)[[lattice.source[arc], lattice.target[arc]]].tolist()
    return replace(word, start=start, end=end)


def _add(places: list[Keyword], keyword: Keyword) -> None:
    """The likeliest occurrence comes first, and gives its times to all that overlap it."""
    for at, place in enumerate(places):
        if overlap(keyword, place):
            places[at] = replace(place, confidence=min(place.confidence + keyword.confidence, 1.0))
            return
    places.append(keyword)


def overlap(one: Keyword, other: Keyword) -> bool:
    shared = min(one.end, other.end) - max(one.start, other.start)
    return shared > min(one.end - one.start, other.end - other.start) / 2
