"""IPA cut into segments, each a letter with its diacritics, and the stress that marks give them."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import lru_cache

from hierdecode.phones.phonemes import PRIMARY, SECONDARY, UNSTRESSED

VOWELS = "aeiouyæɐɑɒɔəɘɚɛɜɝɞɤɨɪɯɵɶʉʊʌʏøœᵻᵿ"
STRESS_MARKS = "ˈˌ"
LANGUAGE_SWITCH = r"\([a-z]{2,3}(?:-[a-z\d]+)*\)"  # espeak-ng puts (en) before a foreign word, and (de) after it
UNNAMED = "??"  # espeak-ng's sign for a sound that it has no IPA for
OWN_LETTER = "[æçðøħŋœβθχɐ-ʯːᵻᵿⱱ\u0329\u032a\u0361]"  # shows that a text is IPA
_LETTER = "[a-zæðøħŋœβθχɐ-ʯᵻᵿⱱǀ-ǃ]"
_MODIFIER = "[:^ʰ-ˇˉ-ˋˍ-˿\u0300-\u036fᵃ-ᵡᶛ-ᶿⁿ⁰-⁹¹²³]"
_SEGMENT = rf"(?:.[\u0361\u035c])*.{_MODIFIER}*"
PUNCTUATION = r"""[/\[\]().,;!?"'‘’“”«»‿…-]"""


def is_ipa_symbol(symbol: str) -> bool:
    return re.fullmatch(f"{_MODIFIER}?(?:{_LETTER}{_MODIFIER}*)+", unicodedata.normalize("NFD", symbol)) is not None


def segments_of(text: str) -> list[str]:
    """A stress mark is a segment of its own. Brackets, syllable marks and spaces are left out."""
    return re.findall(f"[{STRESS_MARKS}]|{_SEGMENT}", re.sub(rf"{PUNCTUATION}|\s", "", text))


@lru_cache(4096)
def is_syllabic(symbol: str) -> bool:
    return re.search(f"[{VOWELS}](?![\u032f\u0311])|\u0329", unicodedata.normalize("NFD", symbol)) is not None


def stress_masks(marks: Sequence[str]) -> list[int]:
    """For one word's vowels, given the mark before each. Only primary stress is marked dependably."""
    others = UNSTRESSED | SECONDARY if "ˈ" in marks else 0
    return [PRIMARY if mark == "ˈ" else others for mark in marks]


def without_stress(symbols: Iterable[str]) -> tuple[list[str], list[int]]:
    """One word's symbols without their stress marks, and the stress of each."""
    bare: list[str] = []
    marks: dict[int, str] = {}
    pending = ""
    for symbol in symbols:
        pending = next((mark for mark in STRESS_MARKS if mark in symbol), pending)
        if symbol := symbol.replace("ˈ", "").replace("ˌ", ""):
            if is_syllabic(symbol):
                # The second half of a diphthong that is written as two symbols shares the stress of the first.
                marks[len(bare)], pending = pending or marks.get(len(bare) - 1, ""), ""
            bare.append(symbol)
    masks = dict(zip(marks, stress_masks(list(marks.values())), strict=True))
    return bare, [masks.get(at, 0) for at in range(len(bare))]
