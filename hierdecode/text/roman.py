"""Roman numerals, and when the word before shows that letters are one."""

import re
from itertools import pairwise

from hierdecode.text.numbers import spelt

LABELS = frozenset({
    "act", "appendix", "article", "book", "bowl", "canto", "chapter", "class", "episode", "grade", "level", "part",
    "phase", "scene", "schedule", "section", "stage", "title", "type", "vol", "volume", "war",
})  # fmt: skip
RULERS = frozenset({
    "alexander", "alfonso", "benedict", "catherine", "charles", "clement", "constantine", "edward", "elizabeth",
    "ferdinand", "francis", "frederick", "george", "gregory", "henry", "innocent", "ivan", "james", "john", "leo",
    "louis", "napoleon", "nicholas", "paul", "peter", "philip", "pius", "ramses", "richard", "urban", "wilhelm",
    "william",
})  # fmt: skip
_ONES = ("", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix")
_TENS = ("", "x", "xx", "xxx", "xl", "l", "lx", "lxx", "lxxx", "xc")
NUMERALS = frozenset(hundred + ten + one for hundred in ("", "c") for ten in _TENS for one in _ONES) - {
    "",
    "i",
    "l",
    "c",
}
_VALUES = {"I": 1, "V": 5, "X": 10, "L": 50, "C": 100}
_TOKEN = r"[(\"“]?((?=[IVX]|[LC][IVXLC])C?(?:XC|XL|L?X{0,3})(?:IX|IV|V?I{0,3}))(['’][sS])?(\W*)"
_LONGEST_NON_NAME = 3  # "The IV", "Her XL"


def roman_value(written: str) -> int:
    """Of a token with its punctuation; 0 if it is no numeral."""
    if not (found := re.fullmatch(_TOKEN, written)):
        return 0
    values = [_VALUES[letter] for letter in found[1]]
    return sum(-value if value < following else value for value, following in pairwise([*values, 0]))


def say_numeral(written: str, is_ordinal: bool) -> list[str]:
    *words, last = ["the", *spelt(roman_value(written), "ordinal")] if is_ordinal else spelt(roman_value(written))
    return [*words, f"{last}'s" if re.search("['’][sS]", written) else last]


def is_numeral(before: str, written: str) -> bool:
    """Alone, "I" is far more often the pronoun, "X" a letter, and "IV" or "XL" an abbreviation."""
    if not (found := re.fullmatch(_TOKEN, written)):
        return False
    letters, word = found[1], before.lower().replace("vol.", "vol")
    if letters == "I":
        return before.istitle() and (word in LABELS or (word in RULERS and bool(found[2] or found[3])))
    if word in LABELS or word in RULERS:
        return len(letters) > 1 or before.istitle()
    if len(letters) == 1 or re.search("[LC]|^XXX$", letters):
        return False
    is_name = before.istitle() and before.isalpha() and len(before) > _LONGEST_NON_NAME
    return is_name or len(letters) > 2 or letters == "II"
