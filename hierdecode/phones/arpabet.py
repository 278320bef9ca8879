"""ARPAbet and its TIMIT dialect, with whatever people and programs put between the symbols."""

import re
from collections.abc import Mapping
from functools import cache

import numpy as np

from hierdecode.io.errors import HierdecodeError
from hierdecode.phones.phone_set import PHONE_IDS, PHONES, WORD_BREAK
from hierdecode.phones.phonemes import BREAK, STRESS_DIGITS, Phonemes, Sound, sound
from hierdecode.phones.separators import LONGEST_MEAN_WORD, respaced

# Symbols of the full ARPAbet that CMUdict does without, and BEEP's British vowels. "+" joins two rows.
_EXTENDED = {
    "AX": "AH:9 IH:1", "IX": "IH:6 AH:4", "AXR": "ER", "UX": "UW", "DX": "T:6 D:4", "NX": "N", "WH": "W",
    "EL": "AH + L", "EM": "AH + M", "EN": "AH:8 IH:2 + N", "OH": "AA:7 AO:3",
    "IA": "IH:7 IY:3 + R:5 AH:3 ER:1 -:2", "EA": "EH + R:7 -:3", "UA": "UH:8 UW:2 + R:5 AH:2 ER:1 -:2",
}  # fmt: skip
_TIMIT = {"AX-H": "AH:9 IH:1", "HV": "HH", "ENG": "IH + NG", "Q": "T:3 -:7"}
# A closure, and the releases that make it redundant.
_CLOSURES = {"BCL": ("B",), "DCL": ("D", "JH"), "GCL": ("G",), "PCL": ("P",), "TCL": ("T", "CH"), "KCL": ("K",)}
_TIMIT_PAUSES = ("H#", "PAU")
_MARKS = ("|", "<SPACE>", "<W>", "<WB>")
_PAUSES = ("SIL", "SP", "!SIL", "<SIL>", "<SP>", "[SIL]", *_TIMIT_PAUSES)
_FILLERS = ("SPN", "NSN", "LAU", "EPI", "<S>", "</S>")
_BRACKETED_FILLERS = ("UNK", "NOISE", "SPOKEN_NOISE", "LAUGHTER", "SPEECH", "EPS", "PAD", "BOS", "SOS", "EOS")
TIMIT_ONLY = frozenset({*_TIMIT, *_CLOSURES, "H#", "EPI"})

_SYMBOL = r"""(?x)(
    <[^<>\s]+> | \++\w+\++ | \[(?:%s|SIL)\] | !SIL | H\# | AX-H
    | (?<![\w-])[^\W_]+_[BIES](?![\w-])  # Kaldi's position in the word
    | [^\s,;'"`‘’“”ˈˌ.?!:()\[\]{}/|‖\#_\-–]+
)""" % "|".join(_BRACKETED_FILLERS)  # noqa: UP031 - the pattern is full of braces
_ONE_PHONE = r"[AEIOU][A-Z][012]?|HH|[CDJSTZ]H(?!H(?!H))|NG|[A-Z]"
_PLAIN_IDS = {**PHONE_IDS, "|": WORD_BREAK}
_PLAIN_SYMBOLS = {id: symbol for symbol, id in _PLAIN_IDS.items()}
_ONE_HOT = np.eye(WORD_BREAK + 1, dtype=np.float32)
_BREAKING = frozenset("|‖/#{}[]()")
EVERY_WORD, PAUSES_ONLY = 0.98, 0.2


@cache
def symbol_table(notation: str) -> Mapping[str, tuple[Sound, ...]]:
    """The rows for each upper-case symbol."""
    meanings = {phone: phone for phone in PHONES} | _EXTENDED
    if notation == "timit":
        meanings |= _TIMIT | {closure: f"{closure[0]}:9 -:1" for closure in _CLOSURES}
    table: dict[str, tuple[Sound, ...]] = {}
    for symbol, meaning in meanings.items():
        for stress in ("", "0", "1", "2") if symbol[0] in "AEIOU" else ("",):
            first, *rest = (sound(symbol, part) for part in meaning.split("+"))
            table[symbol + stress] = (first._replace(stress=STRESS_DIGITS.get(stress, 0)), *rest)
    fillers = [*_FILLERS, *(form.format(name) for name in _BRACKETED_FILLERS for form in ("<{}>", "[{}]"))]
    return table | dict.fromkeys(_MARKS + _PAUSES, (BREAK,)) | dict.fromkeys(fillers, ())


def symbols_in(text: str) -> list[str]:
    """The upper-case symbols of a text, known or not, without Kaldi's position marks."""
    return [_without_position(symbol) for symbol in re.findall(_SYMBOL, text.upper()) if not _is_noise(symbol)]


