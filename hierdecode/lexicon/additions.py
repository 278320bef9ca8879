"""Pronunciations for words that a lexicon may lack: those that users add, and those in transcripts."""

import re
from dataclasses import replace
from pathlib import Path

from hierdecode.io.errors import HierdecodeError, SetupError, located
from hierdecode.io.files import source_name
from hierdecode.lexicon.derivation import derive, spelt_out
from hierdecode.lexicon.dictionaries import has_phonemes, notation_of, readings
from hierdecode.lexicon.entries import MAX_PHONES, Pronunciation, headword
from hierdecode.lexicon.lexicon import Lexicon
from hierdecode.lexicon.listings import read_listings
from hierdecode.lexicon.pronouncer import MAX_WORD_LETTERS, Pronouncer
from hierdecode.phones.conversion import convert
from hierdecode.phones.phone_set import CMUDICT, PhoneSet
from hierdecode.phones.symbols import is_english
from hierdecode.text.words import folded

_GUESSES = 3
_WORST_GUESS = 2.5  # in cost above the best
_LONGEST_INITIALISM = 5


def read_word_list(path: Path | str, phone_set: PhoneSet = CMUDICT) -> list[tuple[str, tuple[int, ...] | None]]:
    """The words as typed, each with its phone ids if its line gives phonemes as a dictionary would."""
    listings = read_listings(Path(path))
    usual = notation_of(listings)
    words: list[tuple[str, tuple[int, ...] | None]] = []
    for listing in listings:
        rest = listing.pronunciation
        if not rest or (usual != "ipa" and not has_phonemes(rest, phone_set) and not re.search(r"[@\\`{/]", rest)):
            words += [(word, None) for word in re.findall(r'[^\s,;"]+', f"{listing.word} {rest}")]
        else:
            with located(source_name(Path(path)), listing.line):
                words += [(listing.word, reading.phones) for reading in readings(listing, usual, phone_set)]
    return list(dict.fromkeys(words))


def pronunciations_for(
    word: str, lexicon: Lexicon, pronouncer: Pronouncer | None, guesses: int | None = None
) -> tuple[list[Pronunciation], bool]:
    """The lexicon's, else those of a regular form, else guesses, and whether they are guesses.

    All are in the lexicon's phones. The list is empty for what cannot be said, such as digits and other scripts.
    `guesses` asks for that many, in place of the few that are likely.
    """
    if len(word) > MAX_WORD_LETTERS:
        return [], True
    is_cmudict = lexicon.phone_set == CMUDICT
    if pronouncer and pronouncer.phone_set == CMUDICT and not is_english(lexicon.phone_set):
        pronouncer = None  # English rules say nothing about another language
    plain = headword(word) if pronouncer and not word.isascii() and pronouncer.knows(word) else folded(headword(word))
    for spelling in dict.fromkeys((headword(word), plain, plain.strip("'"))):
        if found := lexicon.pronunciations(spelling) or (
            derive(spelling, lexicon.pronunciations) if is_cmudict else []
        ):
            return [replace(variant, cost=variant.cost - found[0].cost) for variant in found], False
    parts = [part for part in re.split(r"[\s\-‐–—_./]+", word) if part]
    if parts != [word]:
        said = [pronunciations_for(part, lexicon, pronouncer, guesses) for part in parts]
        return _in_a_row([variants for variants, _ in said]), not said or any(guessed for _, guessed in said)
    found = _guessed(plain.strip("'"), pronouncer, guesses or _GUESSES, lexicon.phone_set) if pronouncer else []
    found = [guess for guess in found if guesses or guess.cost <= _WORST_GUESS]
    has_vowel = re.search("[aeiouy]", plain) is not None
    if is_cmudict and plain.isalpha() and len(plain) <= _LONGEST_INITIALISM and (word.isupper() or not has_vowel):
        initials = spelt_out(plain, lexicon.pronunciations)
        found = initials + found if len(plain) <= 3 or not has_vowel else found[:1] + initials + found[1:]
    return list(dict.fromkeys(found))[:guesses], True


def _guessed(word: str, pronouncer: Pronouncer, n: int, phone_set: PhoneSet) -> list[Pronunciation]:
    try:
        return [
            Pronunciation(reading.phones, guess.cost, (), phone_set)
            for guess in pronouncer.pronounce(word, n)
            for reading in convert(word, guess.phones, (), pronouncer.phone_set, phone_set)[:1]
        ]
    except HierdecodeError:
        raise SetupError("the pronouncer has other phones than the lexicon; train it on that lexicon") from None


def _in_a_row(parts: list[list[Pronunciation]]) -> list[Pronunciation]:
    """The likeliest ways to say the parts one after another."""
    ways = [Pronunciation((), 0.0)]
    for variants in parts:
        joined = [
            Pronunciation(way.phones + part.phones, way.cost + part.cost, (), part.phone_set)
            for way in ways
            for part in variants
        ]
        ways = sorted(joined, key=lambda way: way.cost)[:_GUESSES]
    return [way for way in ways if 0 < len(way.phones) <= MAX_PHONES]
