"""What the commands that read lattices share in writing them, or their best sentences."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import click

from hierdecode.batch.file_kinds import LATTICES, SENTENCES
from hierdecode.cli.options import combined, format_option, nbest_option, output_option, overwrite_option
from hierdecode.cli.paths import LATTICE_FOLDER
from hierdecode.cli.reporting import report_error
from hierdecode.io.errors import HierdecodeError
from hierdecode.io.failures import Report, attempt, good_items
from hierdecode.io.files import format_suffix, write_text

if TYPE_CHECKING:
    from hierdecode.lattice.lattice import Lattice

output_options = combined(
    nbest_option,
    click.option(
        "--lattices", "folder", type=LATTICE_FOLDER, metavar="DIR", help="Keep the new lattices in this folder."
    ),
    overwrite_option,
    format_option("text", "json"),
    output_option(SENTENCES),
)


def named_lattices(
    inputs: Sequence[Path], words: Path | None, frame_seconds: float | None = None
) -> "Iterator[Lattice | HierdecodeError]":
    """One without an id gets its number."""
    from hierdecode.lattice.lattice import read_lattices

    for number, item in enumerate(read_lattices(inputs, words, frame_seconds), 1):
        yield item if isinstance(item, HierdecodeError) or item.id else item.named(str(number))


def reporter(inputs: Sequence[Path]) -> Report:
    return lambda error: report_error(error.at(inputs[0] if len(inputs) == 1 else None))


def lattice_kinds(target: Path) -> list[str]:
    is_plain_text = format_suffix(target) in (".tsv", ".txt", ".fst")  # n-best tables and OpenFst's text
    return [LATTICES, *(SENTENCES if is_plain_text else ())]


def rewrite_lattices(
    source: Path,
    target: Path,
    words: Path | None,
    frame_seconds: float | None,
    overwrite: bool,
    changed: "Callable[[Lattice], Lattice]" = lambda lattice: lattice,
) -> None:
    """The table of words serves whichever side is Kaldi's."""
    from hierdecode.lattice.formats.reading import may_be_kaldi
    from hierdecode.lattice.formats.writing import takes_words
    from hierdecode.lattice.lattice import Lattice, read_lattices

    for_target = words if takes_words(target) else None
    read = read_lattices([source], None if for_target and not may_be_kaldi(source) else words, frame_seconds)
    lattices = good_items((attempt(changed, item) for item in read), reporter([source]))
    Lattice.write_all(lattices, target, for_target, overwrite)


def id_of(lattice: "Lattice") -> str:
    return " ".join(str(lattice.id).split())


@dataclass(frozen=True)
class LatticeOutput:
    nbest: int | None
    folder: Path | None
    overwrite: bool
    output_format: str
    output: Path
    mbr: bool = False

    def __post_init__(self) -> None:
        if self.mbr and (self.nbest or self.output_format == "json"):
            raise click.UsageError("--mbr gives one sentence as text; leave out --nbest and --format")

    def write(self, lattices: "Iterable[Lattice | HierdecodeError]", inputs: Sequence[Path]) -> str | None:
        """Reports each error and goes on. Gives an id that came twice, if any did."""
        kept, seen, repeated = None, set(), None
        if self.folder:
            from hierdecode.lattice.formats.writing import LatticeFolder

            kept = LatticeFolder(self.folder, self.overwrite)
        outcomes = (attempt(lambda lattice: (lattice, list(self._lines(lattice))), each) for each in lattices)
        with write_text(self.output) as stream:
            for lattice, lines in good_items(outcomes, reporter(inputs)):
                if kept:
                    kept.write(lattice)
                repeated = repeated or (lattice.id if lattice.id in seen else None)
                seen.add(lattice.id)
                stream.writelines(f"{line}\n" for line in lines)
                stream.flush()
        if kept:
            kept.check_complete()
        return repeated

    def _lines(self, lattice: "Lattice") -> Iterator[str]:
        listed = lattice.nbest(self.nbest) if self.nbest else ()
        if self.output_format == "json":
            from hierdecode.lattice.records import lattice_record

            record = lattice_record(lattice, lattice.best(), lattice.confidences(), listed)
            yield json.dumps({"id": id_of(lattice), **record}, ensure_ascii=False)
        elif listed:
            from hierdecode.lattice.formats.nbest_table import nbest_rows

            yield from nbest_rows(id_of(lattice), listed)
        else:
            from hierdecode.lattice.paths import best_path, text_of

            text = lattice.mbr().text if self.mbr else text_of(lattice, best_path(lattice))
            yield f"{id_of(lattice)}\t{' '.join(text.split())}"
