"""The last step in making the shipped language models: what they know of one numeral, they learn of its class.

Text has few examples of each numeral, and hardly any of digits that are read out. So a word that follows some numerals
becomes likely after all of them, also across a word such as "whole", and a digit makes any other digit likely.
So do the words that lead up to a run of digits, such as "code".
"""

import re
from collections import Counter
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from measuring import SHARED

from hierdecode.io.files import read_lines
from hierdecode.language.arc_table import ArcTable
from hierdecode.language.ngram.linking import build_automaton, link, ngrams_of
from hierdecode.language.ngram.ngrams import Ngrams
from hierdecode.language.vocabulary import Vocabulary
from hierdecode.text.words import SENTENCE_START

SMALL = "two three four five six seven eight nine"  # "one" is a pronoun too
TEENS = "ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen"
TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
NOUNS = 4000  # the likeliest words after a numeral
LEAST_SKIP_SHARE = 0.25
START_COST = 3  # a sentence starts about every 20 words
RUN = r"(?<![\w$.,-])(?:\(?\d{3}\)?[-. ]\d{3}[-. ]?\d{4}|\d{3}-\d{4}|\d{5,}|911)\b"
RUN_SOURCES, LEAST_RUNS = ("taskmaster", "star", "hwu64", "banking77", "clinc150", "tatoeba"), 4


class Shares(NamedTuple):
    """Of the class, in each mixture with the model's own probabilities."""

    next_word: float = 0.8
    skip: float = 0.6  # times the share that fits the listed trigrams
    after_one_digit: float = 0.01
    after_two_digits: float = 0.6
    after_oh: float = 0.4  # "oh four" also ends a year or a time


