"""Writing lattices to a file, in the format that its name gives, or to a folder."""

from collections.abc import Iterable
from contextlib import ExitStack
from io import StringIO
from itertools import chain
from pathlib import Path

from hierdecode.io.errors import HierdecodeError, located
from hierdecode.io.files import STANDARD_STREAM, format_suffix, peek, write_text, writing
from hierdecode.io.folders import FileNames, add_file, holds
from hierdecode.io.reads import unregistered
from hierdecode.lattice.data import LatticeData
from hierdecode.lattice.formats import json_lattices, kaldi, nbest_table, slf

FOLDER_SUFFIXES = (".slf", ".lat")
_PLAIN_WRITERS = {".slf": slf.write, ".json": json_lattices.write, ".tsv": nbest_table.write}
_LABEL_WRITERS = {".lat": kaldi.write, ".ark": kaldi.write, ".kaldi": kaldi.write, ".fst": kaldi.write_fst}


def write_lattices(
    lattices: Iterable[LatticeData], path: Path | str, words: Path | str | None = None, overwrite: bool = False
) -> None:
    """With the symbol table `words`, Kaldi's and OpenFst's labels are integers. No lattices leave the file alone."""
    path, lattices = Path(path), iter(lattices)
    if words and not takes_words(path):
        raise HierdecodeError("a table of words is for Kaldi's and OpenFst's formats; leave it out", path)
    if path.is_dir():
        names = FileNames(path)
        for number, lattice in enumerate(lattices, 1):
            add_file(names.path_for(lattice.id or str(number), ".slf"), _as_slf(lattice), overwrite)
        return
    suffix = _suffix(path)
    if suffix not in _PLAIN_WRITERS | _LABEL_WRITERS:
        endings = ".slf (HTK), .lat (Kaldi), .json, .tsv (n-best) or .fst.txt (OpenFst)"
        raise HierdecodeError(f"the name gives no lattice format; end it in {endings}, or name a folder", path)
    symbols = None if words is None else kaldi.read_words(Path(words))
    if (first := next(lattices, None)) is None:
        raise HierdecodeError("there is no lattice to write; check the input", path)
    with located(path), write_text(path) as stream, ExitStack() as beside:
        if suffix == ".fst" and symbols is None:
            kaldi.write_symbols(first, beside.enter_context(write_text(_symbols_file(path))))
        if suffix in _PLAIN_WRITERS:
            _PLAIN_WRITERS[suffix](chain([first], lattices), stream)
        else:
            _LABEL_WRITERS[suffix](chain([first], lattices), stream, symbols)


def takes_words(path: Path) -> bool:
    return not path.is_dir() and _suffix(path) in _LABEL_WRITERS


def _suffix(path: Path) -> str:
    suffix = ".slf" if path == STANDARD_STREAM else format_suffix(path)
    return Path(path.name.lower().rpartition(".txt")[0]).suffix if suffix == ".txt" else suffix


def _symbols_file(path: Path) -> Path:
    """`a.fst.syms` for `a.fst.txt`. It is replaced only along with its own transducer."""
    table = path.with_name(f"{path.name[: path.name.lower().rindex('.fst')]}.fst.syms")
    if table.exists() and not path.exists():
        raise HierdecodeError("the symbol table would replace this file; name another output, or delete it", table)
    return table


class LatticeFolder:
    """One run's lattices, as an SLF file for each id. They never lie among those of another run."""

    def __init__(self, folder: Path | str, overwrite: bool = False):
        self._folder, self._names, self._overwrite = Path(folder), FileNames(Path(folder)), overwrite
        self._written = False
        with writing(self._folder), unregistered():
            members = [path for path in self._folder.iterdir() if path.is_file()]
            self._others = {path for path in members if format_suffix(path) in FOLDER_SUFFIXES}
            if foreign := [path for path in self._others if slf.OUR_COMMENT.encode() not in peek(path)]:
                raise HierdecodeError(
                    "hierdecode did not write this; keep its lattices in another folder", min(foreign)
                )

    def keep(self, name: str) -> None:
        """Take over a lattice that an interrupted run wrote."""
        self._others.discard(self._names.path_for(name, ".slf"))

    def write(self, lattice: LatticeData) -> None:
        path, data = self._names.path_for(str(lattice.id), ".slf"), _as_slf(lattice)
        with writing(self._folder):
            while self._overwrite and self._others:
                self._others.pop().unlink(missing_ok=True)
            if self._others and not holds(path, data):
                raise self._another_run()
        add_file(path, data, overwrite=False)
        self._others.discard(path)
        self._written = True

    def check_complete(self) -> None:
        """After the last `write`."""
        if self._written and self._others:
            raise self._another_run()

    def _another_run(self) -> HierdecodeError:
        problem = "holds the lattices of another run; name another folder, or add --overwrite to delete them"
        return HierdecodeError(problem, self._folder)


def _as_slf(lattice: LatticeData) -> bytes:
    slf.write([lattice], text := StringIO())
    return text.getvalue().encode(errors="backslashreplace")
