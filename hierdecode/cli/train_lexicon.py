from pathlib import Path

import click

from hierdecode.cli.model_option import with_model
from hierdecode.cli.options import lexicon_option
from hierdecode.cli.paths import FILE, Written


@click.command("lexicon", epilog="Example: hierdecode train lexicon manuals.txt -o manuals-lexicon.hdm")
@click.argument("texts", metavar="[TEXT]...", nargs=-1, type=FILE)
@with_model
@lexicon_option
@click.option("--override", type=FILE, help="A dictionary of more words, which replace any entries for the same words.")
@click.option("--variant-counts", type=FILE, help="How often each variant was said: word, phones and count a line.")
@click.option("--pronouncer", type=FILE, help="A model from `hierdecode train pronouncer`, to guess the added words.")
@click.option("--english", is_flag=True, help="Store an IPA dictionary in CMUdict's phones, for English evidence.")
@click.option("-o", "--output", type=Written(["lexicon"]), required=True, help="The .hdm file to write.")
def command(
    texts: tuple[Path, ...],
    lexicon: Path | None,
    override: Path | None,
    variant_counts: Path | None,
    pronouncer: Path | None,
    english: bool,
    output: Path,
) -> None:
    """Compile CMUdict or your own dictionary, adding the widespread words of TEXT that it lacks."""
    from hierdecode.lexicon.building import build_lexicon, overridden, read_variant_counts, source_entries
    from hierdecode.lexicon.coverage import count_passages
    from hierdecode.lexicon.pronouncer import Pronouncer
    from hierdecode.phones.phone_set import CMUDICT

    entries, phone_set = source_entries(lexicon, english)
    entries = overridden(entries, override, phone_set) if override else entries
    counts = read_variant_counts(variant_counts, phone_set) if variant_counts else {}
    built = build_lexicon(
        entries,
        count_passages(texts, None if phone_set == CMUDICT else "und"),
        counts,
        phone_set,
        Pronouncer.load(pronouncer) if pronouncer else None,
    )
    built.save(output)
    click.echo(f"{output}: {len(built.words):,} words, {len(built.costs):,} pronunciations", err=True)
