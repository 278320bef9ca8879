"""Kaldi's text lattices, compact or not, and OpenFst's text format, which they extend."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache, partial
from itertools import chain
from pathlib import Path
from typing import IO

import numpy as np

from hierdecode.io.errors import HierdecodeError, located
from hierdecode.io.files import read_line_batches
from hierdecode.lattice import _graph
from hierdecode.lattice.bare import BareLattice
from hierdecode.lattice.canonical import NO_WORD
from hierdecode.lattice.formats._kaldi_lines import FINAL, columns, labels_of
from hierdecode.lattice.formats.parsing import (
    Line,
    attempt,
    build,
    check_size,
    dangling_node,
    index_words,
    spoken,
)

MAX_WRITTEN_FRAMES = 200_000_000
_WRITTEN_FRAME_SECONDS = 0.01
_WEIGHT = r"[^\s,]+,[^\s,]+(,[\d_]*)?"
ARC_OR_FINAL = re.compile(rf"\s*\d+(\s+\d+(\s+\d+)?\s+[^\s,]+)?(\s+{_WEIGHT})?\s*")

WordOf = Callable[[bool, str], str]  # given whether all labels are numbers, and one of them


class Symbols(Mapping[str, str]):
    """Words by their integer label. Few of them are ever needed, so each stays a line of its file until it is."""

    def __init__(self, path: Path):
        self._lines = [*chain.from_iterable(read_line_batches(path))]
        with located(path):
            labels = labels_of(self._lines)
        self._rows = np.argsort(labels, kind="stable")[np.count_nonzero(labels < 0) :]
        self._labels = labels[self._rows]
        for at in np.flatnonzero(np.diff(self._labels) == 0).tolist():
            if self._word(at) != self._word(at + 1):
                problem = f"the number {self._labels[at]} is given to two words; keep one"
                raise HierdecodeError(problem, path, self._rows.item(at + 1) + 1)

    def __getitem__(self, label: str) -> str:
        at = int(self._labels.searchsorted(min(int(label[:20]), 2**62)))
        if at == len(self._labels) or str(self._labels[at]) != label:
            raise KeyError(label)
        return self._word(at)

    def __iter__(self) -> Iterator[str]:
        return map(str, self._labels.tolist())

    def __len__(self) -> int:
        return len(self._labels)

    def _word(self, at: int) -> str:
        return self._lines[self._rows.item(at)].split()[0]


def read(
    lines: Iterable[Line], symbols: Symbols | None, frame_seconds: float | None
) -> Iterator[BareLattice | HierdecodeError]:
    key: Line | None = None
    rows: list[Line] = []
    after_blank, word_of = True, cache(partial(_word_of, symbols))
    for row in lines:
        number, text = row
        if not text or text.isspace():
            after_blank = True
            continue
        if after_blank and (len(fields := text.split()) < 3 or key is None or not fields[0].isdecimal()):
            if key:
                yield attempt(_parse, key, rows, word_of, frame_seconds)
            key, rows = (number, " ".join(fields)), []
        else:
            rows.append(row)
        if not number & 0xFFFF:
            check_size(len(rows), number)
        after_blank = False
    if key:
        yield attempt(_parse, key, rows, word_of, frame_seconds)


def _parse(key: Line, rows: list[Line], word_of: WordOf, frame_seconds: float | None) -> BareLattice:
    if not rows:
        raise HierdecodeError(f"the lattice '{key[1][:80]}' is empty, so it has no path; decode again", place=key[0])
    (sources, targets, labels, graph, acoustic, frames), lines = columns(rows), [line for line, _ in rows]
    finals = np.flatnonzero(targets == FINAL).tolist()
    if not finals:
        raise HierdecodeError("no final state, so no path is complete; the file may be cut short", place=lines[-1])
    if len(rows) > len(finals) == 1 and not (graph[finals[0]] or acoustic[finals[0]] or frames[finals[0]]):
        last_state, final_line, is_arc = sources[finals[0]], lines.pop(finals[0]), targets != FINAL
        del labels[finals[0]]
        sources, targets, graph, acoustic, frames = (own[is_arc] for own in (sources, targets, graph, acoustic, frames))
    else:
        last_state, final_line = min(int(max(sources.max(), targets.max())), 2**62) + 1, lines[-1]
        targets[finals] = last_state
    states, state_lines = np.concatenate([sources, targets, [last_state]]), [*lines, *lines, final_line]
    names, first_use, nodes = np.unique(states, return_index=True, return_inverse=True)
    source, target = nodes[:-1].astype(np.int32).reshape(2, -1)
    start, end = int(source[0]), int(nodes[-1])
    words, word = _words(labels, lines, word_of)
    times = _node_frames(source, target, frames, len(names), start)
    lattice = build(
        key[0],
        lines,
        words=words,
        source=source,
        target=target,
        word=word,
        acoustic=0 - acoustic,
        language=0 - graph,
        times=None if times is None else (times * (frame_seconds or 1)).round(6),
        time_unit="seconds" if frame_seconds or times is None else "frames",
        start=start,
        end=end,
        id=key[1],
    )
    if dangling := dangling_node(source, target, len(names), start, end):
        raise HierdecodeError(f"state {names[dangling[0]]} {dangling[1]}", place=state_lines[first_use[dangling[0]]])
    return lattice


def _word_of(symbols: Symbols | None, are_numbers: bool, label: str) -> str:
    if are_numbers and label in ("", "0"):
        return ""
    return spoken(symbols[label] if are_numbers and symbols is not None else label)


def _words(labels: list[str], lines: list[int], word_of: WordOf) -> tuple[list[str], np.ndarray]:
    try:
        return index_words(labels, partial(word_of, f"0{''.join(labels)}".isdecimal()))
    except KeyError as missing:
        problem = f"the label {missing.args[0]} is not in the table of words; give the words.txt that made this lattice"
        raise HierdecodeError(problem, place=lines[labels.index(missing.args[0])]) from None


def _node_frames(
    source: np.ndarray, target: np.ndarray, frames: np.ndarray, count: int, start: int
) -> np.ndarray | None:
    rank, _ = _graph.topological_ranks(source, target, count)
    if rank is None or not frames.any():
        return None
    arcs, _ = _graph.group_by(rank[source], count)
    return np.maximum(_graph.forward(source[arcs], target[arcs], frames[arcs], count, start), 0)


def write(lattices: Iterable[BareLattice], stream: IO[str], symbols: Symbols | None) -> None:
    """The format has no weights, so all but the language score go into the acoustic cost, in units of that score."""
    label_of = symbols and {word: label for label, word in symbols.items()}
    for number, lattice in enumerate(lattices, 1):
        lm_weight, word_penalty = lattice.weights.lm_weight, lattice.weights.word_penalty
        graph, acoustic = np.zeros(lattice.arc_count), word_penalty * (lattice.word != NO_WORD) - lattice.acoustic
        if lm_weight:
            graph, acoustic = 0 - lattice.language, acoustic / lm_weight - lattice.pronunciation
        labels = _labels(lattice, label_of)
        stream.write("_".join((lattice.id or str(number)).split()) + "\n")
        fields = (lattice.source, lattice.target, lattice.word, graph, acoustic, _arc_frames(lattice))
        for source, target, word, graph_cost, acoustic_cost, frames in zip(*(c.tolist() for c in fields), strict=True):
            costs = f"{graph_cost},{acoustic_cost}".replace("inf", "Infinity")
            stream.write(f"{source} {target} {labels[word]} {costs},{('1_' * frames)[:-1]}\n")
        stream.write(f"{lattice.end}\n\n")


def write_fst(lattices: Iterable[BareLattice], stream: IO[str], symbols: Symbols | None) -> None:
    """A transducer with equal labels on both sides, whose costs are minus the weighted totals."""
    for number, lattice in enumerate(lattices):
        if number:
            raise HierdecodeError("an OpenFst file holds one lattice; write several to .lat, .slf or .json")
        labels = _labels(lattice, symbols and {word: label for label, word in symbols.items()})
        fields = (lattice.source, lattice.target, lattice.word, 0 - lattice.totals())
        for source, target, word, cost in zip(*(column.tolist() for column in fields), strict=True):
            stream.write(
                f"{source}\t{target}\t{labels[word]}\t{labels[word]}\t{str(cost).replace('inf', 'Infinity')}\n"
            )
        stream.write(f"{lattice.end}\n")


def _labels(lattice: BareLattice, label_of: Mapping[str, str] | None) -> list[str]:
    """One for each word, and last the one for no word."""
    with located(None, lattice.id):
        if label_of:
            for word in lattice.words:
                if word not in label_of and not word.isdecimal():
                    raise HierdecodeError(f"'{word}' is not in the table of words; add it, or leave out --words")
            return [*(label_of.get(word, word) for word in lattice.words), "0"]
        if spaced := [word for word in lattice.words if word.split() != [word]]:
            raise HierdecodeError(f"this format cannot hold the space in '{spaced[0]}'; write .slf or .json")
        are_numbers = lattice.words and all(word.isdecimal() for word in lattice.words)
        return [*lattice.words, "0" if are_numbers and "0" not in lattice.words else "<eps>"]


def _arc_frames(lattice: BareLattice) -> np.ndarray:
    """Kaldi counts time in transition ids, so each frame gets a placeholder."""
    if lattice.times is None:
        return np.zeros(lattice.arc_count, int)
    at_node = np.round(lattice.times / (_WRITTEN_FRAME_SECONDS if lattice.time_unit == "seconds" else 1))
    at_node[0] = 0
    frames = np.maximum(at_node[lattice.target] - at_node[lattice.source], 0)
    if frames.sum() > MAX_WRITTEN_FRAMES:
        raise HierdecodeError(f"the arcs span over {MAX_WRITTEN_FRAMES:,} frames; prune, or write .slf or .json")
    return frames.astype(int)
