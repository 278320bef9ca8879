"""`hierdecode train language`"""

from pathlib import Path

import click

from hierdecode.cli.paths import FILE, Written
from hierdecode.io.storage import BUNDLE


@click.command("language", epilog="Example: hierdecode train language de texts/*.txt -o de.hdm")
@click.argument("code")
@click.argument("texts", metavar="TEXT...", nargs=-1, required=True, type=FILE)
@click.option("--lexicon", type=FILE, help="A pronunciation dictionary to use in place of espeak-ng.")
@click.option("--acoustic", type=FILE, help="A model from `hierdecode train acoustic`, to add to the file.")
@click.option("--order", type=click.IntRange(2, 6), default=3, metavar="N", help="Of the n-grams (default: 3).")
@click.option("-o", "--output", type=Written([BUNDLE.kind]), required=True, help="The .hdm file to write.")
def command(
    code: str, texts: tuple[Path, ...], lexicon: Path | None, acoustic: Path | None, order: int, output: Path
) -> None:
    """Make all the models of a language from its text, as one file for --model.

    CODE names the language, such as de or pt-BR. Each TEXT has a sentence or a paragraph a line, with its capitals and
    punctuation. Pronunciations come from the program espeak-ng, unless you give a dictionary.
    """
    from hierdecode.training.language import train_language

    bundle = train_language(code, texts, lexicon=lexicon, acoustic=acoustic, order=order)
    bundle.save(output)
    lm, sizes = bundle.lm, f"words: {len(bundle.lexicon.words):,}, phones: {len(bundle.lexicon.phone_set)}"
    click.echo(f"Wrote {output} ({sizes}, n-grams: {lm.automaton.arc_count:,})", err=True)
