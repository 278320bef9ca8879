"""Words and phrases that the user expects, each with a weight."""

import re
from collections.abc import Iterable, Mapping
from itertools import product
from pathlib import Path

from hierdecode.io.errors import HierdecodeError, located
from hierdecode.io.files import read_lines, source_name

DEFAULT_BOOST = 5.0
MAX_BOOST = 100.0
_LIST_SUFFIXES = (".txt", ".csv", ".tsv", ".lst", ".list")
_WEIGHTED = r"(.*?\S)\s*[:\t,;=]\s*[\"']?([-+−]?(?:\d+[.,]?\d*|[.,]\d+)(?:[eE][-+]?\d+)?)[\"']?[\s,;]*"
_SPACED_NUMBER = r".*[^\W\d] +[-+]?\d+(?:[.,]\d+)?\s*"
_SEVERAL_CELLS = r"\w[^\w,;\t]*(?:[;\t]|,(?!\d{3}))\W*\w"
_TEXT_HEADING, _WEIGHT_HEADING = r"(?:word|phrase|term|hotword)s?", r"(?:weight|boost|score)s?"
_HEADER_WITHIN_LINES = 10
_LONGEST_LINE = 500

BoostRequest = str | Path | Mapping[str, float] | Iterable[str | Path] | None
Boosts = tuple[tuple[tuple[str, ...], float], ...]  # spoken words, and the natural log of how much likelier they become


def read_boosts(request: BoostRequest) -> Boosts:
    """From `TEXT[:WEIGHT]` strings, files of them, or a mapping. A later weight replaces an earlier one."""
    if isinstance(request, Mapping):
        return tuple(dict(_boost(text, weight) for text, weight in request.items()).items())
    boosts: dict[tuple[str, ...], float] = {}
    for item in [request] if isinstance(request, str | Path) else request or ():
        boosts.update(_read_file(item) if isinstance(item, Path) else [_parse(item)])
    return tuple(boosts.items())


def word_or_file(argument: str) -> str | Path:
    """On the command line a file has a suffix or a folder, so that a file named `notes` cannot hide that word."""
    path = Path(argument)
    names_file = path.suffix.lower() in _LIST_SUFFIXES or (path.is_file() and argument != path.stem)
    return path if names_file or argument.startswith(("/", "./", "../")) else argument


def _read_file(path: Path) -> Iterable[tuple[tuple[str, ...], float]]:
    for number, line in _as_lines(list(enumerate(read_lines(path), 1))):
        if any(map(str.isalnum, line)) and not line.lstrip().startswith(("#", "```")):
            with located(source_name(path), number):
                if len(line) > _LONGEST_LINE:
                    raise HierdecodeError(f"over {_LONGEST_LINE} characters; give one word or phrase a line")
                if re.fullmatch(_SPACED_NUMBER, line):
                    raise HierdecodeError("the number could be a weight or a word; write a weight after a colon")
                yield _parse(line)


def _as_lines(lines: list[tuple[int, str]]) -> list[tuple[int, str]]:
    """A table with a header becomes `TEXT:WEIGHT` lines; other files stay as they are."""
    for (header_number, header), separator in product(lines[:_HEADER_WITHIN_LINES], ",;\t"):
        headings = [cell.strip(" \"'").lower() for cell in header.split(separator)]
        columns = [
            next((at for at, heading in enumerate(headings) if re.fullmatch(wanted, heading)), -1)
            for wanted in (_TEXT_HEADING, _WEIGHT_HEADING)
        ]
        if min(columns) >= 0:
            from hierdecode.io.transcripts import split_cells

            table = []
            for number, line in lines[header_number:]:
                cells = split_cells(line, separator) + [""] * len(headings)
                text, weight = re.sub("[,;:]", " ", cells[columns[0]]), cells[columns[1]].strip()
                table.append((number, f"{text}:{weight or DEFAULT_BOOST}" if text.strip() else ""))
            return table
    return lines


def _parse(entry: str) -> tuple[tuple[str, ...], float]:
    weighted = re.fullmatch(_WEIGHTED, entry)
    if weighted and re.search(r"\d,\d{3}\W*$", entry) and ":" not in entry:
        raise HierdecodeError(f"'{entry.strip()}' could end in a weight or in thousands; add a weight after a colon")
    text = weighted[1] if weighted else entry
    if ":" in text and not weighted:
        raise HierdecodeError(f"the boost '{entry.strip()}' has no number after its colon; write WORD or WORD:WEIGHT")
    if re.search(_SEVERAL_CELLS, text):
        raise HierdecodeError(f"'{entry.strip()}' could be one boost or several; give each alone, without commas")
    return _boost(text, float(weighted[2].replace(",", ".").replace("−", "-")) if weighted else DEFAULT_BOOST)


def _boost(text: str, weight: float) -> tuple[tuple[str, ...], float]:
    from hierdecode.text.normalise import spoken_words

    words = tuple(spoken_words(text))
    if not words:
        raise HierdecodeError(f"the boost '{text}' has no words; give a word or a phrase")
    least = -MAX_BOOST if len(words) == 1 else 0
    if not least <= weight <= MAX_BOOST:
        raise HierdecodeError(f"'{text}' has the boost {weight:g}; give a weight from {least:g} to {MAX_BOOST:g}")
    return words, weight
