"""Reading phonemes in any notation, and telling the notations apart."""

import re
from collections.abc import Iterable

from hierdecode.errors import HierdecodeError
from hierdecode.phones.arpabet import TIMIT_ONLY, parse_arpabet, parse_plain_arpabet, symbol_table, symbols_in
from hierdecode.phones.ipa import parse_ipa
from hierdecode.phones.phonemes import Phonemes

NOTATIONS = ("arpabet", "ipa", "timit")
MAX_CHARACTERS = 1_000_000

_IPA_LETTER = "[æðŋθɐ-ʯːᵻᵿ]"
_LISTED_SPACE = r"""(?<=[\[,])\s?(['"])\s\1(?=\s?[,\]])"""  # g2p_en's word break: ['OW', ' ', 'W']
_INVISIBLE = "[\u200b\u2060\ufeff\u00ad]"


def parse_phonemes(phonemes: str | Iterable[str], notation: str | None = None, *, usual: str = "arpabet") -> Phonemes:
    """Read one utterance, given as text or as a list of symbols.

    The notation is detected unless it is named. `usual` is that of the file, and decides where the text does not.
    """
    text = phonemes if isinstance(phonemes, str) else _joined(phonemes)
    if len(text) > MAX_CHARACTERS:
        raise HierdecodeError(f"over {MAX_CHARACTERS:,} characters in one utterance; put each on a line of its own")
    if (notation or usual) == "arpabet" and (plain := parse_plain_arpabet(text)) is not None:
        return plain
    if not text.isascii():
        text = re.sub(_INVISIBLE, "", text)
    if "[" in text:
        text = re.sub(_LISTED_SPACE, "'|'", text)
    if notation:
        notation = _checked(notation)
    else:
        detected = detect_notation(text) or usual
        notation = usual if (detected, usual) == ("arpabet", "timit") else detected
    return parse_ipa(text) if notation == "ipa" else parse_arpabet(text, notation)


def is_phonemes(text: str) -> bool:
    """Whether the text reads as phonemes with no help."""
    try:
        parse_phonemes(text)
    except HierdecodeError:
        return False
    return any(map(str.isalpha, text))


def symbol_phones(symbol: str, notation: str) -> Phonemes:
    """One label of a recogniser: a row as a rule, two for the likes of `ɑːɹ` and `EN`, none for a filler."""
    if _checked(notation) == "ipa":
        return parse_ipa(symbol, whole_words=False)
    return parse_arpabet(symbol, notation)


def detect_notation(text: str) -> str | None:
    """The notation that a text shows signs of, if any."""
    table = symbol_table("timit")
    symbols = text.upper().split()
    if not all(map(table.__contains__, symbols)):
        symbols = symbols_in(text)
        # One letter could be either notation; AH or DH could not.
        arpabet_signs = sum(len(symbol) > 1 and symbol in table for symbol in symbols)
        mostly_known = 2 * sum(map(table.__contains__, symbols)) > len(symbols)
        if len(re.findall(_IPA_LETTER, text)) > arpabet_signs // 3 or (
            not mostly_known and re.search("[ˈˌ]|/[a-z. ]+/", text)
        ):
            return "ipa"
        if not (arpabet_signs and mostly_known):
            return None
    if not TIMIT_ONLY.isdisjoint(symbols) and (TIMIT_ONLY.intersection(symbols) != {"Q"} or "q" in text):
        return "timit"
    return "arpabet" if symbols else None


def _joined(symbols: Iterable[str]) -> str:
    try:
        return " ".join("|" if str.isspace(symbol) else symbol for symbol in symbols)
    except TypeError:
        raise HierdecodeError("phonemes must be text or a list of strings, such as ['HH', 'AY']") from None


def _checked(notation: str) -> str:
    if notation.lower() not in NOTATIONS:
        raise HierdecodeError(f"unknown notation '{notation}'; choose from {', '.join(NOTATIONS)}")
    return notation.lower()
