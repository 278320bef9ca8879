"""Other alphabets, as tables that turn them into IPA."""

import re
from collections.abc import Mapping
from functools import cache

from hierdecode.phones.features import panphon_rows

# Capitals that IPA lacks, so they are read in any IPA.
MISAKI = {"A": "eɪ", "I": "aɪ", "O": "oʊ", "Q": "əʊ", "W": "aʊ", "Y": "ɔɪ", "T": "ɾ"}
# The English phonemes of `espeak -x`. The letters that are not listed are as in IPA.
_ESPEAK = {
    "'": "ˈ", ",": "ˌ", "%": "", "=": "", ";": "", "_:": "", "_!": "", "_|": "", "_::": "", "||": " ", ":": "ː",
    "T": "θ", "D": "ð", "S": "ʃ", "Z": "ʒ", "N": "ŋ", "?": "ʔ", "*": "ɾ", "t#": "ɾ", "d#": "d", "t2": "t", "t[": "t",
    "l#": "l", "l/": "l", "L": "l", "n-": "n̩", "m-": "m̩", "r-": "ɹ", "r/": "ɹ", "R": "ɹ", "z#": "z", "w#": "w",
    "@": "ə", "@2": "ə", "@5": "ə", "@-": "ə", "@#": "ə", "3": "ɚ", "3:": "ɜː", "VR": "ɜː", "IR": "ɜː", "a": "æ",
    "aa": "æ", "a#": "ɐ", "a2": "ɐ", "A": "ɑ", "A@": "ɑːɹ", "A~": "ɑ", "E": "ɛ", "E2": "ɛ", "E#": "ɛ", "e@": "ɛɹ",
    "I": "ɪ", "I2": "ɪ", "I#": "ᵻ", "I2#": "ᵻ", "i@": "iə", "i@3": "ɪɹ", "0": "ɑ", "02": "ʌ", "0#": "ɑ", "V": "ʌ",
    "U": "ʊ", "U@": "ʊɹ", "O": "ɔ", "O2": "ɔ", "O@": "ɔːɹ", "o@": "oːɹ", "O~": "ɔ", "aI": "aɪ", "aU": "aʊ",
    "oU": "oʊ", "oU#": "oʊ", "aI2": "aɪ", "aI#": "aɪ", "C": "ç",
}  # fmt: skip
_ESPEAK_SIGN = r"(?<![^\w\s@:#;|])'[aeiouAEIOUV03@]|(?<!\S),(?:[AEIOUV03@]|[aeio][:IU])|[tIa]#|[@I][25]|[AOo]@"
_SAMPA_SIGN = r"""[{\\`Q]|"[A-Za-z]*[A-Z@{3]"""
_SHARED_SIGN = r"@|[a-z]_?[A-Z]|[A-Za-z3]:|\b[EIOUV][a-z]\b"
_ENGLISH_SPELLING = "[cqy]|[stw]h|ee|oo|ou|ea|ll"


def to_ipa(text: str, alphabet: str) -> str:
    if alphabet == "x-sampa" and 4 * text.count("_") > len(text):  # between phones, and no diacritics
        text = text.replace("_", "|")
    table, pattern = _table(alphabet)
    return pattern.sub(lambda symbol: table[symbol[0]], text)


def detect_alphabet(text: str) -> str | None:
    """For ASCII text that is not ARPAbet: `espeak`, `x-sampa`, or None where it may as well be English."""
    words = text.split()
    if text.isupper() or re.search(_ENGLISH_SPELLING, text) or re.search(r"""['"][,\]]|[.?!] *$""", text):
        return None
    is_spaced = len(words) > 2 and sum(map(len, words)) <= 2 * len(words)
    signs = len(re.findall(_SHARED_SIGN + r"|\b[A-Z]\b" * is_spaced, text))
    espeak, sampa = (len(re.findall(own, text)) for own in (_ESPEAK_SIGN, _SAMPA_SIGN))
    found = signs + espeak + sampa
    if not found or found * (6 if is_spaced else 3) < len(words):
        return None
    return "espeak" if espeak > sampa else "x-sampa"


@cache
def _table(alphabet: str) -> tuple[Mapping[str, str], re.Pattern[str]]:
    table = _ESPEAK
    if alphabet == "x-sampa":
        table = {symbol.strip(): ipa for ipa, symbol, *_ in panphon_rows("ipa-xsampa.csv")[1:] if symbol.strip()}
        table |= {"I\\": "ᵻ", "U\\": "ᵿ", "_=": "\u0329", "`": "˞", "'": "ˈ", "-": ""}
    return table, re.compile("|".join(map(re.escape, sorted(table, key=len, reverse=True))))
