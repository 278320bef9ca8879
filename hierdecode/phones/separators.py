"""Working out the two levels of separator: the mark between phones, and the one between words."""

import re
from collections import Counter
from collections.abc import Callable

_GAP = r"([\s|_/#+~·•▁␣.,;-]+)"
_IN_WORD = ("-", ".")  # between syllables, beside another mark between phones
_MOSTLY = 0.8
LONGEST_MEAN_WORD = 6  # phones; English averages under 4


def without_named_marks(text: str) -> str:
    """wordseg and phonemizer spell their separators out."""
    return text.replace(";esyll", " ").replace(";eword", " | ")


def respaced(text: str, is_phone: Callable[[str], bool], has_vowel: Callable[[str], bool]) -> str:
    """Single phones with two kinds of gap get spaces inside words and `|` between them. Other text stays as it is.

    The inner mark is the commonest that has no space beside it, or else the space. A reading must leave words that
    have vowels, which tells `w|ʊ|d l|aɪ|k` from `HH AY|DH EH R`.
    """
    parts = re.split(_GAP, text.strip().strip("|_/"))
    parts = parts[:-2] if len(parts) > 2 and not parts[-1] else parts
    phones, gaps = parts[::2], parts[1::2]
    counts = Counter(gap if len(gap) > 1 or not gap.isspace() or gap == "\t" else " " for gap in gaps)
    if (
        counts.keys() <= {" ", " | "}
        or re.search(r"_[BIES]\b", text)
        or sum(map(is_phone, phones)) < _MOSTLY * len(phones)
    ):
        return text
    tight = [gap for gap, _ in counts.most_common() if len(gap) == 1 and not gap.isspace()]
    for inner in tight[:1] + [" "] * (" " in counts):
        cut = [[phones[0]]]
        for gap, phone in zip(gaps, phones[1:], strict=True):
            is_space = len(gap) == 1 and gap.isspace() and gap != "\t"
            if gap == inner or gap.strip() in _IN_WORD or (is_space and inner == " ") or gap == f"{inner} " == ", ":
                cut[-1].append(phone)
            else:
                cut.append([phone])
        words = list(map(" ".join, cut))
        is_dense = inner != " " or len(phones) <= LONGEST_MEAN_WORD * len(words)
        if is_dense and sum(map(has_vowel, words)) >= _MOSTLY * len(words):
            return " | ".join(words)
    return text
