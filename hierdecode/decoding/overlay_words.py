"""The words that an overlay names, with their pronunciations. Words can be added without redoing the others."""

import struct
from array import array
from bisect import bisect
from collections.abc import Collection, Container, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from hierdecode.decoding.word_graph import RARE_WORD_COST, UNLISTED_SHARE_COST, Variant, WordGraph, units_of
from hierdecode.decoding.word_units import WordUnits
from hierdecode.language.automaton import UNLISTED
from hierdecode.language.cache import RARE_COST
from hierdecode.language.ngram.model import LanguageModel
from hierdecode.language.ragged import offsets_of
from hierdecode.search.graph import PRONUNCIATION, Graph
from hierdecode.search.overlay import NEW

# As the word is charged; in the overlay's tree, where the cost is look-ahead; the row that it replaces; its stress.
_RECORD = np.dtype([("charged", PRONUNCIATION), ("own", PRONUNCIATION), ("row", "<i4"), ("stress", "<i4")])
_PACKED = struct.Struct("<iffiffii")


class Entry(NamedTuple):
    variant: Variant
    units: bytes
    record: bytes

    @classmethod
    def of(cls, variant: Variant, id: int, lookahead: float) -> "Entry":
        charged = (variant.word, variant.cost, variant.unlisted_cost)
        record = _PACKED.pack(*charged, id, lookahead, 0, variant.row, variant.stress_pattern)
        return cls(variant, array("H", variant.units).tobytes(), record)


@dataclass(frozen=True, eq=False)
class OverlayWords:
    unit_count: int
    ids: Mapping[str, int] = field(default_factory=dict)
    variants: Mapping[str, list[Variant]] = field(default_factory=dict)  # none for a word that cannot be said
    entries: Sequence[Entry] = ()  # sorted
    units: bytes = b""  # of all the entries
    records: bytes = b""
    lengths: bytes = b""  # each entry's number of units, as int32

    def extended(
        self, texts: Collection[str], words: WordGraph, units: WordUnits, favoured: Container[str] | None = None
    ) -> "OverlayWords":
        """Without `favoured`, they are a context's: all are favoured, and it is no error if some cannot be said."""
        said = {word: words.variants_of(word) for word in texts if word not in self.ids}
        if not said:
            return self
        new = [word for word in said if not said[word] and (favoured is not None or units.pronunciations(word)[0])]
        for variant in _new_variants(new, words, units):
            said[variant.text].append(variant)
        ids = {word: at for at, word in enumerate(said, len(self.ids))}
        favoured = said if favoured is None else favoured
        priced = {word: [_priced(each, word in favoured, words) for each in said[word]] for word in said}
        entries = [Entry.of(variant, ids[word], lookahead) for word in said for variant, lookahead in priced[word]]
        variants = {word: [variant for variant, _ in priced[word]] for word in said}
        return replace(self.with_entries(entries), ids={**self.ids, **ids}, variants={**self.variants, **variants})

    def with_entries(self, more: Sequence[Entry]) -> "OverlayWords":
        """They are spliced in, since a long context gains only a few at a time."""
        offsets, more = self._offsets, sorted(more)
        entries, units, records, lengths, first = list[Entry](), [], [], [], 0
        for end, new in [*((bisect(self.entries, entry), [entry]) for entry in more), (len(self.entries), [])]:
            entries += [*self.entries[first:end], *new]
            units += [self.units[2 * offsets.item(first) : 2 * offsets.item(end)], *(each.units for each in new)]
            records += [self.records[_PACKED.size * first : _PACKED.size * end], *(each.record for each in new)]
            lengths += [self.lengths[4 * first : 4 * end], array("i", [len(each.units) // 2 for each in new]).tobytes()]
            first = end
        joined = map(b"".join, (units, records, lengths))
        return OverlayWords(self.unit_count, self.ids, self.variants, entries, *joined)

    @property
    def table(self) -> np.ndarray:
        return np.frombuffer(self.records, _RECORD)

    def graph(self, words: WordGraph, is_sought: np.ndarray | None = None) -> Graph:
        """A word of the shared tree that `is_sought` leaves out is found only there, which saves searching it twice."""
        own = self.table["own"].copy()
        if is_sought is not None:
            own["cost"][~is_sought[own["word"]] & (self.table["row"] != NEW)] = np.inf
        patterns = self.table["stress"].astype(np.uint8) if words.is_stressed else None
        return replace(self._tree, pronunciations=own, end_columns=patterns)

    @cached_property
    def _offsets(self) -> np.ndarray:
        return offsets_of(np.frombuffer(self.lengths, np.int32))

    @cached_property
    def _tree(self) -> Graph:
        """Only its costs change from call to call."""
        return Graph.build(np.frombuffer(self.units, np.uint16), self._offsets, self.table["own"], self.unit_count)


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
    if is_favoured and unigram > RARE_COST:
        # The lift is a bonus, not a language score, so that it outlives a second pass. An added word has a higher one.
        unlifted = variant.cost if variant.row == NEW else words.table.costs.item(variant.row)
        variant = variant._replace(cost=min(variant.cost, unlifted - unigram + RARE_COST))
    return variant, variant.cost + unigram
