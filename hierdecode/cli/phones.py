"""`hierdecode phones`"""

import json
from pathlib import Path
from typing import Any

import click

from hierdecode.batch.file_kinds import PHONEMES, SENTENCES
from hierdecode.batch.output import open_output
from hierdecode.cli.model_option import with_model
from hierdecode.cli.options import acoustic_option, format_option, output_option
from hierdecode.cli.paths import FILE
from hierdecode.cli.reporting import report_error
from hierdecode.io.failures import good_items


@click.command("phones", epilog="Example: hierdecode phones speech.wav")
@click.argument("inputs", metavar="AUDIO...", nargs=-1, required=True, type=FILE)
@with_model
@acoustic_option
@click.option("--lexicon", type=FILE, help="Print the phones in the symbols of this dictionary.")
@format_option("text", "ctm", "json")
@output_option(SENTENCES | {PHONEMES})
def command(
    inputs: tuple[Path, ...], acoustic: str | None, lexicon: Path | None, output_format: str, output: Path
) -> None:
    """Print the phonemes that the acoustic model hears, with no dictionary or language model.

    AUDIO is a recording or a folder of them. For a folder or several files, each line starts with the file's stem.
    A Hugging Face model prints its own labels, which may be letters or word pieces. CTM and JSON have times.
    """
    from hierdecode.alignment.symbols import OwnSymbols
    from hierdecode.batch.mapping import try_each
    from hierdecode.evidence.audio.phone_reading import timed_phones
    from hierdecode.evidence.audio.scorer import SpeechScorer
    from hierdecode.evidence.audio.sound import read_blocks
    from hierdecode.evidence.dispatch import Scorers, choose_acoustic
    from hierdecode.evidence.inputs import Item, read_inputs
    from hierdecode.export.textgrid import Interval
    from hierdecode.export.timed import ctm_lines
    from hierdecode.lexicon.lexicon import Lexicon

    chosen: Any = choose_acoustic(acoustic)
    own = None if hasattr(chosen, "greedy_labels") else Scorers(acoustic=chosen).speech
    if lexicon and not own and not click.get_current_context().params["model"]:
        raise click.UsageError("a Hugging Face model prints its own labels; leave out --lexicon")
    renamed = OwnSymbols(Lexicon.load(lexicon), own.phone_set).of_phone if lexicon and own else str

    def line(item: Item) -> str:
        if isinstance(own, SpeechScorer):
            heard = timed_phones(own.model, read_blocks(item.value) if isinstance(item.value, Path) else [item.value])
        else:
            heard = chosen.greedy_labels(item.value)
        phones = [Interval(start, end, renamed(phone)) for start, end, phone in heard]
        if output_format == "ctm":
            return ctm_lines(item.name(), phones)
        if output_format == "json":
            return json.dumps({"id": item.id, "phones": [each._asdict() for each in phones]}, ensure_ascii=False) + "\n"
        text = " ".join(phone.text for phone in phones)
        return f"{item.id}\t{text}\n" if item.id else f"{text}\n"

    with open_output(output, "text", True, report_error) as results:
        for text in good_items(try_each(line, read_inputs(inputs, audio_only=True)), results.skip):
            results.write("", text)
