"""`hierdecode rescore`"""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click

from hierdecode.batch.file_kinds import SENTENCES
from hierdecode.cli.lattice_options import kaldi_options, rescoring_options
from hierdecode.cli.options import (
    Number,
    config_option,
    format_option,
    nbest_option,
    output_option,
    overwrite_option,
    weight_options,
)
from hierdecode.cli.paths import FILE, LATTICE_FOLDER, NAME_OR_FILE
from hierdecode.cli.reporting import report_error
from hierdecode.io.errors import HierdecodeError
from hierdecode.io.failures import good_items
from hierdecode.io.files import write_text
from hierdecode.io.progress import with_progress

if TYPE_CHECKING:
    from hierdecode.lattice.lattice import Lattice


@click.command("rescore", epilog="Example: hierdecode rescore lattices/ --lm hf:HuggingFaceTB/SmolLM2-135M")
@click.argument("inputs", metavar="INPUT...", nargs=-1, required=True, type=FILE)
@click.option(
    "--lm",
    type=NAME_OR_FILE,
    multiple=True,
    metavar="NAME|FILE|hf:MODEL",
    help="Language model: trigram (default), bigram, a file, or a Hugging Face model.",
)
@weight_options
@click.option("--interpolation", type=Number(0, 1), help="The new model's share of the language score.")
@config_option
@rescoring_options
@click.option("--beam", type=Number(0, 1e9), help="Drop histories this far behind the best (n-grams: none by default).")
@kaldi_options
@nbest_option
@click.option("--mbr", is_flag=True, help="Print the words with the fewest expected errors, not the best path.")
@click.option("--lattices", "folder", type=LATTICE_FOLDER, metavar="DIR", help="Keep the new lattices in this folder.")
@overwrite_option
@format_option("text", "json")
@output_option(SENTENCES)
def command(
    inputs: tuple[Path, ...],
    lm: tuple[str, ...],
    lm_weight: float | None,
    word_penalty: float | None,
    interpolation: float | None,
    config: Path | None,
    old_lm: str | None,
    sentences: int | None,
    beam: float | None,
    words: Path | None,
    frame_seconds: float | None,
    nbest: int | None,
    mbr: bool,
    folder: Path | None,
    overwrite: bool,
    output_format: str,
    output: Path,
) -> None:
    """Give lattices or n-best tables another language model's scores, and print the best sentences.

    An INPUT is a file or a folder: HTK or PocketSphinx SLF, Kaldi text, hierdecode's JSON, or a table of id, rank,
    score and text. Weights default to those that a lattice carries, or else to ones that suit its kind.
    """
    from hierdecode.batch.mapping import try_each
    from hierdecode.lattice.config import read_config
    from hierdecode.lattice.formats.writing import LatticeFolder
    from hierdecode.lattice.lattice import read_lattices
    from hierdecode.lattice.rescorers import load_rescorer
    from hierdecode.lattice.second_pass import SecondPass

    if mbr and (nbest or output_format == "json"):
        raise click.UsageError("--mbr gives one sentence as text; leave out --nbest and --format")
    weights = read_config(config).overridden(lm_weight, word_penalty, interpolation)
    second_pass = SecondPass(load_rescorer(*lm), weights, old_lm, beam, sentences)
    kept = LatticeFolder(folder, overwrite) if folder else None

    def printable(lattice: "Lattice") -> tuple["Lattice", list[str]]:
        return lattice, list(_lines(" ".join(str(lattice.id).split()), lattice, output_format, nbest, mbr))

    def report(error: HierdecodeError) -> None:
        report_error(error.at(inputs[0] if len(inputs) == 1 else None))

    read = enumerate(read_lattices(inputs, words, frame_seconds), 1)
    named = (item if isinstance(item, HierdecodeError) or item.id else item.named(str(n)) for n, item in read)
    rescored = with_progress(second_pass.outcomes(named), "Rescoring")
    with write_text(output) as stream:
        for lattice, lines in good_items(try_each(printable, rescored), report):
            if kept:
                kept.write(lattice)
            stream.writelines(f"{line}\n" for line in lines)
            stream.flush()
    if kept:
        kept.check_complete()


def _lines(name: str, lattice: "Lattice", output_format: str, nbest: int | None, mbr: bool) -> Iterator[str]:
    from hierdecode.lattice.formats.nbest_table import nbest_rows
    from hierdecode.lattice.records import lattice_record

    if output_format == "json":
        record = lattice_record(lattice, lattice.best(), lattice.confidences(), nbest)
        yield json.dumps({"id": name, **record}, ensure_ascii=False)
    elif nbest:
        yield from nbest_rows(name, lattice.nbest(nbest))
    else:
        yield f"{name}\t{' '.join((lattice.mbr() if mbr else lattice.best()).text.split())}"
