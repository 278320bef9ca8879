"""Files of phonemes: an utterance a line with an optional id, or a table with a header."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from hierdecode.errors import HierdecodeError, located
from hierdecode.files import read_line_batches, source_name
from hierdecode.phones.notation import detect_notation, is_phonemes, parse_phonemes
from hierdecode.phones.phoneme_tables import find_table
from hierdecode.phones.phonemes import Phonemes

_SAMPLE_LINES = 20
_SAMPLE_CHARACTERS = 2000
_FIRST_FIELD = r"""\s*["']?([^\s,;|"']+?)["':]?(?:\s*[,;|]\s*|\s+|$)"""
_TIMED_SYMBOL = r"\s*\d+\s+\d+\s+([a-z#-]+)\s*"  # a line of TIMIT's .phn files

Line = tuple[int, str]
Row = tuple[int, str | None, str]  # line number, id, phonemes


class Utterance(NamedTuple):
    id: str | None
    phonemes: Phonemes
    line: int


def read_phoneme_file(
    path: Path | str, notation: str | None = None, column: str | None = None
) -> Iterator[Utterance | HierdecodeError]:
    """Each line's utterance, or what is wrong with that line. A fault of the whole file is raised."""
    source = source_name(Path(path))
    batches = _filled_lines(Path(path))
    # The layout is judged from the lines that have arrived, so that a pipe is answered line by line.
    first = next(batches, [])
    sample = [(number, text[:_SAMPLE_CHARACTERS]) for number, text in first[:_SAMPLE_LINES]]
    with located(source):
        rows = _rows(chain(first, chain.from_iterable(batches)), sample, column)
    usual = _usual_notation(text for _, text in sample)
    for row in rows:
        if isinstance(row, HierdecodeError):
            yield row.at(source)
            continue
        number, utterance_id, text = row
        try:
            yield Utterance(utterance_id, parse_phonemes(text, notation, usual=usual), number)
        except HierdecodeError as error:
            yield error.at(source, number)


def _filled_lines(path: Path) -> Iterator[list[Line]]:
    done = 0
    for lines in read_line_batches(path):
        if filled := [(number, text) for number, text in enumerate(lines, done + 1) if _is_filled(text)]:
            yield filled
        done += len(lines)


def _is_filled(text: str) -> bool:
    """False for a blank line, a spreadsheet's empty row, and a comment."""
    text = text.strip(' \t,;"\u00a0\ufeff\x1a').strip()
    return bool(text) and not (text[0] == "#" and "\t" not in text and not is_phonemes(text))


def _usual_notation(texts: Iterable[str]) -> str:
    votes = Counter(filter(None, (detect_notation(text.rpartition("\t")[2]) for text in texts)))
    return "ipa" if 2 * votes["ipa"] > votes.total() else "timit" if votes["timit"] else "arpabet"


def _rows(lines: Iterator[Line], sample: list[Line], column: str | None) -> Iterator[Row | HierdecodeError]:
    if table := find_table(sample, column):
        return table.rows(lines)
    if sample and all(re.fullmatch(_TIMED_SYMBOL, text) for _, text in sample):
        return iter([(sample[0][0], None, " ".join(text.split()[-1] for _, text in lines))])
    texts = [text for _, text in sample]
    has_ids = 2 * sum(_split_at_tab(text) is not None or _split_at_space(text) is not None for text in texts) > len(
        texts
    )
    return (
        (number, *(_split_at_tab(text) or (has_ids and _split_at_space(text)) or (None, text)))
        for number, text in lines
    )


def _split_at_tab(text: str) -> tuple[str, str] | None:
    """What stands before a tab is an id, unless tabs are only the spaces between phonemes."""
    first, tab, rest = text.lstrip().partition("\t")
    first, rest = first.strip().strip('"'), rest.strip()
    if not tab or ("\t" in rest and " " not in rest):
        return None
    is_numbered = re.search(r"\d\d|[3-9]", first) is not None  # unlike stress; saves parsing most ids
    is_lettered = len(first) == 1 and " " in rest
    return (first, rest) if is_numbered or is_lettered or not is_phonemes(first) else None


def _split_at_space(text: str) -> tuple[str, str] | None:
    """A first field is an id only if it could not be a mistyped phoneme."""
    match = re.match(_FIRST_FIELD, text)
    if not match or not any(map(str.isalnum, match[1])):
        return None
    first, rest = match[1], text[match.end() :]
    if detect_notation(rest[:_SAMPLE_CHARACTERS]) == "ipa":
        is_id = first != "SIL" and re.search(r"[\dA-Z]|\.[a-z]{3,4}$", first) is not None and first.isascii()
    elif first.isalpha():
        other_case = first[-1].islower() == rest.isupper() and is_phonemes(rest)
        is_id = other_case and (len(first) == 1 or not is_phonemes(first))
    else:
        is_id = not is_phonemes(first) and first[0] not in "[({/<"
    return (first, rest) if is_id else None
