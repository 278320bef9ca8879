"""Files of phonemes: an utterance a line with an optional id, a table with a header, or a timed phone a row."""

import re
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from hierdecode.io.errors import HierdecodeError, located
from hierdecode.io.files import read_line_batches, source_name
from hierdecode.io.spreadsheet import unescaped
from hierdecode.io.tables import HEADER_WITHIN, Line, is_filled, is_spreadsheet
from hierdecode.phones.line_ids import IdSplitter
from hierdecode.phones.notation import detect_notation, is_phonemes, parse_phonemes, usual_notation
from hierdecode.phones.phone_set import CMUDICT, PhoneSet
from hierdecode.phones.phoneme_tables import IsPhonemes, Layout, find_layout
from hierdecode.phones.phonemes import Phonemes
from hierdecode.phones.timed import TimedPhone, find_timed_layout, parse_timed

Row = tuple[int, str | None, str | list[TimedPhone], str]  # line number, id, phonemes, context


class Utterance(NamedTuple):
    id: str | None
    phonemes: Phonemes
    line: int
    context: str = ""


def read_phoneme_file(
    path: Path | str, notation: str | None = None, column: str | None = None, phone_set: PhoneSet = CMUDICT
) -> Iterator[Utterance | HierdecodeError]:
    """Each line's utterance, or what is wrong with that line. A fault of the whole file is raised."""
    return parse_phoneme_lines(read_line_batches(Path(path)), notation, column, Path(path), phone_set)


def parse_phoneme_lines(
    line_batches: Iterable[list[str]],
    notation: str | None = None,
    column: str | None = None,
    path: Path | None = None,
    phone_set: PhoneSet = CMUDICT,
) -> Iterator[Utterance | HierdecodeError]:
    """The same for a file's lines. A pipe is answered as soon as it has shown some phonemes."""
    source, escaped = path and source_name(path), path is not None and is_spreadsheet(path)
    is_live, fits = path is not None and not path.is_file(), partial(is_phonemes, phone_set=phone_set)
    batches, first = _filled_lines(line_batches, fits), list[Line]()
    for batch in batches:
        first += batch
        last = first[-1][1]
        if len(first) >= HEADER_WITHIN or (
            is_live and (detect_notation(last) or fits(re.split(r"[\s,;]", last.strip())[-1]))
        ):
            break
    sample, lines = first[:HEADER_WITHIN], chain(first, chain.from_iterable(batches))
    rows: Iterable[Row | HierdecodeError]
    with located(source):
        if not (column or fits(sample[0][1] if sample else "")) and (timed := find_timed_layout(sample, escaped)):
            groups = timed.utterances(lines)
            rows = (
                each if isinstance(each, HierdecodeError) else (each[0].line, each[0].id, each, "") for each in groups
            )
        elif layout := find_layout(sample, column, fits, escaped):
            rows = _table_rows(layout, lines)
        else:
            split = IdSplitter.of([text for _, text in sample], phone_set)
            rows = ((number, *split(unescaped(text) if escaped else text), "") for number, text in lines)
    usual = usual_notation(text.rpartition("\t")[2] for _, text in sample)
    parse = partial(parse_phonemes, notation=notation, usual=usual, phone_set=phone_set)
    for row in rows:
        if isinstance(row, HierdecodeError):
            yield row.at(source)
            continue
        number, utterance_id, said, context = row
        try:
            phonemes = parse(said) if isinstance(said, str) else parse_timed(said, parse)
            yield Utterance(utterance_id, phonemes, number, context)
        except HierdecodeError as error:
            yield error.at(source, number, utterance_id)


def _filled_lines(line_batches: Iterable[list[str]], fits: IsPhonemes) -> Iterator[list[Line]]:
    """Without blank lines, empty rows and comments."""

    def is_kept(text: str) -> bool:
        return is_filled(text) and not (
            text.lstrip(' "').startswith(("#", ";; ")) and "\t" not in text and not fits(text)
        )

    done = 0
    for lines in line_batches:
        if filled := [(number, text) for number, text in enumerate(lines, done + 1) if is_kept(text)]:
            yield filled
        done += len(lines)


def _table_rows(layout: Layout, lines: Iterator[Line]) -> Iterator[Row | HierdecodeError]:
    table, phonemes, ids, context = layout
    for row in table.rows(lines, phonemes if table.names else None):
        if isinstance(row, HierdecodeError):
            yield row
        elif len(row.cells) <= max(phonemes, ids or 0):
            yield HierdecodeError("fewer cells than the other rows have; add the missing ones", place=row.line)
        elif ids is None or row.cells[ids] or row.cells[phonemes]:
            id = None if ids is None else " ".join(row.cells[ids].split()) or None
            earlier = "" if context is None else "".join(row.cells[context : context + 1])
            yield row.line, id, row.cells[phonemes], earlier
