"""`hierdecode generate`."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import click

from hierdecode.batch.file_kinds import PHONEMES, SENTENCES
from hierdecode.cli.model_option import model_option
from hierdecode.cli.options import Number, chain_options, output_option
from hierdecode.cli.paths import FILE
from hierdecode.io.errors import HierdecodeError
from hierdecode.io.files import format_suffix, write_text


@click.command("generate", epilog="Example: hierdecode generate story.txt --order 2 --count 5 --novel")
@click.argument("corpus", nargs=-1, type=FILE)
@model_option
@chain_options
@click.option("--count", type=click.IntRange(1, 10**12), default=1, metavar="N", help="How many results (default: 1).")
@click.option("--seed", type=int, metavar="S", help="The same seed gives the same results.")
@click.option(
    "--strategy",
    type=click.Choice(["weighted", "greedy", "uniform"], case_sensitive=False),
    default="weighted",
    help="Pick each symbol by its probability (default), take the likeliest, or pick any that can follow.",
)
@click.option("--prompt", metavar="TEXT", help="Begin every result with this.")
@click.option("--temperature", type=Number(0, 1e4), default=1.0, help="Below 1 favours the likely; above 1, the rare.")
@click.option("--min-length", type=click.IntRange(min=0), default=1, metavar="N", help="In units, with the prompt.")
@click.option("--max-length", type=click.IntRange(min=1), metavar="N", help="In units, with the prompt.")
@click.option("--novel", is_flag=True, help="Refuse copies from the corpus.")
@output_option(SENTENCES | {PHONEMES})
def command(
    corpus: tuple[Path, ...], unit: str | None, order: int | None, split: str, count: int, output: Path, **options: Any
) -> None:
    """Generate text or invent words with a Markov chain, one result a line.

    CORPUS is prose, one item a line, a transition matrix (CSV or JSON), a saved chain or a language model. With none,
    words come from the shipped language model, and characters or phonemes from the lexicon.
    """
    from hierdecode.markov.chain import MarkovChain
    from hierdecode.markov.english import spelt
    from hierdecode.markov.generation import Sampling, samples
    from hierdecode.markov.units import Phones

    if model := options.pop("model"):
        corpus = corpus or (model,)
    sampling = Sampling(**options)
    if _names_language_model(corpus, unit):
        results = _sentences(corpus, unit, order, sampling)
    else:
        chain = (
            MarkovChain.from_files(corpus, unit, order, split) if corpus else MarkovChain.from_lexicon(str(unit), order)
        )
        results = samples(chain.sampler, sampling)
        if isinstance(chain.unit, Phones):
            results = spelt(results, sampling.novel and not corpus)
        elif chain.unit is None:
            results = (" ".join(map(str, symbols)) for symbols in results)
    with write_text(output) as stream:
        stream.writelines(f"{result}\n" for result in islice(results, count))


def _names_language_model(corpus: tuple[Path, ...], unit: str | None) -> bool:
    from hierdecode.io.storage import BUNDLE, stored_kind
    from hierdecode.language.ngram.model import ARPA_SUFFIXES, FORMAT

    if not corpus:
        return unit in (None, "word")
    kinds = (FORMAT.kind, BUNDLE.kind)
    return len(corpus) == 1 and (format_suffix(corpus[0]) in ARPA_SUFFIXES or stored_kind(corpus[0]) in kinds)


def _sentences(corpus: tuple[Path, ...], unit: str | None, order: int | None, sampling: Any) -> Iterator[str]:
    from hierdecode.language.ngram.model import LanguageModel
    from hierdecode.markov.generation import samples
    from hierdecode.markov.samplers import LanguageSampler

    model = LanguageModel.load(corpus[0] if corpus else "bigram" if order == 1 else "trigram")
    if unit not in (None, "word") or order not in (None, model.order - 1):
        problem = f"this language model has {model.order - 1} words of context"
        raise HierdecodeError(f"{problem}; for another order or unit, name a corpus of text")
    return samples(LanguageSampler(model), sampling)
