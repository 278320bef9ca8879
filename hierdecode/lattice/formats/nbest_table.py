"""N-best tables: a row of id, rank, log score and text for each sentence. The rank and the id may be left out."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice, pairwise
from typing import IO

import numpy as np

from hierdecode.io.errors import HierdecodeError
from hierdecode.io.failures import good_items
from hierdecode.io.tables import HEADER_WITHIN, ID_NAMES, TEXT_NAMES, Table, find_header
from hierdecode.lattice.canonical import NO_WORD
from hierdecode.lattice.data import LatticeData
from hierdecode.lattice.formats.parsing import Line, attempt, build, index_words, numbers
from hierdecode.lattice.hypothesis import Hypothesis
from hierdecode.lattice.paths import hypotheses, parallel_paths
from hierdecode.lattice.weights import LIST_WEIGHTS

WRITTEN_SENTENCES = 100
_COLUMN_NAMES = (ID_NAMES, ("rank", "n"), ("score", "log_score", "logprob", "log_prob", "total"), TEXT_NAMES)
_NUMBER = re.compile(r"[-+−]?(\d+([.,]\d*)?|\.\d+)(e[-+]?\d+)?|-?inf|nan", re.IGNORECASE)


def table_of(opening: Sequence[Line], escaped: bool = False, needs_ranks: bool = False) -> Table | None:
    """None if a table cannot begin with these lines. One whose first row is faulty still has its other rows read."""
    if table := find_header(opening[:HEADER_WITHIN], _is_header, escaped):
        return table
    for place, (_, text) in enumerate(opening[:3]):
        for table in (Table(separator, escaped=escaped) for separator in ("\t" if place else "\t;,| ")):
            cells = table.cells(text)
            if len(cells) >= 3 and cells[1].removesuffix(".0").isdecimal() and _NUMBER.fullmatch(cells[2]):
                return table
    separators = "" if needs_ranks else "\t;,|"
    return next(filter(None, (_without_ranks(opening, separator, escaped) for separator in separators)), None)


def _is_header(table: Table) -> bool:
    columns = _columns(table)
    named = [column for column in columns if column is not None]
    return None not in columns[2:] and len(set(named)) == len(named) and (len(named) == 4 or table.separator != " ")


def _without_ranks(opening: Sequence[Line], separator: str, escaped: bool) -> Table | None:
    """Text and score, in either order, perhaps after an id that repeats. Most rows decide, so a bad one is named."""
    split = [(number, Table(separator).cells(text.rstrip(separator))) for number, text in opening]
    width = Counter(len(cells) for _, cells in split).most_common(1)[0][0]
    rows = [cells for _, cells in split if len(cells) == width]
    if width not in (2, 3) or len(rows) < 2:
        return None
    *ids, first, second = zip(*rows, strict=True)
    are_scores = [
        2 * sum(bool(_NUMBER.fullmatch(cell)) and not cell.isdecimal() for cell in cells) > len(rows)
        for cells in (first, second)
    ]
    texts = second if are_scores[0] else first
    is_headed = not any(map(_NUMBER.fullmatch, rows[0][-2:]))  # by names that are not an n-best list's
    if (
        is_headed
        or sum(are_scores) != 1
        or (len(set(ids[0])) == len(rows) if ids else not any(" " in text for text in texts))
    ):
        return None
    names = ("id",) * len(ids) + (("score", "text") if are_scores[0] else ("text", "score"))
    return Table(separator, names, next(number for number, cells in split if len(cells) > 1) - 1, escaped)


def _columns(table: Table) -> list[int | None]:
    """Of id, rank, score and text."""
    return [table.column(*names) for names in _COLUMN_NAMES] if table.names else [*range(4)]


@dataclass(frozen=True)
class _Row:
    line: int
    rank: str
    score: str
    text: str


def read(lines: Iterable[Line], table: Table) -> Iterator[LatticeData | HierdecodeError]:
    lists: dict[tuple[str | None, int], list[_Row]] = {}
    repeats: Counter[str | None] = Counter()
    columns = _columns(table)
    filled = (line for line in lines if not line[1].startswith("# "))
    for number, cells in good_items(table.rows(filled, None if table.separator == "\t" else columns[3]), None):
        cell_id, rank, score, sentence = (cells[at] if at is not None and at < len(cells) else "" for at in columns)
        name = cell_id if columns[0] is not None else None
        rank = rank if columns[1] is not None else str(number)
        if not table.names and any(cells[4:]):
            raise HierdecodeError("over four columns; name id, rank, score and text in a header", place=number)
        if table.separator == ";" or not re.search(r",\d{3}$", score):  # elsewhere, 1,234 may mean thousands
            score = score.replace(",", ".")
        row = _Row(number, rank.removesuffix(".0"), score.replace("−", "-"), sentence)
        if (rows := lists.get((name, repeats[name]))) and rows[0].rank == row.rank:  # another utterance with this id
            repeats[name] += 1
        lists.setdefault((name, repeats[name]), []).append(row)
    if not lists:
        raise HierdecodeError("the table has no rows; add id, rank, score and text for each sentence")
    if _holds_costs(lists.values()):
        raise HierdecodeError("scores rise with the rank, as costs do; negate them, so that higher is better")
    if columns[:2] == [None, None] and (later := _first_rise(lists[None, 0])):
        problem = "a score rises, so a new utterance may begin here; start each row with its utterance's id"
        raise HierdecodeError(problem, place=later.line)
    for (name, _), rows in lists.items():
        yield attempt(_parse, name, rows)


def _first_rise(rows: list[_Row]) -> _Row | None:
    scores = numbers([row.score for row in rows], [row.line for row in rows], "the score")
    return next((row for row, rise in zip(rows[1:], np.diff(scores), strict=True) if rise > 0), None)


def _holds_costs(lists: Iterable[list[_Row]]) -> bool:
    rises = False
    for rows in lists:
        try:
            ranked = sorted((int(row.rank), float(row.score)) for row in rows)
        except ValueError:
            continue  # reported with its own list
        if any(later < earlier or later < 0 for (_, earlier), (_, later) in pairwise(ranked)):
            return False
        rises |= ranked[-1][1] > ranked[0][1]
    return rises


def _parse(name: str | None, rows: list[_Row]) -> LatticeData:
    lines = [row.line for row in rows]
    if name == "":
        raise HierdecodeError("the id is missing; start each row with one", place=lines[0])
    order = np.argsort(numbers([row.rank for row in rows], lines, "the rank", int), kind="stable")
    scores = numbers([row.score for row in rows], lines, "the score")[order]
    return list_lattice(name, [rows[index].text for index in order], scores, np.array(lines)[order].tolist())


def list_lattice(name: str | None, texts: Sequence[str], scores: np.ndarray, lines: Sequence[int]) -> LatticeData:
    """A path for each sentence. `lines` are where they stand in their file."""
    sentences = [[*text.split(), ""] for text in texts]
    lengths = [len(sentence) for sentence in sentences]
    words, word = index_words(list(chain.from_iterable(sentences)), str)
    source, target = parallel_paths(lengths)
    acoustic = np.zeros(len(word))
    acoustic[word == NO_WORD] = scores
    return build(
        min(lines),
        np.repeat(lines, lengths).tolist(),
        words=words,
        source=source,
        target=target,
        word=word,
        acoustic=acoustic,
        id=name,
        posterior_scale=1.0,
        rescoring_weights=LIST_WEIGHTS,
    )


def nbest_rows(name: str, ranked: Sequence[Hypothesis]) -> Iterator[str]:
    """The lines of a table, without their ends."""
    for rank, hypothesis in enumerate(ranked, 1):
        yield f"{' '.join(name.split())}\t{rank}\t{hypothesis.total:.4f}\t{' '.join(hypothesis.text.split())}"


def write(lattices: Iterable[LatticeData], stream: IO[str]) -> None:
    for number, lattice in enumerate(lattices, 1):
        best = list(islice(hypotheses(lattice), WRITTEN_SENTENCES))
        stream.writelines(f"{row}\n" for row in nbest_rows(lattice.id or str(number), best))
