"""What a call tells the decoder beside its evidence, above all boosts: expected words and phrases, with weights."""

import re
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from hierdecode.io.errors import HierdecodeError, located
from hierdecode.io.failures import good_items
from hierdecode.io.files import read_lines, source_name
from hierdecode.io.tables import HEADER_WITHIN, Line, Table, find_header, is_filled, is_spreadsheet
from hierdecode.language.cache import PROMPT_SENTENCES

if TYPE_CHECKING:
    from hierdecode.evidence.scorer import Evidence

DEFAULT_BOOST = 5.0
_GIVEN_WORD_BOOST = 8.0  # for a word that the evidence itself spells out
MAX_BOOST = 100.0
_LIST_SUFFIXES = (".txt", ".csv", ".tsv", ".lst", ".list")
_WEIGHTED = r"(.*?\S)\s*[:\t,;=]\s*[\"']?([-+−]?(?:\d+[.,]?\d*|[.,]\d+)(?:[eE][-+]?\d+)?)[\"']?[\s,;]*"
_SPACED_NUMBER = r".*[^\W\d] +[-+]?\d+(?:[.,]\d+)?\s*"
_VERSE_OR_TIME = r"[^:]*(?<![\w.-])\d+:\d+\W*"
_SEVERAL_CELLS = r"\w[^\w,;\t]*(?:[;\t]|,(?!\d{3}))\W*\w"
_SPHINX_THRESHOLD = r"\s*/\s*[-+]?[\d.]+(?:[eE][-+]?\d+)?\s*/\s*$"  # in the units of its own scores
_TEXT_HEADING, _WEIGHT_HEADING = r"(?:(?:key)?word|(?:key ?)?phrase|term|hotword)s?", r"(?:weight|boost|score)s?"
_COMMENT = r"\s*#(?!\d)"  # "#1 fan" is a phrase
_SHERPA_EXTRAS = r"\s+(?:#[\d.]+|@\S+)(?=\s|$)"  # after word pieces: a threshold, and the text to show
_LONGEST_LINE = 500

WordsOf = Callable[[str], list[str]]  # text as a language model's words
BoostRequest = str | Path | Mapping[str, float] | Iterable[str | Path] | None
Boosts = tuple[tuple[tuple[str, ...], float], ...]  # spoken words, and the natural log of how much likelier they become


class Bias(NamedTuple):
    boosts: Boosts = ()
    context: tuple[str, ...] = ()  # earlier sentences, the latest last
    prefix: tuple[str, ...] = ()  # the words that the answer must begin with

    @property
    def prompt(self) -> tuple[str, ...]:
        """For a neural second pass."""
        return self.context[-PROMPT_SENTENCES:]

    def joined_by(self, evidence: "Evidence") -> "Bias":
        """With the words and the context that came with one utterance."""
        if not (evidence.given_words or evidence.context):
            return self
        boosts = tuple(((word,), _GIVEN_WORD_BOOST) for word in evidence.given_words)
        return Bias(self.boosts + boosts, self.context + evidence.context, self.prefix)


NO_BIAS = Bias()


class TypedWords(tuple[str, ...]):
    """Spoken words that remember the user's spelling, for the written form."""

    typed: str


def typed_words(text: str, words_of: WordsOf) -> TypedWords:
    words = TypedWords(words_of(text))
    words.typed = text
    return words


def read_boosts(request: BoostRequest, words_of: WordsOf) -> Boosts:
    """From `TEXT[:WEIGHT]` strings, files of them, or a mapping. A later weight replaces an earlier one."""
    if isinstance(request, Mapping):
        return tuple(dict(_boost(text, weight, words_of) for text, weight in request.items()).items())
    boosts: dict[tuple[str, ...], float] = {}
    for item in [request] if isinstance(request, str | Path) else request or ():
        boosts.update(_read_file(item, words_of) if isinstance(item, Path) else [_boost(*_parse(item), words_of)])
    return tuple(boosts.items())