def parse_plain_arpabet(text: str) -> Phonemes | None:
    """A short cut for what recognisers mostly write: bare upper-case phones and `|`. None for anything else."""
    if "\t" in text or ("  " in text and any("  " in word.strip() for word in text.split("|"))):  # that may part words
        return None
    try:
        ids = bytes(map(_PLAIN_IDS.__getitem__, text.split()))
    except KeyError:
        return None
    if bytes([WORD_BREAK, WORD_BREAK]) in ids:
        return None
    symbols, breaks = tuple(map(_PLAIN_SYMBOLS.__getitem__, ids)), EVERY_WORD if WORD_BREAK in ids[1:-1] else 0.0
    absence, stress = np.zeros(len(ids), np.float32), np.zeros(len(ids), np.uint8)
    return Phonemes(symbols, _ONE_HOT, np.frombuffer(ids, np.uint8), absence, stress, "arpabet", breaks)


def parse_arpabet(text: str, notation: str) -> Phonemes:
    table = symbol_table(notation)
    text = respaced(
        text, lambda token: token.upper() in table, lambda word: re.search(r"(?i)\b[aeiou]", word) is not None
    )
    symbols = text.upper().split()
    if not all(map(table.__contains__, symbols)):
        symbols = _split_punctuated(text.upper())
        for symbol in symbols:
            if symbol not in table:
                raise _unknown(symbol, symbols, text, notation)
    if notation == "timit":
        following = [*symbols[1:], ""]
        symbols = [now for now, then in zip(symbols, following, strict=False) if then not in _CLOSURES.get(now, ())]
    sounds = [row for symbol in symbols for row in table[symbol]]
    return Phonemes.from_sounds(sounds, notation, break_probability_of(symbols))


def with_gaps(text: str) -> str:
    """Festival's words, as in `wiy niyd`, get spaces between their phones. Other text stays as it is."""
    table, words = symbol_table("arpabet"), text.upper().replace("|", " ").split()
    if 2 * sum(map(table.__contains__, words)) > len(words):
        return text
    cut = [re.findall(_ONE_PHONE, word) for word in words]
    is_whole = all(
        "".join(phones) == word and all(map(table.__contains__, phones))
        for phones, word in zip(cut, words, strict=True)
    )
    return " | ".join(map(" ".join, cut)) if is_whole else text


def _split_punctuated(text: str) -> list[str]:
    """The symbols, with `|` wherever punctuation or a position mark ends a word."""
    parts = re.split(_SYMBOL, text)
    written, gaps = parts[1::2], parts[2:-1:2]
    breaks = [not _BREAKING.isdisjoint(gap) or gap == " _ " for gap in gaps]
    if len(breaks) > 1 and all(breaks):  # [HH] [AH] [L] [OW]: the marks part phones, not words
        breaks = [False] * len(breaks)
    symbols = ["|"] if "|" in parts[0] else []
    for symbol, before, broken in zip(written, ["", *written], [False, *breaks], strict=False):
        if broken or before.endswith(("_E", "_S")):
            symbols.append("|")
        if not _is_noise(symbol):
            symbols.append(_without_position(symbol))
    return [*symbols, "|"] if "|" in parts[-1] else symbols


def _is_noise(symbol: str) -> bool:
    """PocketSphinx's +NSN+ and the like."""
    return symbol[0] == symbol[-1] == "+" and symbol.strip("+").isidentifier()


def _without_position(symbol: str) -> str:
    return symbol[:-2] if symbol.endswith(("_B", "_I", "_E", "_S")) else symbol


def break_probability_of(symbols: list[str]) -> float:
    """SIL follows every word in some recognisers' output, and stands only for pauses in others'."""
    inner = symbols[1:-1]
    if any(mark in inner for mark in _MARKS):
        return EVERY_WORD
    pauses = sum(map(frozenset(_PAUSES).difference(_TIMIT_PAUSES).__contains__, inner))
    return EVERY_WORD if pauses and len(inner) - pauses <= LONGEST_MEAN_WORD * (pauses + 1) else PAUSES_ONLY


def english_error(word: str) -> HierdecodeError:
    return HierdecodeError(
        f"'{word[:40]}' is not a phoneme, and this looks like ordinary English; give phonemes such as HH AH L OW "
        "(`hierdecode pronounce` writes them for any words), or --notation arpabet for Festival's"
    )


def _unknown(symbol: str, symbols: list[str], text: str, notation: str) -> HierdecodeError:
    from difflib import get_close_matches  # only errors need it

    typed = re.search(rf"(?<![^\W_]){re.escape(symbol[:40])}", text, re.IGNORECASE)
    shown = typed[0] if typed else symbol[:40]
    words = [item for item in symbols if item.isalpha() and item.isascii() and item not in symbol_table(notation)]
    if 2 * len(words) > len(symbols) and any(len(word) > 2 and set(word) & set("AEIOUY") for word in words):
        return english_error(shown)
    close = get_close_matches(symbol[:40], PHONES, n=3, cutoff=0.5)
    hint = f"did you mean {' or '.join(close)}? Otherwise " if close else ""
    return HierdecodeError(f"unknown {notation} symbol {shown!r}; {hint}use symbols such as HH AH L OW, or IPA")
