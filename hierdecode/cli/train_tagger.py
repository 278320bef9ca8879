"""`hierdecode train tagger`."""

from pathlib import Path

import click

from hierdecode.cli.paths import FILE, Written


@click.command("tagger", epilog="Example: hierdecode train tagger treebank.conllu -o mine.hdm")
@click.argument("treebanks", nargs=-1, required=True, type=FILE)
@click.option("-o", "--output", type=Written(["tagger"]), required=True, help="The model file to write.")
def command(treebanks: tuple[Path, ...], output: Path) -> None:
    """Train a part-of-speech tagger on CoNLL-U files."""
    from hierdecode.markov.tagger import Tagger

    tagger = Tagger.train(treebanks)
    tagger.save(output)
    model = tagger.model
    click.echo(f"{output}: {len(model.tags):,} tags, learnt from {model.state_counts.sum():,} tokens", err=True)
