"""Files of sentences by utterance."""

import json
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import partial
from itertools import chain, islice, pairwise
from pathlib import Path
from typing import Any

from hierdecode.io.errors import HierdecodeError, located
from hierdecode.io.failures import good_items
from hierdecode.io.files import format_suffix, read_lines, source_name
from hierdecode.io.tables import (
    HEADER_WITHIN,
    ID_NAMES,
    TEXT_NAMES,
    Line,
    Table,
    find_header,
    is_filled,
    is_spreadsheet,
)

NO_MATCH = "<no match>"  # printed where a grammar allows nothing like the evidence
_QUANTITY = r"[$£€#(]?\d[\d.,:/]*(st|nd|rd|th|'?s|[ap]m|k|%|-[a-z-]{3,})?[.,:)]?"  # may well begin a sentence
_TELLING_LINES = 200

Row = tuple[int, str, str]  # line, id, text


def _by_id(sentences: Mapping[str, str] | Sequence[str]) -> Mapping[str, str]:
    if isinstance(sentences, Mapping):
        return sentences
    return {
        str(number): text for number, text in enumerate([sentences] if isinstance(sentences, str) else sentences, 1)
    }


def read_transcripts(path: Path | str, known_ids: Collection[str] = ()) -> dict[str, str]:
    """Sentences by id. Those of a file without ids are numbered from "1", skipping blank lines.

    `known_ids` helps to tell an id before a space from a first word.
    """
    found = parse_transcripts(Path(path), list(read_lines(Path(path))), known_ids)
    return found if isinstance(found, dict) else dict(_by_id([text for text in found if text]))


def sentences_for(ids: Sequence[str | None], sentences: Mapping[str, str]) -> list[str | None]:
    """Each utterance's sentence by id, or in order if they are as many and one side has no ids."""
    is_numbered = list(sentences) == [str(number) for number in range(1, len(sentences) + 1)]
    if len(sentences) == len(ids) and (not any(ids) or (is_numbered and sentences.keys().isdisjoint(ids))):
        return list(sentences.values())
    return [sentences.get(name or "") for name in ids]


def with_references(items: list[Any], references: Mapping[str, str] | Sequence[str] | Path) -> list[tuple[Any, str]]:
    """The good items that have a sentence, each with it."""
    ids, source = [getattr(item, "id", None) for item in items], None
    if isinstance(references, Path | str):
        source, references = references, read_transcripts(references, set(filter(None, ids)))
    elif not isinstance(references, Mapping):
        references = {str(number): text for number, text in enumerate(references, 1)}
        ids = [None] * len(items)
    matched = zip(items, sentences_for(ids, references), strict=True)
    pairs = [(item, text) for item, text in matched if text is not None and not isinstance(item, HierdecodeError)]
    if not pairs:
        problem = f"the {len(references)} references match none of the {len(items)} utterances"
        raise HierdecodeError(f"{problem}; use the same ids, or as many of each", source)
    return pairs


def read_pair(reference: Path, hypothesis: Path) -> tuple[Mapping[str, str], Mapping[str, str]]:
    """Two files under the same ids. They pair by id if both have ids, and otherwise in order."""
    read_right, read_found = (
        partial(parse_transcripts, path, list(read_lines(path))) for path in (reference, hypothesis)
    )
    right = read_right(())
    found = read_found(right if isinstance(right, dict) else ())
    if isinstance(found, dict) and not isinstance(right, dict):
        right = read_right(found)
    elif isinstance(right, list) and isinstance(found, list) and (shared := _shared_numbers(right, found)):
        right, found = read_right(shared), read_found(shared)
    if isinstance(right, dict) and isinstance(found, dict):
        if not right.keys() & found.keys():
            problem = f"has none of the ids in {source_name(reference)}, such as '{next(iter(right))}'"
            raise HierdecodeError(f"{problem}; use the same ids in both files", source_name(hypothesis))
        return right, found
    right_lines, found_lines = (list(side.values()) if isinstance(side, dict) else side for side in (right, found))
    if not any(right_lines):
        raise HierdecodeError("holds no sentences; name the file of right words first", source_name(reference))
    if not any(found_lines):
        return _by_id([text for text in right_lines if text]), {}
    # A blank line is an empty sentence where that makes the files equally long, and otherwise only spacing.
    if len(right_lines) != len(found_lines):
        right_lines = [text for text in right_lines if text]
        while len(found_lines) > len(right_lines) and not found_lines[-1]:
            found_lines.pop()
    if len(right_lines) != len(found_lines):
        found_lines = [text for text in found_lines if text]
    if len(right_lines) != len(found_lines):
        problem = f"has {len(found_lines)} sentences and {source_name(reference)} has {len(right_lines)}"
        raise HierdecodeError(f"{problem}; start each line of both with an id and a tab", source_name(hypothesis))
    return _by_id(right_lines), _by_id(found_lines)


