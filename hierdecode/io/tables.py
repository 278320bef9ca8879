"""The one reader of tables as people and spreadsheets save them: separators, quotes, titles and empty rows."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import tee
from pathlib import Path
from typing import NamedTuple

from hierdecode.io.errors import HierdecodeError
from hierdecode.io.files import MAX_LINE_CHARACTERS, format_suffix
from hierdecode.io.spreadsheet import SEPARATORS, unescaped

HEADER_WITHIN = 20  # lines that are not empty
# Names of columns, the likeliest first, as `Table.column` takes them. "utterance" may well be the text.
ID_NAMES = (
    r"id|utt|utt(erance)?_?id",
    r"(?!speaker)\w+_(id|key)|key|(audio_?)?(file_?(name|path)?|path)|name",
    r"utterance|speaker_id",
)
TEXT_NAMES = (
    "text", "reference", "ref", "transcript", "transcription", "sentence", "words", "hypothesis", "hyp", "utterance",
)  # fmt: skip
_SEPARATORS = "\t,;|"
_QUOTED = r'"((?:[^"]++|"")*+)'

Line = tuple[int, str]


class Row(NamedTuple):
    line: int
    cells: list[str]


@dataclass(frozen=True)
class Table:
    separator: str  # a space stands for any run of spaces
    names: tuple[str, ...] = ()  # the header's, in lower case and with _ for spaces
    header_line: int = 0
    escaped: bool = False  # whether an apostrophe guards cells that a spreadsheet would run

    def column(self, *patterns: str, but: int | None = None) -> int | None:
        """The first column whose name fits the first pattern that fits any."""
        fitting = (at for each in patterns for at, name in enumerate(self.names) if re.fullmatch(each, name))
        return next((at for at in fitting if at != but), None)

    def cells(self, text: str, most: int = 0) -> list[str]:
        """One row, unquoted; a stray quotation mark stays as text. The last of `most` cells takes all the rest."""
        if self.separator == " ":
            return text.strip().split(None, most - 1)
        mark = re.escape(self.separator)
        found = list(re.finditer(rf'{mark}(?: *{_QUOTED}" *(?={mark}|$)|([^{mark}]*))', self.separator + text))
        cells = [each[2] if each[1] is None else each[1].replace('""', '"') for each in found]
        if most and any(map(str.strip, cells[most:])):
            cells[most - 1 :] = [text[found[most - 1].start() :].rstrip(self.separator)]
        return [unescaped(cell.strip()) if self.escaped else cell.strip() for cell in cells]

    def rows(self, lines: Iterable[Line], spill: int | None = None) -> Iterator[Row | HierdecodeError]:
        """The rows below the header, as wide as it at least. Column `spill`, if last, may hold bare separators."""
        width, rest = len(self.names), iter(lines)
        while line := next(rest, None):
            number, text = line
            if number <= self.header_line or not is_filled(text):
                continue
            if self._is_open(text):
                rest, ahead = tee(rest)
                if (closed := self._closed(text, ahead)) is not None:
                    text, rest = closed, ahead
                elif self.separator != "\t":  # where quotes are seldom meant as such
                    yield HierdecodeError("a quotation mark is never closed; close it, or double it", place=number)
                    continue
            cells = self.cells(text, spill + 1 if spill is not None and spill + 1 >= width else 0)
            if width and any(cells[width:]):
                problem = f"{len(cells)} cells under a header of {width}; quote cells that hold the separator"
                yield HierdecodeError(problem, place=number)
            else:
                yield Row(number, cells + [""] * (width - len(cells)))

    def _is_open(self, text: str) -> bool:
        mark = re.escape(self.separator)
        whole = rf'(?: *{_QUOTED}" *{mark}|(?! *{_QUOTED}$)[^{mark}]*{mark})*+ *{_QUOTED}'
        return '"' in text and self.separator != " " and re.fullmatch(whole, text) is not None

    def _closed(self, text: str, following: Iterator[Line]) -> str | None:
        """A quoted cell goes on to the next lone quotation mark, if that ends a cell."""
        parts, size = [text], 0
        for _, line in following:
            parts.append(line)
            if (size := size + len(line)) > MAX_LINE_CHARACTERS:
                break
            if re.fullmatch(_QUOTED, f'"{line}') and not (self.separator == "\t" and "\t" in line):
                continue
            if not re.match(rf'{_QUOTED}" *(?:{re.escape(self.separator)}|$)', f'"{line}'):
                break
            if not self._is_open(f'"{line}'):
                return " ".join(parts)
        return None


def find_header(sample: Sequence[Line], is_header: Callable[[Table], bool], escaped: bool = False) -> Table | None:
    """The table under the first line that `is_header` accepts. What stands above that line is a title."""
    for number, text in sample:
        text = text[:10_000]
        marks = sorted(filter(text.__contains__, _SEPARATORS), key=lambda mark: (mark != "\t", -text.count(mark)))
        for separator in [*marks, " " if " " in text.strip() else "\t"]:
            names = ["_".join(name.lower().split()) for name in Table(separator).cells(text)]
            while names and not names[-1]:
                names.pop()
            if names and is_header(table := Table(separator, tuple(names), number, escaped)):
                return table
    return None


def is_filled(text: str) -> bool:
    """False for a blank line, a spreadsheet's empty row, Excel's `sep=` line, and a Markdown fence."""
    bare = text.strip(' \t,;"\xa0\ufeff\x1a').strip()
    return (bare.lower() not in ("", "sep=", "sep=|") and not bare.startswith("```")) or text.count('"') % 2 == 1


def is_spreadsheet(path: Path) -> bool:
    return format_suffix(path) in SEPARATORS
