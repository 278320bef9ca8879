"""A chain's transitions as text, CSV or JSON."""

import csv
import json
from collections.abc import Callable, Iterable
from typing import IO, Any

from hierdecode.io.spreadsheet import escaped
from hierdecode.markov.chain import MarkovChain
from hierdecode.markov.sequences import Boundary
from hierdecode.markov.units import shown

_HEADER = ("context", "next", "count", "probability")
_WIDEST_COLUMN = 40


def write_table(chain: MarkovChain, stream: IO[str], table_format: str) -> None:
    writers: dict[str, Callable[[MarkovChain, IO[str]], None]] = {"text": _text, "csv": _csv, "json": _json}
    writers[table_format](chain, stream)


def _text(chain: MarkovChain, stream: IO[str]) -> None:
    rows = [
        (shown(context, chain.unit), shown([symbol], chain.unit), str(count or "-"), f"{probability:#.3g}")
        for context, symbol, count, probability in chain.transitions()
    ]
    rows.insert(0, _HEADER)
    left, middle, right = (min(max(len(row[column]) for row in rows), _WIDEST_COLUMN) for column in range(3))
    stream.writelines(f"{row[0]:{left}}  {row[1]:{middle}}  {row[2]:>{right}}  {row[3]}\n" for row in rows)


def _csv(chain: MarkovChain, stream: IO[str]) -> None:
    def cell(symbols: Iterable[Any]) -> str:
        return escaped(shown(symbols, chain.unit))

    writer = csv.writer(stream, lineterminator="\n")
    writer.writerow(_HEADER)
    writer.writerows((cell(context), cell([symbol]), *numbers) for context, symbol, *numbers in chain.transitions())


def _json(chain: MarkovChain, stream: IO[str]) -> None:
    encode = json.JSONEncoder(ensure_ascii=False, default=Boundary.__str__).encode
    separator = "["
    for transition in chain.transitions():
        stream.write(f"{separator}\n{encode(dict(zip(_HEADER, transition, strict=True)))}")
        separator = ","
    stream.write("\n]\n")
