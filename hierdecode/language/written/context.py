"""What the words around a number say of its kind: a time of day, a year, a house number, a code, a rank."""

from collections.abc import Sequence
from itertools import pairwise

from hierdecode.language.written.number_words import COUNTING_WORDS, KINDS
from hierdecode.text.numbers import MONTHS


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_WINDOW = 7  # words on each side
_NEAR = 4

_MONTHS = frozenset(map(str.lower, MONTHS))
_DAYS = _words("monday tuesday wednesday thursday friday saturday sunday today tomorrow tonight yesterday")
_DETERMINERS = _words("the this that my your his her its our their")
# A number before one of these counts nothing, and names no street.
_FUNCTION_WORDS = _DETERMINERS | _DAYS | _words(
    "a an and or but so then if when while because as than to at in on of for from with by until till after before "
    "near under instead is was are were will would can could should has have had do does did i you he she it we they "
    "there i'm i'll it's we'll please okay ok thanks not now next every again too also which who"
)  # fmt: skip
_UNITS = _words(
    "year month week day hour minute second mile meter metre kilometer kilometre yard pound kilo gram ton gallon liter "
    "litre point page word dollar euro buck cent calorie"
)
_MEASURES = {f"{unit}s" for unit in _UNITS} | _words("feet inches people men women times percent grand quid")
_PARTS = _words("half quarter third fourth fifth sixth seventh eighth ninth tenth")
_PLURALS = (
    {f"{part}s" for part in _PARTS}
    | _words("halves twelfths sixteenths hundredth hundredths thousandth thousandths millionth millionths")
    | _words("ones twos threes fours fives sixes sevens eights nines tens thousands millions niners sixers")
)

_LABELS = _words(
    "chapter page room section version episode season gate platform flight route suite apartment highway "
    "extension error"
)
_CODES = _words("number code pin passcode password id zip extension phone call dial")
_STREETS = _words("street avenue road boulevard lane parkway broadway st ave")
_MAYBE_STREETS = _STREETS | _words("drive place court way square terrace circle plaza highway park")
_RANKED = _MONTHS | _words(
    "century floor street avenue birthday anniversary president day year place amendment annual edition season minute"
)

_AMOUNTS = _words(
    "price prices priced cost costs total pay pays paid sell sells selling sold buy bought spent owe charge charged "
    "bill fee fare worth sale stock shares trading traded oven bake preheat temperature pressure pulse sugar weigh "
    "weighs weighed weight score scored won lost beat leading batting rate speed live lives lived living address "
    "located"
)
_CLOCKS = _words(
    "time clock o'clock alarm wake appointment meeting meet reservation reserve schedule scheduled reschedule remind "
    "reminder calendar already noon midnight pm"
)
_TIMED = _words("train bus flight ferry show showing showtime appointment meeting reservation slot class")
_EVENTS = _CLOCKS | _TIMED | _DAYS | _words(
    "leave leaves left arrive arrives arrived departs lands start starts started begin begins began end ends ended "
    "open opens close closes woke morning afternoon evening night breakfast lunch dinner"
)  # fmt: skip
_OCCASIONS = _words("last this that next first every each one long")  # before "time"
_AT_TIME = _words("at until till before after since")
_NEAR_TIME = _words("by around about from between it's")
_ROUGHLY = _words("about around approximately exactly precisely almost nearly just only now already")
_COPULAS = _words("is was be are it's that's")
_AFTER_TIMES = (
    "in the morning", "in the afternoon", "in the evening", "at night", "this morning", "this afternoon",
    "this evening", "tonight", "last night", "tomorrow", "sharp", "o'clock", "eastern time", "central time",
    "pacific time", "local time",
)  # fmt: skip
_HALVES_OF_DAY = {way.format(half): f"{half}m".upper() for half in "ap" for way in ("{}m", "{} m", "{}.m.", "{}. m.")}
_BEFORE_DATES = _words("in on of since until till by from before after year")
_ERAS = ("a d", "b c", "ad", "bc")
_USUAL_CENTS = (25, 49, 50, 75, 95, 99)


