"""Decodes a batch into files, as `hierdecode decode` does: each result is written as it comes."""

import pickle
import sys
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain, islice
from pathlib import Path, PurePath
from typing import TYPE_CHECKING, Any, NamedTuple

import xxhash

from hierdecode.batch.file_kinds import REPORT, RESULTS
from hierdecode.batch.guard import Target, guarded
from hierdecode.batch.items import Contexts, batch_items, read_files, share_contexts
from hierdecode.batch.journal import described
from hierdecode.batch.output import DOCUMENT_SUFFIXES, open_output
from hierdecode.batch.passes import Decoded, Passes
from hierdecode.decoder import Decoder
from hierdecode.decoding.boosts import Bias, BoostRequest
from hierdecode.decoding.pipeline import Pipeline
from hierdecode.evidence.inputs import Item, recordings_in
from hierdecode.export.records import FORMATS, GUESS_MARKS, UNDERLINE, ResultFormat, failure_line
from hierdecode.io.errors import HierdecodeError
from hierdecode.io.failures import Report, attempt
from hierdecode.io.files import STANDARD_STREAM, is_pipe, is_stream
from hierdecode.io.progress import with_progress
from hierdecode.search.search import Statistics

if TYPE_CHECKING:
    from hierdecode.lattice.lattice import Lattice


@dataclass
class BatchSummary:
    decoded: int = 0  # by this run
    resumed: int = 0  # results kept from an interrupted run
    errors: list[HierdecodeError] = field(default_factory=list)  # of both
    statistics: Statistics = field(default_factory=Statistics)
    seconds: float = 0.0


class _Delivery(NamedTuple):
    text: str
    statistics: Statistics
    lattice: "Lattice | None"
    description: Any


def decode_to_file(
    decoder: Decoder,
    evidence: Path | Iterable[Any],
    output: str | Path,
    *,
    format: str | None = None,
    nbest: int | None = None,
    context: Contexts = None,
    conversation: bool = False,
    boost: BoostRequest = None,
    column: str | None = None,
    lattices: str | Path | None = None,
    report: str | Path | None = None,
    reference: str | Path | None = None,
    jobs: int = 1,
    scheduler: Any = None,
    resume: bool = False,
    overwrite: bool = False,
    on_error: Report | None = None,
    adapt: bool = False,
    mark_guesses: bool = False,
    underline_guesses: bool = False,
) -> BatchSummary:
    """Decode what `decode_many` takes, or a list of files and folders, and go on after a bad item.

    The options are those of the command. `on_error` hears of each bad item at once. A batch is not resumed if its
    evidence, its options, the decoder's or a file that the decoder read has changed.
    """
    started, output, summary = time.perf_counter(), Path(output), BatchSummary()
    suffix = output.suffix[1:].lower()
    marks = GUESS_MARKS if mark_guesses else UNDERLINE if underline_guesses else None
    form = ResultFormat(format or (suffix if suffix in FORMATS else "text"), nbest, marks)
    paths = _paths_of(evidence)
    files = [file for path in paths for file in (recordings_in(path) if path.is_dir() else [path])]
    live = any(map(is_pipe, files))
    if resume and (report or conversation):
        other = "report" if report else "conversation"
        raise HierdecodeError(f"--resume does not go with --{other}; leave out one of them")
    if resume and (live or isinstance(evidence, Iterator)):
        raise HierdecodeError("--resume cannot tell whether a pipe or an iterator is the same as before; name a file")
    pipeline = decoder.pipeline
    if pipeline.spotter and (nbest or report):
        raise HierdecodeError(f"--keywords does not go with --{'nbest' if nbest else 'report'}; leave out one of them")
    if reference and not report:
        raise HierdecodeError("--reference marks errors in a report; add --report FILE.html, or use `hierdecode wer`")
    targets = [Target(output, RESULTS), *([Target(Path(report), [REPORT])] if report else [])]
    targets += [Target(Path(lattices), (), (".slf", ".lat"))] if lattices else []
    with guarded(targets, [*files, *decoder.files, *([Path(reference)] if reference else [])]):
        if column and not paths:
            raise HierdecodeError("column is for a file of phonemes; leave it out")
        read = paths[0] if len(paths) == 1 else read_files(pipeline.scorers, paths, column) if paths else evidence
        items = batch_items(pipeline.scorers, read, column=column)
        shared, items = share_contexts(context, items)
        bias = pipeline.bias(boost, shared)
        job = None
        if not is_stream(output):
            options = [decoder.options, pipeline.config, form, bias, described(context), conversation, column, adapt]
            job = [*options, str(lattices), described(decoder.files), described(files) if paths else _digest(evidence)]

        def note(error: HierdecodeError) -> None:
            summary.errors.append(error)
            if on_error:
                on_error(error)

        references = folder = None
        if reference:
            from hierdecode.io.transcripts import read_transcripts

            references = read_transcripts(Path(reference))
        if lattices:
            from hierdecode.lattice.formats.writing import LatticeFolder

            folder = LatticeFolder(lattices, overwrite)
        if adapt:
            items = iter(whole := list(items))
            pipeline = _adapted(decoder, whole)
        opening = list(islice(items, 2 if form.name in DOCUMENT_SUFFIXES else 0))
        items, lines = chain(opening, items), _LineCount(owes=form.name != "json")
        descriptions: list[Any] = []
        ids: set[str] = set()
        deliver = partial(_deliver, decoder, bias, form, bool(lattices), bool(report))
        passes = Passes(pipeline, bias, form.needs_lattice or bool(lattices or report), deliver, conversation)
        with open_output(output, form.name, len(opening) > 1, note, job, resume, overwrite) as results:
            for problem, item in zip(results.earlier, items, strict=False):
                lines.blanks_for(item)
                if problem:
                    note(HierdecodeError(problem))
                elif isinstance(item, Item):
                    summary.resumed += 1
                    if folder:
                        folder.keep(item.name())
            outcomes = passes.run(items, jobs, scheduler, live)
            on_screen = output == STANDARD_STREAM and sys.stdout.isatty()
            for item, outcome in outcomes if on_screen else with_progress(outcomes, "Decoding"):
                if reference and item.id:
                    ids.add(item.id)
                before, in_its_place = (form.blank * count for count in lines.blanks_for(item))
                if isinstance(outcome, HierdecodeError) or isinstance(item, HierdecodeError):
                    if form.name == "json":
                        in_its_place = failure_line(_failed_id(item), outcome)
                    results.skip(outcome, before + in_its_place)
                    if report:
                        from hierdecode.export.report import describe_failure

                        name = item.name() if isinstance(item, Item) else item.id or str(len(descriptions) + 1)
                        descriptions.append(describe_failure(name, outcome))
                    continue
                name = item.name()
                if folder:
                    folder.write(outcome.lattice.named(name))
                if report:
                    descriptions.append(outcome.description)
                is_file_stem = isinstance(item.value, Path) and name == item.value.stem
                results.write(PurePath(name) if is_file_stem else name, before + outcome.text)
                summary.decoded, summary.statistics = summary.decoded + 1, summary.statistics + outcome.statistics
        summary.seconds = time.perf_counter() - started
        if report and descriptions:
            from hierdecode.export.report import write_report

            if reference and ids and not is_pipe(Path(reference)):  # only now can an id be told from a first word
                references = read_transcripts(Path(reference), ids)
            write_report(report, descriptions, references)
        if folder:
            folder.check_complete()
    return summary


