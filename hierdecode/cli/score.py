"""hierdecode score"""

import json
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from hierdecode.batch.file_kinds import SENTENCES
from hierdecode.cli import options
from hierdecode.cli.decoder_options import build_decoder, evidence_options, language_options
from hierdecode.cli.paths import FILE
from hierdecode.io.errors import HierdecodeError, located
from hierdecode.io.files import write_text

if TYPE_CHECKING:
    from hierdecode.decoding.rivals import Rival


@click.command("score", epilog="""Example: hierdecode score "James's school" "James is cool" """)
@click.argument("sentences", metavar="SENTENCE...", nargs=-1, required=True)
@click.option("--phonemes", metavar="TEXT", help="The evidence, as phonemes.")
@click.option("--audio", type=FILE, help="The evidence, as a recording.")
@click.option("--posteriors", type=FILE, help="The evidence, as a recogniser's matrix; needs --labels.")
@options.format_option("text", "json")
@options.output_option(SENTENCES)
@options.report_option
@evidence_options
@language_options
@options.context_option
@options.boost_option
@options.rescore_option
def command(
    sentences: tuple[str, ...],
    phonemes: str | None,
    audio: Path | None,
    posteriors: Path | None,
    output_format: str,
    output: Path,
    report: Path | None,
    context: tuple[str, ...],
    boost: tuple[str, ...],
    **choices: Any,
) -> None:
    """Rank rival sentences: each tier's score (a natural log), the total, and each one's share of the probability.

    With no evidence, the language model ranks them, and the table shows how much each sounds like the winner.
    """
    from hierdecode.decoding.boosts import word_or_file

    given = [evidence for evidence in (phonemes, audio, posteriors) if evidence is not None]
    if len(given) > 1:
        raise HierdecodeError("there is more than one piece of evidence; give one of --phonemes, --audio, --posteriors")
    decoder, evidence = build_decoder(**choices), given[0] if given else None
    if evidence is None:
        decoder.pipeline.scorers.check_options(())
    earlier, boosts = options.context_of(context), [*map(word_or_file, boost)]
    with located("--phonemes" if phonemes else audio or posteriors):
        rivals = decoder.score(sentences, evidence, context=earlier, boost=boosts)
    with write_text(output) as stream:
        if output_format == "json":
            print(json.dumps([asdict(rival) for rival in rivals], ensure_ascii=False, indent=2), file=stream)
        else:
            stream.writelines(_table(rivals))
    if report:
        from hierdecode.export.report import describe_rivals, write_report

        write_report(report, [describe_rivals(decoder, evidence, rivals, context=earlier, boost=boosts)])


def _table(rivals: "list[Rival]") -> Iterator[str]:
    has_evidence, has_bonus = rivals[0].acoustic is not None, any(rival.bonus for rival in rivals)
    names = ("pronunciation", "language", *["bonus"] * has_bonus, "total", "share")
    rows = [("sentence", "evidence" if has_evidence else "sounds alike", *names)]
    for rival in rivals:
        first = f"{rival.acoustic:.2f}" if has_evidence else f"{rival.likeness:.0%}"
        scores = (rival.pronunciation - rival.bonus, rival.language, *[rival.bonus] * has_bonus, rival.total)
        shown = (f"{round(score, 2) + 0.0:.2f}" for score in scores)
        rows.append((" ".join(rival.text.split()), first, *shown, f"{rival.share:.1%}"))
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for text, *cells in rows:
        yield "  ".join([text.ljust(widths[0]), *map(str.rjust, cells, widths[1:])]) + "\n"
    if unknown := dict.fromkeys(word for rival in rivals for word in rival.unknown_words):
        yield f"Not in the lexicon, so guessed: {', '.join(unknown)}\n"
