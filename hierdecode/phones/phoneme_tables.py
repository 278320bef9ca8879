"""Finding the phonemes and the ids in a CSV or TSV file."""

import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice, takewhile, tee

from hierdecode.io.errors import HierdecodeError
from hierdecode.io.transcripts import ID_NAMES, id_column_of
from hierdecode.phones.notation import is_phonemes

MAX_ROW_LINES = 1000
_DELIMITERS = "\t,;|"
PHONEME_NAMES = r"(\w+[ _])?(phon(e|eme|etic)s?|ipa|arpabet|pronunciations?)([ _]\w+)?"
_WORD_NAMES = r"text|words?|sentence|ref(erence)?|transcript(ion)?"


@dataclass(frozen=True)
class Table:
    header_line: int
    delimiter: str
    width: int
    phoneme_column: int
    id_column: int | None

    def rows(self, lines: Iterator[tuple[int, str]]) -> Iterator[tuple[int, str | None, str] | HierdecodeError]:
        """Each row's line number, id and phonemes."""
        for row in self.cells(lines):
            if isinstance(row, HierdecodeError):
                yield row
            else:
                number, cells = row
                utterance_id = None if self.id_column is None else " ".join(cells[self.id_column].split())
                yield number, utterance_id or None, cells[self.phoneme_column]

    def cells(self, lines: Iterator[tuple[int, str]]) -> Iterator[tuple[int, list[str]] | HierdecodeError]:
        while line := next(lines, None):
            number, text = line
            if number <= self.header_line:
                continue
            lines, following = tee(lines)
            try:
                cells = _cells(text, self.delimiter, lines)
            except csv.Error as error:
                lines = following  # the rows that a stray quote swallowed
                yield HierdecodeError(f"not a row of a table ({error}); check its quotes", place=number)
                continue
            if self.phoneme_column == self.width - 1:  # unquoted HH,AH,L,OW spills out of the last column
                cells[self.phoneme_column :] = [" ".join(cells[self.phoneme_column :])]
            if len(cells) <= max(self.phoneme_column, self.id_column or 0) or any(cells[self.width :]):
                problem = f"{len(cells)} cells under a header of {self.width}; quote cells that hold the separator"
                yield HierdecodeError(problem, place=number)
            else:
                yield number, cells + [""] * (self.width - len(cells))


def find_table(sample: list[tuple[int, str]], column: str | None) -> Table | None:
    """The layout of a table, whose header may stand under a title. `column` names the phonemes' column."""
    above_data = list(takewhile(lambda line: not _holds_phonemes(line[1], column), sample))
    for index, (number, text) in reversed(list(enumerate(above_data))):
        delimiter, names = header_names(text)
        below = [_sample_cells(line, delimiter) for _, line in sample[index + 1 :]]
        if (column is not None and column.strip().lower() in names) or _is_header(names, below):
            phonemes = _phoneme_column(names, below, column)
            return Table(number, delimiter, len(names), phonemes, _id_column(names, phonemes))
    if column is not None and sample:
        raise HierdecodeError(f"no header names a column '{column}'; add a header, or leave out --column")
    return _headless_table([text.strip().split("\t") for _, text in sample])


def _headless_table(rows: list[list[str]]) -> Table | None:
    """Tab-separated rows other than an id and its phonemes, such as those with a score or a transcript."""
    width = len(rows[0]) if len(rows) > 1 else 0
    if width < 2 or any(len(row) != width for row in rows) or (width == 2 and " " not in rows[0][0]):
        return None
    filled = _columns_of_phonemes(width, rows)
    if len(filled) != 1 or (width, filled[0]) == (2, 1) or not all(any(row[i] for row in rows) for i in range(width)):
        return None
    ids = 0 if filled[0] else 1
    return Table(0, "\t", width, filled[0], None if any(" " in row[ids].strip() for row in rows) else ids)


def header_names(text: str) -> tuple[str, list[str]]:
    """The delimiter and the lower-case names, if this line is a header."""
    delimiter = "\t" if "\t" in text else max(_DELIMITERS, key=text.count)
    if re.fullmatch(rf"(?:id|utt\w*|word) +{PHONEME_NAMES}", text.strip().lower()):
        delimiter = " "
    names = [name.lower() for name in _sample_cells(text, delimiter)]
    while names and not names[-1]:
        names.pop()
    return delimiter, names


def _holds_phonemes(text: str, column: str | None) -> bool:
    names = header_names(text)[1]
    if column is not None and column.strip().lower() in names:
        return False
    return any(len(name) > 4 and is_phonemes(name) for name in reversed(names)) or is_phonemes(text)


def _is_header(names: list[str], below: list[list[str]]) -> bool:
    if any(re.fullmatch(PHONEME_NAMES, name) for name in names):
        return len(names) > 1 or (" " not in names[0] and all(len(row) == 1 or is_phonemes(row[0]) for row in below))
    # Under other names, it must differ from a first row whose phonemes are merely wrong.
    is_plain = all(re.fullmatch(r"[^\W\d]*", name) for name in names)
    has_numbered_rows = all(re.search(r"\d", row[0]) for row in below if row)
    has_id = any(re.fullmatch(ID_NAMES, name) for name in names) or (is_plain and has_numbered_rows)
    return len(names) > 1 and has_id and bool(_columns_of_phonemes(len(names), below))


def _phoneme_column(names: list[str], below: list[list[str]], column: str | None) -> int:
    listing = ", ".join(name for name in names if name)
    if column is not None:
        if column.strip().lower() not in names:
            raise HierdecodeError(f"there is no column '{column}'; choose one of: {listing}")
        return names.index(column.strip().lower())
    named = [index for index, name in enumerate(names) if re.fullmatch(PHONEME_NAMES, name)]
    filled = _columns_of_phonemes(len(names), below)
    candidates = [index for index in named if index in filled] or filled or named
    if len(candidates) > 1:
        choices = ", ".join(names[index] for index in candidates)
        raise HierdecodeError(f"several columns hold phonemes; choose with --column: {choices}")
    return candidates[0]


def _columns_of_phonemes(width: int, rows: list[list[str]]) -> list[int]:
    columns = ([row[index] for row in rows if index < len(row) and row[index]] for index in range(width))
    return [index for index, cells in enumerate(columns) if cells and 2 * sum(map(is_phonemes, cells)) > len(cells)]


def _id_column(names: list[str], phonemes: int) -> int | None:
    named = id_column_of(["" if index == phonemes else name for index, name in enumerate(names)])
    if named is not None:
        return named
    return 0 if phonemes and not re.fullmatch(f"{_WORD_NAMES}|{PHONEME_NAMES}", names[0]) else None


def _sample_cells(text: str, delimiter: str) -> list[str]:
    try:
        return _cells(text, delimiter, iter(()))
    except csv.Error:
        return [text]


def _cells(text: str, delimiter: str, more: Iterator[tuple[int, str]]) -> list[str]:
    """A quoted cell may go on over more lines."""

    def lines() -> Iterator[str]:
        yield text + "\n"
        if delimiter != "\t":  # TSV is seldom quoted, and a stray quote would swallow the rows below
            yield from (line + "\n" for _, line in islice(more, MAX_ROW_LINES - 1))

    try:
        return [
            cell.strip() for cell in next(csv.reader(lines(), delimiter=delimiter, skipinitialspace=True, strict=True))
        ]
    except csv.Error:
        if delimiter == "\t":
            return [cell.strip() for cell in text.split("\t")]
        raise
