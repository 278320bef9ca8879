"""`hierdecode train acoustic`"""

from pathlib import Path

import click

from hierdecode.cli.options import jobs_option, lexicon_option
from hierdecode.cli.paths import CORPUS, OUTPUT
from hierdecode.io.errors import HierdecodeError


@click.command("acoustic", epilog="Example: hierdecode train acoustic LibriSpeech/train-clean-100 -o mine.hdm")
@click.argument("corpora", metavar="CORPUS...", nargs=-1, required=True, type=CORPUS)
@click.option("-o", "--output", type=OUTPUT, default="acoustic.hdm", show_default=True, help="Write the model here.")
@click.option("--variant-counts", type=OUTPUT, help="Also write how often each pronunciation was heard.")
@lexicon_option
@jobs_option
def command(
    corpora: tuple[Path, ...], output: Path, variant_counts: Path | None, lexicon: Path | None, jobs: int | None
) -> None:
    """Train an acoustic model on recordings and their transcripts.

    A CORPUS is a LibriSpeech folder, a Kaldi data folder, or a folder with a .txt or .lab file beside each
    recording. Training uses all cores. If it is stopped, the same command goes on from the last finished stage.
    """
    # These would otherwise fail only when all the work is done.
    if output.suffix.lower() != ".hdm" or output.is_dir():
        raise HierdecodeError("cannot hold an acoustic model; name a file that ends in .hdm", output)
    for path in (output, variant_counts):
        if path and not path.parent.is_dir():
            raise HierdecodeError("no such folder; create it first", path.parent)

    from hierdecode.lexicon.lexicon import Lexicon
    from hierdecode.training.acoustic.scripts import write_variant_counts
    from hierdecode.training.acoustic.trainer import train_acoustic

    def skip(error: HierdecodeError) -> None:
        click.echo(f"Skipped {error}", err=True)

    training = train_acoustic(corpora, output, Lexicon.load(lexicon), skip, jobs)
    if variant_counts:
        write_variant_counts(training.variant_counts, variant_counts)
    mixtures = training.model.mixtures
    click.echo(
        f"Wrote {output}: {len(mixtures.sizes):,} states and {len(mixtures.weights):,} Gaussians, "
        f"from {training.utterances:,} utterances ({training.hours:.2f} hours)",
        err=True,
    )
