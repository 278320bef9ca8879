"""Runs of English number words, and their values. Each kind of word has a letter, so that patterns can speak of it."""

import re
from collections.abc import Iterator, Sequence

_ONES = "one two three four five six seven eight nine"
_TEENS = "ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_SCALES = {"thousand": 10**3, "million": 10**6, "billion": 10**9, "trillion": 10**12}
_GROUPS = {
    "u": (_ONES, range(1, 10)),
    "t": (_TEENS, range(10, 20)),
    "T": (_TENS, range(20, 100, 10)),
    "x": ("first second third fourth fifth sixth seventh eighth ninth", range(1, 10)),
    "y": (
        f"{_TEENS.replace('twelve', 'twelf')} {_TENS.replace('ty', 'tie')} ".replace(" ", "th "),
        [*range(10, 20), *range(20, 100, 10)],
    ),
    "d": (f"hundreds {_TENS.replace('ty', 'ties')}", [0, *range(20, 100, 10)]),
    "h": ("hundred", [100]),
    "z": ("zero nought", [0, 0]),
    "o": ("oh o", [0, 0]),
    "D": ("double triple", [2, 3]),
    "a": ("a", [1]),
    "&": ("and", [0]),
    "p": ("point", [0]),
} | {kind: (word, [value]) for kind, (word, value) in zip("KMBR", _SCALES.items(), strict=True)}
KINDS = {word: kind for kind, (words, _) in _GROUPS.items() for word in words.split()}
_VALUES = {word: value for words, values in _GROUPS.values() for word, value in zip(words.split(), values, strict=True)}
COUNTING_WORDS = frozenset(word for word, kind in KINDS.items() if kind in "utTxyzhKMBR")

BELOW_100 = "(?:Tu?|t|u)"
BELOW_1000 = f"(?:[ua]h(?:&?{BELOW_100})?|{BELOW_100}|a(?=[KMBR]))"
_IN_HUNDREDS = f"(?:Tu|t)h(?:&?{BELOW_100})?"
WHOLE = "".join(f"(?:{BELOW_1000}{scale})?" for scale in "RBMK") + f"(?:&?{BELOW_1000})?|{_IN_HUNDREDS}|z"
DIGIT_GROUP = "D[uzo]|uh(?![tT])|Tu?|[tuzo]"  # "double five", "eight hundred", "forty two"

_OPENING = "a(?=[hKMBR])|D(?=[uzo])|o(?=[uzoD]{2}|p[uzo])|[utTzhKMBR]"
_GOING_ON = "[utTzhKMBRo]|&(?=[utTxy])|p(?=[utTzo])|D(?=[uzo])"
_RUN = f"(?:{_OPENING})(?:{_GOING_ON})*(?:(?<=[T&h])x|(?<=[&h])y|d)?|[xy]"
_LONGEST_RUN = 40


def kinds_of(words: Sequence[str]) -> str:
    return "".join([KINDS.get(word, " ") for word in words])


def number_spans(kinds: str) -> Iterator[tuple[int, int]]:
    for run in re.finditer(_RUN, kinds):
        if len(run[0]) <= _LONGEST_RUN:
            yield from _parted(kinds, *run.span())


def is_cardinal(kinds: str) -> bool:
    """Or would be, with a cardinal for its last word, or without its decimals."""
    return re.fullmatch(WHOLE, kinds.replace("x", "u").replace("y", "t").partition("p")[0]) is not None


def value_of(words: Sequence[str]) -> int:
    total = group = 0
    for word in words:
        if word in _SCALES:
            total, group = total + group * _SCALES[word], 0
        else:
            group = group * 100 if word == "hundred" else group + _VALUES[word]
    return total + group


def digits_of(words: Sequence[str]) -> str:
    """Of words that are all in groups of digits."""
    groups = (words[slice(*group.span())] for group in re.finditer(DIGIT_GROUP, kinds_of(words)))
    return "".join(
        str(_VALUES[group[1]]) * _VALUES[group[0]] if KINDS[group[0]] == "D" else str(value_of(group))
        for group in groups
    )


def _parted(kinds: str, start: int, stop: int) -> Iterator[tuple[int, int]]:
    """A run is one number if it can be; else "and" parts it."""
    if kinds[stop - 1] == "o" and not re.fullmatch(".*p[uzo]+|[uzoD]{4,}|.*[uzoD]{3}o", kinds[start:stop]):
        stop = start + max(len(kinds[start:stop].rstrip("o")), 1)
    if (last_and := kinds.rfind("&", start, stop)) < 0 or is_cardinal(kinds[start:stop]):
        yield start, stop
    elif kinds[last_and - 1] not in "hK" or re.fullmatch(f"(?=.*[hK])(?:{WHOLE})", kinds[last_and + 1 : stop]):
        yield from _parted(kinds, start, last_and)
        yield last_and + 1, stop
