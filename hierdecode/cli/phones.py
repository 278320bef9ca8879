"""`hierdecode phones`"""

from pathlib import Path

import click

from hierdecode.cli.options import FILE, Failures, acoustic_option, output_option
from hierdecode.cli.output import open_output
from hierdecode.cli.overwriting import refuse_overwriting
from hierdecode.io.errors import HierdecodeError


@click.command("phones", epilog="Example: hierdecode phones speech.wav")
@click.argument("inputs", metavar="AUDIO...", nargs=-1, required=True, type=FILE)
@acoustic_option
@output_option
def command(inputs: tuple[Path, ...], acoustic: Path | None, output: Path) -> None:
    """Print the phonemes that the acoustic model hears, with no dictionary or language model.

    AUDIO is a recording or a folder of them. For a folder or several files, each line starts with the file's stem.
    """
    from hierdecode.evidence.audio.model import AcousticModel
    from hierdecode.evidence.audio.phone_reading import read_phones
    from hierdecode.evidence.audio.sound import read_blocks
    from hierdecode.evidence.inputs import read_inputs

    refuse_overwriting(output, *inputs, acoustic)
    model, failures = AcousticModel.load(acoustic), Failures()
    with open_output(output, "text", several=True) as results:
        for item in read_inputs(inputs, audio_only=True):
            try:
                if isinstance(item, HierdecodeError):
                    raise item
                phones = " ".join(read_phones(model, read_blocks(item.value)))
                results.write(item.source, f"{item.id}\t{phones}\n" if item.id else f"{phones}\n")
            except HierdecodeError as error:
                failures.report(error)
                results.skip(error)
    failures.exit_if_any()
