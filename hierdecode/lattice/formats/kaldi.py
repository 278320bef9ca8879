"""Kaldi's text lattices, compact or not, and OpenFst's text format, which they extend."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache, partial
from pathlib import Path
from typing import IO

import numpy as np

from hierdecode.io.errors import HierdecodeError, located
from hierdecode.io.files import read_text
from hierdecode.lattice import _graph
from hierdecode.lattice.canonical import NO_WORD
from hierdecode.lattice.data import LatticeData
from hierdecode.lattice.formats._kaldi_lines import Arcs, WordTable, archive
from hierdecode.lattice.formats.parsing import (
    Line,
    attempt,
    build,
    dangling_node,
    spoken,
)

MAX_WRITTEN_FRAMES = 200_000_000
_WRITTEN_FRAME_SECONDS = 0.01
_WEIGHT = r"[^\s,]+,[^\s,]+(,[\d_]*)?"
ARC = r"\d+\s\d+\s\S+\s[-\d.e]+,[-\d.e]+,[\d_]*\s*"
ARC_OR_FINAL = re.compile(rf"\s*\d+(\s+\d+(\s+\d+)?\s+[^\s,]+)?(\s+{_WEIGHT})?\s*")

WordOf = tuple[Callable[[str], str], ...]  # of a label; the second serves where all labels are numbers


def read_words(path: Path) -> WordTable:
    with located(path):
        return WordTable(read_text(path))


def read(
    lines: Iterable[Line], symbols: WordTable | None, frame_seconds: float | None
) -> Iterator[LatticeData | HierdecodeError]:
    word_of = cache(partial(_word_of, symbols, False)), cache(partial(_word_of, symbols, True))
    return (attempt(_parse, key, rows, word_of, frame_seconds) for key, rows in archive(lines))


def _parse(key: Line, rows: list[Line], word_of: WordOf, frame_seconds: float | None) -> LatticeData:
    if not rows:
        raise HierdecodeError(f"the lattice '{key[1][:80]}' is empty, so it has no path; decode again", place=key[0])
    arcs = Arcs(rows)
    try:
        words = list(map(word_of[arcs.are_numbers], arcs.labels))
    except KeyError as missing:
        line = arcs.lines[int(np.argmax(arcs.label == arcs.labels.index(missing.args[0])))]
        problem = f"the label {missing.args[0]} is not in the table of words; give the words.txt that made this lattice"
        raise HierdecodeError(problem, place=line) from None
    start = arcs.source.item(0)
    times = _node_frames(arcs.source, arcs.target, arcs.frames, arcs.node_count, start)
    lattice = build(
        key[0],
        arcs.lines,
        words=words,
        source=arcs.source,
        target=arcs.target,
        word=np.array([at if word else NO_WORD for at, word in enumerate(words)], np.int32)[arcs.label],
        acoustic=arcs.acoustic,
        language=arcs.language,
        times=(times * frame_seconds).round(6) if frame_seconds and times is not None else times,
        time_unit="seconds" if frame_seconds or times is None else "frames",
        start=start,
        end=arcs.end,
        id=key[1],
    )
    if lattice.node_count < arcs.node_count and (
        dangling := dangling_node(arcs.source, arcs.target, arcs.node_count, start, arcs.end)
    ):
        uses = np.flatnonzero(np.hstack([arcs.source, arcs.target, arcs.end]) == dangling[0])
        line = [*arcs.lines, *arcs.lines, arcs.end_line][uses[0]]
        raise HierdecodeError(f"state {arcs.state_of(dangling[0])} {dangling[1]}", place=line)
    return lattice


def _word_of(symbols: WordTable | None, are_numbers: bool, label: str) -> str:
    if are_numbers and label in ("", "0"):
        return ""
    return spoken(symbols[label] if are_numbers and symbols is not None else label)


def _node_frames(
    source: np.ndarray, target: np.ndarray, frames: np.ndarray, count: int, start: int
) -> np.ndarray | None:
    if not np.count_nonzero(frames):
        return None
    if np.count_nonzero(source >= target) or np.count_nonzero(source[1:] < source[:-1]):
        rank, _ = _graph.topological_ranks(source, target, count)
        if rank is None:
            return None
        arcs, _ = _graph.group_by(rank[source], count)
        source, target, frames = source[arcs], target[arcs], frames[arcs]
    return np.maximum(_graph.forward(source, target, frames, count, start), 0)


def write(lattices: Iterable[LatticeData], stream: IO[str], symbols: WordTable | None) -> None:
    """The format has no weights, so all but the language score go into the acoustic cost, in units of that score."""
    label_of = symbols.labels_by_word() if symbols else None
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


def write_fst(lattices: Iterable[LatticeData], stream: IO[str], symbols: WordTable | None) -> None:
    """A transducer with equal labels on both sides, whose costs are minus the weighted totals."""
    for number, lattice in enumerate(lattices):
        if number:
            raise HierdecodeError("an OpenFst file holds one lattice; write several to .lat, .slf or .json")
        labels = _labels(lattice, symbols.labels_by_word() if symbols else None)
        fields = (lattice.source, lattice.target, lattice.word, 0 - lattice.totals())
        for source, target, word, cost in zip(*(column.tolist() for column in fields), strict=True):
            stream.write(
                f"{source}\t{target}\t{labels[word]}\t{labels[word]}\t{str(cost).replace('inf', 'Infinity')}\n"
            )
        stream.write(f"{lattice.end}\n")


def write_symbols(lattice: LatticeData, stream: IO[str]) -> None:
    """OpenFst's table for the labels that `write_fst` gives the lattice."""
    *labels, epsilon = _labels(lattice, None)
    stream.writelines(f"{label}\t{number}\n" for number, label in enumerate(dict.fromkeys([epsilon, *labels])))


def _labels(lattice: LatticeData, label_of: Mapping[str, str] | None) -> list[str]:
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


def _arc_frames(lattice: LatticeData) -> np.ndarray:
    """Kaldi counts time in transition ids, so each frame gets a placeholder."""
    if lattice.times is None:
        return np.zeros(lattice.arc_count, int)
    at_node = np.round(lattice.times / (_WRITTEN_FRAME_SECONDS if lattice.time_unit == "seconds" else 1))
    at_node[0] = 0
    frames = np.maximum(at_node[lattice.target] - at_node[lattice.source], 0)
    if frames.sum() > MAX_WRITTEN_FRAMES:
        raise HierdecodeError(f"the arcs span over {MAX_WRITTEN_FRAMES:,} frames; prune, or write .slf or .json")
    return frames.astype(int)
