"""Boosted words and phrases as an overlay: an Aho-Corasick automaton that pays each bonus when its last word ends."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain

import numpy as np

from hierdecode.decoding.boosts import Boosts
from hierdecode.decoding.word_graph import RARE_WORD_COST, UNLISTED_SHARE_COST, Variant, WordGraph, units_of
from hierdecode.decoding.word_units import WordUnits
from hierdecode.language.arc_table import Arc, ArcTable
from hierdecode.language.automaton import NO_STATE, UNLISTED
from hierdecode.language.ngram.model import LanguageModel
from hierdecode.language.ragged import offsets_of
from hierdecode.search.graph import PRONUNCIATION, Graph
from hierdecode.search.overlay import NEW, Overlay

_BOOSTED_WORD_COST = 14.0  # a boosted word is at least this likely before its boost
_PHRASE_ADVANCE = 3.0  # of a phrase's boost, counted on after its first word to keep it in the beam

Phrase = tuple[int, ...]


@dataclass(frozen=True, eq=False)
class BoostedWords:
    overlay: Overlay
    variants: list[Variant]  # for each of the overlay's pronunciations
    ids: Mapping[str, int]  # the overlay's words
    strongest: float

    @classmethod
    def of(cls, boosts: Boosts, words: WordGraph, units: WordUnits) -> "BoostedWords | None":
        """A boost is left out if one of its words cannot be spelt, or is outside the grammar. None if all are."""
        said = {word: words.variants_of(word) for phrase, _ in boosts for word in phrase}
        for variant in _new_variants([word for word in said if not said[word]], words, units):
            said[variant.text].append(variant)
        boosts = tuple(boost for boost in boosts if all(map(said.__getitem__, boost[0])))
        if not boosts:
            return None
        ids = {word: at for at, word in enumerate(dict.fromkeys(word for phrase, _ in boosts for word in phrase))}
        favoured = {word for phrase, weight in boosts if weight > 0 for word in phrase}
        priced = sorted(_priced(variant, word in favoured, words) for word in ids for variant in said[word])
        variants = [variant for variant, _ in priced]
        graph = Graph.build(
            np.fromiter(chain.from_iterable(variant.units for variant in variants), np.uint16),
            offsets_of([len(variant.units) for variant in variants]),
            np.array([(ids[variant.text], lookahead, 0) for variant, lookahead in priced], PRONUNCIATION),
            words.graph.units,
            end_columns=np.array([each.stress_pattern for each in variants], np.uint8) if words.is_stressed else None,
        )
        weights: dict[Phrase, float] = defaultdict(float)
        for phrase, weight in boosts:
            weights[tuple(map(ids.__getitem__, phrase))] += weight
        automaton, anticipation = phrase_automaton(tuple(weights.items()), len(ids))
        records = np.array([(each.word, each.cost, each.unlisted_cost) for each in variants], PRONUNCIATION)
        replaces = np.array([variant.row for variant in variants], np.int32)
        overlay = Overlay(automaton, len(ids), graph, records, replaces, anticipation)
        return cls(overlay, variants, ids, max(map(abs, weights.values())))

    def variants_of(self, word: str) -> list[Variant]:
        return [variant for variant in self.variants if variant.text == word] if word in self.ids else []

    def sentence_cost(self, words: Iterable[str]) -> float:
        return self.overlay.automaton.sentence_cost(self.ids.get(word, self.overlay.other_word) for word in words)


@lru_cache(16)  # other words with the same weights have the same one
def phrase_automaton(weighted: tuple[tuple[Phrase, float], ...], word_count: int) -> tuple[ArcTable, np.ndarray]:
    """With each state's anticipation. A state is a beginning of some phrase; it backs off to its longest such ending.

    Word `word_count` stands for any other word, and the next ends the sentence.
    """
    weights = dict(weighted)
    advances: dict[Phrase, float] = {(): 0.0}
    following: dict[Phrase, set[int]] = defaultdict(set, {(): set(range(word_count + 2))})
    for phrase, weight in weights.items():
        for size in range(1, len(phrase)):
            advances[phrase[:size]] = max(advances.get(phrase[:size], 0), min(weight, _PHRASE_ADVANCE))
            following[phrase[:size]].add(phrase[size])
    states = {beginning: state for state, beginning in enumerate(sorted(advances, key=len))}

    def state_after(said: Phrase) -> int:
        return next(states[ending] for ending in _endings(said) if ending in states)

    def arc(said: Phrase) -> Arc:
        return said[-1], -sum(weights.get(ending, 0.0) for ending in _endings(said)), state_after(said)

    arcs = [[arc((*beginning, word)) for word in sorted(following[beginning])] for beginning in states]
    backoffs = [state_after(beginning[1:]) if beginning else NO_STATE for beginning in states]
    anticipation = np.array([-advances[beginning] for beginning in states], np.float32)
    return ArcTable.from_arcs(arcs, word_count + 1, word_count + 2, backoffs=backoffs), anticipation


def _endings(phrase: Phrase) -> Sequence[Phrase]:
    return [phrase[first:] for first in range(len(phrase) + 1)]


def _new_variants(texts: Collection[str], words: WordGraph, units: WordUnits) -> list[Variant]:
    """Of words that the graph lacks. A grammar allows none."""
    if not (texts and isinstance(words.language, LanguageModel)):
        return []
    table = units.table_of(texts)
    ids = np.array([words.language.vocabulary.id_of(word) for word in table.words])[table.word_ids]
    patterns = words.stress_patterns(table, ids)
    return [
        Variant(
            *(units_of(table, row), table.words[word], ids.item(row), table.costs.item(row), UNLISTED_SHARE_COST),
            stress_pattern=0 if patterns is None else patterns.item(row),
            row=NEW,
        )
        for row, word in enumerate(table.word_ids.tolist())
    ]


def _priced(variant: Variant, is_favoured: bool, words: WordGraph) -> tuple[Variant, float]:
    """With its look-ahead cost, which knows no history. A grammar's own look-ahead must find the word by itself."""
    if not isinstance(words.language, LanguageModel):
        return variant, np.inf
    unigram = words.language.unigram_costs.item(words.unknown_word if variant.word == UNLISTED else variant.word)
    if variant.word == UNLISTED:
        share = min(variant.unlisted_cost, RARE_WORD_COST - unigram) if is_favoured else variant.unlisted_cost
        variant, unigram = variant._replace(unlisted_cost=share), unigram + share
    if is_favoured and unigram > _BOOSTED_WORD_COST:
        # The lift is a bonus, not a language score, so that it outlives a second pass. An added word has a higher one.
        unlifted = variant.cost if variant.row == NEW else words.table.costs.item(variant.row)
        variant = variant._replace(cost=min(variant.cost, unlifted - unigram + _BOOSTED_WORD_COST))
    return variant, variant.cost + unigram
