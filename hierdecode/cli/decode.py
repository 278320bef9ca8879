"""hierdecode decode"""

import os
import sys
from pathlib import Path
from typing import Any

import click

from hierdecode.cli import options
from hierdecode.cli.decoder_options import build_decoder, decoder_options
from hierdecode.cli.output import DOCUMENT_SUFFIXES
from hierdecode.cli.paths import BOOST, LATTICE_OUTPUT, MODEL, RECORDINGS, files_read
from hierdecode.io.errors import HierdecodeError
from hierdecode.io.files import STANDARD_STREAM

_FREE_TO_CHANGE = ("jobs", "scheduler", "resume", "stats", "output")  # between a run and its resumption
_EXCLUSIONS = {
    "raw": ("lattices", "report", "jobs", "scheduler", "resume", "stats"),
    "resume": ("report",),
    "scheduler": ("jobs",),
}


@click.command("decode", epilog="Example: hierdecode decode phonemes.txt --nbest 3")
@click.argument("inputs", metavar="INPUT...", nargs=-1, required=True, type=RECORDINGS)
@options.output_option
@options.format_option("text", "json", "ctm", *DOCUMENT_SUFFIXES)
@options.nbest_option
@options.column_option
@click.option("--raw", type=int, metavar="RATE", help="Follow a stream of 16-bit mono samples at this rate.")
@decoder_options
@click.option(
    "--boost", type=BOOST, multiple=True, metavar="WORD[:WEIGHT]|FILE", help="Favour a word or a phrase (weight: 5)."
)
@click.option("--rescore", type=MODEL, metavar="NAME|FILE|hf:MODEL", help="Add a second pass with this language model.")
@click.option("--lattices", type=LATTICE_OUTPUT, metavar="DIR", help="Keep each utterance's lattice in this folder.")
@options.report_option
@options.reference_option
@options.jobs_option
@click.option("--scheduler", metavar="ADDRESS", help="Decode on the Dask cluster at this address.")
@click.option("--resume", is_flag=True, help="Continue an interrupted run that wrote to the same -o FILE.")
@click.option("--stats", is_flag=True, help="Print search statistics to standard error.")
def command(
    inputs: tuple[Path, ...],
    output: Path,
    output_format: str,
    nbest: int | None,
    column: str | None,
    raw: int | None,
    boost: tuple[str, ...],
    rescore: str | None,
    lattices: Path | None,
    report: Path | None,
    reference: Path | None,
    jobs: int | None,
    scheduler: str | None,
    resume: bool,
    stats: bool,
    **choices: Any,
) -> None:
    """Print the likeliest sentence for each utterance.

    INPUT is a file of phonemes (- for standard input), CTC posteriors (.npy, .npz), audio, or a folder of audio.
    """
    from hierdecode.cli.decode_task import DecodeTask
    from hierdecode.decoding.boosts import read_boosts, word_or_file

    given = click.get_current_context().params
    _check_combination(given)
    rescorer = interpolation = None
    if rescore:
        from hierdecode.lattice.config import read_config
        from hierdecode.lattice.rescorers import load_rescorer

        rescorer, interpolation = load_rescorer(rescore), read_config(choices["config"]).interpolation
    on_screen = output == STANDARD_STREAM and sys.stdout.isatty()
    task = DecodeTask(
        build_decoder(**choices),
        read_boosts(map(word_or_file, boost)),
        *(output_format, nbest, rescorer, interpolation),
        keeps_lattices=bool(lattices),
        reports=bool(report),
        mark_guesses=on_screen and not os.environ.get("NO_COLOR"),
    )
    if raw is not None:
        from hierdecode.cli.microphone import follow

        follow(task, inputs[0], raw, output)
        return
    from hierdecode.cli.decode_batch import Batch

    batch = Batch(task, lattices, report, reference)
    job = _identity(click.get_current_context()) if output != STANDARD_STREAM else None
    batch.run(task.decoder.read(inputs, column), output, job, resume, jobs or 1, scheduler, on_screen)
    if stats:
        click.echo(batch.summary(), err=True)


def _check_combination(given: dict[str, Any]) -> None:
    for option, others in _EXCLUSIONS.items():
        for other in others:
            if given[option] is not None and given[option] is not False and given[other]:
                raise HierdecodeError(f"--{option} does not go with --{other}; leave out one of them")
    timed = given["output_format"] not in ("text", "json")
    if given["nbest"] and timed:
        raise HierdecodeError("--nbest is written as text or json; leave out --format or --nbest")
    if given["raw"] is not None and (len(given["inputs"]) > 1 or given["output_format"] in DOCUMENT_SUFFIXES):
        raise HierdecodeError("--raw follows one input, as text, json or ctm; for other formats record to a file")
    if given["reference"] and not given["report"]:
        raise HierdecodeError("--reference marks errors in a report; add --report FILE.html, or use `hierdecode wer`")
    if given["resume"] and STANDARD_STREAM in given["inputs"]:
        raise HierdecodeError("--resume cannot tell whether standard input is the same as before; name a file")


def _identity(context: click.Context) -> list[Any]:
    """The options, and the size and date of each file that they name."""
    fixed = {name: value for name, value in sorted(context.params.items()) if name not in _FREE_TO_CHANGE}
    files = sorted(filter(Path.is_file, files_read(context)))
    return [fixed, [(file, file.stat().st_size, file.stat().st_mtime_ns) for file in files]]
