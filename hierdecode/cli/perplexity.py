import json
from pathlib import Path

import click

from hierdecode.batch.file_kinds import TABLES
from hierdecode.cli.model_option import with_model
from hierdecode.cli.options import format_option, models_option, output_option, verbatim_option
from hierdecode.cli.paths import FILE
from hierdecode.io.errors import located
from hierdecode.io.files import source_name, write_text


@click.command(epilog="Example: hierdecode perplexity notes.txt --lm bigram")
@click.argument("texts", nargs=-1, required=True, type=FILE, metavar="TEXT...")
@with_model
@models_option
@verbatim_option
@format_option("text", "json")
@output_option(TABLES)
def command(texts: tuple[Path, ...], lm: tuple[str, ...], verbatim: bool, output_format: str, output: Path) -> None:
    """Measure how well a language model predicts text. Lower is better."""
    from hierdecode.language.ngram.loading import load_mixture

    model = load_mixture(lm)
    with located(source_name(texts[0])):
        found = model.perplexity(texts, verbatim=verbatim)
    with write_text(output) as stream:
        if output_format == "json":
            print(json.dumps(found._asdict()), file=stream)
        else:
            unknown = f"{found.unknown_words:,} unknown ({found.unknown_words / found.words:.2%})"
            print(
                f"perplexity {found.perplexity:.6g} ({found.known_perplexity:.6g} without unknown words)", file=stream
            )
            print(f"{found.sentences:,} sentences, {found.words:,} words, {unknown}", file=stream)
