"""Writing lattices to a file, in the format that its name gives, or to a folder."""

from collections.abc import Iterable
from contextlib import suppress
from itertools import chain, count
from pathlib import Path

from hierdecode.io.errors import HierdecodeError, located
from hierdecode.io.files import STANDARD_STREAM, FileNames, format_suffix, write_text, writing
from hierdecode.lattice.bare import BareLattice
from hierdecode.lattice.formats import json_lattices, kaldi, nbest_table, slf

FOLDER_SUFFIXES = (".slf", ".lat")
_PLAIN_WRITERS = {".slf": slf.write, ".json": json_lattices.write, ".tsv": nbest_table.write}
_LABEL_WRITERS = {".lat": kaldi.write, ".ark": kaldi.write, ".kaldi": kaldi.write, ".fst": kaldi.write_fst}


def write_lattices(lattices: Iterable[BareLattice], path: Path | str, words: Path | str | None = None) -> None:
    """With the symbol table `words`, Kaldi's and OpenFst's labels are integers. No lattices leave the file alone."""
    path, lattices = Path(path), iter(lattices)
    if path.is_dir():
        folder = LatticeFolder(path, alone=False)
        for lattice in lattices:
            folder.write(lattice)
        return
    suffix = ".slf" if path == STANDARD_STREAM else format_suffix(path)
    if suffix == ".txt":
        suffix = Path(path.name.lower().rpartition(".txt")[0]).suffix
    if suffix not in _PLAIN_WRITERS | _LABEL_WRITERS:
        endings = ".slf (HTK), .lat (Kaldi), .json, .tsv (n-best) or .fst.txt (OpenFst)"
        raise HierdecodeError(f"the name gives no lattice format; end it in {endings}, or name a folder", path)
    symbols = None if words is None else kaldi.Symbols(Path(words))
    if (first := next(lattices, None)) is None:
        raise HierdecodeError("there is no lattice to write; check the input", path)
    with located(path), write_text(path) as stream:
        if suffix in _PLAIN_WRITERS:
            _PLAIN_WRITERS[suffix](chain([first], lattices), stream)
        else:
            _LABEL_WRITERS[suffix](chain([first], lattices), stream, symbols)


class LatticeFolder:
    """One SLF file for each lattice, named by its id, or by its number if it has none.

    With `alone`, they never lie among those of another run: the first one written moves all others to a subfolder,
    where each stays unless one of its name is written.
    """

    def __init__(self, folder: Path | str, alone: bool = True):
        self._folder, self._names, self._count = Path(folder), FileNames(Path(folder)), 0
        self._must_clear = alone
        self._kept: set[Path] = set()
        self.earlier: Path | None = None  # the subfolder, while it holds any

    def keep(self, name: str) -> None:
        """Take over a lattice that an interrupted run wrote."""
        self._kept.add(self._names.path_for(name, ".slf"))

    def write(self, lattice: BareLattice) -> None:
        self._count += 1
        path = self._names.path_for(lattice.id or str(self._count), ".slf")
        with writing(self._folder):
            if self._must_clear:
                self._move_others_aside()
            write_lattices([lattice], path)
            if self.earlier:
                (self.earlier / path.name).unlink(missing_ok=True)
                with suppress(OSError):  # it is not empty
                    self.earlier.rmdir()
                    self.earlier = None

    def _move_others_aside(self) -> None:
        self._must_clear = False
        others = [path for path in self._folder.iterdir() if format_suffix(path) in FOLDER_SUFFIXES and path.is_file()]
        if others := [path for path in others if path not in self._kept]:
            self.earlier = next(path for n in count(1) if not (path := self._folder / f"earlier-{n}").exists())
            self.earlier.mkdir()
            for path in others:
                path.rename(self.earlier / path.name)
