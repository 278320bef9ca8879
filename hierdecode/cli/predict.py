"""`hierdecode predict`."""

import json
from pathlib import Path

import click

from hierdecode.cli.options import format_option, lm_option, output_option
from hierdecode.io.errors import HierdecodeError
from hierdecode.io.files import write_text


@click.command("predict", epilog='Example: hierdecode predict "I want the"')
@click.argument("text", default="")
@lm_option
@click.option(
    "--count", type=click.IntRange(1, 10**12), default=10, metavar="N", help="How many results (default: 10)."
)
@click.option(
    "--complete/--next",
    default=None,
    help="Complete the last word of TEXT, or predict the one after it (default: complete it if it seems half-typed).",
)
@format_option("text", "json")
@output_option
def command(text: str, lm: str, count: int, complete: bool | None, output_format: str, output: Path) -> None:
    """List the likeliest next words, or complete a half-typed one.

    Each comes with its probability and the n-gram that it came from.
    """
    from hierdecode.language.ngram.model import LanguageModel
    from hierdecode.markov.prediction import Predictor

    predictor = Predictor(LanguageModel.load(lm))
    if complete is None:
        complete = predictor.seems_half_typed(text)
    predictions = (predictor.complete if complete else predictor.predict)(text, count)
    if not predictions:
        raise HierdecodeError("the model has no word that begins so; use --next for the word after it")
    with write_text(output) as stream:
        if output_format == "json":
            stream.write(json.dumps([prediction._asdict() for prediction in predictions], ensure_ascii=False) + "\n")
        else:
            stream.writelines(f"{word}\t{probability:.3g}\t{order}-gram\n" for word, probability, order in predictions)
