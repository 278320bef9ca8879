"""A lexicon bound to a language model or a grammar, with the user's added and boosted words."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from hierdecode.decoding.boosts import Boosts
from hierdecode.evidence.strings import stress
from hierdecode.io.errors import SetupError
from hierdecode.language.ngram.model import LanguageModel
from hierdecode.language.ragged import offsets_of, spans
from hierdecode.lattice.weights import Weights
from hierdecode.lexicon.lexicon import Lexicon
from hierdecode.lexicon.spellings import Spellings
from hierdecode.search.graph import ENTRY, UNLISTED, Graph, UnitLoop
from hierdecode.search.search import Search
from hierdecode.text.markers import UNKNOWN_WORD

if TYPE_CHECKING:
    from hierdecode.language.grammar.model import Grammar

_ADDED_WORD_COST = 10.0  # an added word is at least this likely: one word in 22,000
_BOOSTED_WORD_COST = 14.0  # the same for a boosted word, before its boost
_RARE_WORD_COST = 16.0
_UNLISTED_SHARE_COST = 11.0  # one word's share of <unk>
_PHRASE_ADVANCE = 3.0  # of a phrase's boost, paid after its first word to keep it in the beam
_LEAST_SHARED = 0.05
_MOSTLY_LISTED = 0.7
_FUNCTION_WORD_COST = 7.5  # a commoner word may lose its stress


class WordGraph:
    """A boosted phrase is a second copy of its words, which only those who finish it can leave."""

    def __init__(
        self,
        table: Lexicon | Spellings,
        language: "LanguageModel | Grammar",
        added: Collection[str] = (),
        boosts: Boosts = (),
        guess: tuple[np.ndarray, float, float] | None = None,
        stressed: bool = False,
        english: bool = True,
    ):
        """`guess` has the unit costs and the cost of words outside the table, and the most that <unk> adds to it.

        `stressed` words pay for stress.
        """
        self.table, self.language = table, language
        self.unit_names: Sequence[str] = table.phone_set.symbols
        self._spelt: dict[int, tuple[str, tuple[str, ...], float]] = {}
        self._idle: dict[Weights, list[Search]] = {}
        self._after_unlisted, self.unknown_cost = 0, 0.0
        ids = table.words.ids_in(language.vocabulary)
        unlisted, bonuses = np.full(len(ids), np.inf, np.float32), np.zeros(len(ids), np.float32)
        if isinstance(language, LanguageModel):
            self._price_unlisted(language, ids, unlisted, english)
            ceilings = {word: _BOOSTED_WORD_COST for words, weight in boosts if weight > 0 for word in words}
            for word, ceiling in (ceilings | dict.fromkeys(added, _ADDED_WORD_COST)).items():
                if (at := table.words.id_of(word)) >= 0:
                    # The lift is a bonus, not a language score, so that it outlives a second pass.
                    unlisted[at] = min(unlisted[at], _RARE_WORD_COST)
                    cost = language.unigram_costs[ids[at]] if ids[at] >= 0 else unlisted[at]
                    bonuses[at] = max(0, cost - ceiling)
        boosts = tuple(boost for boost in boosts if all(map(self.rows_of, boost[0])))
        self.strongest_boost = max((abs(weight) for _, weight in boosts), default=0.0)
        for words, weight in boosts:
            if len(words) == 1:
                bonuses[table.words.id_of(words[0])] += weight
        entries = np.zeros(len(table.word_ids), ENTRY)
        entries["word"], entries["unlisted_cost"] = ids[table.word_ids], unlisted[table.word_ids]
        entries["cost"] = table.costs - bonuses[table.word_ids]
        self.plain_entries = entries  # one for each row of the table
        loop = guess and UnitLoop(
            language.vocabulary.id_of(UNKNOWN_WORD), guess[0], guess[1] + self._unknown_share(guess[2])
        )
        self.rows: np.ndarray = np.arange(len(entries))  # of the table, for each entry of the graph
        units, offsets, root_starts = table.units, table.offsets, [0]
        if phrases := [boost for boost in boosts if len(boost[0]) > 1]:
            self.rows, entries, root_starts = self._with_phrases(phrases)
            lengths = np.diff(offsets)[self.rows]
            units, offsets = units[spans(offsets[self.rows], lengths)], offsets_of(lengths)
        self.graph = Graph.build(units, offsets, entries, len(self.unit_names), root_starts, loop)
        self.patterns = self._stress_patterns(table) if stressed and isinstance(table, Lexicon) else None
        if self.patterns is not None:
            self.graph = replace(self.graph, end_columns=np.pad(self.patterns[self.rows], (0, int(bool(loop)))))

    @contextmanager
    def search(self, weights: Weights) -> Iterator[Search]:
        """Lend a search; those that come back are warm for the next utterance."""
        idle = self._idle.setdefault(weights, [])
        try:
            search = idle.pop()
        except IndexError:
            search = self.new_search(weights)
        yield search
        idle.append(search)

    def new_search(self, weights: Weights) -> Search:
        return Search(self.graph, self.language.automaton, weights, self._after_unlisted)

    def is_guess(self, entry: int) -> bool:
        return entry == len(self.rows)

    def spelt(self, entry: int) -> tuple[str, tuple[str, ...], float]:
        """An entry's word, the names of its units, and its cost."""
        if entry not in self._spelt:
            row, name_of = self.rows.item(entry), self.unit_names.__getitem__
            text, names = self.table.words[self.table.word_ids.item(row)], tuple(map(name_of, self.units_of(row)))
            self._spelt[entry] = text, names, self.graph.entries.item(entry)[2]
        return self._spelt[entry]

    def units_of(self, row: int) -> list[int]:
        return self.table.units[self.table.offsets.item(row) : self.table.offsets.item(row + 1)].tolist()

    def rows_of(self, word: str) -> list[int]:
        return np.flatnonzero(self.table.word_ids == self.table.words.id_of(word)).tolist()

    def language_score(self, words: Iterable[tuple[int, float]]) -> float:
        """What the search charges a sentence, given each word's id and, for an UNLISTED one, its cost."""
        automaton = self.language.automaton
        total, state = 0.0, automaton.start
        for word, cost in [*words, (automaton.end_word, 0.0)]:
            if word == UNLISTED:
                while state > 0:
                    more, state = automaton.back_off(state)
                    cost += more
                state = self._after_unlisted
            else:
                cost, state = automaton.step(state, word)
            total -= cost
            if state < 0:
                break
        return total

    def _stress_patterns(self, lexicon: Lexicon) -> np.ndarray:
        """For each row of the table."""
        words, is_common = self.plain_entries["word"], np.ones(len(self.plain_entries), bool)
        if isinstance(self.language, LanguageModel):
            is_common = (words >= 0) & (self.language.unigram_costs[words] < _FUNCTION_WORD_COST)
        is_vowel = stress.vowels_of(lexicon.phone_set)[lexicon.units]
        return stress.patterns(is_vowel, lexicon.stress, lexicon.offsets, is_common)

    def _unknown_share(self, limit: float) -> float:
        """What a guess pays beside <unk>; less than nothing where <unk> is above the limit."""
        automaton, unknown = self.language.automaton, self.language.vocabulary.id_of(UNKNOWN_WORD)
        return min(self.unknown_cost, limit - automaton.step(0, unknown)[0])

    def _price_unlisted(self, language: LanguageModel, ids: np.ndarray, costs: np.ndarray, english: bool) -> None:
        """Words that the model lacks share its <unk>: if they are many, as general English would have it."""
        shared = np.count_nonzero(ids >= 0)
        if shared < _LEAST_SHARED * min(len(ids), len(language.vocabulary) - 3):
            problem = f"the lexicon and the language model have {shared} words in common"
            raise SetupError(f"{problem}; use a pair with the same language and spelling")
        unknown_cost, self._after_unlisted = language.automaton.step(0, language.unknown_word)
        costs[:] = unknown_cost + _UNLISTED_SHARE_COST
        if english and shared < _MOSTLY_LISTED * len(ids):
            general = LanguageModel.load("bigram")
            general_ids = self.table.words.ids_in(general.vocabulary)
            self.unknown_cost = float(general.unigram_costs[general.unknown_word])
            shares = general.unigram_costs[general_ids]
            costs[:] = np.where(general_ids >= 0, unknown_cost + shares, costs + self.unknown_cost)

    def _with_phrases(
        self, phrases: Iterable[tuple[tuple[str, ...], float]]
    ) -> tuple[np.ndarray, np.ndarray, list[int]]:
        """The table's row of each entry, the entries, and where each root's entries start."""
        roots: dict[tuple[str, ...], int] = {(): 0}
        copies = set()  # root, row, next root, bonus
        for words, weight in phrases:
            for said, word in enumerate(words):
                last = said == len(words) - 1
                following = 0 if last else roots.setdefault(words[: said + 1], len(roots))
                bonus = weight - _PHRASE_ADVANCE if last else _PHRASE_ADVANCE * (said == 0)
                copies |= {(roots[words[:said]], row, following, bonus) for row in self.rows_of(word)}
        root_of, rows, following_of, bonuses = map(np.array, zip(*sorted(copies), strict=True))
        extra = self.plain_entries[rows]
        extra["next_root"], extra["cost"] = following_of, extra["cost"] - bonuses
        places = np.where(root_of == 0, rows, len(self.rows))
        starts = len(self.rows) + np.searchsorted(root_of, np.arange(1, len(roots)))
        return np.insert(self.rows, places, rows), np.insert(self.plain_entries, places, extra), [0, *starts.tolist()]
