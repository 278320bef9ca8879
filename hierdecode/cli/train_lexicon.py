from pathlib import Path

import click

from hierdecode.cli.options import lexicon_option
from hierdecode.cli.paths import FILE, OUTPUT


@click.command("lexicon", epilog="Example: hierdecode train lexicon manuals.txt -o manuals-lexicon.hdm")
@click.argument("texts", metavar="[TEXT]...", nargs=-1, type=FILE)
@lexicon_option
@click.option("--variant-counts", type=FILE, help="How often each variant was said: word, phones and count a line.")
@click.option("-o", "--output", type=OUTPUT, required=True, help="The .hdm file to write.")
def command(texts: tuple[Path, ...], lexicon: Path | None, variant_counts: Path | None, output: Path) -> None:
    """Compile CMUdict or your own dictionary, adding the widespread words of TEXT that it lacks."""
    from hierdecode.lexicon.building import build_lexicon, read_variant_counts, source_entries
    from hierdecode.lexicon.coverage import count_passages

    counts = read_variant_counts(variant_counts) if variant_counts else {}
    built = build_lexicon(source_entries(lexicon), count_passages(texts), counts)
    built.save(output)
    click.echo(f"{output}: {len(built.words):,} words, {len(built.costs):,} pronunciations", err=True)
