"""Spoken numbers as digits, where a writer would use them. What could be read in two ways stays in words."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from hierdecode.language.written.context import Context
from hierdecode.language.written.number_words import (
    BELOW_100,
    BELOW_1000,
    COUNTING_WORDS,
    DIGIT_GROUP,
    WHOLE,
    digits_of,
    is_cardinal,
    kinds_of,
    number_spans,
    value_of,
)
from hierdecode.text.normalise import spoken_words

_PAIR = f"({BELOW_100})(Tu?|t|ou|d)"  # "nineteen eighty four", "three oh five"
_SIGNS = {"dollar": "$", "dollars": "$", "euro": "€", "euros": "€"}  # pounds may be a weight
_ALWAYS_COUNTED = {"o'clock", "cents", "pence", "degrees"}
_LINKS = {"to", "through", "or", "and", "past", "over"}
_PHONE_LENGTHS = (7, 10, 11)
_LONGEST_CODE = 16  # a card's number; a longer run is more often a list


class Rewrite(NamedTuple):
    """The words from `start` up to `stop` are written as one token."""

    start: int
    stop: int
    text: str


def english_digits(words: Sequence[str]) -> Iterator[list[Rewrite]]:
    """The tokens of each number or range. They stand or fall together: "$5" and "million" make one sum."""
    if COUNTING_WORDS.isdisjoint(words):
        return
    numbers, done = [_Number(words, *span) for span in number_spans(kinds_of(words))], 0
    for number, other in zip(numbers, [*numbers[1:], None], strict=False):
        if number.start < done:
            continue
        is_linked = other and other.start == number.stop + 1 and number.context.next in _LINKS
        if other and is_linked and (found := _linked(number, other)) is not None:
            done = other.stop
        else:
            found = number.rewrites()
        if found:
            done = max(done, found[-1].stop)
            yield found


def other_digits(words: Sequence[str], language: str) -> Iterator[list[Rewrite]]:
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
                yield [Rewrite(number.start, number.end, number.text)]


class _Token(str):
    """What text2num asks of a word."""

    def text(self) -> str:
        return str(self)  # it takes no subclass

    def nt_separated(self, previous: "_Token") -> bool:
        return False

    def not_a_number_part(self) -> bool:
        return False


class _Number:
    """A run of number words, with its neighbours."""

    def __init__(self, words: Sequence[str], start: int, stop: int):
        self.start, self.stop, self.said = start, stop, words[start:stop]
        self.kinds, self.context = kinds_of(self.said), Context(words, start, stop)
        plain, pair = re.fullmatch(f"({WHOLE})(?:p([uzo]+))?|o(p)[uzo]+", self.kinds), re.fullmatch(_PAIR, self.kinds)
        self.amount = self._amount(self.said) if plain else ""
        self.pair = pair and (value_of(self.said[: pair.end(1)]), value_of(self.said[pair.end(1) :]))

    @property
    def value(self) -> float:
        return float(self.amount.replace(",", ""))

    @property
    def clock(self) -> str:
        """The hour, with any minutes, if the number could be one."""
        if self.pair and self.kinds[-1] != "d":
            return f"{self.pair[0]}:{self.pair[1]:02}" if self.pair[0] <= 12 and self.pair[1] < 60 else ""
        return self.amount if self.amount.isdigit() and 1 <= self.value <= 12 else ""

    @property
    def is_time(self) -> bool:
        if not self.clock or self.context.has_measure:
            return False
        return self.context.is_time(self.pair[1]) if self.pair else self.context.half_of_day() is not None

    def rewrites(self) -> list[Rewrite]:
        if self.context.is_fragment:
            return []
        if self.kinds[0] == "a" and (self.context.after_part or self.context.is_attribute):
            return []
        if self.kinds[-1] in "xy":
            return self._ordinal()
        if self.is_time:
            return self.time()
        if self.pair:
            return self._pair(*self.pair)
        if re.fullmatch(f"{BELOW_1000}(?:p[uzo]+)?[MBR]", self.kinds):
            return self._scaled()
        return self._quantity() if self.amount else self._code()

    def time(self) -> list[Rewrite]:
        half = self.context.half_of_day()
        return self.written(self.clock) + ([Rewrite(self.stop, self.stop + half[1], half[0])] if half else [])

    def written(self, text: str, more_words: int = 0) -> list[Rewrite]:
        return [Rewrite(self.start, self.stop + more_words, text)]

    def _ordinal(self) -> list[Rewrite]:
        if not is_cardinal(self.kinds):
            return []
        value, context = value_of(self.said), self.context
        is_day = context.after_month and value <= 31 and not (value < 10 and context.after_verb_like_month)
        is_written = is_day or (value >= 10 and context.is_rank(self.said))
        return self.written(f"{value}{self.said[-1][-2:]}") if is_written else []

    def _pair(self, high: int, low: int) -> list[Rewrite]:
        context = self.context
        if self.kinds[-1] == "d":
            return self.written(f"{high}{low:02}s") if 11 <= high <= 20 else []
        if context.has_measure or context.next in _SIGNS:
            return []
        is_year = 10 <= high <= 21 and context.is_year(high, low)
        is_reading = high < 10 and context.next == "degrees"
        is_written = is_year or is_reading or context.is_code or context.is_house_number
        return self.written(f"{high}{low:02}") if is_written else []

    def _code(self) -> list[Rewrite]:
        """Digits one by one; in groups only where a code is expected or the length is a telephone number's."""
        if not re.fullmatch(f"(?:{DIGIT_GROUP})++", self.kinds) or self.context.has_measure:
            return []
        digits, is_single = digits_of(self.said), not re.search("[tTh]", self.kinds)
        is_counting = digits in "0123456789876543210"
        is_phone = len(digits) in _PHONE_LENGTHS and re.search("[uzo]{3}|^[tT].*[uzo]{4}", self.kinds) is not None
        is_plain = is_single and not is_counting and 3 + (self.kinds[:2] == "ou") <= len(digits) <= _LONGEST_CODE
        return self.written(digits) if is_plain or is_phone or (self.context.is_code and len(digits) > 2) else []

    def _scaled(self) -> list[Rewrite]:
        """As in "$5 million"."""
        sign = _SIGNS.get(self.context.next, "")
        if self.kinds[0] == "a" and len(self.kinds) <= 3 and not sign:
            return []
        scale = Rewrite(self.stop - 1, self.stop + bool(sign), self.said[-1])
        return [Rewrite(self.start, self.stop - 1, sign + self._amount(self.said[:-1])), scale]

    def _quantity(self) -> list[Rewrite]:
        amount, value, context = self.amount, self.value, self.context
        if context.next in _SIGNS:
            return self._money(_SIGNS[context.next])
        if context.next == "percent" or context.rest[:2] == ["per", "cent"]:
            return self.written(f"{amount}%", 1 + (context.next == "per"))
        if "." in amount:
            return [] if (context.last, *self.said[:2]) == ("at", "one", "point") else self.written(amount)
        is_day_and_year = context.after_month and "K" in self.kinds and value >= 2100
        is_hour = context.last in ("at", "oh") and self.kinds[-1] == "h" and context.next == "hours"
        is_small = value < 10 and not context.is_label and context.next not in _ALWAYS_COUNTED
        if is_day_and_year or is_hour or is_small or self.kinds in ("ah", "aK", "ahK"):
            return []
        is_dated = context.is_date or value > 2000 or (value == 2000 and not context.has_plural)
        may_be_year = 1100 <= value < 2100 and is_dated and not context.has_measure
        is_name = may_be_year or context.is_label or context.is_house_number
        return self.written(amount.replace(",", "") if is_name else amount)

    def _money(self, sign: str) -> list[Rewrite]:
        rest = self.context.rest
        if rest[0][-1] != "s" and rest[1] in ("bills", "notes", "coins") and self.kinds[-2:] in ("Tu", "hu"):
            return []  # "twenty five dollar bills" may be twenty of them
        cents = re.match(f" (&?)({BELOW_100})(?![utTzhKMBRpxd])", kinds_of(rest))
        if not cents or "." in self.amount:
            return self.written(sign + self.amount, 1)
        after = Context(rest, 0, cents.end())
        is_named = after.next in ("cent", "cents")
        if is_named or (cents[2] != "u" and not (after.next if cents[1] else after.has_plural)):
            return self.written(f"{sign}{self.amount}.{value_of(rest[1 : cents.end()]):02}", cents.end() + is_named)
        return self.written(sign + self.amount, 1)

    @staticmethod
    def _amount(said: Sequence[str]) -> str:
        point = said.index("point") if "point" in said else len(said)
        return f"{value_of(said[:point]):,}.{digits_of(said[point + 1 :])}".removesuffix(".")


