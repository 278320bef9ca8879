"""`hierdecode mix`"""

from pathlib import Path

import click

from hierdecode.batch.file_kinds import ARPA
from hierdecode.cli.options import Number, config_option
from hierdecode.cli.paths import FILE, NAME_OR_FILE, Written
from hierdecode.io.errors import HierdecodeError, located
from hierdecode.io.files import source_name


@click.command("mix", epilog="Example: hierdecode mix trigram notes.hdm --text sample.txt -o mixed.hdm")
@click.argument("models", metavar="NAME|FILE[:WEIGHT]...", nargs=-1, required=True, type=NAME_OR_FILE)
@click.option("--text", type=FILE, multiple=True, help="Fit the weights to this sample, which no model has learnt.")
@config_option
@click.option("--max-size", type=Number(0.001, 1e5), metavar="MB", help="Prune until the .hdm file fits this size.")
@click.option("-o", "--output", type=Written(["language model", ARPA]), required=True, help="A .hdm or .arpa file.")
def command(
    models: tuple[str, ...], text: tuple[Path, ...], config: Path | None, max_size: float | None, output: Path
) -> None:
    """Save a mixture of n-gram models as one model, which loads faster than it mixes.

    The weights are those that you give, those of `hierdecode tune`, or those that fit a sample of text best.
    """
    from hierdecode.language.ngram.loading import load_mixture, split_weight
    from hierdecode.language.ngram.model import LanguageModel
    from hierdecode.lattice.weights import read_config

    if len(models) < 2:
        raise click.UsageError("name at least two models; for one, use `hierdecode convert`")
    if bool(text) + bool(config) + any(split_weight(model)[1] is not None for model in models) > 1:
        raise click.UsageError("the weights come from one place: after the names, --config or --text; give one")
    weights = read_config(config).mixture
    if config and weights is None:
        raise HierdecodeError("holds no mixture's weights; tune with --lm once for each model", config)
    if text:
        loaded = list(map(LanguageModel.load, models))
        with located(source_name(text[0])):
            weights = LanguageModel.mixing_weights(loaded, text)
    mixture = load_mixture(models, weights)
    (mixture.pruned(round(max_size * 1e6)) if max_size else mixture).save(output)
    total = sum(weight for _, weight in mixture.parts)
    click.echo(f"Mixed {' '.join(f'{name}:{weight / total:.3g}' for name, weight in mixture.parts)}", err=True)
