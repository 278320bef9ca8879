"""`hierdecode train chain`."""

from pathlib import Path

import click

from hierdecode.cli.options import chain_options
from hierdecode.cli.paths import FILE, Written


@click.command("chain", epilog="Example: hierdecode train chain story.txt --order 2 -o story.hdm")
@click.argument("corpus", nargs=-1, required=True, type=FILE)
@chain_options
@click.option(
    "-o", "--output", type=Written(["Markov chain"], grows=True), required=True, help="The model file to write."
)
def command(corpus: tuple[Path, ...], unit: str | None, order: int | None, split: str, output: Path) -> None:
    """Save a Markov chain, for generate, predict, table and draw.

    CORPUS is prose, one item a line, a transition matrix, or a saved chain. Several are merged.
    """
    from hierdecode.markov.chain import MarkovChain

    chain = MarkovChain.from_files(corpus, unit, order, split)
    chain.save(output)
    click.echo(f"{output}: a chain of order {chain.order} over {len(chain.symbols):,} symbols", err=True)
