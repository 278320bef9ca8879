"""Kaldi's text lattices, compact or not, and OpenFst's text format, which they extend."""

import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import IO

import numpy as np

from hierdecode.io.errors import HierdecodeError, located
from hierdecode.io.files import read_lines
from hierdecode.lattice import _graph
from hierdecode.lattice.bare import BareLattice
from hierdecode.lattice.canonical import NO_WORD
from hierdecode.lattice.formats.parsing import (
    Line,
    attempt,
    build,
    check_size,
    dangling_node,
    index_words,
    numbers,
    spoken,
)

MAX_WRITTEN_FRAMES = 200_000_000
_WRITTEN_FRAME_SECONDS = 0.01
_FINAL = "-1"  # the state that final states lead to
_WEIGHT = r"[^\s,]+,[^\s,]+(,[\d_]*)?"
ARC_OR_FINAL = re.compile(rf"\s*\d+(\s+\d+(\s+\d+)?\s+[^\s,]+)?(\s+{_WEIGHT})?\s*")

Symbols = Mapping[str, str]  # words by their integer label


def read_symbols(path: Path) -> Symbols:
    symbols: dict[str, str] = {}
    for number, line in enumerate(read_lines(path), 1):
        if fields := line.split():
            if len(fields) != 2 or not fields[1].isdecimal():
                raise HierdecodeError("not a word and its number; name Kaldi's words.txt", path, number)
            if symbols.setdefault(fields[1], fields[0]) != fields[0]:
                raise HierdecodeError(f"the number {fields[1]} is given to two words; keep one", path, number)
    return symbols


def read(
    lines: Iterable[Line], symbols: Symbols | None, frame_seconds: float | None
) -> Iterator[BareLattice | HierdecodeError]:
    key: Line | None = None
    rows: list[tuple[int, list[str]]] = []
    after_blank = True
    for number, text in lines:
        fields = text.split()
        if fields and after_blank and (key is None or len(fields) < 3 or not fields[0].isdecimal()):
            if key:
                yield attempt(_parse, key, rows, symbols, frame_seconds)
            key, rows = (number, " ".join(fields)), []
        elif fields:
            rows.append((number, fields))
        if not number & 0xFFFF:
            check_size(len(rows), number)
        after_blank = not fields
    if key:
        yield attempt(_parse, key, rows, symbols, frame_seconds)


def _arc(line: int, fields: list[str]) -> tuple[str, str, str, str, str, int]:
    """Source, target, label, graph cost, acoustic cost and frames. A final state becomes an arc without a word."""
    graph, acoustic, frames = "0", "0", 0
    if "," in fields[-1] and len(fields) != 3:
        graph, acoustic, *alignment = fields[-1].split(",", 2)
        fields, frames = fields[:-1], alignment[0].count("_") + 1 if alignment and alignment[0] else 0
    if len(fields) == 3:
        return fields[0], fields[1], fields[2], graph, acoustic, frames
    if len(fields) == 1:
        return fields[0], _FINAL, "", graph, acoustic, frames
    if len(fields) == 4 and fields[2].isdecimal():
        return fields[0], fields[1], fields[3], graph, acoustic, int(fields[2] != "0")
    raise HierdecodeError("not an arc (from, to, word, graph,acoustic,ids); check that the line is whole", place=line)


def _parse(
    key: Line, rows: list[tuple[int, list[str]]], symbols: Symbols | None, frame_seconds: float | None
) -> BareLattice:
    if not rows:
        raise HierdecodeError(f"the lattice '{key[1][:80]}' is empty, so it has no path; decode again", place=key[0])
    arcs, lines = [_arc(*row) for row in rows], [line for line, _ in rows]
    finals = [index for index, arc in enumerate(arcs) if arc[1] == _FINAL]
    if not finals:
        raise HierdecodeError("no final state, so no path is complete; the file may be cut short", place=lines[-1])
    end_name = _FINAL
    if len(arcs) > len(finals) == 1 and arcs[finals[0]][3:] == ("0", "0", 0):
        end_name = arcs.pop(finals[0])[0]
        final_line = lines.pop(finals[0])
    else:
        final_line = lines[-1]
    sources, targets, labels, graph, acoustic, frames = zip(*arcs, strict=True)
    state_lines = [*lines, *lines, final_line]
    states = numbers((*sources, *targets, end_name), state_lines, "the state", int)
    if end_name == _FINAL:
        states[states == int(_FINAL)] = min(int(states.max()), 2**62) + 1
    names, first_use, nodes = np.unique(states, return_index=True, return_inverse=True)
    source, target = nodes[:-1].astype(np.int32).reshape(2, -1)
    start, end = int(source[0]), int(nodes[-1])
    words, word = _words(labels, lines, symbols)
    times = _node_frames(source, target, np.array(frames, float), len(names), start)
    lattice = build(
        key[0],
        lines,
        words=words,
        source=source,
        target=target,
        word=word,
        acoustic=0 - numbers(acoustic, lines, "the acoustic cost"),
        language=0 - numbers(graph, lines, "the graph cost"),
        times=None if times is None else (times * (frame_seconds or 1)).round(6),
        time_unit="seconds" if frame_seconds or times is None else "frames",
        start=start,
        end=end,
        id=key[1],
    )
    if dangling := dangling_node(source, target, len(names), start, end):
        raise HierdecodeError(f"state {names[dangling[0]]} {dangling[1]}", place=state_lines[first_use[dangling[0]]])
    return lattice


def _words(labels: tuple[str, ...], lines: list[int], symbols: Symbols | None) -> tuple[list[str], np.ndarray]:
    are_numbers = all(label.isdecimal() for label in set(labels) if label)

    def word_of(label: str) -> str:
        if are_numbers and label in ("", "0"):
            return ""
        if not are_numbers or symbols is None:
            return spoken(label)
        if label not in symbols:
            problem = f"the label {label} is not in the table of words; give the words.txt that made this lattice"
            raise HierdecodeError(problem, place=lines[labels.index(label)])
        return spoken(symbols[label])

    return index_words(labels, word_of)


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
        columns = (lattice.source, lattice.target, lattice.word, graph, acoustic, _arc_frames(lattice))
        for source, target, word, graph_cost, acoustic_cost, frames in zip(*(c.tolist() for c in columns), strict=True):
            costs = f"{graph_cost},{acoustic_cost}".replace("inf", "Infinity")
            stream.write(f"{source} {target} {labels[word]} {costs},{('1_' * frames)[:-1]}\n")
        stream.write(f"{lattice.end}\n\n")


def write_fst(lattices: Iterable[BareLattice], stream: IO[str], symbols: Symbols | None) -> None:
    """A transducer with equal labels on both sides, whose costs are minus the weighted totals."""
    for number, lattice in enumerate(lattices):
        if number:
            raise HierdecodeError("an OpenFst file holds one lattice; write several to .lat, .slf or .json")
        labels = _labels(lattice, symbols and {word: label for label, word in symbols.items()})
        columns = (lattice.source, lattice.target, lattice.word, 0 - lattice.totals())
        for source, target, word, cost in zip(*(column.tolist() for column in columns), strict=True):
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
