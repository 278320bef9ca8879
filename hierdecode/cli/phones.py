"""`hierdecode phones`"""

from pathlib import Path
from typing import Any

import click

from hierdecode.batch.file_kinds import PHONEMES, SENTENCES
from hierdecode.batch.output import open_output
from hierdecode.cli.options import acoustic_option, output_option
from hierdecode.cli.paths import FILE
from hierdecode.cli.reporting import report_error
from hierdecode.io.failures import good_items


@click.command("phones", epilog="Example: hierdecode phones speech.wav")
@click.argument("inputs", metavar="AUDIO...", nargs=-1, required=True, type=FILE)
@acoustic_option
@output_option(SENTENCES | {PHONEMES})
def command(inputs: tuple[Path, ...], acoustic: str | None, output: Path) -> None:
    """Print the phonemes that the acoustic model hears, with no dictionary or language model.

    AUDIO is a recording or a folder of them. For a folder or several files, each line starts with the file's stem.
    A Hugging Face model prints its own labels, which may be letters or word pieces.
    """
    from hierdecode.batch.mapping import try_each
    from hierdecode.evidence.audio.phone_reading import read_phones
    from hierdecode.evidence.audio.scorer import SpeechScorer
    from hierdecode.evidence.audio.sound import read_blocks
    from hierdecode.evidence.dispatch import Scorers, choose_acoustic
    from hierdecode.evidence.inputs import Item, read_inputs

    chosen: Any = choose_acoustic(acoustic)
    own = None if hasattr(chosen, "greedy_labels") else Scorers(acoustic=chosen).speech

    def line(item: Item) -> str:
        if isinstance(own, SpeechScorer):
            heard = read_phones(own.model, read_blocks(item.value) if isinstance(item.value, Path) else [item.value])
        else:
            heard = chosen.greedy_labels(item.value)
        phones = " ".join(heard)
        return f"{item.id}\t{phones}\n" if item.id else f"{phones}\n"

    with open_output(output, "text", True, report_error) as results:
        for text in good_items(try_each(line, read_inputs(inputs, audio_only=True)), results.skip):
            results.write("", text)