class NumberClasses:
    def __init__(self, automaton: ArcTable, vocabulary: Vocabulary, shares: Shares):
        def ids(words: str) -> np.ndarray:
            return np.array([vocabulary.id_of(word) for word in words.split()], np.int32)

        self._automaton, self._shares, self._start = automaton, shares, vocabulary.id_of(SENTENCE_START)
        self._numerals, self._digits = ids(f"{SMALL} {TEENS} {TENS}"), ids(f"oh one zero {SMALL}")
        self._run_starts = np.zeros(automaton.word_count)
        for word, chance in run_starts().items():
            self._run_starts[vocabulary.id_of(word)] = chance
        self._words = np.arange(automaton.word_count, dtype=np.int32)
        self._after = {}  # each numeral's new distribution of next words
        for members in (ids(f"{SMALL} {TEENS}"), ids(TENS)):  # only the tens go on with a digit
            pooled = self._pooled(members)
            pooled[ids(f"{TEENS} {TENS} oh")] = 0  # "nineteen sixty" is a year, and says nothing of "two sixty"
            for numeral in members.tolist():
                own = self._old_chances(_extended(np.array([[numeral]]), self._words))
                own += shares.next_word * np.maximum(pooled - own, 0)
                self._after[numeral] = own / own.sum()
        self._counted = self._pooled(ids(SMALL))
        self._counted[np.r_[self._numerals, self._digits]] = 0
        self._counted /= self._counted.sum()

    def mixed_in(self, new_ngrams: int) -> ArcTable:
        """All the old n-grams, and the new ones that change the model most."""
        old = ngrams_of(self._automaton)
        tables = [old.rows(n) for n in range(1, old.order + 1)]
        skip_shares = self._skip_shares(tables[2]) if old.order > 2 else np.zeros(len(self._words))
        ngrams, indices = Ngrams.from_rows([*tables, *self._candidates(tables, skip_shares)], old.symbol_count)
        chances = np.concatenate([self._chances(ngrams.rows(n), skip_shares) for n in range(1, ngrams.order + 1)])
        costs, markers = -np.log(np.maximum(chances, 1e-99)), (self._start, self._automaton.end_word)
        excess = (link(ngrams, costs, *markers).lower_cost - costs).clip(-20)
        weights = np.exp(-ngrams.along_paths(np.where(np.arange(len(costs)) == self._start, START_COST, costs)))
        kept = np.zeros(len(ngrams), bool)
        kept[np.concatenate(indices[: len(tables)])] = True
        gains = np.where(kept, -1, weights * (excess + np.expm1(-excess)))  # in relative entropy
        kept[np.argsort(-gains)[:new_ngrams]] = True
        kept[ngrams.context[kept][ngrams.symbol_count :]] = True
        return self._with_other_back_offs(build_automaton(ngrams.subset(kept), costs[kept], *markers), tables[:-1])

    def _with_other_back_offs(self, new: ArcTable, histories: list[np.ndarray]) -> ArcTable:
        """Derived again from rounded costs, they would move by chance where no number is in sight."""
        costs = new.backoff_cost.copy()
        for rows in histories:
            has_number = np.isin(rows, np.r_[self._numerals, self._digits]).any(axis=1)
            rows = rows[~has_number & (self._run_starts[rows[:, -1]] == 0)]
            (old, old_shorter), (now, now_shorter) = (
                (_walk(each, rows)[1], _walk(each, rows[:, 1:])[1]) for each in (self._automaton, new)
            )
            is_state = (old != old_shorter) & (now != now_shorter)
            costs[now[is_state]] = self._automaton.backoff_cost[old[is_state]]
        return replace(new, backoff_cost=costs)

    def _pooled(self, members: np.ndarray) -> np.ndarray:
        """The mean probability of each word after these numerals, where they list it."""
        total = np.zeros(len(self._words))
        for numeral in members.tolist():
            words, costs = self._automaton.successors(self._automaton.step(0, numeral)[1])
            total[words] += np.exp(-costs)
        return total / len(members)

    def _skip_shares(self, trigrams: np.ndarray) -> np.ndarray:
        """For each word after a numeral: how far the next word follows from the numeral rather than from it."""
        rows, size = trigrams[np.isin(trigrams[:, 0], self._digits[3:])], len(self._words)
        weights, between = self._old_chances(rows), rows[:, 1]
        skipping, plain = self._counted[rows[:, 2]], self._old_chances(rows[:, 1:])
        shares = np.full(size, 0.5)
        for _ in range(30):  # EM, with one history's worth of evidence against skipping
            own = shares[between] * skipping
            own /= own + (1 - shares[between]) * plain
            shares = np.bincount(between, weights * own, size) / (np.bincount(between, weights, size) + 1)
        return self._shares.skip * shares * (shares > LEAST_SKIP_SHARE)

    def _candidates(self, tables: list[np.ndarray], skip_shares: np.ndarray) -> list[np.ndarray]:
        numerals, digits = self._numerals[:, None], self._digits
        before_digits = np.union1d(digits, np.flatnonzero(self._run_starts))[:, None]
        found = [_extended(numerals, np.flatnonzero(self._pooled(self._numerals))), _extended(before_digits, digits)]
        if len(tables) > 2:
            histories = np.concatenate([tables[1][np.isin(tables[1][:, 1], digits)], found[1]])
            skipping = _extended(numerals, np.flatnonzero(skip_shares))
            found += [_extended(histories, digits), _extended(skipping, np.argsort(-self._counted)[:NOUNS])]
        return found

    def _chances(self, rows: np.ndarray, skip_shares: np.ndarray) -> np.ndarray:
        """Of each row's last word."""
        shares, chances, width = self._shares, self._old_chances(rows), rows.shape[1]
        if width == 1:
            return chances
        in_run = shares.after_one_digit * np.isin(rows[:, -2], self._digits[2:]) + self._run_starts[rows[:, -2]]
        if width == 2:
            for numeral, after in self._after.items():
                at = np.flatnonzero(rows[:, 0] == numeral)
                chances[at] = after[rows[at, 1]]
        else:
            at = np.flatnonzero(np.isin(rows[:, 0], self._numerals))
            chances[at] += skip_shares[rows[at, 1]] * (self._counted[rows[at, 2]] - chances[at])
            at = np.flatnonzero(np.isin(rows[:, 1], self._digits))
            starting = self._run_starts[rows[at, 0]] / len(self._digits)
            in_run[at] += starting / (starting + self._old_chances(rows[at, :2])) * (1 - in_run[at])
            at = np.flatnonzero(np.isin(rows[:, :2], self._digits).all(axis=1))
            in_run[at] = np.where(rows[at, 0] == self._digits[0], shares.after_oh, shares.after_two_digits)
        return chances + in_run * (np.isin(rows[:, -1], self._digits) / len(self._digits) - chances)

    def _old_chances(self, rows: np.ndarray) -> np.ndarray:
        return np.exp(-_walk(self._automaton, rows)[0].astype(float))


def _walk(automaton: ArcTable, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The cost of each row's last word, and the state after it."""
    costs, states = np.zeros(len(rows)), np.zeros(len(rows), np.int32)
    for words in rows.T:
        costs, states = automaton.step_all(states, words)
    return costs, states


def run_starts() -> dict[str, float]:
    """For the words that often come before a telephone number or a code, the probability that one follows."""
    words, before = Counter[str](), Counter[str]()
    for source in RUN_SOURCES:
        for line in read_lines(SHARED / "text" / f"{source}.txt.bz2"):
            said = [SENTENCE_START, *re.findall("#|[a-z']+", re.sub(RUN, "#", line.lower().replace("#", " ")))]
            words.update(said)
            before.update(word for word, following in pairwise(said) if following == "#" != word)
    return {word: count / words[word] for word, count in before.items() if count >= LEAST_RUNS}


def _extended(rows: np.ndarray, words: np.ndarray) -> np.ndarray:
    """Each row with each word after it."""
    return np.column_stack([rows.repeat(len(words), axis=0), np.tile(words, len(rows))]).astype(np.int32)
