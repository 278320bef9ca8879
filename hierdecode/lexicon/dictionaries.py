"""Pronunciation dictionaries as text: CMUdict's, Sphinx's, Kaldi's and the Montreal Forced Aligner's, in any phones."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from hierdecode.io.errors import HierdecodeError, located
from hierdecode.io.files import source_name
from hierdecode.lexicon.entries import MAX_PHONES, Entry
from hierdecode.lexicon.listings import Listing, read_listings
from hierdecode.phones.arpabet import symbol_table, symbols_in
from hierdecode.phones.conversion import convert, word_readings
from hierdecode.phones.notation import is_phonemes, parse_phonemes, usual_notation
from hierdecode.phones.phone_set import CMUDICT, PHONE_IDS, PhoneSet
from hierdecode.phones.phonemes import BREAK, Reading
from hierdecode.phones.segments import OWN_LETTER, STRESS_MARKS, segments_of, without_stress

_SAMPLE_ENTRIES = 200
_NEARLY_ALL_PHONES = 35
_MOST_SLIPS = 0.2  # for each of the phones in a small dictionary
_TITLE_LINES = 3
_BETWEEN_VARIANTS = r"(?<=/)\s*[,;]\s*(?=/)"  # /ˈiðɚ/, /ˈaɪðɚ/


def read_dictionary(path: Path) -> tuple[list[Entry], PhoneSet]:
    """The entries, apart from silence and noises. Any bad line is an error, since a lost word would go unnoticed."""
    listings = read_listings(path)
    with located(source_name(path)):
        for listing in listings:
            if not listing.pronunciation:
                problem = f"'{listing.word[:40]}' has no phones; add them, or use --add-words to guess"
                raise HierdecodeError(problem, place=listing.line)
        entries, phone_set = (list(_cmudict_entries(listings)), CMUDICT) if _is_cmudict(listings) else _own(listings)
        if not entries:
            raise HierdecodeError("holds no words; give a word and its phones a line: tomato T AH M EY T OW")
    return entries, phone_set


def _is_cmudict(listings: list[Listing]) -> bool:
    """Whether CMUdict's phones tell all its symbols apart. Among them, a stranger that occurs once is a slip."""
    tokens = Counter(token for listing in listings for token in listing.pronunciation.split())
    symbols: Counter[str] = Counter()
    for token, count in tokens.items():
        for symbol in symbols_in(token) or [token]:
            symbols[symbol] += count
    table = symbol_table("arpabet")
    phones = {symbol for symbol in symbols if symbol in table and symbol.rstrip("012") in PHONE_IDS}
    strangers = [symbol for symbol in symbols.keys() - phones if table.get(symbol) not in ((), (BREAK,))]
    strangers = [symbol for symbol in strangers if not re.fullmatch(r"[-.,;'\"]|\+.+\+", symbol)]
    are_slips = all(symbols[symbol] == 1 and symbol not in table for symbol in strangers)
    if len({symbol.rstrip("012") for symbol in phones}) >= _NEARLY_ALL_PHONES:
        return are_slips
    if any(symbol[0] in "AEIOU" for symbol in phones):
        return are_slips and len(strangers) <= _MOST_SLIPS * sum(map(symbols.__getitem__, phones))
    return not strangers and not any(token.swapcase() in tokens for token in tokens)


def _cmudict_entries(listings: list[Listing]) -> Iterator[Entry]:
    for listing in listings:
        with located(None, listing.line):
            found = readings(listing, "arpabet")
        yield from (Entry(listing.word, phones, listing.probability * odds, stress) for phones, odds, stress in found)


def _own(listings: list[Listing]) -> tuple[list[Entry], PhoneSet]:
    """Symbols stand between spaces. IPA between slashes, or in a dictionary that has no spaces, is cut up."""
    texts = [unicodedata.normalize("NFC", listing.pronunciation) for listing in listings]
    is_ipa = re.search(rf"{OWN_LETTER}|[{STRESS_MARKS}]|(?m:^/[^A-Z@\d]+/$)", "\n".join(texts)) is not None
    is_spaced = not is_ipa or 3 * sum(len(text.split()) > 1 for text in texts) > len(texts)
    rows = []
    for listing, text in zip(listings, texts, strict=True):
        for variant in re.split(_BETWEEN_VARIANTS, text):
            if is_ipa and (not is_spaced or re.fullmatch(r"/\S+/|\[\S+\]", variant)):
                tokens = segments_of(variant.replace("'", "ˈ"))
            else:
                tokens = re.split(r"[,;]?\s+|[,;]+(?=\S)", re.sub(r"^/(.+)/$|^\[(.+)\]$", r"\1\2", variant).strip())
            tokens = [token for token in tokens if token not in ("", "|", ".")]
            symbols, stress = without_stress(tokens) if is_ipa else (tokens, [])
            with located(None, listing.line):
                _check(listing.word, len(symbols))
            if not {"SIL", "SPN", "NSN"}.issuperset(map(str.upper, symbols)):
                rows.append((listing, symbols, stress))
    counts = Counter(symbol for _, symbols, _ in rows for symbol in symbols)
    for listing, symbols, _ in rows[:_TITLE_LINES]:
        others = counts - Counter(symbols)
        if others.total() > 3 and len(odd := max(symbols, key=len)) > 2 + max(map(len, others)):
            problem = f"'{odd[:40]}' is unlike all other phones; correct it, or put # before a title"
            raise HierdecodeError(problem, place=listing.line)
    phone_set = PhoneSet(tuple(sorted(counts)))
    ids = phone_set.ids
    entries = [
        Entry(line.word, [ids[name] for name in names], line.probability, stress) for line, names, stress in rows
    ]
    return entries, phone_set


def notation_of(listings: list[Listing]) -> str:
    return usual_notation(listing.pronunciation for listing in listings[:_SAMPLE_ENTRIES])


def has_phonemes(text: str, phone_set: PhoneSet = CMUDICT) -> bool:
    """Whether the text is meant as phonemes, though perhaps with a slip."""
    return any(is_phonemes(part, phone_set) for part in [text, *text.replace(",", " ").split()[:MAX_PHONES]])


def readings(listing: Listing, usual: str, phone_set: PhoneSet = CMUDICT) -> list[Reading]:
    """The likely ways to say a line in a given set of phones. None if it has only noises."""
    word, found = listing.word, []
    for variant in re.split(_BETWEEN_VARIANTS, listing.pronunciation):
        try:
            phonemes = parse_phonemes(variant, usual=usual, phone_set=phone_set)
        except HierdecodeError as error:
            raise HierdecodeError(f"'{word[:40]}' cannot be read: {error.problem}") from None
        _check(word, len(phonemes))
        for reading in word_readings(word, phonemes):
            for phones, odds, stress in convert(word, reading.phones, reading.stress, phonemes.phone_set, phone_set):
                found.append(Reading(phones, odds * reading.odds, stress))
    return found


def _check(word: str, phones: int) -> None:
    if len(word.split()) != 1:
        raise HierdecodeError(f"'{word[:40]}' is not one word; give each word a line of its own")
    if phones > MAX_PHONES:
        raise HierdecodeError(f"'{word[:40]}' has over {MAX_PHONES} phones; give each word a line")