def word_or_file(argument: str) -> str | Path:
    """On the command line a file has a suffix or a folder, so that a file named `notes` cannot hide that word."""
    path = Path(argument)
    names_file = path.suffix.lower() in _LIST_SUFFIXES or (path.is_file() and argument != path.stem)
    return path if names_file or argument.startswith(("/", "./", "../")) else argument


def _read_file(path: Path, words_of: WordsOf) -> Iterable[tuple[tuple[str, ...], float]]:
    with located(source_name(path)):
        lines = _as_lines([line for line in enumerate(read_lines(path), 1) if is_filled(line[1])], is_spreadsheet(path))
    for number, line in lines:
        if any(map(str.isalnum, line)) and not re.match(_COMMENT, line):
            with located(source_name(path), number):
                if len(line) > _LONGEST_LINE:
                    raise HierdecodeError(f"over {_LONGEST_LINE} characters; give one word or phrase a line")
                if re.fullmatch(_SPACED_NUMBER, line):
                    raise HierdecodeError("the number could be a weight or a word; write a weight after a colon")
                yield _boost(*_parse(line), words_of)


def _as_lines(lines: list[Line], escaped: bool) -> list[Line]:
    """A table with a header becomes `TEXT: WEIGHT` lines; other files stay as they are."""
    table = find_header(lines[:HEADER_WITHIN], _is_header, escaped)
    if table is None:
        return lines
    texts, weights = table.column(_TEXT_HEADING) or 0, table.column(_WEIGHT_HEADING)
    return [
        (number, f"{_plain(cells[texts])}: {(weights is not None and cells[weights]) or DEFAULT_BOOST}")
        for number, cells in good_items(table.rows(lines), None)
        if cells[texts]
    ]


def _plain(cell: str) -> str:
    return re.sub(r"[,;\s]+", " ", cell)


def _is_header(table: Table) -> bool:
    """A lone "word" is one only at the top of a spreadsheet."""
    is_lone = table.escaped and table.header_line == 1 and len(table.names) == 1
    has_weights = table.separator != " " and table.column(_WEIGHT_HEADING) is not None
    return table.column(_TEXT_HEADING) is not None and (has_weights or is_lone)


def _parse(entry: str) -> tuple[str, float]:
    entry = re.sub(_SPHINX_THRESHOLD, "", entry)
    if "▁" in entry:  # word pieces, as sherpa-onnx takes them
        entry = "".join(re.sub(_SHERPA_EXTRAS, "", entry).split()).replace("▁", " ").strip()
    if re.fullmatch(_VERSE_OR_TIME, entry):
        text = entry.strip()
        choice = f"write '{text}: {DEFAULT_BOOST:g}' for the words, or '{text.replace(':', ': ')}' for the weight"
        raise HierdecodeError(f"'{text}' could end in a weight or in words; {choice}")
    weighted = re.fullmatch(_WEIGHTED, entry)
    if weighted and re.search(r"\d,\d{3}\W*$", entry) and ":" not in entry:
        raise HierdecodeError(f"'{entry.strip()}' could end in a weight or in thousands; add a weight after a colon")
    text = weighted[1] if weighted else entry
    if ":" in text and not weighted:
        raise HierdecodeError(f"the boost '{entry.strip()}' has no number after its colon; write WORD or WORD:WEIGHT")
    if re.search(_SEVERAL_CELLS, text):
        raise HierdecodeError(f"'{entry.strip()}' could be one boost or several; give each alone, without commas")
    return text, float(weighted[2].replace(",", ".").replace("−", "-")) if weighted else DEFAULT_BOOST


def _boost(text: str, weight: float, words_of: WordsOf) -> tuple[tuple[str, ...], float]:
    words = typed_words(text, words_of)
    if not words:
        raise HierdecodeError(f"the boost '{text}' has no words; give a word or a phrase")
    least = -MAX_BOOST if len(words) == 1 else 0
    if not least <= weight <= MAX_BOOST:
        raise HierdecodeError(f"'{text}' has the boost {weight:g}; give a weight from {least:g} to {MAX_BOOST:g}")
    return words, weight
