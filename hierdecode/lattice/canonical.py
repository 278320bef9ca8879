"""Checks a lattice's arrays and brings them into the one form that all algorithms rely on."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from hierdecode.io.errors import HierdecodeError
from hierdecode.lattice import _graph

MAX_ARCS = 20_000_000
MAX_SCORE = 1e30  # so that no weighted sum overflows
NO_WORD = -1


class ArcError(HierdecodeError):
    """A fault at one arc. Readers of files replace its place by the arc's line."""

    arc = 0


def canonical_fields(
    words: Sequence[str],
    source: ArrayLike,
    target: ArrayLike,
    word: ArrayLike,
    scores: dict[str, ArrayLike | None],
    times: ArrayLike | None,
    start: int,
    end: int | None,
) -> dict[str, Any]:
    """Only what lies on a complete path; nodes in topological order, arcs by source, words sorted and distinct."""
    source, target, word = _indices(source), _indices(target), _indices(word)
    columns = {
        name: np.zeros(len(word)) if given is None else np.asarray(given, float) for name, given in scores.items()
    }
    if any(column.shape != word.shape for column in (source, target, *columns.values())):
        raise HierdecodeError("the arrays of a lattice differ in length; give each one value per arc")
    if len(word) > MAX_ARCS:
        raise HierdecodeError(f"a lattice of over {MAX_ARCS:,} arcs; prune it or split the utterance")
    node_count = 1 + int(max(source.max(initial=0), target.max(initial=0)))
    if times is not None:
        times = np.asarray(times, float)
        if times.ndim != 1 or len(times) < node_count or not (np.abs(times) < MAX_SCORE).all():
            raise HierdecodeError("times are missing or not finite; give one for each node")
        node_count = len(times)
    end = node_count - 1 if end is None else end
    if not (0 <= start < node_count and 0 <= end < node_count):
        raise HierdecodeError("no path leads from the start to the end, as no arc touches one of them; check both")
    _refuse((source < 0) | (target < 0), "a node's number is negative; number nodes from 0")
    _refuse((word < NO_WORD) | (word >= len(words)), f"no such word; use -1 or an index below {len(words)}")
    for name, column in columns.items():
        _refuse(np.isnan(column), f"the {name} score is NaN; give a number, or -inf for an impossible arc")
        _refuse((np.abs(column) > MAX_SCORE) & (column != -np.inf), f"the {name} score is beyond ±1e30; check it")

    if start == end and not len(word):  # the empty sentence still needs an arc to carry its scores
        times = None if times is None else times[[start, start]]
        return canonical_fields((), [0], [1], [NO_WORD], dict.fromkeys(scores), times, 0, 1)
    rank = _ranks(source, target, node_count)
    source, target = rank[source], rank[target]
    arcs, _ = _graph.group_by(source, node_count)
    source, target, free = source[arcs], target[arcs], np.zeros(len(arcs))
    useful = _graph.forward(source, target, free, node_count, rank[start]) == 0
    useful &= _graph.backward(source, target, free, node_count, rank[end]) == 0
    kept = useful[source] & useful[target]
    if not kept.any():
        raise HierdecodeError("no path leads from the start to the end; the lattice may be cut short")
    arcs, number = arcs[kept], np.cumsum(useful, dtype=np.int32) - 1
    if times is not None:
        ranked = np.empty_like(times)
        ranked[rank] = times
        times = ranked[useful]
    fields: dict[str, Any] = {name: column[arcs] for name, column in columns.items()}
    fields["words"], fields["word"] = _used_words(words, word[arcs])
    return fields | {
        "source": number[source[kept]],
        "target": number[target[kept]],
        "times": times,
        "start": 0,
        "end": int(number[-1]),
    }


def _indices(values: ArrayLike) -> np.ndarray:
    array = np.asarray(values)
    if array.ndim != 1 or (array.size and array.dtype.kind not in "iu"):
        raise HierdecodeError("nodes and words are not lists of whole numbers; give one index per arc")
    if array.size and not -(2**31) < array.min() <= array.max() <= 2 * MAX_ARCS:
        raise HierdecodeError(f"an index is out of range; number nodes and words from 0 to at most {2 * MAX_ARCS:,}")
    return np.ascontiguousarray(array, np.int32)


def _fault(arc: int, problem: str) -> ArcError:
    error = ArcError(problem, place=f"arc {arc}")
    error.arc = arc
    return error


def _refuse(faulty: np.ndarray, problem: str) -> None:
    if faulty.any():
        raise _fault(int(faulty.argmax()), problem)


def _ranks(source: np.ndarray, target: np.ndarray, node_count: int) -> np.ndarray:
    if (source < target).all():
        return np.arange(node_count, dtype=np.int32)
    rank, closing_arc = _graph.topological_ranks(source, target, node_count)
    if rank is None:
        raise _fault(closing_arc, "this arc closes a cycle; every path of a lattice must lead forwards")
    return rank


def _used_words(words: Sequence[str], word: np.ndarray) -> tuple[tuple[str, ...], np.ndarray]:
    # One spare place at the end serves the index NO_WORD.
    is_used = np.zeros(len(words) + 1, bool)
    is_used[word] = True
    used = np.flatnonzero(is_used[:-1])
    texts = [words[index] for index in used.tolist()]
    if not all(isinstance(text, str) and text for text in texts):
        raise HierdecodeError("a word is empty or not text; mark an arc that has no word with the index -1")
    number = {text: index for index, text in enumerate(sorted(set(texts)))}
    renumbered = np.full(len(words) + 1, NO_WORD, np.int32)
    renumbered[used] = [number[text] for text in texts]
    return tuple(number), renumbered[word]
