"""Reading phonemes in any notation, and telling the notations apart."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from itertools import dropwhile

from hierdecode.io.errors import HierdecodeError
from hierdecode.phones.alphabets import detect_alphabet, to_ipa
from hierdecode.phones.arpabet import (
    EVERY_WORD,
    TIMIT_ONLY,
    parse_arpabet,
    parse_plain_arpabet,
    symbol_table,
    symbols_in,
    with_gaps,
)
from hierdecode.phones.ipa import parse_ipa
from hierdecode.phones.phone_set import CMUDICT, PhoneSet
from hierdecode.phones.phonemes import BREAK, Phonemes, Sound
from hierdecode.phones.segments import OWN_LETTER
from hierdecode.phones.separators import without_named_marks
from hierdecode.phones.symbols import is_english, notation_of_set, parse_symbols

NOTATIONS = ("arpabet", "ipa", "timit", "espeak", "x-sampa")
MAX_CHARACTERS = 1_000_000

_MOST_STARRED = 1000
_DETECTED_FROM = 20_000  # characters
_STARRED = r"(?<![^\s\"(])([A-Za-z][A-Za-z'-]*)\*"  # eng_to_ipa leaves a word that it lacks as it was spelt
_SPACED_LETTERS = r"(?=.*[aeiou])\s*(?:[a-z|]\s+)+[a-z|]\s*"  # IPA that happens to need no letter of its own
_LISTED_SPACE = r"""(?<=[\[,])\s?(['"])\s\1(?=\s?[,\]])"""  # g2p_en's word break: ['OW', ' ', 'W']
_INVISIBLE = "[\u200b\u2060\ufeff\u00ad]"


def parse_phonemes(
    phonemes: str | Iterable[str], notation: str | None = None, *, usual: str = "arpabet", phone_set: PhoneSet = CMUDICT
) -> Phonemes:
    """Read one utterance, given as text or as a list of symbols.

    The notation is detected unless it is named. `usual` is that of the file, and decides where the text does not.
    `phone_set` is the lexicon's. English in another notation than that set's is read into CMUdict's phones instead.
    """
    text = phonemes if isinstance(phonemes, str) else _joined(phonemes)
    if len(text) > MAX_CHARACTERS:
        raise HierdecodeError(f"over {MAX_CHARACTERS:,} characters in one utterance; put each on a line of its own")
    text = without_named_marks(text)
    if phone_set != CMUDICT and (own := _in_own_set(re.sub(_INVISIBLE, "", text), notation, phone_set)) is not None:
        return own
    if (notation or usual) == "arpabet" and (plain := parse_plain_arpabet(text)) is not None:
        return plain
    if not text.isascii():
        text = re.sub(_INVISIBLE, "", text)
    if "[" in text:
        text = re.sub(_LISTED_SPACE, "'|'", text)
    if notation and notation.lower() == "arpabet":  # unasked, "they say" would pass for such words
        text = with_gaps(text)
    notation = _checked(notation or detect_notation(text, usual) or usual)
    if notation in ("arpabet", "timit"):
        return parse_arpabet(text, notation)
    if notation != "ipa":
        return replace(parse_ipa(f"/{to_ipa(text, notation)}/"), notation=notation)
    return _with_starred_words(text) if re.search(_STARRED, text) else parse_ipa(text)


def _with_starred_words(text: str) -> Phonemes:
    """Their letters are read as IPA, which has to do until a lexicon is at hand."""
    sounds, spelt = list[Sound](), []
    for at, part in enumerate(re.split(_STARRED, text)):
        if at % 2:
            spelt.append((len(sounds), part.lower()))
            part = re.sub(r"(.)\1|['-]", r"\1", part.lower())
        read = parse_ipa(f"/{part}/").sounds()
        sounds += [*dropwhile(BREAK.__eq__, read), *[BREAK] * (read[-1:] not in ([], [BREAK]))]
    if len(spelt) > _MOST_STARRED:
        raise HierdecodeError(f"over {_MOST_STARRED} starred words in one utterance; split it")
    return replace(Phonemes.from_sounds(sounds[:-1], "ipa", EVERY_WORD), spelt=tuple(spelt))


def _in_own_set(text: str, notation: str | None, phone_set: PhoneSet) -> Phonemes | None:
    """None for English that the lexicon can meet only in CMUdict's phones."""
    written = notation_of_set(phone_set)
    if written and not all(token in phone_set.ids or token == "|" for token in text.split()):
        found = notation or detect_notation(text)
        if found in ("arpabet", "timit") and (notation or re.search(r"(?i)\b[aeiou][a-z][012]?\b", text)):
            return None
        if found == "ipa" and written == "arpabet":
            return None
        if is_english(phone_set):
            try:
                return parse_symbols(text, phone_set, nearest=False)
            except HierdecodeError:
                return None
    return parse_symbols(text, phone_set)


def is_phonemes(text: str, phone_set: PhoneSet = CMUDICT) -> bool:
    """Whether the text reads as phonemes with no help."""
    if phone_set != CMUDICT and text.strip() and all(token in phone_set.ids or token == "|" for token in text.split()):
        return True
    if detect_notation(text) is None:
        return False
    try:
        parse_phonemes(text)
    except HierdecodeError:
        return False
    return any(map(str.isalpha, text))


def symbol_phones(symbol: str, notation: str) -> Phonemes:
    """One label of a recogniser: a row as a rule, two for the likes of `ɑːɹ` and `EN`, none for a filler."""
    if (notation := _checked(notation)) in ("arpabet", "timit"):
        return parse_arpabet(symbol, notation)
    return parse_ipa(symbol if notation == "ipa" else to_ipa(symbol, notation), whole_words=False)


def detect_notation(text: str, usual: str | None = None) -> str | None:
    """The notation that a text shows signs of, else `usual`."""
    table, text = symbol_table("timit"), without_named_marks(text[:_DETECTED_FROM])
    symbols = text.upper().split()
    if not all(map(table.__contains__, symbols)):
        symbols = symbols_in(text)
    known = [symbol for symbol in symbols if symbol in table]
    mostly_known = 2 * len(known) > len(symbols)
    arpabet_signs = sum(len(symbol) > 1 for symbol in known)  # one letter could be IPA too; AH or DH could not
    if "'" in text and text.isascii() and not text.isupper() and detect_alphabet(text) == "espeak":
        return "espeak"
    if len(known) < len(symbols):
        if len(re.findall(OWN_LETTER, text)) > arpabet_signs // 3 or re.fullmatch(_SPACED_LETTERS, text):
            return "ipa"
        if not mostly_known and re.search("[ˈˌ]|/[a-z. ]+/|" + _STARRED, text):
            return "ipa"
        if text.isascii() and arpabet_signs < len(symbols) / 4 and (alphabet := detect_alphabet(text)):
            return alphabet
        if not (arpabet_signs and mostly_known) or (usual == "ipa" and text.islower()):
            return usual
    timit_signs = TIMIT_ONLY.intersection(symbols) - (set() if "q" in text else {"Q"})  # Q is likelier a slip
    return "timit" if timit_signs or usual == "timit" else "arpabet" if symbols else usual


def usual_notation(texts: Iterable[str]) -> str:
    """The notation of a file, from some of its lines."""
    votes = Counter(filter(None, map(detect_notation, texts)))
    most = next((notation for notation, count in votes.items() if 2 * count > votes.total()), "arpabet")
    return "timit" if most == "arpabet" and votes["timit"] else most


def _joined(symbols: Iterable[str]) -> str:
    try:
        return " ".join("|" if str.isspace(symbol) else symbol for symbol in symbols)
    except TypeError:
        raise HierdecodeError("phonemes must be text or a list of strings, such as ['HH', 'AY']") from None


def _checked(notation: str) -> str:
    if notation.lower() not in NOTATIONS:
        raise HierdecodeError(f"unknown notation '{notation}'; choose from {', '.join(NOTATIONS)}")
    return notation.lower()