class Context:
    def __init__(self, words: Sequence[str], start: int, stop: int):
        self._before = ["", "", "", *words[max(start - _WINDOW, 0) : start]]
        self.rest = [*words[stop : stop + _WINDOW], "", "", ""]
        self.last, self.next = self._before[-1], self.rest[0]

    @property
    def ends_phrase(self) -> bool:
        return not self.next or self.next in _FUNCTION_WORDS

    @property
    def has_measure(self) -> bool:
        return self.next in _MEASURES or self.rest[:2] == ["per", "cent"]

    @property
    def has_plural(self) -> bool:
        return self.has_measure or (self.next.endswith("s") and not self.ends_phrase)

    @property
    def is_attribute(self) -> bool:
        """As in "a hundred dollar bill", where "a" is the article."""
        return self.next in _UNITS and bool(self.rest[1])

    @property
    def after_part(self) -> bool:
        """As in "half a million" and "a quarter of a million"."""
        return _is_part(self._before[-2 if self.last == "of" else -1])

    @property
    def is_fragment(self) -> bool:
        """Whether the number goes on in other words: "twelve and a half", "point five", "forty niners"."""
        is_mixed = self.next == "and" and self.rest[1] in ("a", "one", "two", "three") and _is_part(self.rest[2])
        is_decimal = self.last == "point" and self._before[-2] not in _DETERMINERS | {"one", "some", "which"}
        is_cents = self._before[-2] == "a" and self.last in ("dollar", "euro", "pound", "buck")
        return is_mixed or is_decimal or is_cents or self.next in _PLURALS

    @property
    def after_month(self) -> bool:
        return self.last in _MONTHS

    @property
    def after_verb_like_month(self) -> bool:
        return self.last in ("may", "march") and self._before[-2] not in _BEFORE_DATES

    @property
    def is_date(self) -> bool:
        after_day = KINDS.get(self.last) in ("x", "y") and not _MONTHS.isdisjoint(self._before[-3:])
        return self.last in _BEFORE_DATES or self.after_month or after_day or self._goes_on(_ERAS)

    @property
    def is_label(self) -> bool:
        return self.last in _LABELS and self._before[-2] not in _DETERMINERS | {"a"}

    @property
    def is_code(self) -> bool:
        return self.is_label or self._before[-2 if self.last in _COPULAS else -1] in _CODES

    @property
    def is_house_number(self) -> bool:
        return self._leads_to(_STREETS)

    def half_of_day(self) -> tuple[str, int] | None:
        """AM or PM, and the number of its words."""
        if self.rest[:2] == ["am", "i"] and self.last not in _AT_TIME:
            return None
        halves = ((_HALVES_OF_DAY.get(" ".join(self.rest[:length]), ""), length) for length in (2, 1))
        return next((half for half in halves if half[0]), None)

    def is_time(self, minute: int) -> bool:
        """Of two numbers that could be an hour and its minutes. The rounder those are, the less else is needed."""
        if self.half_of_day():
            return True
        if self._is_amount() or self.is_code:
            return False
        if self._goes_on(_AFTER_TIMES) or self.next in _TIMED:
            return True
        lead = [word for word in self._before if word not in _ROUGHLY]
        pairs = pairwise([*self._before, "", *self.rest])
        around = {word for before, word in pairs if word != "time" or before not in _OCCASIONS}
        if self._leads_to(_MAYBE_STREETS):
            return False
        if lead[-1] in _AT_TIME:
            return (self.ends_phrase and minute % 5 == 0 and minute not in _USUAL_CENTS) or not around.isdisjoint(
                _EVENTS
            )
        if not self.ends_phrase or minute % 5 or (self.next == "at" and self.rest[1] in COUNTING_WORDS):
            return False
        if self.last in _NEAR_TIME or lead[-1] in _NEAR_TIME or lead[-2:] in (["it", "is"], ["it", "was"]):
            return minute % 15 == 0 or not around.isdisjoint(_CLOCKS | _DAYS)
        return self.last in _DAYS or (lead[-1] in _COPULAS | {"for", "to"} and not around.isdisjoint(_CLOCKS))

    def is_year(self, high: int, low: int) -> bool:
        """Of two numbers that could be a century and its year, but also a price, a score or a time."""
        if self._goes_on(_ERAS) or self.last in ("in", "year"):
            return True
        if self.last == "at" or (self._is_amount() and self.last not in _BEFORE_DATES - {"of", "by", "from"}):
            return False
        if self.last in _COPULAS | {"for", "only", "just"} and low in _USUAL_CENTS:
            return "year" in self._before
        return 1700 <= 100 * high + low < 2030 or (self.is_date and high > 12)

    def is_rank(self, said: Sequence[str]) -> bool:
        """Not so "a tenth", which is a fraction, nor "the thirty second pause" or "twenty first graders"."""
        if self.last in ("a", "an", "one") or (self._goes_on(("of a", "of an")) and self.last not in _DETERMINERS):
            return False
        if len(said) == 1 or self.next in _RANKED or self.ends_phrase:
            return True
        return said[-1] != "second" and (self.last in _DETERMINERS or self.last.endswith("'s"))

    def _is_amount(self) -> bool:
        is_rate = self.next in ("per", "each", "apiece", "over") or (
            self.next in ("a", "an") and self.rest[1] in _UNITS
        )
        return is_rate or not _AMOUNTS.isdisjoint(self._before[-_NEAR:])

    def _leads_to(self, nouns: frozenset[str]) -> bool:
        ends = (word for word in self.rest[:_NEAR] if word in nouns or word in _FUNCTION_WORDS)
        return next(ends, "") in nouns

    def _goes_on(self, phrases: Sequence[str]) -> bool:
        rest = " ".join(self.rest)
        return any(rest.startswith(f"{phrase} ") for phrase in phrases)


def _is_part(word: str) -> bool:
    return word.removesuffix("s") in _PARTS
