"""A chain from its transitions in CSV or JSON: a square matrix, or the rows that `table` writes."""

import json
import math
import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from hierdecode.io.errors import HierdecodeError
from hierdecode.io.failures import good_items
from hierdecode.io.tables import Row, Table, find_header, is_filled
from hierdecode.markov.ngram_table import NgramTable
from hierdecode.markov.probabilities import number_in, table_of_contexts
from hierdecode.markov.sequences import END, START
from hierdecode.markov.units import Unit, unit_named

OPENING_LINES = 50
SUFFIXES = (".csv", ".tsv", ".json")
_JSON = re.compile(r'\s*(\[\s*\[\s*[\d.]+\s*[],]|(\[\s*)?\{\s*"[^"]*"\s*:)')
_COLUMNS = {
    "context": "context|from|source|state",
    "next": "next|to|target|next.state",
    "count": "counts?",
    "probability": "probability|prob|p",
}
_BOUNDARIES = {str(START): START, str(END): END}


class _Entry(NamedTuple):
    line: int | None
    context: str | list[Any]  # text is yet to be split into symbols
    symbol: str
    seen: Any
    probability: Any


def holds_table(opening: list[str], suffix: str) -> bool:
    """From a file's first lines. Under another name than a table's, whole numbers are a corpus's words."""
    if suffix == ".json" or _JSON.match("\n".join(opening)) or _header(opening):
        return True
    try:
        rows = _matrix_rows(opening)
    except HierdecodeError:  # prose may leave a quotation open
        return False
    numbers = [number_in(cell) for _, cells in rows for cell in cells[1:] if cell]
    share = sum(not math.isnan(number) for number in numbers) / (len(numbers) or 1)
    if suffix in SUFFIXES:
        return share > 1 / 3 and any(_is_numeric(cells[1:2]) for _, cells in rows)
    return share > 1 / 2 and any(0 < number < 1 for number in numbers)


def read_table(lines: list[str], suffix: str, unit: str | None) -> tuple[NgramTable, Unit | None]:
    """Without `unit`, a table of counts is taken to come from text: from its characters, if that is how it looks."""
    text = "\n".join(lines)
    if suffix == ".json" or _JSON.match(text):
        entries = list(_json_entries(text))
    elif table := _header(lines):
        entries = list(_listed_entries(table, _filled(lines)))
    else:
        entries = list(_matrix_entries(_matrix_rows(lines)))
    symbols = {entry.symbol for entry in entries} | {str(START)}
    if unit == "phoneme":
        raise HierdecodeError("a table names its own states; leave out the unit")
    counted = all(entry.seen not in (None, "", "-") for entry in entries)
    if counted and unit is None:
        unit = "char" if _are_characters(entries, symbols) else "word"

    def symbol_of(name: Any) -> Any:
        return _BOUNDARIES.get(str(name), " " if (unit, name) == ("char", "␣") else str(name))

    contexts: dict[tuple[Any, ...], dict[Any, _Entry]] = {}
    for entry in entries:
        row = contexts.setdefault(tuple(map(symbol_of, _split(entry.context, symbols, unit))), {})
        if row.setdefault(symbol_of(entry.symbol), entry) is not entry:
            problem = f"{entry.symbol!r} follows {_shown(entry.context)} twice; keep one of them"
            raise HierdecodeError(problem, place=entry.line)
    contexts.pop((END,), None)  # a matrix may lead from the end back to the start
    weights = {key: dict(zip(row, _weights([*row.values()], counted), strict=True)) for key, row in contexts.items()}
    return table_of_contexts(weights), unit_named(unit) if unit else None


def _are_characters(entries: list[_Entry], symbols: set[str]) -> bool:
    texts = [entry.context for entry in entries if isinstance(entry.context, str)]
    if any(" " in text for text in texts) or any(len(name) > 1 and name[0] not in "<\\" for name in symbols):
        return False
    return not symbols.issuperset(texts) or any(name.islower() or name in " ␣" for name in symbols - {*_BOUNDARIES})


