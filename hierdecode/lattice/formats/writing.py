"""Writing lattices to a file, in the format that its name gives, or to a folder."""

from collections.abc import Iterable
from itertools import chain
from pathlib import Path
from urllib.parse import quote

from hierdecode.errors import HierdecodeError, located
from hierdecode.files import STANDARD_STREAM, format_suffix, write_text, writing
from hierdecode.lattice.formats import json_lattices, kaldi, nbest_table, slf
from hierdecode.lattice.lattice import Lattice

_LONGEST_STEM = 200
_PLAIN_WRITERS = {".slf": slf.write, ".json": json_lattices.write, ".tsv": nbest_table.write}
_LABEL_WRITERS = {".lat": kaldi.write, ".ark": kaldi.write, ".kaldi": kaldi.write, ".fst": kaldi.write_fst}


def write_lattices(lattices: Iterable[Lattice], path: Path | str, words: Path | str | None = None) -> None:
    """With the symbol table `words`, Kaldi's and OpenFst's labels are integers. No lattices leave the file alone."""
    path, lattices = Path(path), iter(lattices)
    if path.is_dir():
        folder = LatticeFolder(path)
        for lattice in lattices:
            folder.write(lattice)
        return
    suffix = ".slf" if path == STANDARD_STREAM else format_suffix(path)
    if suffix == ".txt":
        suffix = Path(path.name.lower().rpartition(".txt")[0]).suffix
    if suffix not in _PLAIN_WRITERS | _LABEL_WRITERS:
        endings = ".slf (HTK), .lat (Kaldi), .json, .tsv (n-best) or .fst.txt (OpenFst)"
        raise HierdecodeError(f"the name gives no lattice format; end it in {endings}, or name a folder", path)
    symbols = None if words is None else kaldi.read_symbols(Path(words))
    if (first := next(lattices, None)) is None:
        raise HierdecodeError("there is no lattice to write; check the input", path)
    with located(path), write_text(path) as stream:
        if suffix in _PLAIN_WRITERS:
            _PLAIN_WRITERS[suffix](chain([first], lattices), stream)
        else:
            _LABEL_WRITERS[suffix](chain([first], lattices), stream, symbols)


class LatticeFolder:
    """One SLF file for each lattice, named by its id, or by its number if it has none."""

    def __init__(self, folder: Path | str):
        self.folder = Path(folder)
        self._uses: dict[str, int] = {}
        self._count = 0
        with writing(self.folder):
            self.folder.mkdir(parents=True, exist_ok=True)

    def write(self, lattice: Lattice) -> Path:
        self._count += 1
        stem = quote(lattice.id or str(self._count), safe="", errors="replace")[:_LONGEST_STEM]
        stem = "%2E" + stem[1:] if stem.startswith(".") else stem
        # Ids may repeat, or differ only in case, which some file systems ignore. No quoted id holds a "+".
        uses = self._uses[stem.lower()] = self._uses.get(stem.lower(), 0) + 1
        path = self.folder / (f"{stem}.slf" if uses == 1 else f"{stem}+{uses}.slf")
        write_lattices([lattice], path)
        return path
