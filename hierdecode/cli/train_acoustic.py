"""`hierdecode train acoustic`"""

from pathlib import Path
from typing import Any

import click

from hierdecode.batch.file_kinds import PHONEMES, TABLES
from hierdecode.cli.model_option import with_model
from hierdecode.cli.options import Number, jobs_option, language_option, lexicon_option
from hierdecode.cli.paths import FILE, Written
from hierdecode.io.errors import HierdecodeError


@click.command("acoustic", epilog="Example: hierdecode train acoustic LibriSpeech/train-clean-100 -o mine.hdm")
@click.argument("corpora", metavar="CORPUS...", nargs=-1, required=True, type=FILE)
@click.option(
    "-o",
    "--output",
    type=Written(["acoustic model", "neural acoustic model"]),
    default="acoustic.hdm",
    show_default=True,
    help="Write the model here.",
)
@click.option(
    "--variant-counts", type=Written(TABLES | {PHONEMES}), help="Also write how often each pronunciation was heard."
)
@click.option("--neural", is_flag=True, help="Train a network on the Gaussian model's alignments. It needs torch.")
@click.option("--noises", type=FILE, multiple=True, help="With --neural: a folder of noises or music to mix in.")
@click.option("--rooms", type=FILE, multiple=True, help="With --neural: a folder of rooms' impulse responses.")
@click.option("--epochs", type=Number(0.01, 1e4), help="With --neural: how often the speech is heard.")
@with_model
@lexicon_option
@click.option("--pronouncer", type=FILE, help="Guesses the words that the lexicon lacks (default: the English one).")
@language_option
@jobs_option
def command(corpora: tuple[Path, ...], output: Path, variant_counts: Path | None, neural: bool, **choices: Any) -> None:
    """Train an acoustic model on recordings and their transcripts.

    A CORPUS is a LibriSpeech folder, a Kaldi data folder, or a folder with a .txt, .lab or .TextGrid file beside
    each recording. The model gets the phones of the lexicon. Training uses all cores. If it is stopped, the same
    command goes on from the last finished stage.
    """
    if variant_counts and not variant_counts.parent.is_dir():  # which would otherwise fail when all the work is done
        raise HierdecodeError("no such folder; create it first", variant_counts.parent)
    if not neural and (given := [name for name in ("noises", "rooms", "epochs") if choices.pop(name)]):
        raise HierdecodeError(f"--{given[0]} is for the network; add --neural")

    from hierdecode.training.acoustic.neural.trainer import train_neural
    from hierdecode.training.acoustic.scripts import write_variant_counts
    from hierdecode.training.acoustic.trainer import Training, train_acoustic

    def skip(error: HierdecodeError) -> None:
        click.echo(f"Skipped {error}", err=True)

    training: Training = (train_neural if neural else train_acoustic)(corpora, output, report=skip, **choices)
    if variant_counts:
        write_variant_counts(training.variant_counts, variant_counts)
    if training.unheard_phones:
        click.echo(f"No recording has these phones: {' '.join(training.unheard_phones)}", err=True)
    click.echo(
        f"Wrote {output}: {training.model.size}, from {training.utterances:,} utterances ({training.hours:.2f} hours)",
        err=True,
    )
