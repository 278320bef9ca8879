"""hierdecode train confusions"""

from pathlib import Path

import click

from hierdecode.cli.options import FILE, Failures, column_option, lexicon_option, notation_option
from hierdecode.cli.overwriting import refuse_overwriting
from hierdecode.errors import HierdecodeError, located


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
    from hierdecode.decoding.decoder import Decoder
    from hierdecode.phones.phoneme_files import read_phoneme_file
    from hierdecode.training.confusions import learn_confusions
    from hierdecode.transcripts import read_transcripts

    refuse_overwriting(output, phonemes, reference, lexicon)
    failures, heard = Failures(), []
    for number, line in enumerate(read_phoneme_file(phonemes, notation, column), 1):
        if isinstance(line, HierdecodeError):
            failures.report(line)
        else:
            heard.append((line.id, number, line.phonemes))
    sentences = read_transcripts(reference, {name for name, _, _ in heard if name})
    if not any(name in sentences for name, _, _ in heard):
        if len(sentences) != len(heard) + failures.count:
            problem = f"has {len(sentences)} sentences for {len(heard)} utterances, and none of their ids"
            raise HierdecodeError(f"{problem}; start each line of both files with an id and a tab", reference)
        in_order = list(sentences)
        heard = [(in_order[number - 1], number, said) for _, number, said in heard]
    pairs = [(said, sentences[name]) for name, _, said in heard if name is not None and name in sentences]
    with located(phonemes):
        learnt = learn_confusions(pairs, Decoder(lexicon=lexicon).models)
    learnt.confusions.save(output)
    click.echo(
        f"Learnt from {learnt.used} of {len(heard)} utterances, with {learnt.error_rate:.1%} phone errors: {output}",
        err=True,
    )
    failures.exit_if_any()
