"""Our own format, which keeps everything: one JSON document with any number of lattices, an arc on each line."""

import json
import math
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from typing import IO, Any

from hierdecode.io.errors import HierdecodeError
from hierdecode.lattice.canonical import ArcError
from hierdecode.lattice.data import LatticeData
from hierdecode.lattice.formats.parsing import Line, attempt, index_words, version_1_neural_factor, whole_text
from hierdecode.lattice.weights import Weights

FORMAT = "hierdecode lattices"
_VERSION = 2
_SCORES = ("acoustic", "language", "pronunciation")


def read(lines: Iterable[Line]) -> Iterator[LatticeData | HierdecodeError]:
    whole = whole_text(lines)
    try:
        document = json.loads(whole)
    except (ValueError, RecursionError) as error:
        problem = "not valid JSON; the file may be cut short"
        raise HierdecodeError(problem, place=getattr(error, "lineno", None)) from None
    if document.get("format") != FORMAT or not isinstance(document.get("lattices"), list):
        raise HierdecodeError(f"this JSON is not of the format '{FORMAT}'; name a lattice file")
    if (version := document.get("version")) not in (1, _VERSION):
        raise HierdecodeError(f"lattice format version {version} is not this release's {_VERSION}; upgrade hierdecode")
    # Lines can be named only while the file keeps the layout that it was written in.
    layout: list[list[int]] = []
    for number, text in enumerate(whole.split("\n"), 1):
        if text.startswith('{"id"'):
            layout.append([number])
        elif layout and text.startswith("["):
            layout[-1].append(number)
    for index, record in enumerate(document["lattices"]):
        yield attempt(_parse, record, index, layout[index] if len(layout) == len(document["lattices"]) else [])


def _parse(record: Any, index: int, lines: list[int]) -> LatticeData:
    place = lines[0] if lines else f"lattice {index + 1}"
    try:
        return _lattice_of(record)
    except ArcError as error:
        place = lines[error.arc + 1] if len(lines) > error.arc + 1 else f"lattice {index + 1}, {error.place}"
        raise HierdecodeError(error.problem, place=place) from None
    except HierdecodeError as error:
        raise error.at(None, place) from None
    except (ValueError, TypeError, LookupError, OverflowError):
        raise HierdecodeError("a field is missing or of the wrong type; write the file again", place=place) from None


def _lattice_of(record: Any) -> LatticeData:
    source, target, labels, *scores = zip(*record["arcs"], strict=True)
    if not isinstance(record["id"], str | None) or not isinstance(record["end"], int):
        raise TypeError
    words, word = index_words(labels, lambda label: label or "")
    columns: dict[str, Any] = {
        name: [-math.inf if score is None else score for score in column]
        for name, column in zip(_SCORES, scores, strict=True)
    }
    rescoring = record["rescoring_weights"]
    return LatticeData(
        words,
        source,
        target,
        word,
        **columns,
        **{name: record[name] for name in ("id", "times", "time_unit", "end", "posterior_scale")},
        weights=Weights(**record["weights"]),
        rescoring_weights=None if rescoring is None else Weights(**rescoring),
        neural_factor=record.get("neural_factor", version_1_neural_factor(record["time_unit"])),
    )


def write(lattices: Iterable[LatticeData], stream: IO[str]) -> None:
    stream.write(f'{{"format": "{FORMAT}", "version": {_VERSION}, "lattices": [')
    for number, lattice in enumerate(lattices):
        head = {
            "id": lattice.id,
            "weights": asdict(lattice.weights),
            "rescoring_weights": lattice.rescoring_weights and asdict(lattice.rescoring_weights),
            "posterior_scale": lattice.posterior_scale,
            "neural_factor": lattice.neural_factor,
            "end": lattice.end,
            "time_unit": lattice.time_unit,
        }
        times = "null" if lattice.times is None else json.dumps(lattice.times.tolist(), indent=0)
        stream.write(f'{"," if number else ""}\n{json.dumps(head, default=float)[:-1]}, "times": {times}, "arcs": [')
        labels = [*(json.dumps(word, ensure_ascii=False) for word in lattice.words), "null"]
        columns = (lattice.source, lattice.target, lattice.word, *(getattr(lattice, name) for name in _SCORES))
        for arc, (source, target, word, *scores) in enumerate(zip(*(c.tolist() for c in columns), strict=True)):
            shown = str(scores)[1:].replace("-inf", "null")
            stream.write(f"{',' if arc else ''}\n[{source}, {target}, {labels[word]}, {shown}")
        stream.write("\n]}")
    stream.write("\n]}\n")
