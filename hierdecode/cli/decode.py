"""hierdecode decode"""

import os
import sys
from pathlib import Path
from typing import Any

import click

from hierdecode.batch.file_kinds import RESULTS
from hierdecode.batch.output import DOCUMENT_SUFFIXES, SUBTITLE_FORMATS
from hierdecode.cli import options
from hierdecode.cli.decoder_options import build_decoder, decoder_options
from hierdecode.cli.paths import FILE, LATTICE_FOLDER
from hierdecode.cli.reporting import report_error
from hierdecode.io.errors import HierdecodeError
from hierdecode.io.files import STANDARD_STREAM

_EXCLUSIONS = {
    "raw": ("adapt", "lattices", "report", "reference", "jobs", "scheduler", "resume", "stats", "column"),
    "scheduler": ("jobs",),
}


def _pause(value: str) -> float:
    return float("inf" if value.lower() == "never" else value)


@click.command("decode", epilog="Example: hierdecode decode phonemes.txt --nbest 3")
@click.argument("inputs", metavar="INPUT...", nargs=-1, required=True, type=FILE)
@options.output_option(RESULTS)
@options.format_option("text", "json", "ctm", *DOCUMENT_SUFFIXES)
@options.nbest_option
@options.column_option
@click.option("--raw", type=int, metavar="RATE", help="Follow a stream of 16-bit mono samples at this rate.")
@click.option(
    "--pause", type=_pause, metavar="SECONDS|never", help="With --raw: the pause that ends an utterance (default: 0.7)."
)
@click.option("--partial", is_flag=True, help="With --raw and --format json: write the words in progress too.")
@decoder_options
@click.option(
    "--keywords", type=FILE, help="Print only these words and phrases, one a line. With --grammar: its wake words."
)
@click.option(
    "--threshold",
    type=options.Number(0, 1),
    help="The least confidence of a keyword or a grammar's sentence (default: 0.5).",
)
@options.context_option
@click.option("--conversation", is_flag=True, help="Add each answer to the context of the next utterance.")
@options.boost_option
@options.rescore_option
@click.option("--adapt", is_flag=True, help="For phonemes: first learn the recogniser's errors from all the input.")
@click.option(
    "--written/--no-written", default=None, help="Add capitals, punctuation and digits (default: for subtitles)."
)
@click.option("--mark-guesses", is_flag=True, help="Put * before each word that was spelt from its sound.")
@click.option("--lattices", type=LATTICE_FOLDER, metavar="DIR", help="Keep each utterance's lattice in this folder.")
@options.report_option
@options.reference_option
@options.jobs_option
@click.option("--scheduler", metavar="ADDRESS", help="Decode on the Dask cluster at this address.")
@click.option("--resume", is_flag=True, help="Continue an interrupted run that wrote to the same -o FILE.")
@options.overwrite_option
@click.option("--stats", is_flag=True, help="Print search statistics to standard error.")
def command(
    inputs: tuple[Path, ...],
    output: Path,
    output_format: str,
    nbest: int | None,
    column: str | None,
    raw: int | None,
    pause: float | None,
    partial: bool,
    context: tuple[str, ...],
    conversation: bool,
    boost: tuple[str, ...],
    adapt: bool,
    written: bool | None,
    mark_guesses: bool,
    lattices: Path | None,
    report: Path | None,
    reference: Path | None,
    jobs: int | None,
    scheduler: str | None,
    resume: bool,
    overwrite: bool,
    stats: bool,
    **choices: Any,
) -> None:
    """Print the likeliest sentence for each utterance.

    INPUT is a file of phonemes, CTC posteriors (.npy, .npz), audio or video; a folder; or - for standard input.
    """
    from hierdecode.decoding.boosts import word_or_file
    from hierdecode.export.batch import decode_to_file

    _check_combination(click.get_current_context().params)
    if written is None:
        written = output_format in SUBTITLE_FORMATS and not (choices["keywords"] and not choices["grammar"])
    decoder, boosts = build_decoder(**choices, written=written), [*map(word_or_file, boost)]
    earlier = options.context_of(context)
    underline = output == STANDARD_STREAM and sys.stdout.isatty() and not os.environ.get("NO_COLOR")
    if raw is not None:
        from hierdecode.cli.microphone import follow
        from hierdecode.export.records import GUESS_MARKS, UNDERLINE, ResultFormat

        form = ResultFormat(output_format, nbest, GUESS_MARKS if mark_guesses else UNDERLINE if underline else None)
        pausing = {} if pause is None else {"pause": pause}
        stream = decoder.stream(
            raw, context=earlier, conversation=conversation, boost=boosts, lattice=form.needs_lattice, **pausing
        )
        follow(stream, form, inputs[0], output, partial)
        return
    if scheduler:
        import logging

        logging.disable()  # Dask logs tracebacks of the faults that we report in a line
    summary = decode_to_file(
        decoder,
        inputs,
        output,
        format=output_format,
        nbest=nbest,
        context=earlier,
        conversation=conversation,
        boost=boosts,
        column=column,
        lattices=lattices,
        report=report,
        reference=reference,
        jobs=jobs or 1,
        scheduler=scheduler,
        resume=resume,
        on_error=report_error,
        overwrite=overwrite,
        adapt=adapt,
        mark_guesses=mark_guesses,
        underline_guesses=underline,
    )
    if stats:
        totals, steps = summary.statistics, max(summary.statistics.steps, 1)
        click.echo(
            f"{summary.decoded:,} utterances, {totals.steps:,} steps in {summary.seconds:.2f} s; "
            f"per step: {totals.tokens / steps:,.0f} tokens (at most {totals.most_tokens:,}), "
            f"{totals.word_ends / steps:.1f} word ends",
            err=True,
        )


def _check_combination(given: dict[str, Any]) -> None:
    for option, others in _EXCLUSIONS.items():
        for other in others:
            if given[option] is not None and given[other]:
                raise HierdecodeError(f"--{option} does not go with --{other}; leave out one of them")
    if given["pause"] is not None and given["raw"] is None:
        raise HierdecodeError("--pause is for a stream; give --raw RATE too, or leave it out")
    if given["partial"] and (given["raw"] is None or given["output_format"] != "json"):
        raise HierdecodeError("--partial is for a stream in JSON; add --raw RATE --format json, or leave it out")
    if given["written"] and given["nbest"] and given["output_format"] == "text":
        raise HierdecodeError("an n-best table holds spoken words; leave out --written, or use --format json")
    if given["raw"] is not None and (len(given["inputs"]) > 1 or given["output_format"] in DOCUMENT_SUFFIXES):
        raise HierdecodeError("--raw follows one input, as text, json or ctm; for other formats record to a file")
