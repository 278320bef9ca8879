"""Pronunciation dictionaries as text: CMUdict's, Sphinx's, Kaldi's and the Montreal Forced Aligner's, or IPA."""

import re
from collections.abc import Iterator
from pathlib import Path

from hierdecode.io.errors import HierdecodeError, located
from hierdecode.io.files import source_name
from hierdecode.lexicon.lexicon import MAX_PHONES, Entry
from hierdecode.lexicon.listings import Listing, read_listings
from hierdecode.phones.inventory import PHONE_IDS
from hierdecode.phones.notation import is_phonemes, parse_phonemes, usual_notation
from hierdecode.phones.phonemes import Phonemes

_SAMPLE_ENTRIES = 200
_MOST_READINGS, _LEAST_ODDS = 4, 0.4  # of ambiguous IPA, against the likeliest
_CANDIDATE_READINGS = 12
_R_SOUNDS = frozenset({PHONE_IDS["R"], PHONE_IDS["ER"]})

Reading = tuple[tuple[int, ...], float]


def read_dictionary(path: Path) -> Iterator[Entry]:
    """The entries, apart from silence and noises. Any bad line is an error, since a lost word would go unnoticed."""
    source, is_empty = source_name(path), True
    listings = read_listings(path)
    usual = notation_of(listings)
    for listing in listings:
        with located(source, listing.line):
            if not listing.pronunciation:
                raise HierdecodeError(f"'{listing.word[:40]}' has no phones; add them, or use --add-words to guess")
            found = readings(listing, usual)
        for phones, odds in found:
            is_empty = False
            yield listing.word, phones, listing.probability * odds
    if is_empty:
        raise HierdecodeError("holds no words; give a word and its phones a line: tomato T AH M EY T OW", source)


def notation_of(listings: list[Listing]) -> str:
    return usual_notation(listing.pronunciation for listing in listings[:_SAMPLE_ENTRIES])


def has_phonemes(text: str) -> bool:
    """Whether the text is meant as phonemes, though perhaps with a slip."""
    return is_phonemes(text) or any(map(is_phonemes, text.replace(",", " ").split()[:MAX_PHONES]))


def readings(listing: Listing, usual: str) -> list[Reading]:
    """The likely phone ids for a line, each with its odds against the first. None if it has only noises."""
    if len(listing.word.split()) != 1:
        raise HierdecodeError(f"'{listing.word[:40]}' is not one word; give each word a line of its own")
    found: dict[tuple[int, ...], float] = {}
    for variant in re.split(r"(?<=/)\s*[,;]\s*(?=/)", listing.pronunciation):  # /ˈiðɚ/, /ˈaɪðɚ/
        phonemes = _parsed(listing.word, variant, usual)
        if len(phonemes) > MAX_PHONES:
            raise HierdecodeError(f"'{listing.word[:40]}' has over {MAX_PHONES} phones; give each word a line")
        for phones, odds in _fitting(listing.word, phonemes.readings(_CANDIDATE_READINGS)):
            found[phones] = max(odds, found.get(phones, 0))
    return [(phones, odds) for phones, odds in found.items() if phones]


def _fitting(word: str, candidates: list[Reading]) -> list[Reading]:
    """The spelling settles whether British IPA has dropped an R."""
    if len(candidates) == 1:
        return candidates
    written, is_last = len(re.findall("r+", word.lower())), word.lower().endswith(("r", "re"))
    fitting = [
        (phones, odds)
        for phones, odds in candidates
        if sum(phone in _R_SOUNDS for phone in phones) == written and _R_SOUNDS.isdisjoint(phones[-1:]) != is_last
    ] or candidates
    best = fitting[0][1]
    return [(phones, odds / best) for phones, odds in fitting[:_MOST_READINGS] if odds >= _LEAST_ODDS * best]


def _parsed(word: str, text: str, usual: str) -> Phonemes:
    try:
        return parse_phonemes(text, usual=usual)
    except HierdecodeError as error:
        if re.search(r"[@\\`]|\{(?!.*\})", text[:1000]):
            problem = "is in X-SAMPA; convert the dictionary to IPA or ARPAbet"
        elif not has_phonemes(text):
            problem = f"has phones of another set, or more words ('{text[:40]}'); give one word, then ARPAbet or IPA"
        else:
            problem = f"has an {error.problem}"
        raise HierdecodeError(f"'{word[:40]}' {problem}") from None
