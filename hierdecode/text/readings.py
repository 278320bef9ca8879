"""The other usual ways to say a token of English, for when the sound, or another transcript, can choose among them."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise

from hierdecode.text.normalise import ABBREVIATIONS, Token, spoken_words
from hierdecode.text.numbers import MONTH_NAMES, MONTHS, SCALES, SHORT_MONTHS, UNITS, say_fraction
from hierdecode.text.roman import LABELS, NUMERALS, RULERS, roman_value, say_numeral

_MOST_READINGS = 256
_LONGEST_TOKEN = 24  # characters
_DAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_SHORT = (
    {day[:length]: [day] for day in _DAYS for length in (3, 4, 5)}
    | {short: [month.lower()] for short, month in SHORT_MONTHS.items()}
    | {"st": ["saint", "street"], "dr": ["drive"], "rd": ["road"], "ave": ["avenue"], "blvd": ["boulevard"]}
)
_ALSO_WORDS = {"sat", "sun", "wed", "mon", "mar", "jan"}  # these need a stop or a number beside them
_LEADING = LABELS | RULERS
_SUSPECTS = frozenset({*_SHORT, *ABBREVIATIONS, *_LEADING, *NUMERALS, *(f"{each}'s" for each in NUMERALS)})
_SIGN = re.compile(r"[\d¼-¾⅐-⅞&#%+=@°.](?:(?<!\.)|(?i:com|org|net|edu|gov|io|js)\b)")
# Other spellings of a token, which are then said as usual.
_RESPELT = (
    (r"(?<=\d)[-–](?=[$£€]?\d)", " to "),
    (r"([$£€])([\d,.]+)[kKmMbB]?[-–][$£€]?(?=\d)", r"\2 to \1"),
    (r"(?<=\d)%[-–](?=\d)", " to "),
    (r"(?<=\d):(?=\d\b)", " to "),
    (r"(?<=\d)/(?=\d)", " over "),
    (r"(?<=\d)/(?=\d)", " out of "),
    (r"/", " slash "),
    (r"^(\d+)\.(?=\d\d\b)", r"\1 "),
    (r"^(\d+)\.(?=[1-9]\d\b)", r"\1 point "),
    (r"(\.\d+)\.(?=\d)", r"\1 point "),
    (r"[$£€]([\d.]+[kK])\b", r"\1"),
    (r"(?<=\d)[kK]\b", " thousand"),
    (r"(?<=\d)(?:[mM]|mn)\b", " million"),
    (r"(?<=\d)(?:B|bn)\b", " billion"),
    (r"(?<=\d)p\b", " pence"),
    (r"(?<=\d)[x×](?=\d)", " by "),
    (r"(?<=\d)[x×]", " times "),
    (r"(?i)(?<=\d)([ap])m\b", r" \1 m"),
    (r"&", " & "),
    (r"#(?=\w)", "hashtag "),
    (r"(?<=\d)°[CF]\b", "°"),
)
_PHRASES = (
    (r"^(.+) (dollars?|pounds?|euros?) (.+) (cents?|pence|penny)$", (r"\1 \2 and \3 \4", r"\1 \2 \3", r"\1 \3")),
    (r"^(.+) dollars? (one|two|three|four|five|six|seven|eight|nine) cents?$", (r"\1 oh \2",)),
    (r"(?<=\w) point five(?= \w+illion| thousand| percent|$)", (" and a half",)),
    (r"^(?:zero and a half million|five hundred thousand)(?= dollars| pounds| euros|$)", ("half a million",)),
    (r"^zero and a half$", ("half", "a half")),
    (r"^one (?=hundred|thousand|\w+illion|half|third|quarter|dollar|pound|euro)", ("a ", "")),
    (r"(?<=and )a (?=half|third|quarter)", ("one ",)),
    (r"quarter(s?)$", (r"fourth\1",)),
    (r"(dollar|pound|euro|cent|meter|gram|ounce|degree)s$", (r"\1",)),
    (r"feet$", ("foot",)),
    (r"percent", ("per cent",)),
    (r"^zero point", ("point", "nought point", "oh point")),
    (r"point zero", ("point oh",)),
    (r"^minus", ("negative",)),
    (r" o'clock(?= [ap] ?m$|$)", ("", " hundred")),
    (r"\b([ap]) m$", (r"\1m",)),
)
_PARTS_OF_HOUR = {"15": ("quarter past", "a quarter past", "quarter after"), "30": ("half past",)}
_MINUTES_TO = {"40": ("twenty",), "45": ("quarter", "a quarter"), "50": ("ten",), "55": ("five",)}


def may_vary(text: str, words: list[str]) -> bool:
    """A quick test of a text and its plain words. If it fails, no token is said otherwise than it is spelt."""
    if _SIGN.search(text):
        return True
    if not (found := _SUSPECTS.intersection(words)):
        return False
    if "i" in words and any(after == "i" and word in _LEADING for word, after in pairwise(words)):
        return True
    return any(word not in _ALSO_WORDS or f"{word.title()}." in text for word in found - _LEADING)


@lru_cache(maxsize=1 << 16)
def is_suspect(written: str) -> bool:
    """If neither a token nor the one before it is, it is said as it is spelt."""
    return bool(_SIGN.search(written)) or not _SUSPECTS.isdisjoint(re.findall("[a-z]+", written.lower()))


def readings(token: Token, before: str = "", after: str = "") -> list[tuple[str, ...]]:
    """`token.spoken` comes first. `before` and `after` are the written tokens beside it."""
    if len(token.written) > _LONGEST_TOKEN:
        return [token.spoken]
    ways = [" ".join(token.spoken), *_by_neighbours(token.written, before, after)]
    if _SIGN.search(token.written):
        ways += _of_number(token.written, ways[0])
    return [tuple(way.split()) for way in dict.fromkeys(ways) if way] or [token.spoken]


def _may_be_numeral(before: str, written: str) -> bool:
    is_led = before.lower() in _LEADING
    return roman_value(written.upper()) > 0 and (is_led or re.match(r"(?i)\W*[ivx]{2}", written) is not None)


def _by_neighbours(written: str, before: str, after: str) -> Iterator[str]:
    word, after_number = re.sub(r"^\W+|\W+$", "", written).lower(), re.search(r"\d[.,]?$", before) is not None
    if word in _SHORT and (
        word not in _ALSO_WORDS or f"{word.title()}." in written or after_number or after[:1].isdigit()
    ):
        yield from [*_SHORT[word], word]
    elif _may_be_numeral(before, written) and (word != "i" or before.istitle() or before.lower() == "war"):
        cardinal, ordinal = (" ".join(say_numeral(written.upper(), is_ordinal)) for is_ordinal in (False, True))
        yield from (cardinal, ordinal, ordinal.removeprefix("the "), word, " ".join(word) * word.isalpha())
    elif after_number and word.replace(".", "") in ("am", "pm"):
        yield from (f"{word[0]} m", f"{word[0]}m")
    elif after_number and word in UNITS:
        yield from (UNITS[word], re.sub("s$", "", UNITS[word]).replace("feet", "foot"), word, " ".join(word))
    elif word in SCALES and before[:1] in ("$", "£", "€"):
        yield _said(f"{before[0]}1 {word}").removeprefix("one ").removesuffix("s")
    elif after in ("to", "and", "or") and re.fullmatch(r"[$£€][\d,]+", written):  # the currency is said once
        yield from _of_number(written[1:], _said(written[1:]))
    elif after.rstrip(".,;:!?") in SCALES and word == "1":
        yield "a"
    elif day := re.fullmatch(r"0?([12]?[1-9]|[123]0|31)(?:st|nd|rd|th)?", word):
        if _is_month(after):
            yield from (_said(way.format(day[1])) for way in ("{}th", "{}th of", "the {}th of"))
        if _is_month(before):
            yield from (_said(way.format(day[1])) for way in ("{}th", "the {}th", "{}"))


def _is_month(written: str) -> bool:
    word = written.rstrip(".,;:!?").lower()
    return word.title() in MONTHS or word in SHORT_MONTHS


@lru_cache(maxsize=1 << 12)
def _of_number(written: str, usual: str) -> tuple[str, ...]:
    ways = [usual, _said(written)]  # whatever its neighbours: "May five"
    if len(digits := re.sub("[^0-9]", "", written)) > 4 and re.fullmatch(r"\W*\d[\d().-]*\W*", written):
        ways += _one_by_one(digits)
    ways += [_said(re.sub(pattern, other, written)) for pattern, other in _RESPELT if re.search(pattern, written)]
    ways += _of_pattern(written.strip(".,;:!?()"))
    for pattern, others in _PHRASES:
        ways += [re.sub(pattern, other, way) for way in dict.fromkeys(ways) for other in others]
    for digits in re.findall(r"[0-9]{1,3}(?:,[0-9]{3})+(?![0-9])|[0-9]+", written):
        forms = list(dict.fromkeys(_whole_number(digits.replace(",", ""))))
        said = rf"\b(?:{'|'.join(sorted(forms, key=len, reverse=True))})\b"
        ways = list(dict.fromkeys(ways))[:_MOST_READINGS]
        ways += [re.sub(said, form, way, count=1) for way in ways for form in forms]
    ways += [re.sub("^one (?=hundred|thousand)", "a ", way) for way in ways]
    return tuple(dict.fromkeys(ways))[:_MOST_READINGS]


def _of_pattern(written: str) -> Iterator[str]:
    """Times, fractions and dates."""
    if time := re.fullmatch(r"([01]?[0-9]|2[0-3]):([0-5][0-9])", written):
        hour, following = (_cardinal(str((int(time[1]) + step - 1) % 12 + 1)) for step in (0, 1))
        past = _PARTS_OF_HOUR.get(time[2], [f"{_cardinal(time[2])} past"] * ("00" < time[2] < "30"))
        yield from (f"{part} {hour}" for part in past)
        yield from (f"{minutes} to {following}" for minutes in _MINUTES_TO.get(time[2], ()))
    if fraction := re.fullmatch("([1-9][0-9]?)/([2-9]|[1-9][0-9]{1,2})", written):
        yield from (" ".join(say_fraction(int(fraction[1]), int(fraction[2]), mixed)) for mixed in (False, True))
    written = re.sub(r"^([0-9]{4})-([0-9]{2})-([0-9]{2})$", r"\2/\3/\1", written)
    if date := re.fullmatch(r"([0-9]{1,2})/([0-9]{1,2})(?:/([0-9]{2}|[0-9]{4}))?", written):
        for month, day in ((int(date[1]), int(date[2])), (int(date[2]), int(date[1]))):
            if 1 <= month <= 12 and 1 <= day <= 31:
                for way in ("{0} {1}th {2}", "{0} the {1}th {2}", "the {1}th of {0} {2}"):
                    yield _said(way.format(MONTH_NAMES[month - 1], day, date[3] or ""))


def _whole_number(digits: str) -> Iterator[str]:
    if digits.startswith("0"):
        yield from [_cardinal(digits)] * (len(digits) == 2)
    else:
        yield from _with_and(_cardinal(digits))
        if len(digits) in (3, 4):
            head, tail = _cardinal(digits[:-2]), digits[-2:]
            if tail == "00":
                yield f"{head} hundred"
            else:
                yield f"{head} {'oh ' * tail.startswith('0')}{_cardinal(tail)}"
                yield from _with_and(f"{head} hundred {_cardinal(tail)}")
    yield from _one_by_one(digits)


def _one_by_one(digits: str) -> Iterator[str]:
    words = " ".join(map(_cardinal, digits))
    doubled, tripled = re.sub(r"\b(\w+) \1\b", r"double \1", words), re.sub(r"\b(\w+) \1 \1\b", r"triple \1", words)
    for way in (words, doubled, tripled):
        yield from (way, way.replace("zero", "oh"))


def _said(written: str) -> str:
    return " ".join(spoken_words(written))


def _cardinal(digits: str) -> str:
    return _said(f"{int(digits):,}")


def _with_and(words: str) -> tuple[str, str]:
    """As Americans say it, and as the British do."""
    return words, re.sub(r"(hundred(?! thousand| \w+illion)|thousand(?!.* hundred)) ", r"\1 and ", words)