def _shared_numbers(right: list[str], found: list[str]) -> set[str]:
    """Numbers are ids, in whatever order, if many lines of both files begin with the same ones."""
    first, second = ({line.split()[0] for line in lines if line} for lines in (right, found))
    return first if len(first & second) > 3 and all(map(str.isdecimal, first | second)) else set()


def read_without_ids(path: Path) -> Iterator[str]:
    """The lines of any text, or the sentences of a file of transcripts. Plain text is read a part at a time."""
    lines = read_lines(path)
    opening = list(islice(lines, _TELLING_LINES))
    with located(source_name(path)):
        sample = _filled(opening)
        if _is_json(sample) or _header(path, sample):
            yield from (text for *_, text in _under_header(path, _filled([*opening, *lines])) or ())
        elif _have_ids(path, sample):
            if (rows := _rows_with_ids(path, _filled([*opening, *lines]), ())) is None:
                raise HierdecodeError("the first lines have ids and some later one has none; give all or none an id")
            yield from (text for *_, text in rows)
        else:
            yield from (re.sub(r"^[^\s\d]*\d\S*\t(?=.*\S)", "", line) for line in chain(opening, lines))


def _have_ids(path: Path, lines: list[Line]) -> bool:
    """Prose may have tabs and commas, so here only what looks like an id counts as one."""
    try:
        rows = _rows_with_ids(path, lines, ())
    except HierdecodeError:
        return False
    return rows is not None and all(_looks_like_id(name) for _, name, _ in rows) and any(text for *_, text in rows)


def parse_transcripts(path: Path, lines: list[str], known_ids: Collection[str]) -> dict[str, str] | list[str]:
    """Sentences by id; or, from a file without ids, every line."""
    with located(source_name(path)):
        if not (filled := _filled(lines)):
            return []
        if (rows := _under_header(path, filled)) is not None:
            return _distinct(rows) if any(name for _, name, _ in rows) else [text for *_, text in rows]
        if (rows := _rows_with_ids(path, filled, known_ids)) is not None:
            return _distinct(rows)
        unquoted, kept = Table("\t", escaped=is_spreadsheet(path)), dict(filled)
        texts = (kept.get(number, "") for number in range(1, len(lines) + 1))
        return [unquoted.cells(text, 1)[0] if unquoted.escaped else text.strip() for text in texts]


def _filled(lines: list[str]) -> list[Line]:
    return [(number, line) for number, line in enumerate(lines, 1) if is_filled(line) and not line.startswith("# ")]


def _is_json(lines: list[Line]) -> bool:
    return bool(lines) and re.match(r'\{\s*(?:"|$)', lines[0][1]) is not None


def _header(path: Path, lines: list[Line]) -> Table | None:
    is_header = partial(_is_header, is_csv=format_suffix(path) == ".csv")
    return find_header(lines[:HEADER_WITHIN], is_header, is_spreadsheet(path))


def _under_header(path: Path, lines: list[Line]) -> list[Row] | None:
    """The rows of a file that names its fields. Their ids are empty if it has none."""
    if _is_json(lines):
        return _json_lines(lines)
    if not (table := _header(path, lines)):
        return None
    ids = table.column(*ID_NAMES)
    if (texts := table.column(*TEXT_NAMES, but=ids)) is None:
        ids, texts = None, ids or 0
    found = good_items(table.rows(lines, texts if len(table.names) == 1 else None), None)
    return [(number, "" if ids is None else cells[ids], cells[texts]) for number, cells in found]


def _rows_with_ids(path: Path, lines: list[Line], known_ids: Collection[str]) -> list[Row] | None:
    separated = lines and _separated_rows(lines, known_ids, format_suffix(path) == ".csv", is_spreadsheet(path))
    return separated or _spaced_rows(lines, known_ids)


def _json_lines(lines: list[Line]) -> list[Row]:
    """As `decode --format json` writes them, or over several lines as Vosk does. Its partial results are repeated."""
    rows, decoder, text, at, index = [], json.JSONDecoder(), "".join(f"{line.strip()}\n" for _, line in lines), 0, 0
    while at < len(text):
        number = lines[index][0]
        try:
            record, end = decoder.raw_decode(text, at)
            end += text[end] == "\n"
            at, index = end, index + text.count("\n", at, end)
            if "text" in record or "partial" not in record:
                rows.append((number, str(record.get("id") or ""), " ".join(record["text"].split())))
        except (ValueError, TypeError, LookupError, AttributeError, RecursionError):
            raise HierdecodeError('not a JSON object with a "text"; give one on each line', place=number) from None
    return rows if all(name for _, name, _ in rows) else [(number, "", text) for number, _, text in rows]


