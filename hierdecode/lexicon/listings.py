"""The lines of a dictionary or a word list, split into word, probability and phonemes."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from hierdecode.io.errors import HierdecodeError, located
from hierdecode.io.failures import good_items
from hierdecode.io.files import read_lines, source_name
from hierdecode.io.spreadsheet import unescaped
from hierdecode.io.tables import HEADER_WITHIN, Line, Table, find_header, is_filled, is_spreadsheet
from hierdecode.phones.notation import is_phonemes
from hierdecode.phones.phoneme_tables import PHONEME_NAMES

_WORD_NAMES = r"(word|spelling|term|name|grapheme|orthography)s?"
# CMUdict has the entry "#HASH-MARK  HH AE1 SH M AA2 R K".
_COMMENT = r"^(;;;|//|#(?![A-Z-]+  [A-Z]{1,2}\d? )).*|\s#(\s.*|[a-z]{4}.*)?$|[,;]# .*"
_WORD = r'"([^"]+)"(?=[\s,;]|$)|(.[^\s,;]*)'
_NUMBER = r"([-+]?(?:[0-9]+(?:[.,][0-9]+(?![.0-9]))?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)(?:[\s,;]+|$)"
_NO_NUMBER = r"(?i)(#?n/a|nan|null|none)[\s,;]+\S"  # as spreadsheets and pandas write it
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
    lines = [(number, text.strip()) for number, text in enumerate(texts, 1) if is_filled(text)]
    listings = []
    with located(source_name(path)):
        fields = [
            (number, word, rest.strip(_PADDING).strip()) for number, word, rest in _fields(lines, is_spreadsheet(path))
        ]
        has_numbers = _has_numbers([rest for *_, rest in fields])
        for number, word, rest in fields:
            with located(None, number):
                if missing := re.match(_NO_NUMBER, rest):
                    raise HierdecodeError(f"'{word[:40]}' has probability {missing[1]}; give a number, or leave it out")
                probability, pronunciation = _without_numbers(word, rest) if has_numbers else (1.0, rest)
                if "\t" in pronunciation and " " in pronunciation and not is_phonemes(pronunciation):
                    raise HierdecodeError(f"'{word[:40]}' has a column that is neither a number nor phones; remove it")
            if not re.fullmatch(_NOT_A_WORD, word.lower()):
                listings.append(Listing(number, re.sub(r"(?<=.)\(\d+\)$", "", word), probability, pronunciation))
    return listings


def _fields(lines: list[Line], escaped: bool) -> Iterator[tuple[int, str, str]]:
    """Each line's number, its word, and what follows the word."""
    if table := find_header(lines[:HEADER_WITHIN], _is_header, escaped):
        word, phonemes, probability = (table.column(names) for names in (_WORD_NAMES, PHONEME_NAMES, "prob.*"))
        for line, cells in good_items(table.rows(lines, phonemes), None):
            chance = "" if probability is None else cells[probability]
            if chance and not re.fullmatch(_NUMBER, chance):
                raise HierdecodeError(f"the probability is '{chance[:20]}'; give a number, or none", place=line)
            yield line, cells[word or 0], f"{chance} {cells[phonemes or 0]}"
        return
    tabs = Table("\t", escaped=escaped)
    rows = [tabs.cells(text) if "\t" in text else [] for _, text in lines]
    is_tabbed = [any(cells[1:]) for cells in rows]
    # Lines without tabs above a table that has them throughout are its title, unless they end in phonemes.
    first = is_tabbed.index(True) if any(is_tabbed) else 0
    has_title = all(is_tabbed[first:]) and len(lines) > 2 * first - 2
    for place, ((number, text), cells) in enumerate(zip(lines, rows, strict=True)):
        if place < first and has_title and " " in text and not re.search(r"\s\S{1,3}$", text):
            continue
        if is_tabbed[place] and not re.search(r"\s([\d.]+|[A-Z]{1,2}\d?)\b", cells[0]):
            yield number, cells[0], "\t".join(filter(None, cells[1:]))
        elif match := re.match(_WORD, text := unescaped(text) if escaped else text):
            yield (
                number,
                (match[1] or match[2]).strip(),
                re.sub(r'(?<=[,;])"([^"]*)"(?=[,;]|$)', r"\1", text[match.end() :]),
            )


def _is_header(table: Table) -> bool:
    is_short = table.separator != " " or len(table.names) == 2
    return is_short and None not in (table.column(_WORD_NAMES), table.column(PHONEME_NAMES))


def _has_numbers(texts: list[str]) -> bool:
    """SAMPA has digits for phones, so a whole number is a probability only among fractions, or on every line."""
    first = [match[1] for text in texts if (match := re.match(_NUMBER, text))]
    is_column = len(first) == len(texts) or 2 * first.count("1") >= len(texts)
    return not all(map(str.isdecimal, first)) or (is_column and any(map(str.isalpha, "".join(texts))))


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
