"""Files of labels: one a line (with or without its column), all on one line, or JSON."""

import json
import re
from pathlib import Path

from hierdecode.evidence.ctc.labels import BLANK_NAMES, Labels
from hierdecode.io.errors import HierdecodeError, located
from hierdecode.io.files import format_suffix, read_text, source_name

_QUOTED = r"'([^']*)'|\"([^\"]*)\""  # in a Python list
_NUMBERED = (  # lines of a symbol table, as Kaldi's and k2's are, and the other way round
    r"\s*(?P<label>\S+?)[\s,;]+(?P<column>\d{1,9})\s*",
    r"\s*(?P<column>\d{1,9})[\s,;:]+(?P<label>\S+)\s*",
)


def read_labels(path: Path, notation: str | None = None) -> Labels:
    with located(source_name(path)):
        text = read_text(path)
        is_json = format_suffix(path) == ".json" or re.match(r'\s*[\[{]\s*"', text)
        return Labels.of(_from_json(text) if is_json else _from_lines(text.split("\n")[:-1]), notation)


def _from_json(text: str) -> list[str] | dict[str, int]:
    try:
        labels = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise HierdecodeError("not valid JSON; name the vocab.json", place=getattr(error, "lineno", None)) from None
    if not isinstance(labels, list | dict):
        raise HierdecodeError("holds no labels; give a list of them, or each one's column")
    return labels


def _from_lines(lines: list[str]) -> list[str] | dict[str, int]:
    filled = [line for line in lines if line.strip()]
    if len(filled) == 1:
        quoted = [single or double for single, double in re.findall(_QUOTED, filled[0])]
        return quoted if filled[0].lstrip().startswith(("['", "('")) else re.split(r"\s*[,;]\s*|\s+", filled[0].strip())
    for layout in _NUMBERED:
        numbered = [match for line in filled if (match := re.fullmatch(layout, line))]
        if filled and len(numbered) == len(filled):
            return {match["label"]: int(match["column"]) for match in numbered}
    # An empty line is the blank, and a line of spaces the word break, only where no label has that job.
    named = {line.strip(" \t'\"").lower() for line in filled}
    if not named.isdisjoint(["|", "<space>", "▁"]):
        lines = [line if line.strip() else "" for line in lines]
    lines = [line.strip() or line for line in lines]
    if not named.isdisjoint(BLANK_NAMES[: BLANK_NAMES.index("")]):
        return [line for line in lines if line]
    while lines[-1:] == [""] and lines.count("") > 1:
        lines.pop()
    if lines.count("") > 1:
        raise HierdecodeError("several empty lines could be the blank; write <blank> in its place")
    return lines