def _distinct(rows: list[Row]) -> dict[str, str]:
    sentences: dict[str, str] = {}
    for number, name, text in rows:
        if name in sentences:
            raise HierdecodeError(f"the id '{name}' is used twice; keep one sentence for each id", place=number)
        sentences[name] = " ".join(text.split())
    return sentences


def _is_header(table: Table, is_csv: bool) -> bool:
    """Without a column of ids it could be a sentence, unless it opens a .csv file."""
    ids = table.column(*ID_NAMES)
    if table.separator == " ":
        return False
    if ids is not None and table.column(*TEXT_NAMES, but=ids) is not None:
        return True
    return is_csv and table.header_line == 1 and table.column(*TEXT_NAMES) is not None


def _separated_rows(lines: list[Line], known_ids: Collection[str], is_csv: bool, escaped: bool) -> list[Row] | None:
    if 2 * sum("\t" in line.strip() for _, line in lines) >= len(lines):
        return [_tabbed_row(Table("\t", escaped=escaped), *line) for line in lines]
    mark = re.match(r'(?:"[^"]+"|[^,;|"]+)([,;|])' if is_csv else r'"?[^\s,;|"]+"?([,;|])(?!\d{3}\b)', lines[0][1])
    if not mark:
        return None
    table = Table(mark[1], escaped=escaped)
    starts = [table.cells(line)[0] for _, line in lines]
    if (is_csv and all(mark[1] in line for _, line in lines)) or _are_ids(starts, known_ids):
        return [(number, cells[0], " ".join(cells[1:])) for number, cells in good_items(table.rows(lines), None)]
    return None


def _tabbed_row(table: Table, number: int, line: str) -> Row:
    cells = [cell for cell in table.cells(line) if cell] if "\t" in line else line.split(None, 1)
    if len(cells) > 2:
        problem = f"{len(cells)} columns; keep an id and a sentence, or name them `id` and `text` in a header"
        raise HierdecodeError(problem, place=number)
    name, text, *_ = [*cells, "", ""]
    is_swapped = " " in name and _looks_like_id(text) and not re.fullmatch(_QUANTITY, text)
    if is_swapped or ("\t" not in line and text and not _looks_like_id(name)):
        raise HierdecodeError("this line does not start with an id and a tab, as it should; correct it", place=number)
    return number, name, text


def _spaced_rows(lines: list[Line], known_ids: Collection[str]) -> list[Row] | None:
    """Kaldi's `id words` and sclite's `words (id)`; None if the lines are only words."""
    trailing = [(number, *line.strip().rpartition("(")) for number, line in lines]
    if all(mark and name[-1:] == ")" for *_, mark, name in trailing):
        rows = [(number, name[:-1], text) for number, text, _, name in trailing]
        if _are_ids([name for _, name, _ in rows], known_ids):
            return rows
    leading = [(number, *" ".join(line.split()).partition(" ")[::2]) for number, line in lines]
    return leading if _are_ids([name for _, name, _ in leading], known_ids) else None


def _are_ids(names: list[str], known_ids: Collection[str]) -> bool:
    """A number is a word ("3 men") unless it is padded, counts the lines, or is an id in the other file too."""
    known = sum(name in known_ids for name in names)
    if not all(re.fullmatch(_QUANTITY, name) for name in names):
        is_mixed = len(names) < 3 and any(re.fullmatch(_QUANTITY, name) for name in names)
        return 2 * known > len(names) or (all(map(_looks_like_id, names)) and not is_mixed)
    numbers = [int(digits[0]) for name in names if (digits := re.match(r"\d{1,18}(?=[.:)]?$)", name))]
    counts_lines = len(numbers) == len(names) > 2 and all(a + 1 == b for a, b in pairwise(numbers))
    is_padded = len(set(map(len, names))) == 1 and any(re.fullmatch(r"0\d+|\d{6,}", name) for name in names)
    return counts_lines or is_padded or (known > 0.9 * len(names) and len(set(names)) > 0.9 * len(names))


def _looks_like_id(token: str) -> bool:
    return " " not in token and any(char.isdigit() or char == "_" for char in token)
