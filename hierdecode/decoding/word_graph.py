"""A lexicon bound to a language model or a grammar, with the user's added words."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from hierdecode.evidence.strings import stress
from hierdecode.io.errors import SetupError
from hierdecode.language.automaton import UNLISTED
from hierdecode.language.ngram.model import LanguageModel
from hierdecode.language.recent import CONTEXTS_KEPT, Growing
from hierdecode.lattice.weights import Weights
from hierdecode.lexicon.lexicon import Lexicon
from hierdecode.lexicon.spellings import Spellings
from hierdecode.search.graph import PRONUNCIATION, Graph, UnitLoop
from hierdecode.search.search import Search

if TYPE_CHECKING:
    from hierdecode.language.grammar.model import Grammar

UNLISTED_SHARE_COST = 11.0  # one word's share of <unk>
_LISTED_SHARE_COST = 4.0  # the share of all the words that a lexicon adds, if they are few
RARE_WORD_COST = 16.0  # the most that a word costs which the user named and the language model lacks
_ADDED_WORD_COST = 10.0  # an added word is at least this likely: one word in 22,000
_LEAST_SHARED = 0.05
_MOSTLY_LISTED = 0.7
_GENERAL_VOCABULARY = 100_000  # the <unk> of so large a model already stands for rare words alone
_FUNCTION_WORD_COST = 7.5  # a commoner word may lose its stress

Described = tuple[dict[str, Any], float]  # the fields of a DecodedWord, and the cost of its pronunciation


class Variant(NamedTuple):
    """One pronunciation of a word, with the fields of its PRONUNCIATION record."""

    units: tuple[int, ...]
    text: str
    word: int
    cost: float
    unlisted_cost: float
    stress_pattern: int
    row: int  # of the graph


class WordGraph:
    """Its graph has a pronunciation for each row of the table."""

    def __init__(
        self,
        table: Lexicon | Spellings,
        language: "LanguageModel | Grammar",
        added: Collection[str] = (),
        guess: tuple[np.ndarray, float, float] | None = None,
        stressed: bool = False,
        english: bool = True,
    ):
        """`guess` has the unit costs and the cost of words outside the table, and the most that <unk> adds to it.

        `stressed` words pay for stress.
        """
        self.table, self.language, self.is_stressed = table, language, stressed
        self.described: dict[int, Described] = {}  # the pronunciations that have been read
        self.context_words = Growing[str, Any](CONTEXTS_KEPT)  # the OverlayWords of recent contexts
        self._idle: dict[Weights, list[Search]] = {}
        self.unknown_word, self.guess_share = UNLISTED, 0.0  # the second is what all guesses together add to <unk>
        ids = table.words.ids_in(language.vocabulary)
        shares, lifts, loop = np.zeros(len(ids), np.float32), np.zeros(len(ids), np.float32), None
        if isinstance(language, LanguageModel):
            self.unknown_word, unknown_cost = language.unknown_word, language.unigram_costs.item(language.unknown_word)
            self._price_unlisted(language, ids, shares, english)
            for at in (at for at in map(table.words.id_of, added) if at >= 0):
                # The lift is a bonus, not a language score, so that it outlives a second pass.
                shares[at] = min(shares[at], RARE_WORD_COST - unknown_cost)
                cost = language.unigram_costs[ids[at]] if ids[at] >= 0 else unknown_cost + shares[at]
                lifts[at] = max(0, cost - _ADDED_WORD_COST)
            if guess:
                loop = UnitLoop(self.unknown_word, guess[0], guess[1] + min(self.guess_share, guess[2] - unknown_cost))
        records = np.empty(len(table.word_ids), PRONUNCIATION)
        records["word"], records["unlisted_cost"] = ids.take(table.word_ids), shares.take(table.word_ids)
        records["cost"] = table.costs - lifts.take(table.word_ids)
        patterns = self.stress_patterns(table, records["word"])
        self.graph = Graph.build(table.units, table.offsets, records, len(table.phone_set), loop, patterns)

    @contextmanager
    def search(self, weights: Weights) -> Iterator[Search]:
        search = self.lend_search(weights)
        yield search
        self.take_back(search)

    def lend_search(self, weights: Weights) -> Search:
        """One that has come back is warm for the next utterance."""
        try:
            return self._idle.setdefault(weights, []).pop()
        except IndexError:
            return Search(self.graph, self.language.automaton, weights, self.unknown_word)

    def take_back(self, search: Search) -> None:
        self._idle[search.weights].append(search)

    def variant(self, row: int) -> Variant:
        table, patterns = self.table, self.graph.end_columns
        text, pattern = table.words[table.word_ids.item(row)], 0 if patterns is None else patterns.item(row)
        word, cost, unlisted_cost = self.graph.pronunciations.item(row)
        return Variant(units_of(table, row), text, word, cost, unlisted_cost, pattern, row)

    def knows(self, word: str) -> bool:
        return word in self.table.words

    def variants_of(self, word: str) -> list[Variant]:
        if (at := self.table.words.id_of(word)) < 0:
            return []
        rows, starts = self._rows_by_word
        return [self.variant(row) for row in rows[starts.item(at) : starts.item(at + 1)].tolist()]

    def stress_patterns(self, table: Lexicon | Spellings, words: np.ndarray) -> np.ndarray | None:
        """For each row of a table, given the language model's id of its word; None if stress is not heard."""
        if not (self.is_stressed and isinstance(table, Lexicon)):
            return None
        is_common = np.ones(len(words), bool)
        if table.phone_set.language:  # its forms have the stress of running speech
            is_common[:] = False
        elif isinstance(self.language, LanguageModel):
            is_common = (words >= 0) & (self.language.unigram_costs[words] < _FUNCTION_WORD_COST)
        return stress.patterns(stress.vowels_of(table.phone_set)[table.units], table.stress, table.offsets, is_common)

    @cached_property
    def _rows_by_word(self) -> tuple[np.ndarray, np.ndarray]:
        from hierdecode.lattice._graph import group_by

        return group_by(self.table.word_ids, len(self.table.words))

    def _price_unlisted(self, language: LanguageModel, ids: np.ndarray, shares: np.ndarray, english: bool) -> None:
        """Words that the model lacks share its <unk>: if they are many, as general English would have it."""
        shared = np.count_nonzero(ids >= 0)
        if shared < _LEAST_SHARED * min(len(ids), len(language.vocabulary) - 3):
            problem = f"the lexicon and the language model have {shared} words in common"
            raise SetupError(f"{problem}; use a pair with the same language and spelling")
        shares[:] = min(UNLISTED_SHARE_COST, _LISTED_SHARE_COST + np.log(max(len(ids) - int(shared), 1)))
        if english and len(language.vocabulary) < _GENERAL_VOCABULARY and shared < _MOSTLY_LISTED * len(ids):
            general = LanguageModel.load("bigram")
            general_ids = self.table.words.ids_in(general.vocabulary)
            self.guess_share = general.unigram_costs.item(general.unknown_word)
            shares[:] = np.where(general_ids >= 0, general.unigram_costs[general_ids], shares + self.guess_share)


def units_of(table: Lexicon | Spellings, row: int) -> tuple[int, ...]:
    return tuple(table.units[table.offsets.item(row) : table.offsets.item(row + 1)].tolist())
