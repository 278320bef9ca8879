"""From written English to the lower-case words that a reader would say."""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

from hierdecode.text.markers import SENTENCE_END, SENTENCE_START, UNKNOWN_WORD
from hierdecode.text.numbers import MONTHS, NUMBER, SCALES, say_number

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
_MARKERS = {SENTENCE_START: (), SENTENCE_END: (), UNKNOWN_WORD: (UNKNOWN_WORD,)}
_RESPELT = str.maketrans(
    {"’": "'", "‘": "'", "ʼ": "'", "`": "'", "´": "'", "−": "-", "æ": "ae", "œ": "oe", "ß": "ss", "ø": "o", "ł": "l"}
    | dict.fromkeys("\u00ad\u200b\u2060\ufeff")  # invisible
)
_LETTERS = r"(?:[^\W\d_]|[\u0300-\u036f\u0591-\u05bd\u064b-\u065f\u0900-\u0963\u0970-\u0eff])+"  # with vowel signs
_PIECE = rf"{NUMBER}|(?P<word>{_LETTERS}(?:'{_LETTERS})*)(?P<stop>\.)?|(?P<sign>[{''.join(_SIGNS)}])"
_DAY = rf"([12]?[1-9]|[123]0|31)[^\w{''.join(_SIGNS)}]*"
_NEEDS_NEIGHBOURS = r"[\dS](?:(?<=\d)|[tT]\b)"


class Token(NamedTuple):
    written: str  # as it stands between spaces, with its punctuation
    spoken: tuple[str, ...]  # empty for bare punctuation


def spoken_words(text: str) -> list[str]:
    return list(chain.from_iterable(_readings(text)))


def spoken_tokens(text: str) -> list[Token]:
    return list(map(Token, text.split(), _readings(text)))


def verbatim_words(text: str) -> list[str]:
    """For text that is already in words: only case and sentence markers go."""
    return [word for word in text.lower().split() if word not in (SENTENCE_START, SENTENCE_END)]


def _readings(text: str) -> Iterator[tuple[str, ...]]:
    written = text.split()
    if not re.search(_NEEDS_NEIGHBOURS, text):
        return map(_say, written)
    return map(_say_between, ["", *written], written, [*written[1:], ""])


def _say_between(before: str, written: str, after: str) -> tuple[str, ...]:
    spoken = _say(written)
    if spoken == ("st",):
        return ("saint",) if after[:1].isupper() and not re.fullmatch(r"\d\w*", before) else ("street",)
    if spoken == ("no",) and written.endswith("No.") and after[:1].isdigit():
        return ("number",)
    if before in MONTHS and (day := re.fullmatch(_DAY, written)):
        return _say(f"{day[1]}th")
    if _is_scaled_money(written, after):
        return _say(written[1:])
    if _is_scaled_money(before, written):
        return (*spoken, _say(f"{before[0]}2")[-1])
    return spoken


def _is_scaled_money(amount: str, scale: str) -> bool:
    """As in "$5 million", where the currency is said last."""
    return scale.rstrip(".,;:!?") in SCALES and re.fullmatch(r"[$£€][\d,.]*\d", amount) is not None


@lru_cache(maxsize=1 << 19)
def _say(written: str) -> tuple[str, ...]:
    text = written.lower()
    if text in _MARKERS:
        return _MARKERS[text]
    if not text.isascii():
        text = _plain(text)
    elif text.isalpha() and text not in _ALWAYS_SHORT:
        return (text,)
    words: list[str] = []
    for piece in re.finditer(_PIECE, re.sub(r"^&c\b", "etc", text).replace("`", "'")):
        if word := piece["word"]:
            words += (_ALWAYS_SHORT.get(word) or (piece["stop"] and _SHORT_WITH_STOP.get(word)) or word).split()
        else:
            words += [_SIGNS[piece["sign"]]] if piece["sign"] else say_number(piece)
    return tuple(words)


def _plain(text: str) -> str:
    """Latin letters lose their accents, as in CMUdict. Other scripts keep their marks."""
    spaced = re.sub("(?<=[0-9])(?=[¼-¾⅐-⅞])", " ", text.translate(_RESPELT))
    decomposed = unicodedata.normalize("NFKD", spaced).lower().replace("⁄", "/")
    return unicodedata.normalize("NFC", re.sub("(?<=[a-z])[\u0300-\u036f]+", "", decomposed))