def _linked(first: _Number, second: _Number) -> list[Rewrite] | None:
    """Two numbers with a word between, as in a range. None if each is better written by itself."""
    link = first.context.next
    if link == "over":  # a blood pressure
        is_reading = first.pair and first.pair[0] <= 2 and second.amount and first.kinds[-1] != "d"
        return first.written(digits_of(first.said)) + second.rewrites() if is_reading else None
    if first.amount and second.amount and _shares_scale(first, second):
        return []
    if link == "and" and first.context.last != "between":
        return [] if (first.kinds, second.kinds) == ("u", "T") else None  # "four and twenty"
    if first.amount and second.clock and link in ("to", "past") and not second.pair and not second.is_time:
        is_counted = second.context.has_measure or second.context.has_plural
        if not is_counted and (link == "past" or first.value > second.value or first.context.last == "at"):
            return []  # "twenty past three", "ten to five"
    if first.clock and second.clock and link != "past" and (first.is_time or second.is_time):
        return None if second.context.has_measure or second.context.has_plural else first.time() + second.time()
    upper = second.rewrites() if first.amount and second.amount else []
    if not upper or first.value >= second.value or first.context.is_fragment:
        return None
    sign = upper[0].text[0] if upper[0].text[0] in "$€" else ""
    if first.value < 10 and link == "or" and upper[0].text.isdigit():
        return []  # "five or ten minutes" is vague
    return first.written(sign + first.amount) + upper if first.value < 10 or (sign and first.value < 1000) else None


def _shares_scale(first: _Number, second: _Number) -> bool:
    """As in "twenty to thirty thousand" and "two or three hundred", where the first is not what it seems."""
    for scale in re.finditer("[hKMBR]", second.kinds):
        is_lacking = not re.search(f"[{'hKMBR'['hKMBR'.index(scale[0]) :]}]", first.kinds)
        whole = second.said[: scale.start()]
        if is_lacking and first.value <= value_of(whole[: whole.index("point")] if "point" in whole else whole):
            return True
    return False