def _split(context: str | list[Any], symbols: set[str], unit: str | None) -> Sequence[Any]:
    if not isinstance(context, str):
        return context
    if unit == "char":
        return re.findall(r"^<s>|\\(?:x\w{2}|u\w{4}|U\w{8})|.", context)
    return context.split() if context not in symbols and symbols.issuperset(context.split()) else [context]


def _weights(row: list[_Entry], counted: bool) -> Sequence[float]:
    """One context's counts, or else its probabilities, which may have been rounded to the digits that they show."""
    given, where = (
        ["" if each.probability is None else str(each.probability) for each in row],
        f"after {_shown(row[0].context)}",
    )
    values = [number_in(text or 0) for text in given]
    for entry, text, value in zip(row, given, values, strict=True):
        if not 0 <= value < math.inf:
            raise HierdecodeError(f"{text!r} is no probability; give a number from 0 to 1", place=entry.line)
        if counted and not re.fullmatch(r"[1-9][0-9]{0,14}(\.0+)?", str(entry.seen)):
            raise HierdecodeError(f"{entry.seen!r} is no count; give a whole number from 1 up", place=entry.line)
    if counted:
        counts = [int(float(entry.seen)) for entry in row]
        for entry, text, value, count in zip(row, given, values, counts, strict=True):
            if text and abs(value - count / sum(counts)) > 0.005 + 1e-9:
                problem = f"the counts and the probabilities {where} disagree; correct them, or delete one column"
                raise HierdecodeError(problem, place=entry.line)
        return counts
    total, are_whole = math.fsum(values), all(re.fullmatch("[0-9]*", text) for text in given)
    digits = max(len(re.sub(r"^[^.,]*|\D", "", text)) + 2 * text.endswith("%") for text in given)
    rounding = 1e-6 + 0.4999 * 10**-digits * sum(value > 0 for value in values) * (digits >= 2)
    if not total or not (are_whole or abs(total - 1) < rounding):
        problem = f"the probabilities {where} sum to {total:.7g}; make each row, not each column, sum to 1"
        raise HierdecodeError(problem, place=row[0].line)
    return [value / total for value in values]


def _shown(context: str | list[Any]) -> str:
    return repr(context if isinstance(context, str) else " ".join(map(str, context)))


def _filled(lines: list[str]) -> list[tuple[int, str]]:
    return [(number, line) for number, line in enumerate(lines, 1) if is_filled(line) and line[:3] != "```"]


def _header(lines: list[str]) -> Table | None:
    return find_header(_filled(lines[:OPENING_LINES]), lambda table: bool(_columns(table)), escaped=True)


def _columns(table: Table) -> dict[str, int]:
    """Their places, if this is the header of a list of transitions."""
    found = {key: at for key, names in _COLUMNS.items() if (at := table.column(names)) is not None}
    is_list = len(found) > 2 and {"context", "next"} <= found.keys()
    return found if is_list and (table.separator != " " or len(found) == len(table.names)) else {}


def _listed_entries(table: Table, lines: list[tuple[int, str]]) -> Iterator[_Entry]:
    columns, header = _columns(table), dict(lines)[table.header_line]
    body = [(number, line) for number, line in lines if number > table.header_line and line != header]
    if table.separator == " ":  # lined up as `table` prints it: a context has single spaces, and nothing is quoted
        gap, padding = " {2,}" if "  " in header else " +", [""] * len(columns)
        rows = [Row(number, re.split(gap, line) + padding) for number, line in body]
    else:
        rows = list(good_items(table.rows(body)))
    for line, cells in rows:
        context, symbol, seen, probability = (cells[columns[key]] if key in columns else "" for key in _COLUMNS)
        yield _Entry(line, context, symbol, seen, probability)


