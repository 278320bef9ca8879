"""Options that several commands share, so that each means the same everywhere."""

import math
import os
from collections.abc import Callable, Collection
from typing import Any

import click

from hierdecode.batch.file_kinds import REPORT
from hierdecode.cli.paths import FILE, NAME_OR_FILE, Written
from hierdecode.io.files import STANDARD_STREAM, format_suffix

Decorator = Callable[[Any], Any]


class Number(click.FloatRange):
    """A float in a range; click's own lets NaN through."""

    name = "number"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        number = super().convert(value, param, ctx)
        if math.isnan(number):
            self.fail("nan is not a number", param, ctx)
        return number

    def _describe_range(self) -> str:
        return f"{self.min:g} to {self.max:g}"


FINITE = Number(-1e4, 1e4)


def combined(*options: Decorator) -> Decorator:
    def decorate(function: Any) -> Any:
        for option in reversed(options):
            function = option(function)
        return function

    return decorate


def format_option(*choices: str) -> Decorator:
    """The default is what the name of the output file says, or else the first choice."""

    def chosen(context: click.Context, parameter: click.Parameter, value: str | None) -> str:
        suffix = format_suffix(context.params.get("output") or STANDARD_STREAM)[1:]
        return value or (suffix if suffix in choices else choices[0])

    choice = click.Choice(choices, case_sensitive=False)
    return click.option("--format", "output_format", type=choice, callback=chosen, help="What to write.")


def output_option(kinds: Collection[str]) -> Decorator:
    """`kinds` are what the command can write, and so may replace."""
    help_text = "Write here, not to standard output."
    return click.option("-o", "--output", type=Written(kinds), default="-", is_eager=True, help=help_text)


overwrite_option = click.option("--overwrite", is_flag=True, help="Replace what an output folder holds already.")
lm_option = click.option(
    "--lm",
    type=NAME_OR_FILE,
    default="trigram",
    metavar="NAME|FILE",
    help="Language model: trigram (default), bigram, or a file.",
)
weight_options = combined(
    click.option("--lm-weight", type=Number(0, 1e4), help="Weight of the language model against the evidence."),
    click.option("--word-penalty", type=FINITE, help="Taken off the score for each word, in natural-log units."),
)
config_option = click.option("--config", type=FILE, help="Weights saved by `hierdecode tune`.")
nbest_option = click.option("--nbest", type=click.IntRange(1, 100_000), metavar="N", help="List the N best sentences.")
reference_option = click.option("--reference", type=FILE, help="The right words: an id and a sentence a line.")
report_option = click.option(
    "--report", type=Written([REPORT]), metavar="FILE.html", help="Write a page that explains the answer."
)
acoustic_option = click.option(
    "--acoustic",
    type=NAME_OR_FILE,
    metavar="NAME|FILE|hf:MODEL",
    help="For audio: neural, gaussian, a model from `hierdecode train acoustic`, or a CTC model of Hugging Face.",
)
models_option = click.option(
    "--lm",
    type=NAME_OR_FILE,
    multiple=True,
    metavar="NAME|FILE[:WEIGHT]",
    help="Language model: trigram (default), bigram, or a file. Give several to mix them.",
)
lexicon_option = click.option("--lexicon", type=FILE, help="A pronunciation dictionary to use in place of CMUdict.")
jobs_option = click.option("-j", "--jobs", type=click.IntRange(1, 1024), metavar="N", help="Work on N cores.")
notation_option = click.option(
    "--notation",
    type=click.Choice(["arpabet", "ipa", "timit", "espeak", "x-sampa", "letters"], case_sensitive=False),
    help="How phonemes are written, or that labels are letters (default: detected).",
)
column_option = click.option("--column", metavar="NAME", help="The column to read from a CSV or TSV file.")


boost_option = click.option(
    "--boost",
    type=NAME_OR_FILE,
    multiple=True,
    metavar="WORD[:WEIGHT]|FILE",
    help="Favour a word or a phrase (weight: 5).",
)
rescore_option = click.option(
    "--rescore", type=NAME_OR_FILE, metavar="NAME|FILE|hf:MODEL", help="Add a second pass with this language model."
)
context_option = click.option(
    "--context",
    type=NAME_OR_FILE,
    multiple=True,
    metavar="TEXT|FILE",
    help="What was said or written before, the latest last.",
)


def context_of(arguments: tuple[str, ...]) -> tuple[str, ...]:
    """An argument with a space in it is text, unless a file has that name."""
    from hierdecode.decoding.boosts import word_or_file
    from hierdecode.language.cache import read_context

    given = (each if " " in each and not os.path.isfile(each) else word_or_file(each) for each in arguments)  # noqa: PTH113
    return tuple(sentence for each in given for sentence in read_context(each))


def _language(context: click.Context, parameter: click.Parameter, value: str | None) -> str | None:
    from hierdecode.text.normalise import language_code

    return None if value is None else language_code(value)


language_option = click.option(
    "--language",
    callback=_language,
    metavar="CODE",
    help="The text's language, such as de or pt-BR. Numbers and abbreviations are read as English by default.",
)
verbatim_option = click.option(
    "--verbatim",
    is_flag=True,
    help="Take each line as a sentence and its words as they stand, in lower case; do not normalise.",
)


words_option = click.option("--words", type=FILE, help="Kaldi's words.txt, for lattices with integer labels.")
kaldi_options = combined(
    words_option,
    click.option(
        "--frame-seconds", type=Number(1e-6, 10), help="Kaldi's frame shift, such as 0.01; else times are in frames."
    ),
)
rescoring_options = combined(
    click.option(
        "--old-lm",
        type=NAME_OR_FILE,
        metavar="NAME|FILE",
        help="Take only this model out of the old scores, as for Kaldi's.",
    ),
    click.option(
        "--sentences",
        type=click.IntRange(1, 100_000),
        metavar="N",
        help="Have a neural model score each lattice's N best sentences, in place of searching it.",
    ),
)


split_option = click.option(
    "--split",
    type=click.Choice(["auto", "sentences", "lines"], case_sensitive=False),
    default="auto",
    help="Cut text into sentences that run across lines, or into whole lines (default: as the text suggests).",
)
chain_options = combined(
    click.option(
        "--unit",
        type=click.Choice(["word", "char", "phoneme"], case_sensitive=False),
        help="The chain's symbols (default: word).",
    ),
    click.option(
        "--order",
        type=click.IntRange(min=0),
        metavar="K",
        help="Symbols of context, so n-grams with n = K + 1 (default: 1 word, 3 characters or 2 phonemes).",
    ),
    split_option,
)
