"""The syntax of HTK's Standard Lattice Format: lines of name=value fields."""

import re
from collections.abc import Sequence

from hierdecode.io.errors import HierdecodeError
from hierdecode.lattice.formats.parsing import Line

_LINES_AT_ONCE = 2000
_SHORT_NAMES = {
    "utterance": "U", "sublat": "SUBLAT", "nodes": "N", "links": "L", "node": "I", "link": "J", "time": "t",
    "word": "W", "start": "S", "end": "E", "acoustic": "a", "language": "l", "ngram": "n", "version": "V",
}  # fmt: skip
# An apostrophe opens a quotation only if another closes it within the field: W='em is a word.
_FIELD = re.compile(r"""\s*([^\s=]+)\s*=(?: (?![^\s=]+=))?("(?:[^"\\]|\\.)*"(?!\S)|'[^'=]*'(?!\S)|(?:\\.|\S)*)""")
_ESCAPE = re.compile(rb"\\([0-3][0-7][0-7]|.)", re.DOTALL)


def _short(name: str) -> str:
    return name if len(name) == 1 else _SHORT_NAMES.get(name.lower(), name.lower())


def fields_of(line: Line) -> dict[str, str]:
    number, text = line
    fields, position = {}, 0
    while match := _FIELD.match(text, position):
        fields[_short(match[1])], position = match[2], match.end()
    rest = text[position:].strip()
    if rest and not rest.startswith("#"):
        raise HierdecodeError(f"'{rest[:40]}' is not a name=value field; check that the line is whole", place=number)
    return fields


def columns_of(lines: Sequence[Line], names: str) -> dict[str, list[str]]:
    """The values of each one-letter name that occurs, with "" where a line lacks it."""
    columns: dict[str, list[str]] = {name: [] for name in names}
    for first in range(0, len(lines), _LINES_AT_ONCE):
        block = lines[first : first + _LINES_AT_ONCE]
        found = _block_columns(block, names)
        for name, column in columns.items():
            column += found.get(name) or [""] * len(block)
    return {name: column for name, column in columns.items() if any(column)}


def _block_columns(lines: Sequence[Line], names: str) -> dict[str, list[str]]:
    text = " ".join([line for _, line in lines])
    tokens, layout = text.replace("=", " ").split(), lines[0][1].replace("=", " ").split()[::2]
    stride = 2 * len(layout)
    # Programs write the same fields on every line, and slicing those is much faster than parsing.
    if len(tokens) == stride * len(lines) == 2 * text.count("=") and all(
        tokens[2 * column :: stride].count(name) == len(lines) for column, name in enumerate(layout)
    ):
        return {_short(name): tokens[2 * column + 1 :: stride] for column, name in enumerate(layout)}
    rows = [fields_of(line) for line in lines]
    return {name: [row.get(name, "") for row in rows] for name in names}


def unquote(value: str) -> str:
    if len(value) > 1 and value[0] == value[-1] and value[0] in "\"'":
        value = value[1:-1]
    if "\\" not in value:
        return value
    raw = _ESCAPE.sub(lambda match: bytes([int(match[1], 8)]) if len(match[1]) == 3 else match[1], value.encode())
    return raw.decode(errors="replace")


def quote(text: str) -> str:
    def escaped(match: re.Match[str]) -> str:
        return "\\" + match[0] if match[0] in "\\\"'" else "".join(f"\\{byte:03o}" for byte in match[0].encode())

    return re.sub(r"""^['"]|[\\=\s\x00-\x1f]""", escaped, text)
