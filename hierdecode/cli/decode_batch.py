"""Takes the utterances of `hierdecode decode` through their task, and delivers what comes of each."""

import time
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any

from hierdecode.batch.mapping import map_in_order
from hierdecode.cli.decode_task import Decoded, DecodeTask, Numbered
from hierdecode.cli.output import DOCUMENT_SUFFIXES, open_output
from hierdecode.cli.reporting import report_error
from hierdecode.evidence.inputs import Item, portable
from hierdecode.io.errors import HierdecodeError
from hierdecode.io.files import FileNames
from hierdecode.io.progress import with_progress
from hierdecode.search.search import Statistics


class Batch:
    def __init__(self, task: DecodeTask, lattices: Path | None, report: Path | None, reference: Path | None):
        self._task, self._report = task, report
        self._lattice_names = FileNames(lattices) if lattices else None
        self._references = None
        if reference:
            from hierdecode.io.transcripts import read_transcripts

            self._references = read_transcripts(reference)
        self._described: list[Any] = []
        self._statistics, self._count, self._seconds = Statistics(), 0, 0.0

    def run(
        self,
        items: Iterator[Item | HierdecodeError],
        output: Path,
        job: Any,
        resume: bool,
        jobs: int,
        scheduler: str | None,
        on_screen: bool,
    ) -> None:
        started, output_format = time.perf_counter(), self._task.output_format
        opening = list(islice(items, 2 if output_format in DOCUMENT_SUFFIXES else 0))
        numbered: Iterator[Numbered] = enumerate(chain(opening, items), 1)
        with open_output(output, output_format, len(opening) > 1, job, resume) as results:
            for problem in results.failures:
                report_error(HierdecodeError(problem))
            for number, item in islice(numbered, results.done):
                if self._lattice_names and isinstance(item, Item):  # these names are taken
                    self._lattice_names.path_for(item.name(number), ".slf")
            outcomes = map_in_order(self._task, map(_portable, numbered) if scheduler else numbered, jobs, scheduler)
            for outcome in outcomes if on_screen else with_progress(outcomes, "Decoding"):
                if isinstance(outcome, HierdecodeError):
                    results.skip(outcome)
                else:
                    self._keep(outcome)
                    results.write(outcome.name, outcome.text)
        self._seconds = time.perf_counter() - started
        if self._report and self._described:
            from hierdecode.export.report import write_report

            write_report(self._report, self._described, self._references)

    def summary(self) -> str:
        totals, steps = self._statistics, max(self._statistics.steps, 1)
        return (
            f"{self._count:,} utterances, {totals.steps:,} steps in {self._seconds:.2f} s; "
            f"per step: {totals.tokens / steps:,.0f} tokens (at most {totals.most_tokens:,}), "
            f"{totals.word_ends / steps:.1f} word ends"
        )

    def _keep(self, decoded: Decoded) -> None:
        self._statistics, self._count = self._statistics + decoded.statistics, self._count + 1
        if self._lattice_names and decoded.lattice:
            decoded.lattice.named(decoded.name).write(self._lattice_names.path_for(decoded.name, ".slf"))
        if decoded.report:
            self._described.append(decoded.report)


def _portable(numbered: Numbered) -> Numbered:
    number, item = numbered
    try:
        return number, item._replace(value=portable(item.value, None)) if isinstance(item, Item) else item
    except HierdecodeError as error:
        return number, error
