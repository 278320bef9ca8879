"""What the readers of lattice files share."""

import re
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

from hierdecode.io.errors import HierdecodeError, located
from hierdecode.io.files import MAX_WHOLE_FILE_CHARACTERS
from hierdecode.lattice.canonical import MAX_ARCS, NO_WORD, ArcError
from hierdecode.lattice.data import LatticeData

Line = tuple[int, str]  # its number and its text

_MARKS = {
    "", "!null", "<eps>", "<epsilon>", "<s>", "</s>", "!sent_start", "!sent_end", "!enter", "!exit", "sent_start",
    "sent_end", "<sil>", "!sil", "sil", "-pau-", "<noise>", "<spoken_noise>", "#0",
}  # fmt: skip
_FILLER = re.compile(r"\[.+\]|\+\+.+\+\+")
_VARIANT = re.compile(r"(?<=.)\(\d+\)$")


def spoken(label: str) -> str:
    """The word that a recogniser's label stands for; "" for silence, noise and sentence marks."""
    word = _VARIANT.sub("", label) if label.endswith(")") else label
    return "" if word.lower() in _MARKS or (word[0] in "[+" and _FILLER.fullmatch(word)) else word


def whole_text(lines: Iterable[Line]) -> str:
    texts, size = [], 0
    for _, text in lines:
        texts.append(text)
        if (size := size + len(text)) > MAX_WHOLE_FILE_CHARACTERS:
            raise HierdecodeError(f"over {MAX_WHOLE_FILE_CHARACTERS:,} characters; split it, or use .slf")
    return "\n".join(texts)


def index_words(labels: Sequence[str], word_of: Callable[[str], str]) -> tuple[list[str], np.ndarray]:
    """A list of words, and each label's index in it. Labels for which `word_of` gives "" get none."""
    words = {label: word_of(label) for label in dict.fromkeys(labels)}
    index = {label: number if word else NO_WORD for number, (label, word) in enumerate(words.items())}
    return list(words.values()), np.fromiter(map(index.__getitem__, labels), np.int32, len(labels))


def numbers(texts: Sequence[str], lines: Sequence[int], what: str, kind: type = float) -> np.ndarray:
    try:
        return np.fromiter(map(kind, texts), kind, len(texts))
    except (ValueError, OverflowError):
        for text, line in zip(texts, lines, strict=True):
            try:
                np.array(kind(text), kind)
            except (ValueError, OverflowError):
                wanted = "a whole number" if kind is int else "a number"
                found = f"is '{text[:40]}', not {wanted}" if text else "is missing"
                raise HierdecodeError(f"{what} {found}; check that the line is whole", place=line) from None
        raise


def check_size(line_count: int, line: int) -> None:
    if line_count > MAX_ARCS:
        raise HierdecodeError(f"a lattice of over {MAX_ARCS:,} lines; prune it or split the utterance", place=line)


def build(first_line: int, arc_lines: Sequence[int], **fields: Any) -> LatticeData:
    """A lattice whose faults are reported by line."""
    with located(None, first_line):
        try:
            return LatticeData(**fields)
        except ArcError as error:
            raise HierdecodeError(error.problem, place=int(arc_lines[error.arc])) from None


def dangling_node(source: np.ndarray, target: np.ndarray, count: int, start: int, end: int) -> tuple[int, str] | None:
    """A node that lacks a way in or a way out, and which. In a file that is a sign of damage."""
    for nodes, exempt, problem in (
        (source, end, "leads nowhere and is not the end"),
        (target, start, "has no way in and is not the start"),
    ):
        touched = np.bincount(nodes, minlength=count)
        touched[exempt] = 1
        if not touched.all():
            return int(touched.argmin()), f"is dangling: it {problem}; link or remove it, or copy the whole file again"
    return None


def attempt(parse: Callable[..., LatticeData], *arguments: Any) -> LatticeData | HierdecodeError:
    """One bad lattice must not end an archive."""
    try:
        return parse(*arguments)
    except HierdecodeError as error:
        return error


def version_1_neural_factor(time_unit: str) -> float:
    """Our formats did not store it then. Phoneme strings had this one, and only they are timed in symbols."""
    return 1.4 if time_unit == "symbols" else 1.0
