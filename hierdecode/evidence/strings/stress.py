"""Stress as evidence: on ending, a word compares its own pattern with the marks on the last few vowels."""

from functools import cache
from typing import NamedTuple

import numpy as np

from hierdecode.phones.phone_set import CMUDICT, PhoneSet
from hierdecode.phones.phonemes import PRIMARY
from hierdecode.phones.segments import is_syllabic

_VOWELS = 4  # that are compared, counted from a word's end
_UNKNOWN, _WEAK, _STRONG = range(3)  # a vowel as it was written; a history has a digit in base 3 for each
HISTORIES = 3**_VOWELS
# A pattern has a bit for each vowel that may take the main stress, below a bit that tells how many there are. Its top
# bit says that the word may go without. Pattern 0 fits everything.
_MAY_LOSE = 2 << _VOWELS
PATTERNS = 2 * _MAY_LOSE


class StressCosts(NamedTuple):
    misplaced: float = 11.0  # the main stress is on another vowel
    doubled: float = 2.0  # it is on another vowel too, as in some compounds
    lost: tuple[float, float] = (1.5, 3.0)  # it is on none, of one vowel and of more
    gained: float = 2.0  # a weak form has it


@cache
def vowels_of(phone_set: PhoneSet) -> np.ndarray:
    """bool[phones + 1]; the last is for the word break."""
    is_vowel = (lambda symbol: symbol[0] in "AEIOU") if phone_set == CMUDICT else is_syllabic
    return np.array([*map(is_vowel, phone_set.symbols), False])


def histories(is_vowel: np.ndarray, stress: np.ndarray, before: int = 0) -> np.ndarray:
    """At each symbol, the marks of the last vowels up to it."""
    marks = np.where(stress == PRIMARY, _STRONG, np.where(stress & PRIMARY, _UNKNOWN, _WEAK * (stress > 0)))
    after = [before]
    for mark in marks[is_vowel].tolist():
        after.append((3 * after[-1] + mark) % HISTORIES)
    return np.array(after)[np.cumsum(is_vowel)]


def ends_strong(histories: np.ndarray) -> np.ndarray:
    """Whether the last vowel of each was marked with the main stress."""
    return histories % 3 == _STRONG


def patterns(is_vowel: np.ndarray, stress: np.ndarray, offsets: np.ndarray, is_function_word: np.ndarray) -> np.ndarray:
    """uint8, for each word; word i has the phones from `offsets[i]` to `offsets[i + 1]`."""
    masks = np.hstack([stress[is_vowel], 0]).astype(np.uint8)
    ends = np.hstack([0, np.cumsum(is_vowel, dtype=np.int32)])[offsets]
    counts = np.minimum(np.diff(ends), _VOWELS).astype(np.uint8)
    found, is_known, must_keep = np.uint8(1) << counts, counts > 0, np.zeros(len(counts), bool)
    for back in range(_VOWELS):
        mask, exists = masks[np.maximum(ends[1:] - 1 - back, 0)], back < counts
        found |= (exists & (mask & PRIMARY > 0)).astype(np.uint8) << back
        must_keep |= exists & (mask == PRIMARY)
        is_known &= ~exists | (mask > 0)
    return ((found + _MAY_LOSE * (is_function_word | ~must_keep)) * is_known).astype(np.uint8)


@cache
def pattern_costs(prices: StressCosts) -> np.ndarray:
    """float32[history, pattern]"""
    costs = np.zeros((HISTORIES, PATTERNS), np.float32)
    marks = np.arange(HISTORIES)[:, None] // 3 ** np.arange(_VOWELS) % 3
    for pattern in range(PATTERNS):
        if (count := (pattern % _MAY_LOSE).bit_length() - 1) > 0:
            allowed, strong = pattern >> np.arange(count) & 1 > 0, marks[:, :count] == _STRONG
            misplaced = np.where((strong & allowed).any(axis=1), prices.doubled, prices.misplaced)
            lost = (marks[:, :count] == _WEAK).all(axis=1) * (pattern < _MAY_LOSE) * prices.lost[count > 1]
            costs[:, pattern] = np.where(
                (strong & ~allowed).any(axis=1), prices.gained if count == 1 else misplaced, lost
            )
    return costs
