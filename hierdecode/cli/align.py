"""hierdecode align"""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import click

from hierdecode.batch.output import DOCUMENT_SUFFIXES, open_output
from hierdecode.cli import options
from hierdecode.cli.decoder_options import build_decoder, evidence_options
from hierdecode.cli.paths import TRANSCRIBED, TRANSCRIPTS
from hierdecode.cli.reporting import report_error
from hierdecode.io.failures import good_items
from hierdecode.io.progress import with_progress

if TYPE_CHECKING:
    from hierdecode.alignment.results import Alignment
    from hierdecode.cli.align_pairs import Pair
    from hierdecode.decoder import Decoder

_UNTIMED_FORMATS = ("text", "json")  # which need no seconds
_NAMED_GUESSES = 10


class _Aligned(NamedTuple):
    name: str
    text: str
    doubts: int
    guessed: list[str]
    report: Any


@click.command("align", epilog="Example: hierdecode align talk.wav talk.txt --format srt -o talk.srt")
@click.argument("evidence", metavar="INPUT", type=TRANSCRIBED)
@click.argument("transcript", metavar="[TRANSCRIPT_FILE]", type=TRANSCRIPTS, required=False)
@options.output_option
@options.format_option(*_UNTIMED_FORMATS, "ctm", *DOCUMENT_SUFFIXES)
@options.column_option
@evidence_options
@options.report_option
@options.jobs_option
def command(
    evidence: Path,
    transcript: Path | None,
    output: Path,
    output_format: str,
    column: str | None,
    report: Path | None,
    jobs: int | None,
    **choices: Any,
) -> None:
    """Find when each word and phone of a transcript was spoken, and mark where the two disagree.

    INPUT is audio, CTC posteriors (.npy, .npz), a file of phonemes, or a folder. Without TRANSCRIPT_FILE, each
    recording's words are in the .txt or .lab file beside it. For several utterances, TRANSCRIPT_FILE is a folder of
    such files, or has an id and a sentence a line.
    """
    from hierdecode.batch.mapping import try_each
    from hierdecode.cli.align_pairs import read_pairs

    decoder = build_decoder(**choices)
    pairs, several = read_pairs(evidence, transcript, choices["notation"], column)
    task = partial(_align, decoder, output_format, bool(report))
    delivered = []
    with open_output(output, output_format, several, report_error) as results:
        for aligned in good_items(with_progress(try_each(task, pairs, jobs or 1), "Aligning"), results.skip):
            results.write(aligned.name, aligned.text)
            delivered.append(aligned._replace(text=""))
    if output_format in ("ctm", "srt", "vtt"):  # which have no room for these
        _mention_doubts(delivered)
    if report and delivered:
        from hierdecode.export.report import write_report

        write_report(report, [aligned.report for aligned in delivered])


def _align(decoder: "Decoder", output_format: str, reports: bool, pair: "Pair") -> _Aligned:
    from hierdecode.alignment.aligner import align
    from hierdecode.export.timed import check_seconds

    evidence, report = decoder.prepare(pair.item.value), None
    if output_format not in _UNTIMED_FORMATS:
        check_seconds(output_format, evidence.scorer.time_unit)
    alignment = align(decoder.models, evidence, pair.transcript)
    if reports:
        from hierdecode.export.report import describe_alignment

        report = describe_alignment(evidence, alignment, pair.name)
    guessed = [word.text for word in alignment.words if word.guessed]
    return _Aligned(pair.name, _render(output_format, pair, alignment), len(alignment.doubts), guessed, report)


def _render(output_format: str, pair: "Pair", alignment: "Alignment") -> str:
    from hierdecode.export.alignment_records import alignment_json, alignment_table
    from hierdecode.export.timed import render_alignment

    if output_format in _UNTIMED_FORMATS:
        return (alignment_table if output_format == "text" else alignment_json)(pair.item.id, alignment)
    return render_alignment(output_format, pair.name, alignment)


def _mention_doubts(delivered: list[_Aligned]) -> None:
    if guessed := list(dict.fromkeys(word for aligned in delivered for word in aligned.guessed)):
        more = f" and {len(guessed) - _NAMED_GUESSES:,} more" * (len(guessed) > _NAMED_GUESSES)
        click.echo(f"Pronunciation guessed: {' '.join(guessed[:_NAMED_GUESSES])}{more}", err=True)
    if doubts := sum(aligned.doubts for aligned in delivered):
        click.echo(f"Doubtful stretches: {doubts:,}; --format text, json or textgrid shows them", err=True)
