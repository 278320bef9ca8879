"""`hierdecode rescore`"""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click

from hierdecode.cli.lattice_options import kaldi_options, rescoring_options
from hierdecode.cli.options import (
    FILE,
    Failures,
    Number,
    config_option,
    format_option,
    nbest_option,
    output_option,
    weight_options,
)
from hierdecode.cli.overwriting import refuse_overwriting
from hierdecode.io.errors import HierdecodeError, located
from hierdecode.io.files import write_text
from hierdecode.io.progress import with_progress

if TYPE_CHECKING:
    from hierdecode.lattice.lattice import Lattice


@click.command("rescore", epilog="Example: hierdecode rescore lattices/ --lm hf:openai-community/gpt2")
@click.argument("inputs", metavar="INPUT...", nargs=-1, required=True, type=FILE)
@click.option(
    "--lm",
    multiple=True,
    metavar="NAME|FILE|hf:MODEL",
    help="Language model: trigram (default), bigram, a file, or a Hugging Face model.",
)
@weight_options
@click.option("--interpolation", type=Number(0, 1), help="The new model's share of the language score.")
@config_option
@rescoring_options
@click.option("--beam", type=Number(0, 1e9), help="Drop histories this far behind the best (default: none; exact).")
@kaldi_options
@nbest_option
@click.option("--mbr", is_flag=True, help="Print the words with the fewest expected errors, not the best path.")
@click.option("--lattices", "folder", type=FILE, metavar="DIR", help="Keep the new lattices in this folder.")
@format_option("text", "json")
@output_option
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
    output_format: str,
    output: Path,
) -> None:
    """Give lattices or n-best tables another language model's scores, and print the best sentences.

    An INPUT is a file or a folder: HTK or PocketSphinx SLF, Kaldi text, hierdecode's JSON, or a table of id, rank,
    score and text. Weights default to those that a lattice carries, or else to ones that suit its kind.
    """
    from hierdecode.language.ngram.model import LanguageModel
    from hierdecode.lattice.config import read_config
    from hierdecode.lattice.formats.reading import read_lattices
    from hierdecode.lattice.formats.writing import LatticeFolder
    from hierdecode.lattice.rescorers import load_rescorer
    from hierdecode.lattice.rescoring import expand

    if mbr and (nbest or output_format == "json"):
        raise click.UsageError("--mbr gives one sentence as text; leave out --nbest and --format")
    refuse_overwriting(output, *inputs, words, config)
    weights = read_config(config).overridden(lm_weight, word_penalty, interpolation)
    model, old_model = load_rescorer(*lm), LanguageModel.load(old_lm) if old_lm else None
    kept, failures = LatticeFolder(folder) if folder else None, Failures()
    with write_text(output) as stream:
        delivered = False
        for number, item in enumerate(with_progress(read_lattices(inputs, words, frame_seconds), "Rescoring"), 1):
            try:
                if isinstance(item, HierdecodeError):
                    raise item
                name = " ".join((item.id or str(number)).split())
                with located(inputs[0] if len(inputs) == 1 else None, name):
                    lattice = expand(item, model, weights, old_model, beam, sentences=sentences).lattice()
                    lines = list(_lines(name, lattice, output_format, nbest, mbr))
            except HierdecodeError as error:
                failures.report(error)
                continue
            if kept:
                kept.write(lattice)
            stream.writelines(f"{line}\n" for line in lines)
            stream.flush()
            delivered = True
        if not delivered:  # leave an older output file as it is
            failures.exit_if_any()
    failures.exit_if_any()


def _lines(name: str, lattice: "Lattice", output_format: str, nbest: int | None, mbr: bool) -> Iterator[str]:
    from hierdecode.lattice.formats.nbest_table import nbest_rows
    from hierdecode.lattice.records import lattice_record

    if output_format == "json":
        yield json.dumps({"id": name, **lattice_record(lattice, lattice.best(), nbest)}, ensure_ascii=False)
    elif nbest:
        yield from nbest_rows(name, lattice.nbest(nbest))
    else:
        yield f"{name}\t{' '.join((lattice.mbr() if mbr else lattice.best()).text.split())}"
