"""`hierdecode predict`."""

import json
import re
from pathlib import Path

import click

from hierdecode.batch.file_kinds import PHONEMES, SENTENCES
from hierdecode.cli.model_option import with_model
from hierdecode.cli.options import context_of, context_option, format_option, output_option
from hierdecode.cli.paths import NAME_OR_FILE
from hierdecode.io.errors import HierdecodeError
from hierdecode.io.files import format_suffix, write_text


@click.command("predict", epilog='Example: hierdecode predict "I want the"')
@click.argument("text", default="")
@click.option(
    "--lm",
    type=NAME_OR_FILE,
    multiple=True,
    metavar="NAME|FILE[:WEIGHT]",
    help="A language model (default: trigram); repeat it to mix several. Or a saved chain, or a transition matrix.",
)
@with_model
@context_option
@click.option(
    "--count", type=click.IntRange(1, 10**12), default=10, metavar="N", help="How many results (default: 10)."
)
@click.option(
    "--complete/--next",
    default=None,
    help="Complete the last word of TEXT, or predict the one after it (default: complete it if it seems half-typed).",
)
@format_option("text", "json")
@output_option(SENTENCES | {PHONEMES})
def command(
    text: str,
    lm: tuple[str, ...],
    context: tuple[str, ...],
    count: int,
    complete: bool | None,
    output_format: str,
    output: Path,
) -> None:
    """List the likeliest next words, or complete a half-typed one.

    Each comes with its probability and the n-gram that it came from.
    """
    from hierdecode.language.ngram.loading import load_mixture
    from hierdecode.markov.chain import MarkovChain
    from hierdecode.markov.prediction import ChainPredictor, Predictor

    if re.fullmatch(r"\S{1,200}\.\w+", text) and _is_chain(Path(text)):
        raise HierdecodeError(f"this is a chain, not text to go on from; give it as --lm {text}", text)
    if any(_is_chain(Path(name)) for name in lm):
        if len(lm) > 1 or context:
            raise HierdecodeError("a chain takes no context and cannot be mixed; give it alone")
        chain = ChainPredictor(MarkovChain.from_files(lm[0]))
        complete = chain.seems_half_typed(text) if complete is None else complete
        predictions = (chain.complete if complete else chain.predict)(text, count)
    else:
        predictor, earlier = Predictor(load_mixture(lm or ["trigram"])), context_of(context)
        complete = predictor.seems_half_typed(text, earlier) if complete is None else complete
        predictions = (predictor.complete if complete else predictor.predict)(text, count, context=earlier)
    if not predictions:
        raise HierdecodeError("the model has no word that begins so; use --next for the word after it")
    with write_text(output) as stream:
        if output_format == "json":
            stream.write(json.dumps([prediction._asdict() for prediction in predictions], ensure_ascii=False) + "\n")
        else:
            stream.writelines(f"{word}\t{probability:.3g}\t{order}-gram\n" for word, probability, order in predictions)


def _is_chain(path: Path) -> bool:
    from hierdecode.io.storage import stored_kind
    from hierdecode.markov.ngram_table import FORMAT
    from hierdecode.markov.table_reading import SUFFIXES

    return path.is_file() and (format_suffix(path) in SUFFIXES or stored_kind(path) == FORMAT.kind)
