"""What `hierdecode decode` does with one utterance, on whichever thread or machine it runs."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from hierdecode.decoder import Decoder
from hierdecode.decoding.boosts import Boosts
from hierdecode.decoding.results import Result
from hierdecode.evidence.inputs import Item
from hierdecode.export.records import json_line, text_lines
from hierdecode.io.errors import HierdecodeError, SetupError, located
from hierdecode.search.search import Statistics

if TYPE_CHECKING:
    from hierdecode.lattice.lattice import Lattice

Numbered = tuple[int, Item | HierdecodeError]


class Decoded(NamedTuple):
    name: str
    text: str
    statistics: Statistics
    lattice: "Lattice | None"
    report: Any


@dataclass(frozen=True)
class DecodeTask:
    decoder: Decoder
    boosts: Boosts
    output_format: str
    nbest: int | None
    rescorer: Any
    interpolation: float | None
    keeps_lattices: bool
    reports: bool
    mark_guesses: bool

    @cached_property
    def needs_lattice(self) -> bool:
        wanted = (self.nbest, self.rescorer, self.keeps_lattices, self.reports)
        return any(wanted) or self.output_format in ("json", "ctm")

    def __call__(self, numbered: Numbered) -> Decoded | HierdecodeError:
        number, item = numbered
        if isinstance(item, HierdecodeError):
            return item
        try:
            with located(item.source, item.place):
                evidence = self.decoder.prepare(item.value)
                result = self.second_pass(self.decoder.decode_prepared(evidence, self.boosts, self.needs_lattice))
                name, report = item.name(number), None
                if self.reports:
                    from hierdecode.export.report import describe_decoding

                    report = describe_decoding(self.decoder, evidence, result, name, self.boosts)
                lattice = result.lattice if self.keeps_lattices else None
                return Decoded(name, self.render(item.id, name, result), result.statistics, lattice, report)
        except SetupError:
            raise
        except HierdecodeError as error:
            return error

    def second_pass(self, result: Result) -> Result:
        return result.rescore(self.rescorer, interpolation=self.interpolation) if self.rescorer else result

    def render(self, shown_id: str | None, name: str, result: Result) -> str:
        if self.output_format == "text":
            return text_lines(name if self.nbest else shown_id, result, self.nbest, self.mark_guesses)
        if self.output_format == "json":
            return json_line(shown_id, result, self.nbest)
        from hierdecode.export.timed import render_result

        return render_result(self.output_format, name, result)
