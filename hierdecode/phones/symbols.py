"""Phonemes in the symbols of a user's own dictionary, whatever they are."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import lru_cache

import numpy as np

from hierdecode.io.errors import HierdecodeError
from hierdecode.phones.arpabet import break_probability_of, symbol_table
from hierdecode.phones.features import feature_distances
from hierdecode.phones.inventory import CMUDICT
from hierdecode.phones.phone_set import PhoneSet
from hierdecode.phones.phonemes import BREAK, BREAK_SYMBOL, Phonemes, Sound
from hierdecode.phones.segments import OWN_LETTER, is_ipa_symbol, is_syllabic, segments_of, without_stress
from hierdecode.phones.separators import respaced

MAX_CELLS = 1 << 27  # of one utterance: its symbols times the size of the set
_LONGEST_SYMBOL = 8  # in segments or characters, where no spaces part the symbols
_NEARLY_ALL = 0.9
_NEAREST_SCALE = 0.04  # of feature distances, in sharing a symbol that the set lacks among those that it has
_SPACED_WORDS = 0.9


@lru_cache(16)
def notation_of_set(phone_set: PhoneSet) -> str | None:
    """`arpabet` or `ipa` if the set is written in one of them, though perhaps with a few symbols of its own."""
    symbols, table = phone_set.symbols, symbol_table("timit")
    known = [symbol for symbol in symbols if symbol.upper() in table]
    if 4 * len(known) >= 3 * len(symbols) and any(len(symbol) > 1 for symbol in known):
        return "arpabet"
    has_signs = re.search(OWN_LETTER, "".join(symbols)) or max(map(len, symbols)) == 1
    return "ipa" if has_signs and sum(map(is_ipa_symbol, symbols)) >= _NEARLY_ALL * len(symbols) else None


def is_english(phone_set: PhoneSet) -> bool:
    """CMUdict's phones, or IPA with sounds that hardly another language has together."""
    letters = set("".join(phone_set.symbols))
    return phone_set == CMUDICT or ({"ð", "w"} <= letters and not letters.isdisjoint("æɹ"))


def parse_symbols(text: str, phone_set: PhoneSet, nearest: bool = True) -> Phonemes:
    """Spaces part symbols or, where symbols are run together, words. `nearest` lets IPA stray outside the set."""
    is_ipa, table = notation_of_set(phone_set) == "ipa", symbol_table("arpabet")
    text = unicodedata.normalize("NFC", text)
    if not all(map(phone_set.ids.__contains__, text.split(" "))) and not any(
        re.search(r"[_|/#+~.,;-]", s) for s in set(text.split()) & phone_set.ids.keys()
    ):
        text = respaced(text, lambda token: token.strip("ˈˌ") in phone_set.ids, is_syllabic if is_ipa else _is_long)
    tokens = text.split()
    cuts: list[list[str] | None] = []  # each token's symbols, or None for a break
    for token in tokens:
        # Fillers and pauses are spelt as in ARPAbet.
        rows = None if token in phone_set.ids else table.get(token.upper())
        if rows in ((), (BREAK,)) and not (is_ipa and token in ("lau", "epi", "pau")):
            cuts.append(None if rows else [])
        else:
            cuts.append(list(_cut(token, phone_set, is_ipa)))
    sizes = [sum(symbol not in "ˈˌ" for symbol in cut) for cut in cuts if cut]
    spaces_break = 3 * sum(size > 1 for size in sizes) > len(sizes)
    words: list[list[str]] = [[]]
    for cut in cuts:
        if cut is None or (spaces_break and words[-1]):
            words.append([])
        words[-1] += cut or []
    if (sum(sizes) + len(words)) * len(phone_set) > MAX_CELLS:
        raise HierdecodeError(f"{sum(sizes):,} symbols are too many for one utterance in so large a set; split it")
    sounds = []
    for word in words:
        symbols, stress = without_stress(word) if is_ipa else (word, [0] * len(word))
        for symbol, mask in zip(symbols, stress, strict=True):
            sounds.append(Sound(symbol, _weights(symbol, phone_set, is_ipa and nearest), 0.0, mask))
        sounds.append(_break(len(phone_set)))
    probability = _SPACED_WORDS if spaces_break else break_probability_of([token.upper() for token in tokens])
    return Phonemes.from_sounds(sounds[:-1], "ipa" if is_ipa else "symbols", probability, phone_set)


def _is_long(word: str) -> bool:
    """Stands in for having a vowel, where the symbols do not show which are."""
    return " " in word


def _cut(token: str, phone_set: PhoneSet, is_ipa: bool) -> Iterator[str]:
    """The longest symbols of the set that fit, from the left."""
    if token in phone_set.ids:
        yield token
    elif is_ipa:
        yield from _longest(segments_of(token), phone_set)
    else:
        for spelling in (token, token.lower(), token.upper()):
            if all(map(phone_set.ids.__contains__, symbols := list(_longest(spelling, phone_set)))):
                yield from symbols
                return
        yield token


def _longest(parts: Sequence[str], phone_set: PhoneSet) -> Iterator[str]:
    at = 0
    while at < len(parts):
        ends = range(min(at + _LONGEST_SYMBOL, len(parts)), at, -1)
        end = next((end for end in ends if "".join(parts[at:end]) in phone_set.ids), at + 1)
        yield "".join(parts[at:end])
        at = end


@lru_cache(16)
def _break(units: int) -> Sound:
    return Sound(BREAK_SYMBOL, np.eye(1, units + 1, units, np.float32).tobytes(), 0.0)


@lru_cache(512)
def _weights(symbol: str, phone_set: PhoneSet, nearest: bool) -> bytes:
    weights = np.zeros(len(phone_set) + 1, np.float32)
    if symbol in phone_set.ids:
        weights[phone_set.ids[symbol]] = 1
        return weights.tobytes()
    if nearest and is_ipa_symbol(symbol):
        weights[:-1] = np.nan_to_num(np.exp(-feature_distances([symbol], phone_set.symbols)[0] / _NEAREST_SCALE))
    if not weights.any():
        listed = " ".join(phone_set.symbols[:12]) + " ..." * (len(phone_set) > 12)
        raise HierdecodeError(
            f"unknown symbol {symbol[:40]!r}; use those of the lexicon, with spaces between: {listed}"
        )
    weights[weights < 0.05 * weights.max()] = 0
    return (weights / weights.sum()).tobytes()
