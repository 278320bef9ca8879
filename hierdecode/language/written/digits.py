"""Spoken numbers as digits, where a writer would use them. What could be read in two ways stays in words."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from hierdecode.text.normalise import spoken_words
from hierdecode.text.numbers import MONTHS

_ONES = "one two three four five six seven eight nine"
_TEENS = "ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_SCALES = {"thousand": 10**3, "million": 10**6, "billion": 10**9, "trillion": 10**12}
# A letter for each kind of word, so that patterns can speak of them.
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
    "z": ("zero", [0]),
    "o": ("oh", [0]),
    "a": ("a", [1]),
    "&": ("and", [0]),
    "p": ("point", [0]),
} | {kind: (word, [value]) for kind, (word, value) in zip("KMBR", _SCALES.items(), strict=True)}
_KINDS = {word: kind for kind, (words, _) in _GROUPS.items() for word in words.split()}
_VALUES = {word: value for words, values in _GROUPS.values() for word, value in zip(words.split(), values, strict=True)}
_COUNTING_WORDS = frozenset(word for word, kind in _KINDS.items() if kind in "utTxyz") | {"hundred", *_SCALES}

_RUN = r"(?:a(?=[hKMBR]))?[utTzhKMBR](?:[utTzhKMBRo]|&(?=[utTxy])|p(?=[utTzo]))*(?:(?<=[T&h])x|(?<=[&h])y|d)?|[xy]"
_BELOW_100 = "(?:Tu?|t|u)"
_BELOW_1000 = f"(?:[ua]h(?:&?{_BELOW_100})?|{_BELOW_100}|a(?=[KMBR]))"
_IN_HUNDREDS = f"(?:Tu|t)h(?:&?{_BELOW_100})?"
_WHOLE = "".join(f"(?:{_BELOW_1000}{scale})?" for scale in "RBMK") + f"(?:&?{_BELOW_1000})?|{_IN_HUNDREDS}|z"
_PAIR = f"({_BELOW_100})(Tu?|t|ou|d)"  # "nineteen eighty four", "three oh five"
_LONGEST_RUN = 40

_MONTHS = frozenset(map(str.lower, MONTHS))
_SIGNS = {"dollar": "$", "dollars": "$", "euro": "€", "euros": "€"}  # pounds may be a weight
_HALVES_OF_DAY = {"am": "AM", "pm": "PM", "a m": "AM", "p m": "PM", "a.m.": "AM", "p.m.": "PM"}
_ALWAYS_COUNTED = {"o'clock", "cents", "pence", "degrees"}
_LABELS = {"chapter", "page", "room", "section", "version", "episode", "season", "gate", "platform", "flight", "route"}
_DETERMINERS = {"the", "this", "that", "my", "your", "his", "her", "its", "our", "their"}
_BEFORE_DATES = {"in", "on", "of", "since", "until", "till", "by", "from", "before", "after", "year"}
_BEFORE_TIMES = {"at", "by", "until", "till", "around", "before", "after", "since", "from", "for", "it's", "is"}
_MEASURES = {"years", "months", "weeks", "days", "hours", "minutes", "seconds", "miles", "feet", "people", "times"}


class Rewrite(NamedTuple):
    """The words from `start` up to `stop` are written as one token."""

    start: int
    stop: int
    text: str


def english_digits(words: Sequence[str]) -> Iterator[Rewrite]:
    if _COUNTING_WORDS.isdisjoint(words):
        return
    kinds = "".join([_KINDS.get(word, " ") for word in words])
    done = 0
    for run in re.finditer(_RUN, kinds):
        for start, stop in _numbers_in(kinds, *run.span()):
            is_upper_limit = done < start - 1 and kinds[start - 2] in "ut" and words[start - 1] in ("or", "to", "and")
            if start >= done and not is_upper_limit:  # "two or three hundred" is not "two or 300"
                for rewrite in _Number(words, kinds, start, stop).rewrites():
                    done = rewrite.stop
                    yield rewrite


def other_digits(words: Sequence[str], language: str) -> Iterator[Rewrite]:
    """Whole numbers from 10 up, in the languages that text2num reads, if they would be said in the same words."""
    from text_to_num import find_numbers

    try:
        found = find_numbers(list(map(_Token, words)), language.partition("-")[0], 10)
    except ValueError:  # a language that it lacks
        return
    for number in found:
        if number.text.isdigit() and number.value >= 10:
            said = "".join(words[number.start : number.end]).replace("-", "")
            if said == "".join(spoken_words(number.text, language)):
                yield Rewrite(number.start, number.end, number.text)


class _Token(str):
    """What text2num asks of a word."""

    def text(self) -> str:
        return str(self)  # it takes no subclass

    def nt_separated(self, previous: "_Token") -> bool:
        return False

    def not_a_number_part(self) -> bool:
        return False


def _numbers_in(kinds: str, start: int, stop: int) -> Iterator[tuple[int, int]]:
    """A run is one number if it can be; else "and" parts it."""
    if stop - start > _LONGEST_RUN:
        return
    if kinds[stop - 1] == "o" and not re.fullmatch(".*p[uzo]+|[uzo]{4,}", kinds[start:stop]):
        stop = start + len(kinds[start:stop].rstrip("o"))
    cardinal = kinds[start:stop].replace("x", "u").replace("y", "t").partition("p")[0]
    if (last_and := kinds.rfind("&", start, stop)) < 0 or re.fullmatch(_WHOLE, cardinal):
        yield start, stop
    elif kinds[last_and - 1] not in "hK" or "h" in kinds[last_and:stop] or "K" in kinds[last_and:stop]:
        yield from _numbers_in(kinds, start, last_and)
        yield last_and + 1, stop


def _value(words: Sequence[str]) -> int:
    total = group = 0
    for word in words:
        if word in _SCALES:
            total, group = total + group * _SCALES[word], 0
        else:
            group = group * 100 if word == "hundred" else group + _VALUES[word]
    return total + group


class _Number:
    """A run of number words, with its neighbours."""

    def __init__(self, words: Sequence[str], kinds: str, start: int, stop: int):
        self.start, self.stop, self.said, self.kinds = start, stop, words[start:stop], kinds[start:stop]
        self.second_last, self.last = ["", "", *words[max(start - 2, 0) : start]][-2:]
        self.rest, self.rest_kinds = [*words[stop : stop + 6], ""], kinds[stop : stop + 6]
        self.is_label = self.last in _LABELS and self.second_last not in _DETERMINERS

    def rewrites(self) -> list[Rewrite]:
        if self.kinds[-1] in "xy":
            return self._ordinal()
        if pair := re.fullmatch(_PAIR, self.kinds):
            return self._pair(_value(self.said[: pair.end(1)]), _value(self.said[pair.end(1) :]))
        if re.fullmatch("[uzo]{3,}", self.kinds):
            digits = self._digits(self.said)
            is_code = self.is_label or "0" in digits or len(digits) > 3
            return self._whole(digits) if is_code and digits not in "0123456789876543210" else []
        if scaled := re.fullmatch(f"({_BELOW_1000})(?:p([uzo]+))?[MBR]", self.kinds):
            return self._scaled(self._amount(scaled, self.said[:-1]))
        if plain := re.fullmatch(f"({_WHOLE})(?:p([uzo]+))?", self.kinds):
            return self._quantity(self._amount(plain, self.said))
        return []

    def _ordinal(self) -> list[Rewrite]:
        if not re.fullmatch(_WHOLE, self.kinds.replace("x", "u").replace("y", "t")):
            return []
        value = _value(self.said)
        is_verb = self.last in ("may", "march") and value < 10 and self.second_last not in _BEFORE_DATES
        is_day = self.last in _MONTHS and value <= 31 and not is_verb
        # "A tenth" is a fraction, and "a twenty second delay" has seconds.
        is_rank = self.last in _DETERMINERS if self.said[-1] == "second" else self.last != "a"
        if not (is_day or (is_rank and value >= 10)):
            return []
        return self._whole(f"{value}{self.said[-1][-2:]}")

    def _pair(self, high: int, low: int) -> list[Rewrite]:
        if self.kinds[-1] == "d":
            return self._whole(f"{high}{low:02}s") if 11 <= high <= 20 else []
        if self.rest[0] in _MEASURES or self.rest[0] in _SIGNS or self.rest[0] == "percent":
            return []
        if high <= 12 and low < 60:
            clock = self._clock(f"{high}:{low:02}")
            if len(clock) > 1 or self.last in _BEFORE_TIMES or self.rest[0] in ("in", "tomorrow", "today", "tonight"):
                return clock
        is_year = 17 <= high <= 20 or (10 <= high <= 21 and (self.last in _BEFORE_DATES or self.last in _MONTHS))
        return self._whole(f"{high}{low:02}") if is_year or self.is_label else []

    def _scaled(self, amount: str) -> list[Rewrite]:
        """As in "$5 million"."""
        sign = _SIGNS.get(self.rest[0], "")
        if self.kinds[0] == "a" and len(self.kinds) <= 3 and not sign:
            return []
        scale = Rewrite(self.stop - 1, self.stop + bool(sign), self.said[-1])
        return [Rewrite(self.start, self.stop - 1, sign + amount), scale]

    def _quantity(self, amount: str) -> list[Rewrite]:
        if sign := _SIGNS.get(self.rest[0]):
            cents = re.match(f" &?({_BELOW_100})", self.rest_kinds)
            if cents and self.rest[cents.end()] in ("cent", "cents", "") and "." not in amount:
                value = _value(self.rest[1 : cents.end()])
                return self._whole(f"{sign}{amount}.{value:02}", cents.end() + bool(self.rest[cents.end()]))
            return self._whole(sign + amount, 1)
        if self.rest[0] == "percent" or self.rest[:2] == ["per", "cent"]:
            return self._whole(f"{amount}%", 1 + (self.rest[0] == "per"))
        if "." in amount:
            return [] if (self.last, *self.said[:2]) == ("at", "one", "point") else self._whole(amount)
        value = _value(self.said)
        if 1 <= value <= 12 and len(clock := self._clock(amount)) > 1:
            return clock
        is_date = self.last in _BEFORE_DATES or self.last in _MONTHS
        if 1100 <= value < 2100 and self.rest[0] not in _MEASURES and (is_date or value > 2000):
            return self._whole(str(value))
        is_small = value < 10 and not self.is_label and self.rest[0] not in _ALWAYS_COUNTED
        return [] if is_small or self.kinds in ("ah", "aK", "ahK") else self._whole(amount)

    def _clock(self, time: str) -> list[Rewrite]:
        for length in (2, 1):
            if (half := _HALVES_OF_DAY.get(" ".join(self.rest[:length]))) and self.rest[:2] != ["am", "i"]:
                return [*self._whole(time), Rewrite(self.stop, self.stop + length, half)]
        return self._whole(time)

    def _amount(self, match: re.Match[str], said: Sequence[str]) -> str:
        whole = f"{_value(said[: match.end(1)]):,}"
        return f"{whole}.{self._digits(said[match.start(2) :])}" if match[2] else whole

    def _digits(self, said: Sequence[str]) -> str:
        return "".join(str(_VALUES[word]) for word in said)

    def _whole(self, text: str, more_words: int = 0) -> list[Rewrite]:
        return [Rewrite(self.start, self.stop + more_words, text)]
