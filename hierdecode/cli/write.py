"""`hierdecode write`"""

from pathlib import Path

import click

from hierdecode.batch.file_kinds import SENTENCES, SUBTITLES
from hierdecode.batch.output import SUBTITLE_FORMATS
from hierdecode.cli.model_option import with_model
from hierdecode.cli.options import output_option
from hierdecode.cli.paths import FILE, NAME_OR_FILE
from hierdecode.io.errors import HierdecodeError
from hierdecode.io.files import format_suffix, write_text


@click.command("write", epilog="Example: echo 'meet sarah in boston at three thirty' | hierdecode write -")
@click.argument("file", type=FILE)
@with_model
@click.option("--lm", type=FILE, help="A model from `hierdecode train lm`, for your names and your language.")
@click.option("--language", metavar="CODE", help="The text's language, such as de, if there is no --lm (default: en).")
@click.option(
    "--spelling",
    type=NAME_OR_FILE,
    multiple=True,
    metavar="TEXT|FILE",
    help="A word or phrase to write as you type it here, or a file of them.",
)
@output_option(SENTENCES | {SUBTITLES})
def command(file: Path, lm: Path | None, language: str | None, spelling: tuple[str, ...], output: Path) -> None:
    """Give capitals, punctuation and digits to the words of any recogniser.

    FILE has a line of words for each utterance, with or without ids, or is SRT, WebVTT, ASS or SSA. Subtitles keep
    their times, and their sentences may run across cues. `-` is standard input.
    """
    from hierdecode.alignment.subtitle_files import Subtitles
    from hierdecode.decoding.boosts import word_or_file
    from hierdecode.written import written_form

    text = written_form(file, lm=lm, language=language, spellings=map(word_or_file, spelling))
    subtitles = Subtitles.parse(text)
    if (wanted := format_suffix(output)[1:]) in SUBTITLE_FORMATS:
        if not subtitles:
            raise HierdecodeError("plain words have no times to make subtitles of; name a text file", output)
        if wanted != subtitles.format:
            text = subtitles.retimed([(cue.start, cue.end) for cue in subtitles.cues], wanted)
    with write_text(output, verbatim=subtitles is not None) as stream:
        stream.write(text)
