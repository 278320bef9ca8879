"""The options of the commands that make a Markov chain from a corpus."""

from functools import reduce
from pathlib import Path
from typing import TYPE_CHECKING

import click

from hierdecode.cli.options import combined
from hierdecode.io.errors import HierdecodeError, located

if TYPE_CHECKING:
    from hierdecode.markov.chain import MarkovChain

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


def chain_of(paths: tuple[Path, ...], unit: str | None, order: int | None, split: str) -> "MarkovChain":
    """One chain from texts and saved chains. A saved chain sets the unit and the order."""
    from hierdecode.io.storage import is_stored
    from hierdecode.markov.chain import MarkovChain

    saved = [path for path in paths if path.suffix.lower() == ".hdm" or is_stored(path)]
    chains = []
    for path in saved:
        chains.append(chain := MarkovChain.load(path))
        its_unit = chain.unit.name if chain.unit else None
        if unit not in (None, its_unit) or order not in (None, chain.order):
            problem = f"this chain has the order {chain.order} and the unit {its_unit}, which cannot change"
            raise HierdecodeError(f"{problem}; use the same, or train it again", path)
        unit, order = its_unit, chain.order
    if texts := [path for path in paths if path not in saved]:
        chains.append(MarkovChain.from_files(texts, unit or "word", order, split))
    with located(paths[0]):
        return reduce(MarkovChain.merged, chains)
