"""`hierdecode phones`"""

from pathlib import Path

import click

from hierdecode.batch.output import open_output
from hierdecode.cli.options import acoustic_option, output_option
from hierdecode.cli.paths import RECORDINGS
from hierdecode.cli.reporting import report_error
from hierdecode.io.failures import good_items


@click.command("phones", epilog="Example: hierdecode phones speech.wav")
@click.argument("inputs", metavar="AUDIO...", nargs=-1, required=True, type=RECORDINGS)
@acoustic_option
@output_option
def command(inputs: tuple[Path, ...], acoustic: Path | None, output: Path) -> None:
    """Print the phonemes that the acoustic model hears, with no dictionary or language model.

    AUDIO is a recording or a folder of them. For a folder or several files, each line starts with the file's stem.
    """
    from hierdecode.batch.mapping import try_each
    from hierdecode.evidence.audio.model import AcousticModel
    from hierdecode.evidence.audio.phone_reading import read_phones
    from hierdecode.evidence.audio.sound import read_blocks
    from hierdecode.evidence.inputs import Item, read_inputs

    model = AcousticModel.load(acoustic)

    def line(item: Item) -> str:
        phones = " ".join(read_phones(model, read_blocks(item.value) if isinstance(item.value, Path) else [item.value]))
        return f"{item.id}\t{phones}\n" if item.id else f"{phones}\n"

    with open_output(output, "text", True, report_error) as results:
        for text in good_items(try_each(line, read_inputs(inputs, audio_only=True)), results.skip):
            results.write("", text)
