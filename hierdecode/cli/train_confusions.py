"""hierdecode train confusions"""

from pathlib import Path

import click

from hierdecode.cli.model_option import model_option
from hierdecode.cli.options import column_option, lexicon_option, models_option, notation_option
from hierdecode.cli.paths import FILE, Written
from hierdecode.cli.reporting import report_error
from hierdecode.io.errors import HierdecodeError, located
from hierdecode.io.failures import good_items


@click.command("confusions", epilog="Example: hierdecode train confusions heard.txt said.txt -o mine.hdm")
@click.argument("phonemes", type=FILE)
@click.argument("reference", type=FILE, required=False)
@click.option(
    "-o",
    "--output",
    type=Written(["confusions"]),
    default="confusions.hdm",
    show_default=True,
    help="Where to save them.",
)
@notation_option
@column_option
@model_option
@lexicon_option
@models_option
def command(
    phonemes: Path,
    reference: Path | None,
    output: Path,
    notation: str | None,
    column: str | None,
    model: Path | None,
    lexicon: Path | None,
    lm: tuple[str, ...],
) -> None:
    """Learn the errors of one phoneme recogniser, for `decode --confusions`.

    PHONEMES is its output for a few hundred utterances. REFERENCE has their right words, by id or in the same order.
    Without it, the decoder's own answers stand in for them, which teaches less.
    """
    from hierdecode.batch.items import read_files
    from hierdecode.decoder import Decoder
    from hierdecode.io.transcripts import read_transcripts, sentences_for
    from hierdecode.training.confusions import learn_confusions

    decoder = Decoder(lm or None, lexicon, model=model, notation=notation)
    lines = list(read_files(decoder.pipeline.scorers, [phonemes], column))
    heard, said = list(good_items(lines, report_error)), None
    if reference:
        ids = [None if isinstance(line, HierdecodeError) else line.id for line in lines]
        pairs = zip(lines, sentences_for(ids, read_transcripts(reference, set(filter(None, ids)))), strict=True)
        matched = [(line, text) for line, text in pairs if text is not None and not isinstance(line, HierdecodeError)]
        if not matched:
            problem = f"its sentences match none of the {len(lines)} utterances"
            raise HierdecodeError(f"{problem}; use the same ids, or as many lines", reference)
        heard, said = [line for line, _ in matched], [text for _, text in matched]
    with located(phonemes):
        learnt = learn_confusions(heard, said, decoder)
    learnt.confusions.save(output)
    click.echo(
        f"Learnt from {learnt.used} of {len(lines)} utterances, with {learnt.error_rate:.1%} phone errors: {output}",
        err=True,
    )
