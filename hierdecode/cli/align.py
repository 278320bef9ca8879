"""hierdecode align"""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from hierdecode.batch.file_kinds import PHONEMES, RESULTS
from hierdecode.batch.output import DOCUMENT_SUFFIXES, SUBTITLE_FORMATS, open_output
from hierdecode.cli import options
from hierdecode.cli.decoder_options import build_decoder, evidence_options
from hierdecode.cli.options import language_option
from hierdecode.cli.paths import FILE
from hierdecode.cli.reporting import report_error
from hierdecode.io.errors import HierdecodeError, located
from hierdecode.io.failures import good_items
from hierdecode.io.files import STANDARD_STREAM
from hierdecode.io.progress import with_progress

if TYPE_CHECKING:
    from hierdecode.alignment.corpus import Aligned
    from hierdecode.evidence.inputs import Item
    from hierdecode.evidence.scorer import Evidence
    from hierdecode.export.report import Described

_FORMATS = ("text", "json", "ctm", *DOCUMENT_SUFFIXES)
_NAMED_GUESSES = 10


@click.command("align", epilog="Example: hierdecode align talk.wav talk.txt -o talk.srt")
@click.argument("evidence", metavar="INPUT", type=FILE)
@click.argument("transcript", metavar="[TRANSCRIPT_FILE]", type=FILE, required=False)
@options.output_option(RESULTS | {PHONEMES})
@click.option(
    "--format",
    "output_format",
    type=click.Choice(_FORMATS, case_sensitive=False),
    help="What to write (default: by the output's suffix; for subtitles their own format; else text).",
)
@click.option("--trust", is_flag=True, help="The transcript is right: give every word a time.")
@language_option
@options.column_option
@evidence_options
@options.models_option
@options.report_option
@options.overwrite_option
@options.jobs_option
def command(
    evidence: Path,
    transcript: Path | None,
    output: Path,
    output_format: str | None,
    trust: bool,
    language: str | None,
    column: str | None,
    report: Path | None,
    overwrite: bool,
    jobs: int | None,
    **choices: Any,
) -> None:
    """Find when each word and phone of a transcript was spoken, and mark where the two disagree.

    INPUT is audio, video, CTC posteriors (.npy, .npz), a file of phonemes, or a folder. A transcript is plain text,
    subtitles to retime (.srt, .vtt, .ass, .ssa), or a TextGrid with a tier for each speaker. Without TRANSCRIPT_FILE,
    it is the file of the same name beside each recording. For several utterances, TRANSCRIPT_FILE is a folder of such
    files, or has an id and a sentence a line.
    """
    from hierdecode.alignment.aligner import TranscriptAligner
    from hierdecode.alignment.corpus import align_pairs, read_pairs
    from hierdecode.batch.items import batch_items
    from hierdecode.batch.mapping import try_each
    from hierdecode.export.timed import check_seconds, render_alignment

    output_format = output_format or _format_for(output, transcript)
    suffix = DOCUMENT_SUFFIXES.get(output_format, "").lower()
    pipeline = build_decoder(**choices).pipeline.for_alignment
    pairs, several = read_pairs(evidence, transcript, lambda path: batch_items(pipeline.scorers, path, column=column))

    def prepare(item: "Item") -> "Evidence":
        prepared = pipeline.prepare(item)
        if output_format not in ("text", "json"):
            check_seconds(output_format, prepared.scorer.time_unit)
        return prepared

    def render(aligned: "Aligned") -> tuple["Aligned", str]:
        with located(aligned.pair.source):
            return aligned, render_alignment(output_format, aligned.pair.name, aligned.alignment)

    outcomes = align_pairs(TranscriptAligner.of(pipeline.graphs, trust, language), prepare, pairs, jobs or 1)
    several |= evidence.is_dir() and output != STANDARD_STREAM and output.suffix.lower() != suffix
    mismatches, guessed, described = 0, dict[str, None](), list["Described"]()
    outcomes = _describing(outcomes, described) if report else outcomes
    with open_output(output, output_format, several, report_error, overwrite=overwrite) as results:
        for (pair, _, alignment), text in good_items(
            try_each(render, with_progress(outcomes, "Aligning")), results.skip
        ):
            results.write(pair.path or pair.name, text)
            mismatches += len(alignment.doubts)
            guessed |= dict.fromkeys(word.text for word in alignment.words if word.guessed)
    if output_format in ("ctm", *SUBTITLE_FORMATS):  # which have no room for these
        _mention(mismatches, list(guessed))
    if report and described:
        from hierdecode.export.report import write_report

        write_report(report, described)


def _describing(
    outcomes: "Iterator[Aligned | HierdecodeError]", described: "list[Described]"
) -> "Iterator[Aligned | HierdecodeError]":
    from hierdecode.export.report import describe_alignment, describe_failure

    for number, outcome in enumerate(outcomes, 1):
        if isinstance(outcome, HierdecodeError):
            described.append(describe_failure(outcome.id or str(number), outcome))
        else:
            described.append(describe_alignment(outcome.evidence, outcome.alignment, outcome.pair.name))
        yield outcome


def _format_for(output: Path, transcript: Path | None) -> str:
    named, given = (path.suffix[1:].lower() if path else "" for path in (output, transcript))
    return named if named in _FORMATS else given if given in SUBTITLE_FORMATS else "text"


def _mention(mismatches: int, guessed: list[str]) -> None:
    if guessed:
        more = f" and {len(guessed) - _NAMED_GUESSES:,} more" * (len(guessed) > _NAMED_GUESSES)
        click.echo(f"Pronunciation guessed: {' '.join(guessed[:_NAMED_GUESSES])}{more}", err=True)
    if mismatches:
        click.echo(
            f"Mismatches with the transcript: {mismatches:,}; --format text, json or textgrid shows them", err=True
        )
