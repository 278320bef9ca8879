"""Files of phonemes: an utterance a line with an optional id, or a table with a header."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, starmap
from pathlib import Path
from typing import NamedTuple

from hierdecode.io.errors import HierdecodeError, located
from hierdecode.io.files import read_line_batches, source_name
from hierdecode.phones.inventory import CMUDICT
from hierdecode.phones.notation import detect_notation, is_phonemes, parse_phonemes, usual_notation
from hierdecode.phones.phone_set import PhoneSet
from hierdecode.phones.phoneme_tables import find_table
from hierdecode.phones.phonemes import Phonemes

_SAMPLE_LINES = 20
_FIRST_FIELD = r"""\s*["']?([^\s,;|"']+?)["':]?(?:\s*[,;|]\s*|\s+|$)"""
_TIMED_SYMBOL = r"\s*\d+\s+\d+\s+([a-z#-]+)\s*"  # a line of TIMIT's .phn files

Line = tuple[int, str]
Row = tuple[int, str | None, str]  # line number, id, phonemes


class Utterance(NamedTuple):
    id: str | None
    phonemes: Phonemes
    line: int


def read_phoneme_file(
    path: Path | str, notation: str | None = None, column: str | None = None, phone_set: PhoneSet = CMUDICT
) -> Iterator[Utterance | HierdecodeError]:
    """Each line's utterance, or what is wrong with that line. A fault of the whole file is raised."""
    path = Path(path)
    return parse_phoneme_lines(
        read_line_batches(path), notation, column, source_name(path), not path.is_file(), phone_set
    )


def parse_phoneme_lines(
    line_batches: Iterable[list[str]],
    notation: str | None = None,
    column: str | None = None,
    source: str | None = None,
    live: bool = False,
    phone_set: PhoneSet = CMUDICT,
) -> Iterator[Utterance | HierdecodeError]:
    """The same for a file's lines. `live` ones come from a pipe, which is answered once it has shown some phonemes."""
    batches = _filled_lines(line_batches)
    first: list[Line] = []
    for batch in batches:
        first += batch
        if len(first) >= _SAMPLE_LINES or (live and (phone_set != CMUDICT or detect_notation(first[-1][1]))):
            break
    sample, lines = first[:_SAMPLE_LINES], chain(first, chain.from_iterable(batches))
    with located(source):
        rows = _rows(lines, sample, column) if phone_set == CMUDICT else starmap(_own_row, lines)
    usual = usual_notation(text.rpartition("\t")[2] for _, text in sample)
    for row in rows:
        if isinstance(row, HierdecodeError):
            yield row.at(source)
            continue
        number, utterance_id, text = row
        try:
            yield Utterance(utterance_id, parse_phonemes(text, notation, usual=usual, phone_set=phone_set), number)
        except HierdecodeError as error:
            yield error.at(source, number)


def _own_row(number: int, text: str) -> Row:
    first, tab, rest = text.partition("\t")
    return (number, first.strip(), rest) if tab else (number, None, text)


def _filled_lines(line_batches: Iterable[list[str]]) -> Iterator[list[Line]]:
    done = 0
    for lines in line_batches:
        if filled := [(number, text) for number, text in enumerate(lines, done + 1) if _is_filled(text)]:
            yield filled
        done += len(lines)


def _is_filled(text: str) -> bool:
    """False for a blank line, a spreadsheet's empty row, and a comment."""
    text = text.strip(' \t,;"\u00a0\ufeff\x1a').strip()
    return bool(text) and not (text[0] == "#" and "\t" not in text and not is_phonemes(text))


def _rows(lines: Iterator[Line], sample: list[Line], column: str | None) -> Iterator[Row | HierdecodeError]:
    if table := find_table(sample, column):
        return table.rows(lines)
    if sample and all(re.fullmatch(_TIMED_SYMBOL, text) for _, text in sample):
        return iter([(sample[0][0], None, " ".join(text.split()[-1] for _, text in lines))])
    texts = [text for _, text in sample]
    has_ids = 2 * sum(bool(_split_at_tab(text) or _split_at_space(text)) for text in texts) > len(texts)
    has_word_ids = not has_ids and _starts_with_distinct_words(texts)

    def row(number: int, text: str) -> Row:
        split = _split_at_tab(text) or (_split_at_space(text, has_word_ids) if has_ids or has_word_ids else None)
        return (number, *split) if split else (number, None, text)

    return starmap(row, lines)


def _starts_with_distinct_words(texts: list[str]) -> bool:
    """One word before phonemes may be a slip, but not a new one on every line."""
    words = {split[0] for text in texts if (split := _split_at_space(text, any_word=True))}
    return len(words) == len(texts) > 1 and max(map(len, words)) > 2


def _split_at_tab(text: str) -> tuple[str, str] | None:
    """What stands before a tab is an id, unless tabs are only the spaces between phonemes."""
    first, tab, rest = text.lstrip().partition("\t")
    first, rest = first.strip().strip('"'), rest.strip()
    if not tab or ("\t" in rest and " " not in rest) or (" " in first and not rest):
        return None
    is_numbered = re.search(r"\d\d|[3-9]", first) is not None  # unlike stress; saves parsing most ids
    is_lettered = len(first) == 1 and " " in rest
    return (first, rest) if is_numbered or is_lettered or not is_phonemes(first) else None


def _split_at_space(text: str, any_word: bool = False) -> tuple[str, str] | None:
    """A first field is an id only if it could not be a mistyped phoneme."""
    match = re.match(_FIRST_FIELD, text)
    if not match or not any(map(str.isalnum, match[1])):
        return None
    first, rest = match[1], text[match.end() :]
    if detect_notation(rest) == "ipa":
        is_id = first != "SIL" and re.search(r"[\dA-Z]|\.[a-z]{3,4}$", first) is not None and first.isascii()
    elif first.isalpha():
        other_case = first[-1].islower() == rest.isupper()
        is_unknown = (other_case and len(first) == 1) or not is_phonemes(first)
        is_id = (other_case or any_word) and is_unknown and detect_notation(rest) is not None
    else:
        is_id = not is_phonemes(first) and first[0] not in "[({/<`"
    return (first, rest) if is_id else None
