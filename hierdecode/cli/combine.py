"""`hierdecode combine`"""

import re
from collections.abc import Collection, Sequence
from itertools import compress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from hierdecode.cli.lattice_output import LatticeOutput, output_options, reporter
from hierdecode.cli.options import kaldi_options
from hierdecode.cli.paths import FILE
from hierdecode.io.errors import HierdecodeError
from hierdecode.io.failures import attempt, good_items
from hierdecode.io.files import read_lines, source_name
from hierdecode.io.progress import with_progress

if TYPE_CHECKING:
    from hierdecode.lattice.lattice import Lattice

    Answers = dict[str, Lattice | str]


def _weights(text: str) -> list[float]:
    return [float(weight) for weight in re.split(r"[,;:\s]+", text.strip())]


@click.command("combine", epilog="Example: hierdecode combine lattices/ other.nbest.tsv third.txt --weights 2,1,1")
@click.argument("inputs", metavar="INPUT INPUT...", nargs=-1, required=True, type=FILE)
@click.option("--weights", type=_weights, metavar="A,B,...", help="How much each INPUT counts (default: the same).")
@kaldi_options
@output_options
def command(
    inputs: tuple[Path, ...],
    weights: list[float] | None,
    words: Path | None,
    frame_seconds: float | None,
    **output: Any,
) -> None:
    """Merge several recognisers' answers into the sentences with the fewest expected errors.

    Each INPUT is one recogniser's lattices (a file or a folder), n-best table or transcripts. Utterances pair by id,
    or in order where there are no ids. Name the best recogniser first, since it wins ties.
    """
    from hierdecode.lattice.combination import shares_of
    from hierdecode.lattice.formats.reading import is_lattice_file, may_be_kaldi
    from hierdecode.lattice.lattice import Lattice

    if len(inputs) < 2:
        raise click.UsageError("name at least two recognisers' outputs; for one, use `hierdecode rescore --mbr`")
    printer, shares = LatticeOutput(**output), shares_of(weights, len(inputs))
    lattice_files = [path for path in inputs if path.is_dir() or is_lattice_file(path)]
    kaldi_files = list(filter(may_be_kaldi, lattice_files))
    if not kaldi_files and (words or frame_seconds):
        raise click.UsageError("--words and --frame-seconds are for Kaldi's lattices; leave them out")
    read = {path: _lattices(path, *((words, frame_seconds) if path in kaldi_files else ())) for path in lattice_files}
    for path in inputs:
        read[path] = read.get(path) or _transcripts(path, {name for each in read.values() for name in _ids(each)})
    systems = _paired([read[path] for path in inputs], inputs)
    names = list(dict.fromkeys(name for answers in compress(systems, shares) for name in answers))
    for path, answers in zip(inputs, systems, strict=True):
        if lacking := sum(name not in answers for name in names):
            click.echo(f"{path}: No answer for {lacking} of {len(names)} utterances: the others decide", err=True)

    def combined(name: str) -> Lattice:
        given = [(answers[name], share) for answers, share in zip(systems, shares, strict=True) if name in answers]
        return Lattice.combine([answer for answer, _ in given], [share for _, share in given]).named(name)

    printer.write(with_progress((attempt(combined, name) for name in names), "Combining", len(names)), inputs)


def _lattices(path: Path, words: Path | None = None, frame_seconds: float | None = None) -> "Answers | list[Any]":
    from hierdecode.lattice.lattice import read_lattices

    found = list(good_items(read_lattices([path], words, frame_seconds), reporter([path])))
    answers: Answers = {}
    for lattice in found:
        if lattice.id and answers.setdefault(lattice.id, lattice) is not lattice:
            raise HierdecodeError(f"the id '{lattice.id}' is used twice; keep one lattice for each id", path)
    return answers if len(answers) == len(found) else found


def _transcripts(path: Path, known_ids: Collection[str]) -> "Answers | list[Any]":
    from hierdecode.io.transcripts import NO_MATCH, parse_transcripts

    found = parse_transcripts(path, [line.replace(NO_MATCH, "") for line in read_lines(path)], known_ids)
    if not found:
        raise HierdecodeError("holds no sentences; name a recogniser's output", source_name(path))
    return dict(found) if isinstance(found, dict) else found


def _ids(answers: "Answers | list[Any]") -> Collection[str]:
    return answers if isinstance(answers, dict) else ()


def _paired(systems: "Sequence[Answers | list[Any]]", paths: Sequence[Path]) -> "list[Answers]":
    """Answers without ids take those of the first input that has any."""
    is_even = len({len(answers) for answers in systems}) == 1
    # A blank line is an empty sentence where that makes the files equally long, and otherwise only spacing.
    systems = [each if is_even or isinstance(each, dict) else list(filter(None, each)) for each in systems]
    first = next((at for at, answers in enumerate(systems) if isinstance(answers, dict)), 0)
    names = list(_ids(systems[first]) or map(str, range(1, len(systems[first]) + 1)))
    for answers, path in zip(systems, paths, strict=True):
        if isinstance(answers, list) and len(answers) != len(names):
            problem = f"has {len(answers)} utterances and {source_name(paths[first])} has {len(names)}"
            raise HierdecodeError(f"{problem}; start each line with an id and a tab", source_name(path))
        if isinstance(answers, dict) and answers.keys().isdisjoint(names):
            problem = f"has none of the ids in {source_name(paths[first])}, such as '{names[0]}'"
            raise HierdecodeError(f"{problem}; use the same ids in all inputs", source_name(path))
    return [each if isinstance(each, dict) else dict(zip(names, each, strict=True)) for each in systems]
