from pathlib import Path
from typing import TYPE_CHECKING

import click

from hierdecode.batch.file_kinds import ARPA
from hierdecode.cli.options import Number, language_option, output_option, verbatim_option
from hierdecode.cli.paths import NAME_OR_FILE
from hierdecode.io.errors import HierdecodeError
from hierdecode.io.files import STANDARD_STREAM, format_suffix, source_name
from hierdecode.language.written.sample import DEFAULT_WORDS, LineSample

if TYPE_CHECKING:
    from hierdecode.language.ngram.corpus import Corpus
    from hierdecode.language.ngram.recipe import Recipe


def _order(context: click.Context, parameter: click.Parameter, value: str) -> int | None:
    from hierdecode.language.automaton import MAX_ORDER

    if value.lower() == "auto":
        return None
    if value not in map(str, range(1, MAX_ORDER + 1)):
        raise click.BadParameter(f"give a number from 1 to {MAX_ORDER}, or auto")
    return int(value)


@click.command(epilog="Example: hierdecode train lm books.txt notes.txt:0.3 --order auto -o mine.hdm")
@click.argument("texts", nargs=-1, required=True, type=NAME_OR_FILE, metavar="TEXT[:WEIGHT]...")
@click.option(
    "--order", default="3", callback=_order, metavar="N|auto", help="3 is a trigram (default); auto tries 1 to 6."
)
@click.option("--max-size", type=Number(0.001, 1e5), metavar="MB", help="Prune until the .hdm file fits this size.")
@click.option("--min-count", type=click.IntRange(1, 10**9), default=1, metavar="N", help="Rarer words become <unk>.")
@click.option(
    "--written-words",
    type=click.IntRange(0),
    metavar="N",
    help=f"Learn capitals and punctuation from up to N words (default: {DEFAULT_WORDS:,}; 0 with --max-size).",
)
@language_option
@verbatim_option
@output_option(["language model", ARPA])
def command(
    texts: tuple[str, ...],
    order: int | None,
    max_size: float | None,
    min_count: int,
    written_words: int | None,
    language: str | None,
    verbatim: bool,
    output: Path,
) -> None:
    """Train an n-gram language model on text with a sentence or a paragraph a line.

    A file with a weight gets that share of the model, whatever its length; the others are pooled and get the rest.
    The model is written as ARPA if the output's name ends in .arpa, .lm or .arpa.gz, or is left out.
    """
    from hierdecode.language.ngram.model import ARPA_SUFFIXES
    from hierdecode.language.ngram.recipe import Recipe
    from hierdecode.language.written.training import train_written

    has_no_room = output == STANDARD_STREAM or format_suffix(output) in ARPA_SUFFIXES
    if written_words and (has_no_room or verbatim):
        raise HierdecodeError("the written form needs prose and a .hdm file; use -o FILE.hdm, without --verbatim")
    sample = LineSample(written_words if written_words is not None else 0 if has_no_room or max_size else DEFAULT_WORDS)
    max_bytes = round(max_size * 1e6) if max_size else None
    groups = _read_groups(texts, verbatim, language, sample)
    recipe = Recipe(groups, min_count, max_bytes, language, train_written(sample.lines, language))
    model = recipe.train(order or _choose_order(recipe, to_stderr=output == STANDARD_STREAM))
    model.save(output)
    counts = ", ".join(f"{count:,} {n}-grams" for n, count in enumerate(model.ngram_counts, 1))
    click.echo(f"Trained a model with {counts}.", err=True)


def _read_groups(
    texts: tuple[str, ...], verbatim: bool, language: str | None, sample: LineSample
) -> list[tuple["Corpus", float]]:
    from hierdecode.language.ngram.corpus import Corpus
    from hierdecode.language.ngram.loading import filled_weights, split_weight

    weighted = [(Path(name), weight) for name, weight in map(split_weight, texts)]
    groups = [([path], weight) for path, weight in weighted if weight]
    pooled = [path for path, weight in weighted if weight is None]
    shares = filled_weights([*(weight for _, weight in groups), *([None] if pooled else [])])
    corpora = []
    for paths in filter(None, [*(paths for paths, _ in groups), pooled]):
        corpora.append(Corpus.read(paths, verbatim, language, sample))
        if not corpora[-1].sentence_count:
            problem = "has no words to train on; give text with a sentence or a paragraph a line"
            raise HierdecodeError(problem, source_name(paths[0]))
    if not corpora:
        raise HierdecodeError("every text has the weight 0; give one a weight such as 0.2")
    return list(zip(corpora, shares, strict=True))


def _choose_order(recipe: "Recipe", to_stderr: bool) -> int:
    from hierdecode.language.ngram.recipe import Trial, best_order

    trials: list[Trial] = []
    for trial in recipe.try_orders():
        if not trials:
            click.echo("order      n-grams   size (MB)  train perplexity  held-out perplexity", err=to_stderr)
        trials.append(trial)
        sizes = f"{trial.order:5} {trial.ngrams:12,} {trial.size_in_bytes / 1e6:11.3f}"
        click.echo(f"{sizes} {trial.train_perplexity:17.1f} {trial.held_out_perplexity:20.1f}", err=to_stderr)
    click.echo(f"Chose order {best_order(trials)}, which has the lowest held-out perplexity.", err=to_stderr)
    return best_order(trials)
