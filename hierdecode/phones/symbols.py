"""Phonemes in the symbols of a user's own dictionary, whatever they are."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import lru_cache

import numpy as np

from hierdecode.io.errors import HierdecodeError
from hierdecode.phones.arpabet import break_probability_of, symbol_table
from hierdecode.phones.features import feature_distances
from hierdecode.phones.phone_set import CMUDICT, PhoneSet
from hierdecode.phones.phonemes import BREAK, BREAK_SYMBOL, UNSTRESSED, Phonemes, Sound
from hierdecode.phones.segments import (
    LANGUAGE_SWITCH,
    OWN_LETTER,
    STRESS_MARKS,
    UNNAMED,
    is_ipa_symbol,
    is_syllabic,
    segments_of,
    without_stress,
)
from hierdecode.phones.separators import respaced

MAX_CELLS = 1 << 27  # of one utterance: its symbols times the size of the set
_LONGEST_SYMBOL = 8  # in segments or characters, where no spaces part the symbols
_NEARLY_ALL = 0.9
_NEAREST_SCALE = 0.04  # of feature distances, in sharing a symbol that the set lacks among those that it has
_SPACED_WORDS = 0.9
_LIGATURES = str.maketrans({"ʦ": "ts", "ʣ": "dz", "ʧ": "tʃ", "ʤ": "dʒ", "ʨ": "tɕ", "ʥ": "dʑ"})
_UNWRITTEN_SHARE = {"ʔ": 0.9}  # a dictionary that lacks the glottal stop has nothing in its place, as a rule
_ANY_SOUND = "\ufffd"


@lru_cache(16)
def notation_of_set(phone_set: PhoneSet) -> str | None:
    """`arpabet` or `ipa` if the set is written in one of them, though perhaps with a few symbols of its own."""
    symbols, table = phone_set.symbols, symbol_table("timit")
    known = [symbol for symbol in symbols if symbol.upper() in table]
    if 4 * len(known) >= 3 * len(symbols) and any(len(symbol) > 1 for symbol in known):
        return "arpabet"
    has_own_letter = re.search(OWN_LETTER, "".join(symbols))
    has_signs = has_own_letter or max(map(len, symbols)) == 1
    sounds = [symbol for symbol in symbols if not (has_own_letter and symbol.isdigit())]  # espeak-ng's tones
    return "ipa" if has_signs and sum(map(is_ipa_symbol, sounds)) >= _NEARLY_ALL * len(sounds) else None


def is_english(phone_set: PhoneSet) -> bool:
    """If its language is not known: CMUdict's phones, or IPA with sounds that hardly another language has together."""
    if phone_set.language:
        return phone_set.language == "en"
    letters = set("".join(phone_set.symbols))
    return phone_set == CMUDICT or ({"ð", "w"} <= letters and not letters.isdisjoint("æɹ"))


def parse_symbols(text: str, phone_set: PhoneSet, nearest: bool = True) -> Phonemes:
    """Spaces part symbols or, where symbols are run together, words. `nearest` lets IPA stray outside the set."""
    is_ipa, table = notation_of_set(phone_set) == "ipa", symbol_table("arpabet")
    text = unicodedata.normalize("NFC", text)
    if is_ipa and UNNAMED not in phone_set.ids:
        text = re.sub(LANGUAGE_SWITCH, "", text).replace(UNNAMED, phone_set.unnamed or _ANY_SOUND)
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
    spaces_break = 3 * sum(_is_word(cut, is_ipa) for cut in cuts if cut) > len(sizes)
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
        if phone_set.language and spaces_break and "ˈ" in text:  # espeak-ng marks every word that it stresses
            stress = [mask or UNSTRESSED * is_syllabic(symbol) for symbol, mask in zip(symbols, stress, strict=True)]
        for symbol, mask in zip(symbols, stress, strict=True):
            if symbol == _ANY_SOUND:  # one phone or two
                any_phone = np.r_[np.full(len(phone_set), 1 / len(phone_set)), 0].astype(np.float32).tobytes()
                sounds += [Sound(UNNAMED, any_phone, 0.0), Sound(f"({UNNAMED})", any_phone, 0.5)]
            else:
                absence = 0.0 if symbol in phone_set.ids else _UNWRITTEN_SHARE.get(symbol, 0.0)
                sounds.append(Sound(symbol, _weights(symbol, phone_set, is_ipa and nearest), absence, mask))
        sounds.append(_break(len(phone_set)))
    probability = _SPACED_WORDS if spaces_break else break_probability_of([token.upper() for token in tokens])
    return Phonemes.from_sounds(sounds[:-1], "ipa" if is_ipa else "symbols", probability, phone_set)


def _is_word(symbols: Sequence[str], is_ipa: bool) -> bool:
    """Rather than one phone. In IPA, a diphthong and an affricate may be two of the set's symbols."""
    sounds = [symbol for symbol in symbols if symbol not in STRESS_MARKS]
    return len(sounds) > 2 or (len(sounds) == 2 and not (is_ipa and is_syllabic(sounds[0]) == is_syllabic(sounds[1])))


def _is_long(word: str) -> bool:
    """Stands in for having a vowel, where the symbols do not show which are."""
    return " " in word


def _cut(token: str, phone_set: PhoneSet, is_ipa: bool) -> Iterator[str]:
    """The longest symbols of the set that fit, from the left."""
    if token in phone_set.ids:
        yield token
    elif is_ipa:
        segments = segments_of(
            token.translate({sign: two for sign, two in _LIGATURES.items() if chr(sign) not in phone_set.ids})
        )
        untied = ([each] if each in phone_set.ids else re.split("[\u0361\u035c]", each) for each in segments)
        yield from _longest([part for parts in untied for part in parts if part], phone_set)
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
