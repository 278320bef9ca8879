"""`hierdecode trellis`."""

from collections.abc import Iterable
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

import click

from hierdecode.batch.file_kinds import PICTURE, SENTENCES
from hierdecode.cli.options import output_option
from hierdecode.cli.paths import FILE
from hierdecode.io.errors import HierdecodeError
from hierdecode.io.files import write_text

if TYPE_CHECKING:
    from hierdecode.markov.trellis import Trellis


@click.command("trellis", epilog="Example: hierdecode trellis weather.toml dry wet wet -o trellis.svg")
@click.argument("model", type=FILE)
@click.argument("observations", metavar="OBSERVATION...", nargs=-1, required=True)
@output_option(SENTENCES | {PICTURE})
def command(model: Path, observations: tuple[str, ...], output: Path) -> None:
    """Show Viterbi at work on a small hidden Markov model: the table with back-pointers, and the best path.

    MODEL is a TOML file with the tables start, transitions, emissions and, if wanted, end. An output whose name
    ends in .svg, .png, .pdf or .dot gets a picture.
    """
    from hierdecode.markov.hmm import HiddenMarkovModel

    write_trellises([HiddenMarkovModel.load(model).trellis(observations)], output)


def write_trellises(trellises: "Iterable[Trellis]", output: Path) -> None:
    from hierdecode.io.diagram import names_diagram

    if not names_diagram(output):
        with write_text(output) as stream:
            stream.writelines("\n" * bool(number) + f"{trellis}\n" for number, trellis in enumerate(trellises))
    elif len(first := list(islice(trellises, 2))) == 1:
        first[0].draw().write(output)
    else:
        raise HierdecodeError("a picture shows one sentence; give just one, or print the tables")
