"""hierdecode train confusions"""

from pathlib import Path

import click

from hierdecode.cli.options import FILE, Failures, column_option, lexicon_option, notation_option
from hierdecode.cli.overwriting import refuse_overwriting
from hierdecode.io.errors import HierdecodeError, located


@click.command("confusions", epilog="Example: hierdecode train confusions heard.txt said.txt -o mine.hdm")
@click.argument("phonemes", type=FILE)
@click.argument("reference", type=FILE)
@click.option("-o", "--output", type=FILE, default="confusions.hdm", show_default=True, help="Where to save them.")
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

    refuse_overwriting(output, phonemes, reference, lexicon)
    failures, lines = Failures(), list(read_phoneme_file(phonemes, notation, column))
    ids = [None if isinstance(line, HierdecodeError) else line.id for line in lines]
    pairs = []
    for line, sentence in zip(
        lines, sentences_for(ids, read_transcripts(reference, set(filter(None, ids)))), strict=True
    ):
        if isinstance(line, HierdecodeError):
            failures.report(line)
        elif sentence is not None:
            pairs.append((line.phonemes, sentence))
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
    failures.exit_if_any()
