from pathlib import Path

import click

from hierdecode.cli.model_option import with_model
from hierdecode.cli.options import lexicon_option
from hierdecode.cli.paths import Written


@click.command("pronouncer", epilog="Example: hierdecode train pronouncer --lexicon names.dict -o names.hdm")
@with_model
@lexicon_option
@click.option("-o", "--output", type=Written(["pronouncer"]), required=True, help="The .hdm file to write.")
def command(lexicon: Path | None, output: Path) -> None:
    """Learn to guess pronunciations and spellings, from CMUdict or your own dictionary."""
    from hierdecode.lexicon.building import source_entries
    from hierdecode.lexicon.pronouncer_training import train_pronouncer

    pronouncer = train_pronouncer(*source_entries(lexicon))
    pronouncer.save(output)
    click.echo(f"{output}: {len(pronouncer.letters):,} graphones", err=True)
