"""`hierdecode wer`"""

import json
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from hierdecode.batch.file_kinds import SENTENCES
from hierdecode.cli.options import format_option, output_option
from hierdecode.cli.paths import FILE
from hierdecode.io.files import write_text

if TYPE_CHECKING:
    from hierdecode.text.word_errors import WordErrors


@click.command("wer", epilog="Example: hierdecode wer reference.txt decoded.txt")
@click.argument("reference", type=FILE)
@click.argument("hypothesis", type=FILE)
@click.option("--compare", type=FILE, metavar="OTHER", help="Say whether these hypotheses differ by more than chance.")
@click.option("--language", default="en", metavar="CODE", help='In English (default), "3" is the same as "three".')
@format_option("text", "json")
@output_option(SENTENCES)
def command(
    reference: Path, hypothesis: Path, compare: Path | None, language: str, output_format: str, output: Path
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
    lines = [json.dumps(_record(*measured), ensure_ascii=False)] if output_format == "json" else _lines(*measured)
    with write_text(output) as stream:
        stream.writelines(f"{line}\n" for line in lines)


def _record(counts: "WordErrors", other: "WordErrors | None" = None) -> dict[str, Any]:
    record = {"wer": counts.rate, "interval": counts.interval(), "errors": counts.errors}
    record |= {"utterances": counts.utterances, **asdict(counts)}
    if other:
        comparison = counts.compare(other)
        record |= {"other": _record(other), "comparison": {**asdict(comparison), "significant": comparison.significant}}
    return record


def _lines(counts: "WordErrors", other: "WordErrors | None" = None) -> Iterator[str]:
    for each in filter(None, (counts, other)):
        kinds = f"{each.substitutions} substituted, {each.deletions} deleted, {each.insertions} inserted"
        yield f"WER {each.rate:.2%} ({each.errors} of {each.words} words: {kinds})"
    if other:
        comparison = counts.compare(other)
        difference, low, high = (100 * rate for rate in (comparison.difference, *comparison.interval))
        verdict = "significant" if comparison.significant else "not significant"
        interval = f"95% interval {low:+.2f} to {high:+.2f}, p = {comparison.p_value:.2g}"
        yield f"The second differs by {difference:+.2f} points ({interval}): {verdict}"
