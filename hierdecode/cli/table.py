"""`hierdecode table`."""

from pathlib import Path

import click

from hierdecode.batch.file_kinds import PHONEMES, TABLES
from hierdecode.cli.options import chain_options, format_option, output_option
from hierdecode.cli.paths import FILE
from hierdecode.io.files import write_text


@click.command("table", epilog="Example: hierdecode table story.txt --unit char --order 3")
@click.argument("corpus", nargs=-1, required=True, type=FILE)
@chain_options
@format_option("text", "csv", "json")
@output_option(TABLES | {PHONEMES})
def command(
    corpus: tuple[Path, ...], unit: str | None, order: int | None, split: str, output_format: str, output: Path
) -> None:
    """List a Markov chain's contexts, next symbols, counts and probabilities.

    CORPUS is prose, one item a line, a transition matrix (CSV or JSON), or a saved chain.
    """
    from hierdecode.markov.chain import MarkovChain
    from hierdecode.markov.table_writing import write_table

    chain = MarkovChain.from_files(corpus, unit, order, split)
    with write_text(output, verbatim=output_format != "text") as stream:
        write_table(chain, stream, output_format)
