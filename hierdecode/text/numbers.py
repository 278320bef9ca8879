"""How numbers, years, times and sums of money are said in American English, and whole numbers in other languages."""

import re

MONTH_NAMES = (
    "January", "February", "March", "April", "May", "June", "July", "August", "September", "October", "November",
    "December",
)  # fmt: skip
MONTHS = frozenset(MONTH_NAMES)
SHORT_MONTHS = {month[:3].lower(): month for month in MONTH_NAMES if month != "May"} | {"sept": "September"}
SCALES = frozenset({"thousand", "million", "billion", "trillion"})
UNITS = {
    "km": "kilometers", "cm": "centimeters", "mm": "millimeters", "ft": "feet", "kg": "kilograms", "mg": "milligrams",
    "lb": "pounds", "lbs": "pounds", "oz": "ounces", "ml": "milliliters", "mph": "miles per hour",
}  # fmt: skip
CURRENCY_SIGNS = "$£€¥₹"
_SHORT_SCALES = {
    "k": "thousand", "m": "million", "mm": "million", "mn": "million", "b": "billion", "bn": "billion",
    "t": "trillion", "tn": "trillion",
} | {scale: scale for scale in SCALES}  # fmt: skip
# Others with a plain slash are as often dates.
FRACTION = r"(?<![\d/])(?:1/[234]|2/3|3/4|[1357]/8|[1-9]⁄[1-9]0?)(?![\d/])"
NUMBER = (
    r"(?P<hour>[01]?\d|2[0-4]):(?P<minute>[0-5]\d)(?!\d)"
    rf"|(?P<fraction>{FRACTION})"
    rf"|(?P<minus>^-)?(?P<currency>[{CURRENCY_SIGNS}])?"
    r"(?P<whole>\d{1,3}(?:,\d{3})+(?!\d)|\d+|(?<![\w.])(?=\.\d))"
    r"(?:\.(?P<decimals>\d+))?(?P<ending>(?:st|nd|rd|th|'?s)(?![a-z]))?"
    rf"(?(currency)(?:-?(?P<scale>{'|'.join(sorted(_SHORT_SCALES))})(?![a-z]))?|(?P<last_sign>[{CURRENCY_SIGNS}¢](?!\d))?)"
)
_CURRENCIES = {
    "$": ("dollar", "dollars", "cent", "cents"),
    "£": ("pound", "pounds", "penny", "pence"),
    "€": ("euro", "euros", "cent", "cents"),
    "¥": ("yen", "yen", "", ""),
    "₹": ("rupee", "rupees", "paisa", "paise"),
    "¢": ("cent", "cents", "", ""),
}
_LONGEST_QUANTITY = 15  # digits; more are read one by one


def say_number(match: re.Match[str]) -> list[str]:
    """The words for a match of NUMBER."""
    if match["hour"]:
        return _time(int(match["hour"]), int(match["minute"]))
    if match["fraction"]:
        over, under = map(int, re.split("[/⁄]", match["fraction"]))
        return say_fraction(over, under, bool(re.fullmatch(r"\d[ -]", match.string[: match.start()][-2:])))
    words = _money(match) if match["currency"] or match["last_sign"] else _quantity(match)
    return ["minus", *words] if match["minus"] else words


def say_fraction(over: int, under: int, after_whole: bool) -> list[str]:
    *words, last = {2: ["half"], 4: ["quarter"]}.get(under) or spelt(under, "ordinal")
    part = [*words[words[:1] == ["one"] :], last if over == 1 else f"{last}s".replace("halfs", "halves")]
    if not after_whole:
        return [*spelt(over), *part]
    return ["and", *(spelt(over) if over > 1 else ["an" if part[0][0] == "e" else "a"]), *part]


def say_unit(unit: str, amount: str) -> list[str]:
    """One of UNITS, after the amount as it is written. A hyphen joins them into an adjective: "a 6-ft pole"."""
    name, *rest = UNITS[unit].split()
    return [name.removesuffix("s").replace("feet", "foot") if amount == "1" or amount[-1] == "-" else name, *rest]


def say_whole_number(written: str, language: str) -> list[str]:
    """Nothing if it is not plain digits below a million, or if num2words lacks the language."""
    if not re.fullmatch(r"0|[1-9][0-9]{0,5}", written):
        return []
    from num2words import num2words

    try:
        spelt = num2words(int(written), lang=language.replace("-", "_"))
    except (NotImplementedError, TypeError):  # the second is its fault with some Amharic numbers
        return []
    return re.findall(r"[^\s,-]+", str(spelt).lower())


def _time(hour: int, minute: int) -> list[str]:
    if minute == 0:
        return [*spelt(hour), "o'clock"]
    return [*spelt(hour), *(["oh"] if minute < 10 else []), *spelt(minute)]


def _money(match: re.Match[str]) -> list[str]:
    unit, units, cent, cents = _CURRENCIES[match["currency"] or match["last_sign"]]
    whole, decimals = _whole(match["whole"] or "0"), match["decimals"]
    scale = [_SHORT_SCALES[match["scale"]]] if match["scale"] else []
    if scale or (decimals and (len(decimals) != 2 or not cent)):
        return [*whole, *(["point", *_digits(decimals)] if decimals else []), *scale, units]
    words = [*whole, unit if whole == ["one"] else units]
    if not decimals or not int(decimals):
        return words
    return [*([] if whole == ["zero"] else words), *spelt(int(decimals)), cent if int(decimals) == 1 else cents]


def _quantity(match: re.Match[str]) -> list[str]:
    whole, ending = match["whole"], match["ending"] or ""
    if match["decimals"]:
        return [*(_whole(whole) if whole else []), "point", *_digits(match["decimals"])]
    if ending in ("st", "nd", "rd", "th") and len(whole) <= _LONGEST_QUANTITY:
        return spelt(int(whole.replace(",", "")), "ordinal")
    is_year = len(whole) == 4 and 1100 <= int(whole) < 2100 and not match["minus"]
    *words, last = spelt(int(whole), "year") if is_year else _whole(whole)
    if ending.endswith("s"):
        last = f"{last[:-1]}ies" if last.endswith("y") else f"{last}es" if last == "six" else f"{last}s"
    return [*words, last]


def _whole(written: str) -> list[str]:
    digits = written.replace(",", "")
    is_code = digits.startswith("0") or len(digits) > (_LONGEST_QUANTITY if "," in written else 7)
    return _digits(digits) if is_code else spelt(int(digits))


def _digits(digits: str) -> list[str]:
    names = {digit: spelt(int(digit))[0] for digit in set(digits)}
    return [names[digit] for digit in digits]


def spelt(number: int, kind: str = "cardinal") -> list[str]:
    from num2words import num2words  # slow to import, and most text has no digits

    return [word for word in re.findall("[a-z]+", num2words(number, to=kind)) if word != "and"]
