"""Words and phrases that the user expects, each with a weight."""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from hierdecode.errors import HierdecodeError, located
from hierdecode.files import read_lines, source_name

DEFAULT_BOOST = 5.0
MAX_BOOST = 100.0
_LIST_SUFFIXES = (".txt", ".csv", ".tsv", ".lst", ".list")
_WEIGHTED = r"(.*?\S)\s*[:\t,;=]\s*[\"']?([-+−]?(?:\d+[.,]?\d*|[.,]\d+))[\"']?[\s,;]*"
_SPACED_NUMBER = r".*[^\W\d] +[-+]?\d+(?:[.,]\d+)?\s*"
_HEADER = r"(?i)\W*(?:word|phrase|term|hotword)s?\W+(?:weight|boost|score)s?\W*"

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
    for number, line in enumerate(read_lines(path), 1):
        if any(map(str.isalnum, line)) and not line.lstrip().startswith("#") and not re.fullmatch(_HEADER, line):
            with located(source_name(path), number):
                if re.fullmatch(_SPACED_NUMBER, line):
                    raise HierdecodeError(
                        "the number could be a weight or a word; write a weight after a colon, as in 'apollo 11:5'"
                    )
                yield _parse(line)


def _parse(text: str) -> tuple[tuple[str, ...], float]:
    if weighted := re.fullmatch(_WEIGHTED, text):
        return _boost(weighted[1], float(weighted[2].replace(",", ".").replace("−", "-")))
    if ":" in text:
        raise HierdecodeError(f"the boost '{text.strip()}' has no number after its colon; write WORD or WORD:WEIGHT")
    return _boost(text, DEFAULT_BOOST)


def _boost(text: str, weight: float) -> tuple[tuple[str, ...], float]:
    from hierdecode.language.normalise import spoken_words

    words = tuple(spoken_words(text))
    if not words:
        raise HierdecodeError(f"the boost '{text}' has no words; give a word or a phrase")
    least = -MAX_BOOST if len(words) == 1 else 0
    if not least <= weight <= MAX_BOOST:
        raise HierdecodeError(f"'{text}' has the boost {weight:g}; give a weight from {least:g} to {MAX_BOOST:g}")
    return words, weight