def _matrix_rows(lines: list[str]) -> list[Row]:
    """Without the empty columns around them. A semicolon comes before a comma, which may then be a decimal one."""
    filled = _filled(lines)
    marks = (mark for mark in "\t;," if 2 * sum(mark in line for _, line in filled) >= len(filled))
    table = Table(next(marks, " "), escaped=True)
    rows = [(*row, [at for at, cell in enumerate(row.cells) if cell]) for row in good_items(table.rows(filled))]
    margin = min((used[0] for _, _, used in rows if used), default=0)
    return [Row(line, cells[margin : used[-1] + 1]) for line, cells, used in rows if used]


def _is_numeric(cells: list[str]) -> bool:
    return any(cells) and not any(math.isnan(number_in(cell or 0)) for cell in cells)


def _matrix_entries(rows: list[Row]) -> Iterator[_Entry]:
    """States are named above the columns, beside the rows, both or neither. A title may stand above all."""
    first = next((at for at, (_, cells) in enumerate(rows) if any(_is_numeric([cell]) for cell in cells[1:])), 0)
    if first and _is_numeric(rows[first - 1].cells):  # its other cells are empty
        first -= 1
    body, above = rows[first:], rows[first - 1].cells if first else []
    if (
        len(body) > 2
        and body[0].cells[1 - len(body) :] == [cells[0] for _, cells in body[1:]]
        and _are_names(body[0].cells)
    ):
        above, body = body[0].cells, body[1:]
    labels, width = [cells[0] for _, cells in body], max(len(cells) for _, cells in body)
    header = above if len(above) >= max(width - 1, 2) else []
    is_labelled = not _is_numeric(labels) or (width > len(body) and {*labels} <= {*header})
    if header:
        states = header[is_labelled and len(header) >= width :]
    else:
        states = labels if is_labelled else [*map(str, range(len(body)))]
    if len(states) < width - is_labelled or (not is_labelled and len(states) != len(body)):
        problem = f"the matrix has {len(body)} rows of {width - is_labelled} numbers"
        raise HierdecodeError(f"{problem}; give a row and a column for each state")
    named = {state.casefold(): state for state in states}
    for (line, cells), label in zip(body, labels if is_labelled else states, strict=True):
        state = label if label in states else named.get(label.casefold(), label)
        yield from (
            _Entry(line, [state], to, None, p) for to, p in zip(states, [*cells[is_labelled:], ""], strict=False)
        )


def _are_names(cells: list[str]) -> bool:
    """States may be numbered, but no two alike."""
    return len(set(cells)) == len(cells) and not any(0 < number_in(cell) < 1 for cell in cells)


def _json_entries(text: str) -> Iterator[_Entry]:
    try:
        found = json.loads(text)
    except (ValueError, RecursionError) as error:
        problem = f"not JSON ({getattr(error, 'msg', 'too deep, or a number too long')}); correct it"
        raise HierdecodeError(problem, place=getattr(error, "lineno", None)) from None
    try:
        states, rows = None, found
        if isinstance(found, dict) and (keys := found.keys() & {"matrix", "probabilities", "transitions"}):
            states, rows = found.get("states"), found[min(keys)]
            yield from (_Entry(None, [START], to, None, p) for to, p in found.get("start", {}).items())
        if isinstance(rows, list) and isinstance(rows[0], dict):
            for row in rows:
                context = row["context"] if isinstance(row["context"], list) else str(row["context"])
                yield _Entry(None, context, str(row["next"]), row.get("count"), row.get("probability"))
            return
        if isinstance(rows, list):
            states = states or range(len(rows))
            pairs = [(state, zip(states, row, strict=True)) for state, row in zip(states, rows, strict=True)]
        else:
            pairs = [(state, row.items()) for state, row in rows.items()]
        yield from (_Entry(None, [state], str(to), None, value) for state, row in pairs for to, value in row)
    except (AttributeError, LookupError, TypeError, ValueError):
        forms = '{"a": {"a": 0.9, "b": 0.1}, ...}, a square {"states": [...], "matrix": [...]}, or what `table` writes'
        raise HierdecodeError(f"this JSON holds no chain; give {forms}") from None
