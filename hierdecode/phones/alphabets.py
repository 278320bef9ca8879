"""Other alphabets, as tables that turn them into IPA."""

import re
from collections.abc import Mapping
from functools import cache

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
# Wells's X-SAMPA: each symbol, then its IPA. Lower-case letters are as in IPA.
_X_SAMPA_PAIRS = r"""
    A ɑ  B β  C ç  D ð  E ɛ  F ɱ  G ɣ  H ɥ  I ɪ  J ɲ  K ɬ  L ʎ  M ɯ  N ŋ  O ɔ  P ʋ  Q ɒ  R ʁ  S ʃ  T θ  U ʊ  V ʌ  W ʍ
    X χ  Y ʏ  Z ʒ  g ɡ  1 ɨ  2 ø  3 ɜ  4 ɾ  5 ɫ  6 ɐ  7 ɤ  8 ɵ  9 œ  @ ə  { æ  } ʉ  & ɶ  ? ʔ  tS t͡ʃ  dZ d͡ʒ
    B\ ʙ  G\ ɢ  H\ ʜ  I\ ᵻ  J\ ɟ  K\ ɮ  L\ ʟ  M\ ɰ  N\ ɴ  O\ ʘ  R\ ʀ  U\ ᵿ  X\ ħ  h\ ɦ  j\ ʝ  l\ ɺ  p\ ɸ  r\ ɹ  s\ ɕ
    v\ ʋ  x\ ɧ  z\ ʑ  3\ ɞ  @\ ɘ  ?\ ʕ  <\ ʢ  >\ ʡ  !\ ǃ  |\ ǀ  |\|\ ǁ  =\ ǂ
    d` ɖ  l` ɭ  n` ɳ  r` ɽ  r\` ɻ  s` ʂ  t` ʈ  z` ʐ  @` ɚ  3` ɝ  ` ˞  b_< ɓ  d_< ɗ  g_< ɠ  G\_< ʛ  J\_< ʄ
    " ˈ  ' ˈ  % ˌ  : ː  :\ ˑ  _h ʰ  _w ʷ  _j ʲ  _G ˠ  _?\ ˤ  _> ʼ  _n ⁿ  _l ˡ  _T ˥  _H ˦  _M ˧  _L ˨  _B ˩
    = ◌̩  _= ◌̩  ~ ◌̃  _~ ◌̃  _^ ◌̯  _0 ◌̥  _v ◌̬  _t ◌̤  _k ◌̰  _d ◌̪  _a ◌̺  _m ◌̻  _N ◌̼  _O ◌̹  _c ◌̜  _+ ◌̟  _- ◌̠
    _" ◌̈  _x ◌̽  _e ◌̴  _r ◌̝  _o ◌̞  _A ◌̘  _q ◌̙  _X ◌̆  _} ◌̚  - ◌
"""
_X_SAMPA = {symbol: ipa.lstrip("◌") for symbol, ipa in re.findall(r"(\S+) (\S+)", _X_SAMPA_PAIRS)}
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
    table = _X_SAMPA if alphabet == "x-sampa" else _ESPEAK
    return table, re.compile("|".join(map(re.escape, sorted(table, key=len, reverse=True))))
