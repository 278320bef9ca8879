"""Pronunciations for words that a lexicon may lack: those that users add, and those in transcripts."""

import re
import unicodedata
from pathlib import Path

from hierdecode.io.errors import located
from hierdecode.io.files import source_name
from hierdecode.lexicon.derivation import derive
from hierdecode.lexicon.dictionaries import has_phonemes, notation_of, readings
from hierdecode.lexicon.lexicon import MAX_PHONES, Lexicon, Pronunciation, headword
from hierdecode.lexicon.listings import read_listings
from hierdecode.lexicon.pronouncer import MAX_WORD_LETTERS, Pronouncer

_GUESSES = 3
_WORST_GUESS = 2.5  # in cost above the best
_LONGEST_INITIALISM = 5
_UNACCENTED = str.maketrans({"æ": "ae", "œ": "oe", "ø": "o", "ł": "l", "đ": "d", "ð": "th", "þ": "th", "ı": "i"})


def read_word_list(path: Path | str) -> list[tuple[str, tuple[int, ...] | None]]:
    """The words as typed, each with its phone ids if its line gives phonemes as a dictionary would."""
    listings = read_listings(Path(path))
    usual = notation_of(listings)
    words: list[tuple[str, tuple[int, ...] | None]] = []
    for listing in listings:
        rest = listing.pronunciation
        if not rest or (usual != "ipa" and not has_phonemes(rest) and not re.search(r"[@\\`{/]", rest)):
            words += [(word, None) for word in re.findall(r'[^\s,;"]+', f"{listing.word} {rest}")]
        else:
            with located(source_name(Path(path)), listing.line):
                words += [(listing.word, phones) for phones, _ in readings(listing, usual)]
    return list(dict.fromkeys(words))


def pronunciations_for(
    word: str, lexicon: Lexicon, pronouncer: Pronouncer, guesses: int | None = None
) -> tuple[list[Pronunciation], bool]:
    """The lexicon's, else those of a regular form, else guesses, and whether they are guesses.

    The list is empty for what cannot be said in English as it stands, such as digits and other scripts.
    `guesses` asks for that many, in place of the few that are likely.
    """
    if len(word) > MAX_WORD_LETTERS:
        return [], True
    plain = _unaccented(word)
    for spelling in dict.fromkeys((headword(word), plain, plain.strip("'"))):
        if found := lexicon.pronunciations(spelling) or derive(spelling, lexicon.pronunciations):
            return [Pronunciation(phones, cost - found[0].cost) for phones, cost in found], False
    parts = [part for part in re.split(r"[\s\-‐–—_./]+", word) if part]
    if parts != [word]:
        said = [pronunciations_for(part, lexicon, pronouncer, guesses) for part in parts]
        return _in_a_row([variants for variants, _ in said]), not said or any(guessed for _, guessed in said)
    found = pronouncer.pronounce(plain.strip("'"), guesses or _GUESSES)
    found = [guess for guess in found if guesses or guess.cost <= _WORST_GUESS]
    has_vowel = re.search("[aeiouy]", plain) is not None
    if plain.isalpha() and len(plain) <= _LONGEST_INITIALISM and (word.isupper() or not has_vowel):
        initials = _spelt_out(plain, lexicon)
        found = initials + found if len(plain) <= 3 or not has_vowel else found[:1] + initials + found[1:]
    return list(dict.fromkeys(found))[:guesses], True


def _spelt_out(word: str, lexicon: Lexicon) -> list[Pronunciation]:
    # CMUdict lists the letter "a" as "a.", apart from the article.
    names = [(lexicon.pronunciations(f"{letter}.") or lexicon.pronunciations(letter))[:1] for letter in word]
    return [Pronunciation(phones, 0.0) for phones, _ in _in_a_row(names)]


def _unaccented(word: str) -> str:
    letters = unicodedata.normalize("NFKD", headword(word).casefold()).translate(_UNACCENTED)
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def _in_a_row(parts: list[list[Pronunciation]]) -> list[Pronunciation]:
    """The likeliest ways to say the parts one after another."""
    ways = [Pronunciation((), 0.0)]
    for variants in parts:
        joined = [Pronunciation(way.phones + phones, way.cost + cost) for way in ways for phones, cost in variants]
        ways = sorted(joined, key=lambda way: way.cost)[:_GUESSES]
    return [way for way in ways if 0 < len(way.phones) <= MAX_PHONES]
