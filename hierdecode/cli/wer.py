"""`hierdecode wer`"""

import json
from dataclasses import asdict
from pathlib import Path

import click

from hierdecode.cli.options import format_option, output_option
from hierdecode.cli.paths import FILE
from hierdecode.io.files import write_text


@click.command("wer", epilog="Example: hierdecode wer reference.txt decoded.txt")
@click.argument("reference", type=FILE)
@click.argument("hypothesis", type=FILE)
@format_option("text", "json")
@output_option
def command(reference: Path, hypothesis: Path, output_format: str, output: Path) -> None:
    """Measure the word error rate of HYPOTHESIS against REFERENCE.

    Sentences pair by id, or in order where a file has no ids. Case and punctuation do not count.
    The words of an utterance that has no hypothesis count as deleted.
    """
    from hierdecode.io.transcripts import read_pair, word_errors

    references, hypotheses = read_pair(reference, hypothesis)
    counts = word_errors(references, hypotheses)
    if counts.missing:
        click.echo(f"No hypothesis for {counts.missing} of {counts.utterances} utterances: counted as errors", err=True)
    if extra := len(hypotheses.keys() - references.keys()):
        click.echo(f"No reference for {extra} of {len(hypotheses)} hypotheses: left out", err=True)
    with write_text(output) as stream:
        if output_format == "json":
            print(json.dumps({"wer": counts.rate, "errors": counts.errors, **asdict(counts)}), file=stream)
        else:
            kinds = f"{counts.substitutions} substituted, {counts.deletions} deleted, {counts.insertions} inserted"
            print(f"WER {counts.rate:.2%} ({counts.errors} of {counts.words} words: {kinds})", file=stream)