def _adapted(decoder: Decoder, items: Sequence[Item | HierdecodeError]) -> Pipeline:
    from hierdecode.training.confusions import learn_confusions

    pipeline = decoder.pipeline
    if pipeline.scorers.exact:
        raise HierdecodeError("--adapt does not go with --exact; leave out one of them")
    if not (good := [item for item in items if not isinstance(attempt(pipeline.prepare, item), HierdecodeError)]):
        return pipeline
    confusions = learn_confusions(good, decoder=decoder).confusions
    return replace(pipeline, scorers=replace(pipeline.scorers, confusions=confusions))


def _deliver(
    decoder: Decoder, bias: Bias, form: ResultFormat, keeps_lattice: bool, describes: bool, decoded: Decoded
) -> _Delivery:
    (item, evidence, result), description = decoded, None
    if describes:
        from hierdecode.export.report import describe_decoding

        description = describe_decoding(decoder, evidence, result, item.name(), bias)
    lattice = result.lattice if keeps_lattice else None
    return _Delivery(form.render(result, item.name()), result.statistics, lattice, description)


class _LineCount:
    """Without ids, output line n answers input line n. Whether a file has ids shows at its first good line."""

    def __init__(self, owes: bool) -> None:
        """`owes` says that a bad line gets no answer until it is known to need one."""
        self._owes = owes
        self._source: str | None = None
        self._has_ids: bool | None = None
        self._owed = 0

    def blanks_for(self, item: Item | HierdecodeError) -> tuple[int, int]:
        """How many empty answers go before the item's, and how many in its place if it fails."""
        if str(item.source) != self._source:
            self._source, self._has_ids, self._owed = str(item.source), None, 0
        if isinstance(item, HierdecodeError):
            is_line = isinstance(item.place, int)
            self._owed += self._owes and is_line and self._has_ids is None
            return 0, is_line and self._has_ids is False
        owed, self._owed, self._has_ids = self._owed, 0, item.id is not None
        return (0, 0) if self._has_ids else (owed + item.blanks, 1)


def _failed_id(item: Item | HierdecodeError) -> str | None:
    """A file that could not be read is named as its result would have been."""
    is_whole_file = isinstance(item, HierdecodeError) and item.source and item.place is None
    return item.id or (PurePath(str(item.source)).stem if is_whole_file else None)


def _paths_of(evidence: Any) -> Sequence[Path]:
    paths = [evidence] if isinstance(evidence, Path) else evidence
    return paths if isinstance(paths, list | tuple) and all(isinstance(path, Path) for path in paths) else ()


def _digest(evidence: Any) -> str:
    digest = xxhash.xxh3_128()
    if not isinstance(evidence, Iterator):
        for key, value in evidence.items() if isinstance(evidence, Mapping) else enumerate(evidence):
            value = value.tolist() if hasattr(value, "detach") else value  # a tensor's pickle holds its address
            digest.update(pickle.dumps([key, described(value) if isinstance(value, Path) else value]))
    return digest.hexdigest()
