"""The lines of a dictionary or a word list, split into word, probability and phonemes."""

import re
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from hierdecode.io.errors import HierdecodeError, located
from hierdecode.io.files import read_lines, source_name
from hierdecode.phones.phoneme_tables import PHONEME_NAMES, Table, header_names

_HEADER_WITHIN = 5  # lines
_WORD_NAMES = r"(word|spelling|term|name|grapheme|orthography)s?"
# CMUdict has the entry "#HASH-MARK  HH AE1 SH M AA2 R K".
_COMMENT = r"^(;;;|//|#(?![A-Z-]+  [A-Z]{1,2}\d? )).*|\s#(\s.*|[a-z]{4}.*)?$"
_WORD = r'"([^"]+)"(?=[\s,;]|$)|(.[^\s,;]*)'
_NUMBER = r"([-+]?(?:[0-9]+(?:[.,][0-9]+(?![.0-9]))?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)(?:[\s,;]+|$)"
_SILENCE_NUMBERS = 3  # follow the probability in the Montreal Forced Aligner's dictionaries
_NOT_A_WORD = r"<.*>|\[.*\]|\{.*\}|\+.+\+|!sil"
_PADDING = ' \t\xa0,;"\ufeff\x1a'


class Listing(NamedTuple):
    line: int
    word: str  # as typed, without the number of its variant
    probability: float
    pronunciation: str  # may be empty


def read_listings(path: Path) -> list[Listing]:
    """All lines but comments, headers and the entries for silence and noises."""
    texts = (re.sub(_COMMENT, "", line.strip(" \ufeff")) for line in read_lines(path))
    lines = ((number, text.strip()) for number, text in enumerate(texts, 1) if text.strip(_PADDING).strip())
    listings = []
    with located(source_name(path)):
        fields = [(number, word, rest.strip(_PADDING).strip()) for number, word, rest in _fields(lines)]
        has_numbers = _has_numbers([rest for *_, rest in fields])
        for number, word, rest in fields:
            with located(None, number):
                probability, pronunciation = _without_numbers(word, rest) if has_numbers else (1.0, rest)
            if not re.fullmatch(_NOT_A_WORD, word.lower()):
                listings.append(Listing(number, re.sub(r"(?<=.)\(\d+\)$", "", word), probability, pronunciation))
    return listings


def _fields(lines: Iterator[tuple[int, str]]) -> Iterator[tuple[int, str, str]]:
    """Each line's number, its word, and what follows the word."""
    head = list(islice(lines, _HEADER_WITHIN))
    for number, text in head:
        delimiter, names = header_names(text)
        word, phonemes, probability = (_column(names, pattern) for pattern in (_WORD_NAMES, PHONEME_NAMES, "prob.*"))
        if word is not None and phonemes is not None:
            for row in Table(number, delimiter, len(names), phonemes, word).cells(chain(head, lines)):
                if isinstance(row, HierdecodeError):
                    raise row
                line, cells = row
                yield line, cells[word], f"{'' if probability is None else cells[probability]} {cells[phonemes]}"
            return
    for number, text in chain(head, lines):
        before_tab, _, after_tab = text.partition("\t")
        if after_tab and " " in before_tab and not re.search(r"\s([\d.]+|[A-Z]{1,2}\d?)\b", before_tab):
            yield number, before_tab.strip(), after_tab
        elif match := re.match(_WORD, text):
            yield number, (match[1] or match[2]).strip(), text[match.end() :]


def _column(names: list[str], pattern: str) -> int | None:
    return next((index for index, name in enumerate(names) if re.fullmatch(pattern, name)), None)


def _has_numbers(texts: list[str]) -> bool:
    """SAMPA has digits for phones, so a whole number is a probability only among fractions, or on every line."""
    first = [match[1] for text in texts if (match := re.match(_NUMBER, text))]
    return not all(map(str.isdecimal, first)) or (len(first) == len(texts) and any(map(str.isalpha, "".join(texts))))


def _without_numbers(word: str, text: str) -> tuple[float, str]:
    numbers: list[str] = []
    while len(numbers) <= _SILENCE_NUMBERS and (match := re.match(_NUMBER, text)):
        if numbers and match[1].isdecimal() and len(numbers) == 1:  # a phone, as silence has a fraction
            break
        numbers.append(match[1])
        text = text[match.end() :]
    probability = float(numbers[0].replace(",", ".")) if numbers else 1.0
    if not 0 < probability <= 1:
        raise HierdecodeError(f"'{word[:40]}' has probability {numbers[0][:20]}; give one above 0 and at most 1")
    return probability, text.strip(_PADDING)
