"""Files of sentences by utterance."""

import csv
import re
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from hierdecode.io.errors import HierdecodeError, located
from hierdecode.io.files import format_suffix, read_lines, source_name

TRANSCRIPT_SUFFIXES = (".txt", ".lab")  # of a file that lies beside its recording
NO_MATCH = "<no match>"  # printed where a grammar allows nothing like the evidence
ID_NAMES = r"(\w+[ _])?(id|key)|utt(id|erance)?|(audio[ _]?)?(file[ _]?(name|path)?|path)|name"
TEXT_COLUMNS = (
    "text", "reference", "ref", "transcript", "transcription", "sentence", "words", "hypothesis", "hyp", "utterance",
)  # fmt: skip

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
    found = _read(Path(path), known_ids)
    return found if isinstance(found, dict) else dict(_by_id([text for text in found if text]))


def sentences_for(ids: Sequence[str | None], sentences: Mapping[str, str]) -> list[str | None]:
    """Each utterance's sentence by id, or in order if they are as many and one side has no ids."""
    is_numbered = list(sentences) == [str(number) for number in range(1, len(sentences) + 1)]
    if len(sentences) == len(ids) and (not any(ids) or (is_numbered and sentences.keys().isdisjoint(ids))):
        return list(sentences.values())
    return [sentences.get(name or "") for name in ids]


def read_pair(reference: Path, hypothesis: Path) -> tuple[Mapping[str, str], Mapping[str, str]]:
    """Two files under the same ids. They pair by id if both have ids, and otherwise in order."""
    right = _read(reference, ())
    found = _read(hypothesis, right if isinstance(right, dict) else ())
    if isinstance(found, dict) and not isinstance(right, dict) and reference.is_file():
        right = _read(reference, found)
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


def _read(path: Path, known_ids: Collection[str]) -> dict[str, str] | list[str]:
    """Sentences by id; or, from a file without ids, every line."""
    with located(source_name(path)):
        lines = ["" if line.startswith(("# ", "```")) else line for line in read_lines(path)]
        filled = [(number, line) for number, line in enumerate(lines, 1) if is_filled(line)]
        if not filled:
            return []
        rows = _table_rows(filled, format_suffix(path) == ".csv") or _spaced_rows(filled, known_ids)
        if rows is None:
            return [line.strip() for line in lines]
        sentences: dict[str, str] = {}
        for number, name, text in rows:
            if name in sentences:
                raise HierdecodeError(f"the id '{name}' is used twice; keep one sentence for each id", place=number)
            sentences[name] = " ".join(text.split())
        return sentences


def is_filled(line: str) -> bool:
    """A spreadsheet's empty row still has its separators."""
    return bool(line.strip(' \t,;"\xa0'))


def split_cells(line: str, separator: str) -> list[str]:
    """One row of a table, unquoted as a spreadsheet would; a stray quotation mark stays as text."""
    try:
        cells = next(csv.reader([line], delimiter=separator, strict=True)) if '"' in line else line.split(separator)
    except csv.Error:
        cells = line.split(separator)
    return [cell.strip() for cell in cells]


def id_column_of(names: Sequence[str]) -> int | None:
    """The likeliest column of utterance ids, from a header's lower-case names."""
    named = [column for column, name in enumerate(names) if re.fullmatch(ID_NAMES, name)]
    favoured = ("id|utt|utt(erance)?[ _]?id", "(?!utterance|speaker).*")  # "utterance" may well be the text
    return min(named, key=lambda column: [not re.fullmatch(each, names[column]) for each in favoured], default=None)


def _joined(lines: list[tuple[int, str]], separator: str) -> list[tuple[int, str]]:
    """A spreadsheet's rows: a quoted cell may go on over several lines. TSV is seldom quoted, so it is left alone."""
    rows: list[tuple[int, list[str]]] = []
    is_open = False
    for number, line in lines:
        if is_open:
            rows[-1][1].append(line)
        else:
            rows.append((number, [line]))
        if line.count('"') % 2 and separator != "\t":
            is_open = not is_open and (line.startswith('"') or f'{separator}"' in line)
    if is_open:
        raise HierdecodeError("a quotation mark is never closed; close it, or double it", place=rows[-1][0])
    return [(number, " ".join(parts)) for number, parts in rows]


def _table_rows(lines: list[tuple[int, str]], is_csv: bool) -> list[Row] | None:
    first = lines[0][1]
    for separator in "\t,;|":
        header = [cell.lower().replace(" ", "_") for cell in split_cells(first, separator)]
        id_column = id_column_of(header)
        text_columns = [header.index(name) for name in TEXT_COLUMNS if name in header]
        text_columns = [column for column in text_columns if column != id_column]
        if id_column is not None and text_columns:
            rows = [
                (number, split_cells(line, separator) + [""] * len(header))
                for number, line in _joined(lines[1:], separator)
            ]
            for number, cells in rows:
                if any(cells[len(header) :]):
                    raise HierdecodeError("more columns than the header has; put the sentence in quotes", place=number)
            return [(number, cells[id_column], cells[text_columns[0]]) for number, cells in rows]
    if 2 * sum("\t" in line.strip() for _, line in lines) >= len(lines):
        return [_tabbed_row(number, line) for number, line in lines]
    if mark := re.match(r'"?([^\s,;|"]+)"?([,;|])(\s?)', first):
        starts = [split_cells(line, mark[2]) for _, line in lines]
        if is_csv or all(_looks_like_id(cells[0]) for cells in starts):
            return [(number, cells[0], " ".join(cells[1:])) for (number, _), cells in zip(lines, starts, strict=True)]
    return None


def _tabbed_row(number: int, line: str) -> Row:
    cells = [cell for cell in split_cells(line, "\t") if cell] if "\t" in line else line.split(None, 1)
    if len(cells) > 2:
        problem = f"{len(cells)} columns; keep an id and a sentence, or name them `id` and `text` in a header"
        raise HierdecodeError(problem, place=number)
    name, text, *_ = [*cells, "", ""]
    if (" " in name and _looks_like_id(text)) or ("\t" not in line and text and not _looks_like_id(name)):
        raise HierdecodeError("this line does not start with an id and a tab, as it should; correct it", place=number)
    return number, name, text


def _spaced_rows(lines: list[tuple[int, str]], known_ids: Collection[str]) -> list[Row] | None:
    """Kaldi's `id words` and sclite's `words (id)`; None if the lines are only words."""
    trailing = [(number, *line.strip().rpartition("(")) for number, line in lines]
    if all(
        mark and name[-1:] == ")" and (name[:-1] in known_ids or _looks_like_id(name)) for *_, mark, name in trailing
    ):
        return [(number, name[:-1], text) for number, text, _, name in trailing]
    leading = [(number, *" ".join(line.split()).partition(" ")[::2]) for number, line in lines]
    if all(_looks_like_id(name) for _, name, _ in leading) or 2 * sum(row[1] in known_ids for row in leading) > len(
        lines
    ):
        return leading
    return None


def _looks_like_id(token: str) -> bool:
    return " " not in token and any(char.isdigit() or char == "_" for char in token)
