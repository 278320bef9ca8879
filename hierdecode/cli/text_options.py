"""The options of the commands that read text for a language model."""

import click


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
