"""`hierdecode oracle`"""

from pathlib import Path

import click

from hierdecode.batch.file_kinds import SENTENCES
from hierdecode.cli.lattice_output import id_of, reporter
from hierdecode.cli.options import output_option, words_option
from hierdecode.cli.paths import FILE
from hierdecode.io.failures import attempt, good_items
from hierdecode.io.files import write_text


@click.command("oracle", epilog="Example: hierdecode oracle lattices/ --reference reference.txt")
@click.argument("inputs", metavar="INPUT...", nargs=-1, required=True, type=FILE)
@click.option("--reference", type=FILE, required=True, help="The right words: an id and a sentence a line.")
@words_option
@output_option(SENTENCES)
def command(inputs: tuple[Path, ...], reference: Path, words: Path | None, output: Path) -> None:
    """Print the sentence of each lattice or n-best list that is closest to the right words.

    Their word error rate, the least that any rescoring can reach, goes to standard error.
    """
    from hierdecode.io.transcripts import with_references
    from hierdecode.lattice.lattice import Lattice, read_lattices
    from hierdecode.text.word_errors import wer

    def answers(pair: tuple[Lattice, str]) -> tuple[Lattice, str, str, str]:
        return *pair, pair[0].best().text, pair[0].oracle(pair[1]).text

    items = list(read_lattices(inputs, words))
    count = len(list(good_items(items, reporter(inputs))))
    pairs = with_references(items, reference)
    lattices, right, best, closest = zip(
        *good_items((attempt(answers, pair) for pair in pairs), reporter(inputs)), strict=True
    )
    with write_text(output) as stream:
        for number, (lattice, text) in enumerate(zip(lattices, closest, strict=True), 1):
            stream.write(f"{id_of(lattice) if lattice.id else number}\t{' '.join(text.split())}\n")
    if count > len(pairs):
        click.echo(f"No reference for {count - len(pairs)} of the utterances: left out", err=True)
    least, usual = wer(right, closest), wer(right, best)
    counts = f"{least.errors} of {least.words} words"
    click.echo(f"Oracle WER {least.rate:.2%} ({counts}); the best paths have {usual.rate:.2%}", err=True)
