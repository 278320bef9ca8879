"""The option of the commands that read text for a language model."""

import click

verbatim_option = click.option(
    "--verbatim",
    is_flag=True,
    help="Take each line as a sentence and its words as they stand, in lower case; do not normalise.",
)
