"""From written text to the lower-case words that a reader would say. Spelling is kept, accents included."""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain, repeat
from typing import NamedTuple

from hierdecode.io.errors import HierdecodeError
from hierdecode.text.numbers import (
    CURRENCY_SIGNS,
    FRACTION,
    MONTHS,
    NUMBER,
    SCALES,
    SHORT_MONTHS,
    UNITS,
    say_number,
    say_unit,
    say_whole_number,
)
from hierdecode.text.roman import LABELS, RULERS, is_numeral, say_numeral
from hierdecode.text.words import SENTENCE_END, SENTENCE_START, UNKNOWN_WORD

ENGLISH = "en"

# Spelt as in LibriSpeech's transcripts.
_ALWAYS_SHORT = {
    "mr": "mister", "mrs": "missus", "dr": "doctor", "messrs": "messieurs", "jr": "junior", "vs": "versus",
    "etc": "et cetera", "mme": "madame", "mlle": "mademoiselle",
}  # fmt: skip
_SHORT_WITH_STOP = {
    "capt": "captain", "col": "colonel", "gen": "general", "gov": "governor", "lieut": "lieutenant",
    "lt": "lieutenant", "sgt": "sergeant", "prof": "professor", "rev": "reverend", "sr": "senior", "mt": "mount",
    "ave": "avenue", "esq": "esquire", "dept": "department", "approx": "approximately",
}  # fmt: skip
ABBREVIATIONS = frozenset({*_ALWAYS_SHORT, *_SHORT_WITH_STOP, "st", "ms"})
_SIGNS = {"&": "and", "%": "percent", "+": "plus", "=": "equals", "@": "at", "°": "degrees"}
_MONEY_SIGN, _AMOUNT = f"[{CURRENCY_SIGNS}]", r"[\d,.]*\d"
# Signs whose word depends on what they touch.
_IN_PLACE = (
    (r"^&c\b", "etc"),
    (r"(?<![a-z&])([a-z]{1,2})&([a-z]{1,2})(?![a-z&])", lambda both: re.sub(r"(?<=\w)(?=[^\Ws])", " ", both[0])),
    (r"(?<![\w#])([a-z])#(?![\w#])", r"\1 sharp"),
    (r"(?<![\w&])#(?=\d+\b)", "number "),
    (r"(?:(?<=[a-z\d]{2})\.(?=(?:com|org|net|edu|gov|io|js)\b)|^\.(?=net\b))", " dot "),
    (r"(?<=°)c\b", "celsius"),
    (r"(?<=°)f\b", "fahrenheit"),
    (r"^(\W*)us(?=\$\d)", r"\1"),
    (rf"^(\W?)({_MONEY_SIGN})({_AMOUNT})[-–]\2?(?=\d)", r"\1\3 to \2"),
)
_MARKERS = {SENTENCE_START: (), SENTENCE_END: (), UNKNOWN_WORD: (UNKNOWN_WORD,)}
_RETYPED = str.maketrans(dict.fromkeys("’‘ʼ`´", "'") | {"−": "-"} | dict.fromkeys("\u00ad\u200b\u2060\ufeff"))
_MARKS = "\u0300-\u036f\u0591-\u05bd\u064b-\u065f\u0900-\u0963\u0970-\u0eff"  # accents and vowel signs
_LETTERS = rf"(?:[^\W\d_]|[{_MARKS}])+"
_PIECE = rf"{NUMBER}|(?P<word>{_LETTERS}(?:'{_LETTERS})*)(?P<stop>\.)?|(?P<sign>[{''.join(_SIGNS)}])"
_PLAIN_PIECE = r"(?:[a0]|(?<=a)['·](?=a)|(?<=0)[.,:](?=0))+"  # where a stands for any letter, and 0 for any digit
_DAY = rf"([12]?[1-9]|[123]0|31)[^\w{''.join(_SIGNS)}]*"
_ANY_DAY = r"[0-3]?\d(?:st|nd|rd|th)?"
_AFTER_LABEL = "|".join(f"(?<={label.title()} I)" for label in sorted(LABELS))
# A digit, a fraction, "St", or what may be a Roman numeral.
_NEEDS_NEIGHBOURS = (
    r"[\d¼-¾⅐-⅞SIVXL](?:(?<=[^A-Z])|(?<=S)[tT]\b|(?<=[VXL])\b|(?<=[IVXL]I)\b"
    rf"|(?<=I)(?:[.,;:)]|['’]s|\b(?:{_AFTER_LABEL})))"
)


class Token(NamedTuple):
    written: str  # as it stands between spaces, with its punctuation
    spoken: tuple[str, ...]  # empty for bare punctuation


def language_code(code: str) -> str:
    """A code such as de, pt-BR or en_US in its usual form; every kind of English is ENGLISH."""
    if not (parts := re.fullmatch(r"([a-z]{2,3})((?:[-_][a-z\d]{2,8})*)", code.strip().lower())):
        raise HierdecodeError(f"'{code}' is not a language code; give one such as en, de or pt-BR")
    return ENGLISH if parts[1] in (ENGLISH, "eng") else parts[1] + parts[2].upper().replace("_", "-")


