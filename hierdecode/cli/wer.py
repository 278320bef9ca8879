"""`hierdecode wer`"""

import json
from collections.abc import Iterable, Iterator
from dataclasses import asdict, replace
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from hierdecode.batch.file_kinds import SENTENCES
from hierdecode.cli.options import format_option, output_option
from hierdecode.cli.paths import FILE
from hierdecode.io.files import write_text

if TYPE_CHECKING:
    from hierdecode.text.word_errors import ErrorCounts, WordErrors

_LINE_WIDTH = 120


@click.command("wer", epilog="Example: hierdecode wer reference.txt decoded.txt")
@click.argument("reference", type=FILE)
@click.argument("hypothesis", type=FILE)
@click.option("--compare", type=FILE, metavar="OTHER", help="Say whether these hypotheses differ by more than chance.")
@click.option("--language", default="en", metavar="CODE", help='In English (default), "3" is the same as "three".')
@click.option("--cer", is_flag=True, help="Give the character error rate too.")
@click.option("--alignments", is_flag=True, help="Show each utterance's words above those of its hypothesis.")
@click.option("--confusions", type=click.IntRange(1), metavar="N", help="List the N commonest errors.")
@format_option("text", "json")
@output_option(SENTENCES)
def command(
    reference: Path,
    hypothesis: Path,
    compare: Path | None,
    language: str,
    cer: bool,
    alignments: bool,
    confusions: int | None,
    output_format: str,
    output: Path,
) -> None:
    """Measure the word error rate of HYPOTHESIS against REFERENCE.

    Sentences pair by id, or in order where a file has no ids. Case and punctuation do not count.
    The words of an utterance that has no hypothesis count as deleted. JSON adds each utterance's errors.
    """
    from hierdecode.text.word_errors import wer

    measured = [wer(reference, path, language=language) for path in (hypothesis, compare) if path]
    for counts, path in zip(measured, (hypothesis, compare), strict=False):
        where = f"{path}: " if compare else ""
        if counts.missing:
            lacking = f"{counts.missing} of {counts.utterances} utterances"
            click.echo(f"{where}No hypothesis for {lacking}: counted as errors", err=True)
        if counts.extra:
            found = counts.utterances - counts.missing + counts.extra
            click.echo(f"{where}No reference for {counts.extra} of {found} hypotheses: left out", err=True)
    if output_format == "json":
        lines: Iterable[str] = [json.dumps(_record(alignments, confusions, *measured), ensure_ascii=False)]
    else:
        lines = chain(
            _alignment_lines(measured[0]) if alignments else (),
            _confusion_lines(measured[0], confusions) if confusions else (),
            _lines(cer, *measured),
        )
    with write_text(output) as stream:
        stream.writelines(f"{line}\n" for line in lines)


def _record(
    alignments: bool, confusions: int | None, counts: "WordErrors", other: "WordErrors | None" = None
) -> dict[str, Any]:
    record = {"wer": counts.rate, "interval": counts.interval(), "cer": counts.characters.rate, "errors": counts.errors}
    record |= {"utterances": counts.utterances, **asdict(replace(counts, alignments={}))}
    record.pop("alignments")
    if alignments:
        record["alignments"] = counts.alignments
    if confusions:
        record["confusions"] = counts.confusions(confusions)
    if other:
        comparison = counts.compare(other)
        record["other"] = _record(alignments, confusions, other)
        record["comparison"] = {**asdict(comparison), "significant": comparison.significant}
    return record


def _alignment_lines(counts: "WordErrors") -> Iterator[str]:
    """As sclite shows them: stars stand for no word, and S, D or I marks each error."""
    for name, pairs in counts.alignments.items():
        yield f"{name}: {counts.by_utterance[name].errors} of {counts.by_utterance[name].words} words wrong"
        rows = ["REF:", "HYP:", "    "]
        for right, found in pairs:
            width = max(len(right), len(found))
            if len(rows[0]) + width >= _LINE_WIDTH and rows[0] != "REF:":
                yield from map(str.rstrip, rows)
                rows = ["REF:", "HYP:", "    "]
            mark = "" if right == found else "S" if right and found else "D" if right else "I"
            cells = (right or "*" * width, found or "*" * width, mark)
            rows = [f"{row} {cell.ljust(width)}" for row, cell in zip(rows, cells, strict=True)]
        yield from filter(None, map(str.rstrip, rows))
        yield ""


def _confusion_lines(counts: "WordErrors", most: int) -> Iterator[str]:
    for right, found, count in counts.confusions(most):
        error = f"{right} -> {found}" if right and found else f"{right} deleted" if right else f"{found} inserted"
        yield f"{count:5} {error}"


def _lines(cer: bool, counts: "WordErrors", other: "WordErrors | None" = None) -> Iterator[str]:
    for each in filter(None, (counts, other)):
        yield _rate_line("WER", each, "words")
        if cer:
            yield _rate_line("CER", each.characters, "characters")
    if other:
        comparison = counts.compare(other)
        difference, low, high = (100 * rate for rate in (comparison.difference, *comparison.interval))
        verdict = "significant" if comparison.significant else "not significant"
        interval = f"95% interval {low:+.2f} to {high:+.2f}, p = {comparison.p_value:.2g}"
        yield f"The second differs by {difference:+.2f} points ({interval}): {verdict}"


def _rate_line(name: str, counts: "ErrorCounts", unit: str) -> str:
    kinds = f"{counts.substitutions} substituted, {counts.deletions} deleted, {counts.insertions} inserted"
    return f"{name} {counts.rate:.2%} ({counts.errors} of {counts.words} {unit}: {kinds})"
