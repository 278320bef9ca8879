"""The options of the commands that make a Markov chain from a corpus."""

import click

from hierdecode.cli.options import combined

split_option = click.option(
    "--split",
    type=click.Choice(["auto", "sentences", "lines"], case_sensitive=False),
    default="auto",
    help="Cut text into sentences that run across lines, or into whole lines (default: as the text suggests).",
)
chain_options = combined(
    click.option(
        "--unit",
        type=click.Choice(["word", "char", "phoneme"], case_sensitive=False),
        help="The chain's symbols (default: word).",
    ),
    click.option(
        "--order",
        type=click.IntRange(min=0),
        metavar="K",
        help="Symbols of context, so n-grams with n = K + 1 (default: 1 word, 3 characters or 2 phonemes).",
    ),
    split_option,
)
