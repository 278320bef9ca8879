"""Files of labels: one a line (with or without a number), all on one line, JSON, or SpeechBrain's encoder."""

import ast
import json
import re
from itertools import pairwise
from pathlib import Path
from typing import Any

from hierdecode.evidence.ctc.label_list import BLANK_NAMES, FAIRSEQ_SPECIALS, LabelList, unquoted
from hierdecode.io.errors import HierdecodeError, located
from hierdecode.io.files import format_suffix, read_text, source_name

_QUOTED = r"'([^']*)'|\"([^\"]*)\""  # in a Python list
_ENCODED = r"""\s*('.*'|".*") => (-?\d{1,9}|'.*'|".*")\s*"""
_SCORED = r"\s*(\S+)\s+(-?\d+(?:\.\d+)?(?:e-?\d+)?)\s*"
# Lines of a symbol table, as Kaldi's and k2's are, and the other way round. A comma parts the two only if it does so on
# every line, since it may end a label. sherpa-onnx's space is a line with only its column.
_NUMBERED = (
    *(rf"\s*(?:(?P<label>\S+?){gap})?(?P<column>\d{{1,9}})\s*" for gap in (r"\s*[,;]\s*", r"\s+", r"[\s,;]+")),
    *(rf"\s*(?P<column>\d{{1,9}}){gap}(?P<label>\S+)\s*" for gap in (r"\s*[,;:]\s*", r"\s+", r"[\s,;:]+")),
)


def split_language(name: str) -> tuple[str, str | None]:
    """NAME:LANGUAGE chooses among a multilingual model's vocabularies."""
    chosen = re.fullmatch(r"(.{2,}):([a-z]{2,3}(?:[-_][\w-]+)?)", name)
    return (chosen[1], chosen[2]) if chosen and not Path(name).exists() else (name, None)


def read_labels(file: Path | str, blank: int | str | None = None) -> LabelList:
    name, language = split_language(str(file))
    with located(source_name(path := Path(name))):
        text = read_text(path)
        lines = text.split("\n")[:-1]
        if format_suffix(path) == ".json" or re.match(r'\s*[\[{]\s*"', text):
            labels = _from_json(text)
        elif re.fullmatch(_ENCODED, text.strip().partition("\n")[0]):
            labels, extras = map(_from_encoder, re.split(r"={8,}\s*\n|\Z", text)[:2])
            blank = extras.get("blank_label") if blank is None else blank
        else:
            labels = _from_lines(lines)
        listed = LabelList.of(labels, blank)
        return listed.in_language(language) if language else listed


def _from_json(text: str) -> Any:
    try:
        labels = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise HierdecodeError("not valid JSON; name the vocab.json", place=getattr(error, "lineno", None)) from None
    if not isinstance(labels, list | dict):
        raise HierdecodeError("holds no labels; give a list of them, or each one's column")
    if isinstance(labels, dict) and isinstance(labels.get("labels"), list):  # pyctcdecode's alphabet.json
        return labels["labels"]
    return labels


def _from_encoder(text: str) -> dict[str, Any]:
    """Lines of `'label' => value`, each side a Python literal."""
    pairs = [re.fullmatch(_ENCODED, line) for line in text.split("\n") if line.strip()]
    try:
        return {str(ast.literal_eval(pair[1])): ast.literal_eval(pair[2]) for pair in pairs}  # type: ignore[index]
    except (TypeError, ValueError, SyntaxError, RecursionError):
        raise HierdecodeError("a line is not of the form 'label' => column; save the label encoder again") from None


def _from_lines(lines: list[str]) -> list[str] | dict[str, int]:
    filled = [line for line in lines if line.strip()]
    if len(filled) == 1:
        quoted = [single or double for single, double in re.findall(_QUOTED, filled[0])]
        return quoted if filled[0].lstrip().startswith(("['", "('")) else re.split(r"\s*[,;]\s*|\s+", filled[0].strip())
    if ranked := _from_ranking(filled):
        return ranked
    for layout in _NUMBERED:
        numbered = [match for line in filled if (match := re.fullmatch(layout, line))]
        if filled and len(numbered) == len(filled) and sum(not match["label"] for match in numbered) < 2:
            return {match["label"] or " ": int(match["column"]) for match in numbered}
    # An empty line is the blank, and a line of spaces the word break, only where no label has that job.
    named = {unquoted(line).strip().lower() for line in filled}
    if not named.isdisjoint(["|", "<space>", "▁"]):
        lines = [line if line.strip() else "" for line in lines]
    lines = [line.strip() or line for line in lines]
    if not named.isdisjoint(BLANK_NAMES) or (("_" in named or "ε" in named) and lines.count("") > 0):
        return [line for line in lines if line]
    while lines[-1:] == [""] and lines.count("") > 1:
        lines.pop()
    if lines.count("") > 1:
        raise HierdecodeError("several empty lines could be the blank; write <blank> in its place")
    return lines


def _from_ranking(lines: list[str]) -> list[str] | None:
    """Labels with SentencePiece's scores or fairseq's counts, neither of which is a column."""
    scored = [match for line in lines if (match := re.fullmatch(_SCORED, line))]
    names, numbers = [match[1] for match in scored], [float(match[2]) for match in scored]
    if not scored or len(scored) < len(lines) or sorted(numbers) == list(range(len(numbers))):
        return None
    if max(numbers) <= 0:
        return names
    return [*FAIRSEQ_SPECIALS, *names] if all(more >= fewer for more, fewer in pairwise(numbers)) else None
