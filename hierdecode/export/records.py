"""A decoding result in the format that was asked for."""

import json
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from hierdecode.batch.output import DOCUMENT_SUFFIXES
from hierdecode.decoding.results import Result
from hierdecode.io.errors import HierdecodeError
from hierdecode.io.transcripts import NO_MATCH
from hierdecode.lattice.hypothesis import Hypothesis, Word

if TYPE_CHECKING:
    from hierdecode.decoding.streaming import Partial

FORMATS = ("text", "json", "ctm", *DOCUMENT_SUFFIXES)
GUESS_MARKS, UNDERLINE = ("*", ""), ("\x1b[4m", "\x1b[24m")


@dataclass(frozen=True)
class ResultFormat:
    name: str = "text"
    nbest: int | None = None
    around_guesses: tuple[str, str] | None = None

    def __post_init__(self) -> None:
        if self.name not in FORMATS:
            raise HierdecodeError(f"there is no format {self.name!r}; choose from {', '.join(FORMATS)}")
        if self.nbest and self.name not in ("text", "json"):
            raise HierdecodeError("--nbest is written as text or json; leave out --format or --nbest")
        if self.around_guesses == GUESS_MARKS and (self.nbest or self.name != "text"):
            raise HierdecodeError(
                "--mark-guesses is for plain text; leave it out, or use --format json, which has them"
            )

    @property
    def needs_lattice(self) -> bool:
        return bool(self.nbest) or self.name in ("json", "ctm")

    @property
    def blank(self) -> str:
        """The answer to a line that held no utterance, where answers are told apart only by their place."""
        if self.name == "json":
            return '{"id": null, "matched": false, "text": "", "words": []}\n'
        return "\n" if self.name == "text" and not self.nbest else ""

    def render(self, result: Result, name: str) -> str:
        """`name` stands for the id where the format needs one."""
        if self.name == "text":
            return text_lines(name if self.nbest else result.id, result, self.nbest, self.around_guesses)
        if self.name == "json":
            return json_line(result.id, result, self.nbest)
        from hierdecode.export.timed import render_result

        return render_result(self.name, name, result)


def text_lines(name: str | None, result: Result, nbest: int | None, marks: tuple[str, str] | None = None) -> str:
    """An n-best list is a table that `rescore` reads."""
    if nbest:
        from hierdecode.lattice.formats.nbest_table import nbest_rows

        hypotheses = result.nbest(nbest) if result.matched else [Hypothesis((Word(NO_MATCH),), 0, 0, 0, 0)]
        return "".join(f"{row}\n" for row in nbest_rows(name or "1", hypotheses))
    words = (word.text.join(marks) if marks and word.guessed else word.text for word in result.words)
    text = " ".join(words) if result.matched else NO_MATCH
    return f"{text}\n" if name is None else f"{' '.join(name.splitlines()).expandtabs(1)}\t{text}\n"


def json_line(name: str | None, result: Result, nbest: int | None) -> str:
    from hierdecode.lattice.records import lattice_record

    record = lattice_record(result.lattice, result, result.confidences(), result.nbest(nbest) if nbest else ())
    for described, word in zip(record["words"], result.words, strict=True):
        described.update(phones=" ".join(word.phones), guessed=word.guessed)
    if result.confidence is not None:
        record |= {"confidence": round(result.confidence, 4), "tags": result.tags, "slots": result.slots}
    if result.keywords is not None:
        record["keywords"] = [
            {"text": found.text, "start": found.start, "end": found.end, "confidence": round(found.confidence, 4)}
            for found in result.keywords
        ]
    return _line({"id": name, "matched": result.matched, "start": result.start, "end": result.end, **record})


def partial_line(partial: "Partial") -> str:
    words = [
        {"text": word.text, "start": word.start, "end": word.end, "settled": at < len(partial.settled)}
        for at, word in enumerate(partial.words)
    ]
    return _line({"partial": True, "text": partial.text, "words": words})


def failure_line(name: str | None, error: HierdecodeError) -> str:
    return _line({"id": name, "matched": False, "text": "", "words": [], "error": str(error)})


def _line(record: dict[str, Any]) -> str:
    return json.dumps(record, ensure_ascii=False) + "\n"
