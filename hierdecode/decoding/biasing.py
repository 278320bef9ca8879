"""Boosts, the cache of a context and a fixed prefix, as one overlay."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np

from hierdecode.decoding.boosts import Bias
from hierdecode.decoding.models import Models
from hierdecode.decoding.overlay_words import Entry, OverlayWords
from hierdecode.decoding.phrase_automaton import Phrase, phrase_automaton
from hierdecode.decoding.word_graph import Variant, WordGraph
from hierdecode.decoding.word_units import WordUnits
from hierdecode.io.errors import HierdecodeError
from hierdecode.language.automaton import UNLISTED
from hierdecode.search._successors import MOST_FORESEEN_BONUS
from hierdecode.search.overlay import NEW, Overlay

_SOUGHT_BONUS = 1.0  # a word of the context with less is left to the shared tree

_boosts_automaton = lru_cache(16)(phrase_automaton)  # other words with the same weights have the same one


@dataclass(frozen=True, eq=False)
class Biasing:
    overlay: Overlay
    words: OverlayWords
    strongest: float  # boost
    has_prefix: bool

    @classmethod
    def of(cls, bias: Bias, models: Models, graph: WordGraph, units: WordUnits) -> "Biasing | None":
        """A boost is left out if one of its words cannot be spelt, or is outside the grammar. None if all is."""
        cache, words = models.cache(bias.context) if bias.context else None, OverlayWords(graph.graph.units)
        if cache:
            words = graph.context_words.get(cache.words, words, lambda some, more: some.extended(more, graph, units))
        triggered = [((word,), bonus) for word, bonus in cache.triggered.items() if graph.knows(word)] if cache else []
        boosts = [*bias.boosts, *triggered]
        named = dict.fromkeys([*(word for phrase, _ in boosts for word in phrase), *bias.prefix])
        favoured = {*(word for phrase, weight in bias.boosts if weight > 0 for word in phrase), *bias.prefix}
        words = words.extended(named, graph, units, favoured)
        weights: dict[Phrase, float] = defaultdict(float)
        for phrase, weight in [*boosts, *(cache.triples.items() if cache else ())]:
            if all(map(words.variants.__getitem__, phrase)):
                weights[tuple(map(words.ids.__getitem__, phrase))] += weight
        count, prefix = len(words.ids), _prefix_bonuses(bias.prefix, words, graph)
        if not (words.entries and (weights or cache or prefix)):
            return None
        is_sought = None
        if cache:
            automaton, anticipation = phrase_automaton(tuple(weights.items()), count, cache.bonuses, prefix)
            is_sought = np.ones(automaton.word_count, bool)
            is_sought[: len(cache.words)] = cache.bonuses.words > _SOUGHT_BONUS
            is_sought[[words.ids[word] for word in named]] = True
        else:
            automaton, anticipation = _boosts_automaton(tuple(weights.items()), count, prefix=prefix)
        if prefix:
            entries = [
                Entry.of(variant._replace(row=NEW), count + 2 + at, min(bonus, MOST_FORESEEN_BONUS))
                for at, (word, (_, bonus)) in enumerate(zip(bias.prefix, prefix, strict=True))
                for variant in words.variants[word]
            ]
            words = words.with_entries(entries)
        records = words.table
        charged, replaces = records["charged"].copy(), records["row"].astype(np.int32)
        overlay = Overlay(automaton, count, words.graph(graph, is_sought), charged, replaces, anticipation)
        return cls(overlay, words, max((abs(weight) for _, weight in bias.boosts), default=0), bool(prefix))

    @cached_property
    def without_prefix(self) -> "Biasing":
        """For the later sentences of a recording."""
        automaton = replace(self.overlay.automaton, start=0)
        return replace(self, overlay=replace(self.overlay, automaton=automaton), has_prefix=False)

    def variant(self, number: int) -> Variant:
        """One of the overlay's pronunciations."""
        return self.words.entries[number].variant

    def words_by_row(self, rows: int) -> np.ndarray:
        """The word that the overlay reads for each pronunciation of the shared graph."""
        words, overlay = np.full(rows + 1, self.overlay.other_word), self.overlay
        words[overlay.replaces] = overlay.graph.pronunciations["word"]  # NEW ones land on the spare last row
        return words[:rows]

    def variants_of(self, word: str) -> list[Variant]:
        return self.words.variants.get(word, [])

    def sentence_cost(self, words: Iterable[str]) -> float:
        ids, other = self.words.ids, self.overlay.other_word
        return self.overlay.automaton.sentence_cost(ids.get(word, other) for word in words)


def _prefix_bonuses(prefix: tuple[str, ...], words: OverlayWords, graph: WordGraph) -> tuple[tuple[int, float], ...]:
    """Confirmed words are certain. Each one's bonus cancels its cost, so that a rare one cannot be pruned."""
    if not prefix:
        return ()
    if lacking := [word for word in prefix if not words.variants[word]]:
        raise HierdecodeError(f"'{lacking[0]}' in the prefix cannot be decoded; spell it out, or add it to the words")
    likeliest = [min(words.variants[word], key=lambda variant: variant.cost) for word in prefix]
    costs = graph.language.automaton.walk([variant.word for variant in likeliest], graph.unknown_word)[0].tolist()
    if not np.isfinite(costs).all():
        raise HierdecodeError("no sentence of the grammar begins with the prefix; give one that does")
    return tuple(
        (words.ids[variant.text], cost + variant.cost + variant.unlisted_cost * (variant.word == UNLISTED))
        for variant, cost in zip(likeliest, costs, strict=True)
    )
