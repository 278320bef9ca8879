"""`hierdecode search`"""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click

from hierdecode.batch.file_kinds import SENTENCES
from hierdecode.cli.lattice_output import id_of, named_lattices, reporter
from hierdecode.cli.options import Number, format_option, kaldi_options, output_option
from hierdecode.cli.paths import FILE, NAME_OR_FILE
from hierdecode.io.failures import attempt, good_items
from hierdecode.io.files import write_text
from hierdecode.io.progress import with_progress

if TYPE_CHECKING:
    from hierdecode.lattice.lattice import Lattice


@click.command("search", epilog="Example: hierdecode search lattices/ --keywords 'next week' --threshold 0.2")
@click.argument("inputs", metavar="INPUT...", nargs=-1, required=True, type=FILE)
@click.option(
    "--keywords",
    type=NAME_OR_FILE,
    multiple=True,
    required=True,
    metavar="PHRASE|FILE",
    help="A word or a phrase to find, or a file with one a line.",
)
@click.option("--threshold", type=Number(0, 1), default=0.5, help="The least confidence to print (default: 0.5).")
@kaldi_options
@format_option("text", "json")
@output_option(SENTENCES)
def command(
    inputs: tuple[Path, ...],
    keywords: tuple[str, ...],
    threshold: float,
    words: Path | None,
    frame_seconds: float | None,
    output_format: str,
    output: Path,
) -> None:
    """Find words and phrases in lattices or n-best tables. Each line has id, start, end, confidence and keyword.

    Times are in the lattice's own unit, and are left empty if it has none.
    """
    from hierdecode.decoding.boosts import read_boosts, word_or_file
    from hierdecode.lattice.keywords import KeywordList

    listed = read_boosts(list(map(word_or_file, keywords)), str.split)
    wanted = KeywordList([" ".join(phrase) for phrase, _ in listed], threshold)

    def lines(lattice: "Lattice") -> Iterator[str]:
        for found in wanted.search(lattice):
            times = (None, None) if lattice.times is None else (round(found.start, 3), round(found.end, 3))
            if output_format == "json":
                record = {"id": id_of(lattice), "text": found.text, "start": times[0], "end": times[1]}
                record |= {"time_unit": lattice.time_unit, "confidence": round(found.confidence, 4)}
                yield json.dumps(record, ensure_ascii=False)
            else:
                cells = ("" if time is None else f"{time:.10g}" for time in times)
                yield "\t".join((id_of(lattice), *cells, f"{found.confidence:.3f}", found.text))

    lattices = with_progress(named_lattices(inputs, words, frame_seconds), "Searching")
    with write_text(output) as stream:
        for found in good_items((attempt(lambda each: list(lines(each)), item) for item in lattices), reporter(inputs)):
            stream.writelines(f"{line}\n" for line in found)
