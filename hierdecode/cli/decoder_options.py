"""The options that make a Decoder, shared by the commands that need one."""

import re
from typing import TYPE_CHECKING, Any

import click

from hierdecode.cli.model_option import model_option
from hierdecode.cli.options import (
    Number,
    acoustic_option,
    combined,
    config_option,
    lexicon_option,
    models_option,
    notation_option,
    weight_options,
)
from hierdecode.cli.paths import FILE, NAME_OR_FILE

if TYPE_CHECKING:
    from hierdecode.decoder import Decoder


def _column_or_label(value: str) -> int | str:
    return int(value) if re.fullmatch(r"-?\d{1,9}", value) else value


evidence_options = combined(
    model_option,
    notation_option,
    click.option(
        "--labels",
        type=NAME_OR_FILE,
        metavar="FILE[:LANGUAGE]",
        help="For posteriors: each column's label, one a line, or a vocab.json.",
    ),
    click.option(
        "--blank",
        type=_column_or_label,
        metavar="COLUMN|LABEL",
        help="For posteriors: the CTC blank (default: detected).",
    ),
    click.option("--frame-seconds", type=Number(1e-6, 10), help="For posteriors: a frame's length (default: 0.02)."),
    acoustic_option,
    click.option("--confusions", type=FILE, help="For phonemes: errors learnt by `hierdecode train confusions`."),
    click.option("--exact/--noisy", default=None, help="For phonemes: free of errors, or not (the default)."),
    lexicon_option,
    click.option(
        "--pronouncer", type=FILE, help="Guess pronunciations with a model from `hierdecode train pronouncer`."
    ),
    click.option("--add-words", type=FILE, help="New words, one a line, each with or without its phonemes."),
)
language_options = combined(models_option, weight_options, config_option)
search_options = combined(
    click.option("--grammar", type=FILE, help="A JSGF grammar or a list of phrases: only these are accepted."),
    click.option("--guess/--no-guess", default=None, help="Spell unknown words by sound (default: unless --lexicon)."),
    click.option("--beam", type=Number(1e-3, float("inf")), help="A wider beam searches more, and takes longer."),
)
decoder_options = combined(evidence_options, language_options, search_options)


def build_decoder(lm: tuple[str, ...] = (), **options: Any) -> "Decoder":
    """From the values of any of the groups above."""
    from hierdecode.decoder import Decoder

    return Decoder(lm or None, **options)
