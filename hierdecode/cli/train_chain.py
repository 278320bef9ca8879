"""`hierdecode train chain`."""

from pathlib import Path

import click

from hierdecode.cli.chain_options import chain_of, chain_options
from hierdecode.cli.options import FILE
from hierdecode.cli.overwriting import refuse_overwriting


@click.command("chain", epilog="Example: hierdecode train chain story.txt --order 2 -o story.hdm")
@click.argument("corpus", nargs=-1, required=True, type=FILE)
@chain_options
@click.option("-o", "--output", type=FILE, required=True, help="The model file to write.")
def command(corpus: tuple[Path, ...], unit: str | None, order: int | None, split: str, output: Path) -> None:
    """Save a Markov chain, for generate, table and draw.

    CORPUS is prose, one item a line, or a saved chain. Several are merged.
    """
    from hierdecode.io.storage import is_stored

    if not is_stored(output):  # a saved chain can grow in place
        refuse_overwriting(output, *corpus)
    chain = chain_of(corpus, unit, order, split)
    chain.save(output)
    click.echo(f"{output}: a chain of order {chain.order} over {len(chain.symbols):,} symbols", err=True)
