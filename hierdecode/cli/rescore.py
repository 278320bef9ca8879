"""`hierdecode rescore`"""

from pathlib import Path
from typing import Any

import click

from hierdecode.cli.lattice_output import LatticeOutput, named_lattices, output_options
from hierdecode.cli.model_option import with_model
from hierdecode.cli.options import Number, config_option, kaldi_options, rescoring_options, weight_options
from hierdecode.cli.paths import FILE, NAME_OR_FILE
from hierdecode.io.progress import with_progress


@click.command("rescore", epilog="Example: hierdecode rescore lattices/ --lm hf:HuggingFaceTB/SmolLM2-135M")
@click.argument("inputs", metavar="INPUT...", nargs=-1, required=True, type=FILE)
@click.option(
    "--lm",
    type=NAME_OR_FILE,
    multiple=True,
    metavar="NAME|FILE|hf:MODEL",
    help="Language model: trigram (default), bigram, a file, or a Hugging Face model.",
)
@with_model
@weight_options
@click.option("--interpolation", type=Number(0, 1), help="The new model's share of the language score.")
@config_option
@rescoring_options
@click.option("--beam", type=Number(0, 1e9), help="Drop histories this far behind the best (n-grams: none by default).")
@kaldi_options
@click.option("--mbr", is_flag=True, help="Print the words with the fewest expected errors, not the best path.")
@output_options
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
    **output: Any,
) -> None:
    """Give lattices or n-best tables another language model's scores, and print the best sentences.

    An INPUT is a file or a folder: HTK or PocketSphinx SLF, Kaldi text, hierdecode's JSON, or a table of id, rank,
    score and text. Weights default to those that a lattice carries, or else to ones that suit its kind.
    """
    from hierdecode.lattice.second_pass import SecondPass
    from hierdecode.lattice.weights import read_config

    printer = LatticeOutput(**output)
    weights = read_config(config).overridden(lm_weight, word_penalty, interpolation)
    second_pass = SecondPass(lm, weights, old_lm, beam, sentences)
    rescored = second_pass.outcomes(named_lattices(inputs, words, frame_seconds))
    repeated = printer.write(with_progress(rescored, "Rescoring"), inputs)
    if repeated and len(inputs) > 1:
        click.echo(f"The id {repeated} came twice. To merge recognisers' answers, use `hierdecode combine`", err=True)
