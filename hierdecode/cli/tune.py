"""`hierdecode tune`"""

from pathlib import Path
from typing import Any

import click

from hierdecode.batch.file_kinds import WEIGHTS
from hierdecode.cli.decoder_options import build_decoder, decoder_options
from hierdecode.cli.options import column_option, jobs_option, output_option, rescoring_options, words_option
from hierdecode.cli.paths import FILE, NAME_OR_FILE
from hierdecode.cli.reporting import report_error

_FOR_LATTICES_TOO = ("model", "lm", "lm_weight", "word_penalty", "config", "beam")


@click.command("tune", epilog="Example: hierdecode tune dev.phonemes.txt --reference dev.ref.txt -o weights.json")
@click.argument("inputs", metavar="INPUT...", nargs=-1, required=True, type=FILE)
@click.option("--reference", type=FILE, required=True, help="The right words: an id and a sentence a line.")
@output_option([WEIGHTS])
@decoder_options
@column_option
@click.option(
    "--rescore", type=NAME_OR_FILE, metavar="NAME|FILE|hf:MODEL", help="Tune for decoding with this second pass."
)
@rescoring_options
@words_option
@jobs_option
def command(inputs: tuple[Path, ...], reference: Path, output: Path, **options: Any) -> None:
    """Find the weights that give the fewest word errors, and write them for --config.

    INPUT is what `decode` takes, to tune decoding; or what `rescore` takes, to tune rescoring with --lm.
    With several --lm, it finds their mixture's weights too. Give the other options that you will use with the weights.
    """
    from hierdecode.batch.items import read_files
    from hierdecode.lattice.formats.reading import is_lattice_file
    from hierdecode.lattice.lattice import read_lattices
    from hierdecode.lattice.second_pass import SecondPass
    from hierdecode.lattice.weights import read_config, write_config
    from hierdecode.training.tuning import tune

    column, jobs, old_lm, sentences, words = map(options.pop, ("column", "jobs", "old_lm", "sentences", "words"))
    if any(map(is_lattice_file, inputs)):
        others = {name: value for name, value in options.items() if name not in _FOR_LATTICES_TOO}
        _refuse({**others, "column": column, "jobs": jobs}, "decoding; name a lattice's model with --lm")
        start = read_config(options["config"]).overridden(options["lm_weight"], options["word_penalty"])
        second_pass = SecondPass(options["lm"] or options["model"] or (), start, old_lm, options["beam"], sentences)
        tuned = tune(read_lattices(inputs, words), reference, rescore=second_pass, report=report_error)
    else:
        _refuse({"old_lm": old_lm, "sentences": sentences, "words": words}, "lattices; leave it out")
        decoder = build_decoder(**options)
        items = read_files(decoder.pipeline.scorers, inputs, column)
        tuned = tune(items, reference, decoder=decoder, jobs=jobs or 1, report=report_error)
    write_config(tuned.config, output)
    if tuned.left_out:
        click.echo(f"No reference for {tuned.left_out} of the utterances: left out", err=True)
    before, after = (errors / max(tuned.words, 1) for errors in (tuned.errors_before, tuned.errors))
    click.echo(f"WER {before:.2%} before, {after:.2%} after, on {tuned.words:,} words", err=True)


def _refuse(options: dict[str, Any], purpose: str) -> None:
    if given := [name for name, value in options.items() if value is not None]:
        raise click.UsageError(f"--{given[0].replace('_', '-')} is for {purpose}")
