"""`hierdecode phones`"""

from pathlib import Path

import click

from hierdecode.cli.options import FILE, Failures, output_option
from hierdecode.errors import HierdecodeError
from hierdecode.files import write_text


@click.command("phones", epilog="Example: hierdecode phones speech.wav")
@click.argument("inputs", metavar="AUDIO...", nargs=-1, required=True, type=FILE)
@click.option("--acoustic", type=FILE, help="A model from `hierdecode train acoustic`.")
@output_option
def command(inputs: tuple[Path, ...], acoustic: Path | None, output: Path) -> None:
    """Print the phonemes that the acoustic model hears, with no dictionary or language model.

    AUDIO is a recording or a folder of them. For a folder or several files, each line starts with the file's stem.
    """
    from hierdecode.evidence.audio.model import AcousticModel
    from hierdecode.evidence.audio.phone_reading import read_phones
    from hierdecode.evidence.audio.sound import read_blocks
    from hierdecode.evidence.inputs import recordings_in

    model, failures = AcousticModel.load(acoustic), Failures()
    with_ids = len(inputs) > 1 or inputs[0].is_dir()
    with write_text(output) as stream:
        for source in inputs:
            paths = recordings_in(source) if source.is_dir() else [source]
            if not paths:
                failures.report(HierdecodeError("holds no recordings; name a folder of audio files", source))
            for path in paths:
                try:
                    phones = " ".join(read_phones(model, read_blocks(path)))
                    print(f"{path.stem}\t{phones}" if with_ids else phones, file=stream, flush=True)
                except HierdecodeError as error:
                    failures.report(error)
    failures.exit_if_any()
