"""Options of the commands that read and rescore lattices."""

import click

from hierdecode.cli.options import Number, combined
from hierdecode.cli.paths import FILE, NAME_OR_FILE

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
