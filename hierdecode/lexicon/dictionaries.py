"""Pronunciation dictionaries as text: CMUdict's, Sphinx's, Kaldi's and the Montreal Forced Aligner's, or IPA."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from hierdecode.errors import HierdecodeError, located
from hierdecode.files import read_lines, source_name
from hierdecode.lexicon.lexicon import MAX_PHONES, Entry
from hierdecode.phones.inventory import PHONE_IDS
from hierdecode.phones.notation import detect_notation, is_phonemes, parse_phonemes
from hierdecode.phones.phonemes import Phonemes

_FIELDS = r"""\s*(?:"([^"]+)"|(.[^\s,;]*))[\s,;]*(.*)"""
_NUMBERS = r"(?:[-+]?(?:\d+(?:[.,]\d+)?|\.\d+)(?:[eE][-+]?\d+)?(?:[\s,;]+|$)){1,4}"
_HEADER = r'"?(?:word|spelling|term|name|grapheme|orthography)s?"?(?:\W.*(?:phon|pron|ipa|arpabet).*|\W*)'
_NOT_A_WORD = r"<.*>|\[.*\]|\{.*\}|\+\+?\w+\+\+?|!sil|#\d+"
_R_SOUNDS = frozenset({PHONE_IDS["R"], PHONE_IDS["ER"]})


class Listing(NamedTuple):
    """A line of a dictionary, or of a list of words."""

    line: int
    word: str  # as typed, without the number of its variant
    probability: float
    pronunciation: str  # may be empty


def read_dictionary(path: Path) -> Iterator[Entry]:
    """The entries, apart from silence and noises. Any bad line is an error, since a lost word would go unnoticed."""
    source, is_empty = source_name(path), True
    listings = list(read_listings(path))
    usual = usual_notation(listings)
    for listing in listings:
        with located(source, listing.line):
            if not listing.pronunciation:
                raise HierdecodeError(f"'{listing.word[:40]}' has no phones; add them, or use --add-words to guess")
            for phones, odds in readings(listing, usual):
                is_empty = False
                yield listing.word, phones, listing.probability * odds
    if is_empty:
        raise HierdecodeError("holds no words; give a word and its phones a line: tomato T AH M EY T OW", source)


def read_listings(path: Path) -> Iterator[Listing]:
    is_first = True
    for number, line in enumerate(read_lines(path), 1):
        text = re.sub(
            r"^(;;;|#(?!\w+(-\w+)+\s+[A-Z]+[012]?\s)|//).*|\s#(\s.*|[a-z]{4}.*)?$", "", line.strip(" \t\ufeff")
        )
        if not text.strip(' \t,;"\xa0\x1a'):
            continue
        if not (is_first and re.fullmatch(_HEADER, text[:200], re.IGNORECASE)):
            with located(source_name(path), number):
                listing = _listing(number, text.strip())
            if not re.fullmatch(_NOT_A_WORD, listing.word.lower()):
                yield listing
        is_first = False


def _listing(number: int, text: str) -> Listing:
    before_tab, _, after_tab = text.partition("\t")
    if after_tab and " " in before_tab.strip() and not re.search(r"\s[\d.]+\s*$|\s[A-Z]{1,2}\d?\b", before_tab):
        word, rest = before_tab.strip(), after_tab.strip()
    else:
        quoted, bare, rest = re.fullmatch(_FIELDS, text, re.DOTALL).groups()  # type: ignore[union-attr]
        word = (quoted or bare).strip()
    probability = 1.0
    if numbers := re.match(_NUMBERS, rest):  # the Montreal Forced Aligner adds three about silence
        first = re.match(r"[^\s,;]+(,\d+(?![\d.]))?", rest)[0]  # type: ignore[index]
        probability, rest = float(first.replace(",", ".")), rest[numbers.end() :]
        if not 0 < probability <= 1:
            raise HierdecodeError(f"'{word[:40]}' has probability {first}; give one above 0 and at most 1")
    return Listing(number, re.sub(r"(?<=.)\(\d+\)$", "", word), probability, rest.strip(' \t,;"'))


def usual_notation(listings: list[Listing]) -> str:
    """IPA or ARPAbet, which decides about the likes of `bit b i t`."""
    sample = [listing.pronunciation for listing in listings[:200] if listing.pronunciation]
    return "ipa" if 2 * sum(detect_notation(text) == "ipa" for text in sample) > len(sample) else "arpabet"


def readings(listing: Listing, usual: str) -> list[tuple[tuple[int, ...], float]]:
    """The likely phone ids for a line, each with its odds against the first. None if it has only noises."""
    if len(listing.word.split()) != 1:
        raise HierdecodeError(f"'{listing.word[:40]}' is not one word; give each word a line of its own")
    found: dict[tuple[int, ...], float] = {}
    for variant in re.split(r"(?<=/)\s*[,;]\s*(?=/)", listing.pronunciation):  # /ˈiðɚ/, /ˈaɪðɚ/
        phonemes = _parsed(listing.word, variant, usual)
        if len(phonemes) > MAX_PHONES:
            raise HierdecodeError(f"'{listing.word[:40]}' has over {MAX_PHONES} phones; give each word a line")
        # The spelling settles whether British IPA has dropped an R.
        for phones, odds in phonemes.readings(unlikely=() if "r" in listing.word.lower() else _R_SOUNDS):
            found.setdefault(phones, odds)
    return [(phones, odds) for phones, odds in found.items() if phones]


def _parsed(word: str, text: str, usual: str) -> Phonemes:
    try:
        return parse_phonemes(text, usual=usual)
    except HierdecodeError as error:
        symbols = text.split()
        if re.search(r"[@{\\`]", text):
            problem = "is in X-SAMPA; convert the dictionary to IPA or ARPAbet"
        elif "ordinary English" in error.problem or (re.search(r"\w_\w\w", text) and not is_phonemes(symbols[0])):
            problem = f"has phones of another set, or more words ('{text[:40]}'); give one word, then ARPAbet or IPA"
        else:
            problem = f"has an {error.problem}"
        raise HierdecodeError(f"'{word[:40]}' {problem}") from None
