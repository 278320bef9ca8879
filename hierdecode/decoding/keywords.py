"""Finding words and phrases in other speech: their probabilities in the lattice of a search that expects them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from hierdecode.decoding.boosts import Boosts
from hierdecode.decoding.decoded_word import DecodedWord
from hierdecode.decoding.results import DecodedLattice, Result
from hierdecode.lattice.hypothesis import Keyword
from hierdecode.lattice.keywords import find, overlap

if TYPE_CHECKING:
    from hierdecode.decoding.recognition import Recogniser
    from hierdecode.language.ngram.model import LanguageModel

# A keyword gets none of its boost if it is as likely as the first cost says, and all of it from the second.
_COMMON_COST, _RARE_COST = 4.0, 12.0
_WAKE_FACTOR = 2.0  # a false wake word does little harm, since a command must follow it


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
        found = [
            Keyword(tuple(map(partial(_timed, decoded), words, each.arcs)), each.probability)
            for words, each in find(decoded.lattice, (words for words, _ in self.boosts))
            if each.probability >= self.threshold
        ]
        kept: list[Keyword] = []
        for keyword in sorted(found, key=lambda each: (-len(each.words), -each.confidence)):
            kept += [keyword] * (not any(overlap(keyword, other) for other in kept))
        return tuple(sorted(kept, key=lambda each: each.start))


def with_only(keywords: Sequence[Keyword], result: Result) -> Result:
    return replace(result, words=tuple(word for each in keywords for word in each.words), keywords=tuple(keywords))


def _timed(decoded: DecodedLattice, word: str, arc: int) -> DecodedWord:
    lattice = decoded.lattice
    start, end = np.asarray(lattice.times)[[lattice.source[arc], lattice.target[arc]]].tolist()
    return replace(decoded.words[word], start=start, end=end)
