"""Keeps text as text in files that a spreadsheet will open. An apostrophe marks a cell that would run as a formula."""

import io
import re
from typing import IO, Any

SEPARATORS = {".csv": ",", ".tsv": "\t"}
_FORMULA = r"(?!-\d+(?:\.\d+)?(?:e[-+]?\d+)?$)'*\s*[-=+@]"


def escaped(cell: str) -> str:
    return f"'{cell}" if re.match(_FORMULA, cell) else cell


def unescaped(cell: str) -> str:
    return cell[1:] if re.match(f"'{_FORMULA}", cell) else cell


class RowWriter(io.TextIOWrapper):
    """Takes lines with tabs between their cells, and writes them as a spreadsheet's rows."""

    def __init__(self, stream: IO[bytes], separator: str, **options: Any):
        super().__init__(stream, **options)
        self._separator, self._unfinished = separator, ""
        self._needs_quotes = re.compile('[,;"]' if separator == "," else '^"').search  # some locales split at ;

    def write(self, text: str) -> int:
        *lines, self._unfinished = (self._unfinished + text).split("\n")
        super().write("".join(f"{self._row(line)}\n" for line in lines))
        return len(text)

    def detach(self) -> Any:
        super().write(self._row(self._unfinished))
        return super().detach()

    def _row(self, line: str) -> str:
        cells = map(escaped, line.split("\t"))
        return self._separator.join('"' + c.replace('"', '""') + '"' if self._needs_quotes(c) else c for c in cells)