def spoken_words(text: str, language: str | None = None) -> list[str]:
    """Without a language, text is read as English unless it is wholly in another script."""
    return list(chain.from_iterable(_readings(text, language)))


def spoken_tokens(text: str, language: str | None = None) -> list[Token]:
    return list(map(Token, text.split(), _readings(text, language)))


def verbatim_words(text: str) -> list[str]:
    """For text that is already in words: only case and sentence markers go."""
    return [word for word in text.lower().split() if word not in (SENTENCE_START, SENTENCE_END)]


def _readings(text: str, language: str | None) -> Iterator[tuple[str, ...]]:
    written = text.split()
    if language and language != ENGLISH:
        return map(_say_plainly, written, repeat(language))
    if not language and not text.isascii() and not re.search("[a-zA-Z]", text) and any(map(str.isalpha, text)):
        return map(_say_plainly, written, repeat(""))
    if not re.search(_NEEDS_NEIGHBOURS, text):
        return map(_say, written)
    return map(_say_between, ["", *written], written, [*written[1:], ""])


def _say_between(before: str, written: str, after: str) -> tuple[str, ...]:
    spoken = _say(written)
    if spoken == ("st",):
        return ("saint",) if after[:1].isupper() and not re.fullmatch(r"\d\w*", before) else ("street",)
    if written.islower() and written.isalpha() and before.isalpha():  # most words
        return spoken
    if spoken == ("no",) and written.endswith("No.") and after[:1].isdigit():
        return ("number",)
    if len(spoken) == 1 and spoken[0] in UNITS and before[-1:].isdigit():
        return tuple(say_unit(spoken[0], before))
    if len(spoken) == 1 and _is_short_month(written) and (after[:1].isdigit() or re.fullmatch(_ANY_DAY, before)):
        return (SHORT_MONTHS[spoken[0]].lower(),)
    if (before in MONTHS or _is_short_month(before)) and (day := re.fullmatch(_DAY, written)):
        return _say(f"{day[1]}th")
    if is_numeral(before, written):
        return tuple(say_numeral(written, before.lower() in RULERS))
    if before.isdigit() and re.match(f"{FRACTION}|[¼-¾⅐-⅞]", written):
        return _say(f"1 {written}")[1:]
    if _is_scaled_money(written, after):
        return _say(re.sub(f"[-–]{_MONEY_SIGN}?", " to ", written[1:]))
    if _is_scaled_money(before, written):
        return (*spoken, _say(f"{before[0]}2")[-1])
    return spoken


def _is_short_month(written: str) -> bool:
    return written[:1].isupper() and written.rstrip(".,").lower() in SHORT_MONTHS


def _is_scaled_money(amount: str, scale: str) -> bool:
    """As in "$5 million", where the currency is said last."""
    return (
        scale.rstrip(".,;:!?") in SCALES
        and re.fullmatch(f"{_MONEY_SIGN}{_AMOUNT}(?:[-–]{_MONEY_SIGN}?{_AMOUNT})?", amount) is not None
    )


@lru_cache(maxsize=1 << 19)
def _say(written: str) -> tuple[str, ...]:
    text = written.lower()
    if text in _MARKERS:
        return _MARKERS[text]
    if not text.isascii():
        spaced = re.sub("(?<=[0-9])(?=[¼-¾⅐-⅞])", " ", text.translate(_RETYPED))
        text = unicodedata.normalize("NFKC", spaced).lower()
    elif text.isalpha() and text not in _ALWAYS_SHORT:
        return (text,)
    words: list[str] = []
    for pattern, said in _IN_PLACE if re.search(rf"[&#°{CURRENCY_SIGNS}]|\.[a-z]", text) else ():
        text = re.sub(pattern, said, text)
    for piece in re.finditer(_PIECE, text.replace("`", "'")):
        if piece["word"] in UNITS and re.search(r"\d-?$", amount := piece.string[: piece.start()][-3:]):
            words += say_unit(piece["word"], amount)
        elif word := piece["word"]:
            words += (_ALWAYS_SHORT.get(word) or (piece["stop"] and _SHORT_WITH_STOP.get(word)) or word).split()
        else:
            words += [_SIGNS[piece["sign"]]] if piece["sign"] else say_number(piece)
    return tuple(words)


@lru_cache(maxsize=1 << 19)
def _say_plainly(written: str, language: str) -> tuple[str, ...]:
    """What holds in any language: punctuation parts words, and a plain whole number is spelt out if we know how."""
    if written.lower() in _MARKERS:
        return _MARKERS[written.lower()]
    text = unicodedata.normalize("NFC", written.translate(_RETYPED)).replace("İ", "i")
    text = (text.replace("I", "ı") if language[:2] in ("tr", "az") else text).lower()
    kinds = "".join(
        "0" if sign.isdigit() else "a" if unicodedata.category(sign)[0] in "LMN" or sign in "\u200c\u200d" else sign
        for sign in text
    )
    pieces = (text[slice(*piece.span())] for piece in re.finditer(_PLAIN_PIECE, kinds))
    return tuple(word for piece in pieces for word in say_whole_number(piece, language) or [piece])
