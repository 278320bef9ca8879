"""hierdecode train confusions"""

from pathlib import Path

import click

from hierdecode.cli.options import column_option, lexicon_option, notation_option
from hierdecode.cli.paths import FILE, OUTPUT
from hierdecode.cli.reporting import report_error
from hierdecode.io.errors import HierdecodeError, located
from hierdecode.io.failures import good_items


@click.command("confusions", epilog="Example: hierdecode train confusions heard.txt said.txt -o mine.hdm")
@click.argument("phonemes", type=FILE)
@click.argument("reference", type=FILE)
@click.option("-o", "--output", type=OUTPUT, default="confusions.hdm", show_default=True, help="Where to save them.")
@notation_option
@column_option
@lexicon_option
def command(
    phonemes: Path, reference: Path, output: Path, notation: str | None, column: str | None, lexicon: Path | None
) -> None:
    """Learn the errors of one phoneme recogniser, for `decode --confusions`.

    PHONEMES is its output for a few hundred utterances. REFERENCE has their right words, by id or in the same order.
    """
    from hierdecode.decoder import Decoder
    from hierdecode.io.transcripts import read_transcripts, sentences_for
    from hierdecode.phones.phoneme_files import read_phoneme_file
    from hierdecode.training.confusions import learn_confusions

    lines = list(read_phoneme_file(phonemes, notation, column))
    ids = [None if isinstance(line, HierdecodeError) else line.id for line in lines]
    sentences = sentences_for(ids, read_transcripts(reference, set(filter(None, ids))))
    said = [sentence for line, sentence in zip(lines, sentences, strict=True) if not isinstance(line, HierdecodeError)]
    matched = zip(good_items(lines, report_error), said, strict=True)
    pairs = [(line.phonemes, sentence) for line, sentence in matched if sentence is not None]
    if not pairs:
        problem = f"its sentences match none of the {len(lines)} utterances"
        raise HierdecodeError(f"{problem}; use the same ids, or as many lines", reference)
    with located(phonemes):
        learnt = learn_confusions(pairs, Decoder(lexicon=lexicon).models)
    learnt.confusions.save(output)
    click.echo(
        f"Learnt from {learnt.used} of {len(lines)} utterances, with {learnt.error_rate:.1%} phone errors: {output}",
        err=True,
    )
