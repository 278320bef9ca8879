"""Reading lattices from files and folders. The format is told from the content: `.lat` may be HTK's or Kaldi's."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path

from hierdecode.io.errors import HierdecodeError, SetupError
from hierdecode.io.files import STANDARD_STREAM, format_suffix, read_lines, reading, source_name
from hierdecode.io.reads import unregistered
from hierdecode.io.tables import Table, is_filled, is_spreadsheet
from hierdecode.lattice.data import LatticeData
from hierdecode.lattice.formats import json_lattices, kaldi, nbest_table, slf, vosk
from hierdecode.lattice.formats._kaldi_lines import WordTable
from hierdecode.lattice.formats.parsing import Line, whole_text

_LATTICE_SUFFIXES = (".slf", ".lat")
_OPENING_LINES = 200
_SLF_FIELD = re.compile(
    r"\s*(V|VERSION|U|UTTERANCE|N|NODES|L|LINKS|I|J|base|start|end|vocab|hmms|(lm|ac|pr|t)(name|scale)|wdpenalty)\s*=",
    re.IGNORECASE,
)


def is_lattice_file(path: Path) -> bool:
    """Whether a file holds lattices or an n-best table, or a folder holds such a file."""
    if path.is_dir():
        return any(is_lattice_file(member) for member in _members(path))
    if format_suffix(path) in _LATTICE_SUFFIXES:
        return True
    opening = _opening(path)
    kind = _format_of(opening, path)
    return any(json_lattices.FORMAT in text for _, text in opening) if kind == "json" else kind is not None


def may_be_kaldi(path: Path) -> bool:
    """Whether a file, or some file in a folder, is Kaldi's or cannot be looked at."""
    if path.is_dir():
        return any(may_be_kaldi(member) for member in _members(path) if is_lattice_file(member))
    return _format_of(_opening(path), path) in ("kaldi", None)


def _opening(path: Path) -> list[Line]:
    if not path.is_file():  # a look would use up a pipe
        return []
    try:
        with unregistered():
            return _content(islice(enumerate(read_lines(path), 1), _OPENING_LINES))
    except HierdecodeError:
        return []


def read_lattice_data(
    paths: Iterable[Path], words: Path | str | None = None, frame_seconds: float | None = None
) -> Iterator[LatticeData | HierdecodeError]:
    """Every lattice in order, with an error in the place of each lattice or file that cannot be read."""
    paths = list(paths)
    if (words or frame_seconds) and not any(map(may_be_kaldi, paths)):
        option = "--words" if words else "--frame-seconds"
        raise SetupError(f"{option} is for Kaldi's lattices, and these are not; leave it out")
    symbols = None if words is None else kaldi.read_words(Path(words))
    for path in paths:
        files = [member for member in _members(path) if is_lattice_file(member)] if path.is_dir() else [path]
        if not files:
            yield HierdecodeError("this folder holds no lattices; name one with .slf, .lat or .json files", path)
        for file in files:
            try:
                for item in _read_file(file, symbols, frame_seconds):
                    yield item.at(source_name(file)) if isinstance(item, HierdecodeError) else item
            except HierdecodeError as error:
                if error.problem.startswith("holds binary"):
                    remedy = "if it is Kaldi's, convert it with `lattice-copy ark:FILE ark,t:TEXT`"
                    error = HierdecodeError(f"holds binary data; {remedy}")
                yield error.at(source_name(file))


def _members(folder: Path) -> list[Path]:
    """In natural order: 2 before 10."""
    with reading(folder):
        files = [member for member in folder.iterdir() if member.is_file() and not member.name.startswith(".")]
    return sorted(files, key=lambda file: (re.sub(r"\d+", lambda digits: digits[0].zfill(20), file.name), file.name))


def _read_file(
    path: Path, symbols: WordTable | None, frame_seconds: float | None
) -> Iterator[LatticeData | HierdecodeError]:
    rest = enumerate(read_lines(path), 1)
    opening = list(islice(rest, _OPENING_LINES))
    content, lines = _content(opening), chain(opening, rest)
    if not content:
        raise HierdecodeError("the file is empty; name a lattice or an n-best table", place=max(len(opening), 1))
    kind = _format_of(content, path)
    if path.name.lower().endswith((".fst.txt", ".fst.txt.gz")):
        raise HierdecodeError("OpenFst text is only written, as it merges the scores; use .slf, .lat or .json")
    if kind == "json":
        return json_lattices.read(lines)
    if kind == "vosk":
        return vosk.read(whole_text(lines))
    if kind == "slf":
        stem = path.stem if format_suffix(path) == path.suffix.lower() else Path(path.stem).stem
        return slf.read(lines, None if path == STANDARD_STREAM else stem)
    if kind == "kaldi":
        return kaldi.read(lines, symbols, frame_seconds)
    if isinstance(kind, Table):
        return nbest_table.read(lines, kind)
    problem = "not a lattice; give HTK SLF, Kaldi text, hierdecode's or Vosk's JSON, or a table of id, score and text"
    raise HierdecodeError(problem, place=content[0][0])


def _content(lines: Iterable[Line]) -> list[Line]:
    return [(number, text) for number, text in lines if is_filled(text) and not text.lstrip().startswith("#")]


def _format_of(lines: list[Line], path: Path) -> str | Table | None:
    if not lines:
        return None
    content = [text for _, text in lines]
    if re.match(vosk.OPENING, "".join(content[:2])):
        return "vosk"
    if re.match(r'\s*\{\s*("|$)', content[0]):
        return "json"
    if "\\data\\" in map(str.strip, content):
        return None  # an ARPA model, whose 1-grams would pass for a table under a title
    if _SLF_FIELD.match(content[0]):
        return "slf"
    if "," in content[0] and kaldi.ARC_OR_FINAL.fullmatch(content[0]):
        return None  # arcs without a key, which would pass for a table
    if len(content[0].split()) == 1 and re.fullmatch(kaldi.ARC, "".join(content[1:2])):
        return "kaldi"  # as most archives begin, which spares the search for a table's header
    # The first lattices of an archive may be empty, with only a key.
    with_costs = any(kaldi.ARC_OR_FINAL.fullmatch(text) for text in content[1:] if "," in text)
    table = nbest_table.table_of(lines, is_spreadsheet(path), needs_ranks=with_costs)
    if table and (table.names or nbest_table.table_of(lines[:1])):
        return table
    return "kaldi" if with_costs or any(map(kaldi.ARC_OR_FINAL.fullmatch, content[1:2])) else table
