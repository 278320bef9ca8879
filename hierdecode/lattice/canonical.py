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
_OUT_OF_RANGE = f"an index is out of range; number nodes and words from 0 to at most {2 * MAX_ARCS:,}"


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
    given = [np.zeros(len(word)) if column is None else np.asarray(column, float) for column in scores.values()]
    if any(column.shape != word.shape for column in (source, target, *given)):
        raise HierdecodeError("the arrays of a lattice differ in length; give each one value per arc")
    if len(word) > MAX_ARCS:
        raise HierdecodeError(f"a lattice of over {MAX_ARCS:,} arcs; prune it or split the utterance")
    columns = np.array(given)
    node_count, is_ordered, faulty = _graph.survey(source, target, word, len(words), columns, MAX_SCORE)
    if node_count > 2 * MAX_ARCS + 1:
        raise HierdecodeError(_OUT_OF_RANGE)
    if times is not None:
        times = np.asarray(times, float)
        if times.ndim != 1 or len(times) < node_count or not np.abs(times).max() < MAX_SCORE:
            raise HierdecodeError("times are missing or not finite; give one for each node")
        node_count = len(times)
    end = node_count - 1 if end is None else end
    if not (0 <= start < node_count and 0 <= end < node_count):
        raise HierdecodeError("no path leads from the start to the end, as no arc touches one of them; check both")
    if faulty >= 0:
        values = dict(zip(scores, columns[:, faulty].tolist(), strict=True))
        raise _fault(faulty, _problem(min(source[faulty], target[faulty]), word[faulty], len(words), values))

    if start == end and not len(word):  # the empty sentence still needs an arc to carry its scores
        times = None if times is None else times[[start, start]]
        return canonical_fields((), [0], [1], [NO_WORD], dict.fromkeys(scores), times, 0, 1)
    if not is_ordered:
        rank, closing_arc = _graph.topological_ranks(source, target, node_count)
        if rank is None:
            raise _fault(closing_arc, "this arc closes a cycle; every path of a lattice must lead forwards")
        source, target, start, end = rank[source], rank[target], rank.item(start), rank.item(end)
        times = None if times is None else times[rank.argsort()]
    arcs, source, target, nodes = _graph.trim(source, target, node_count, start, end)
    if not len(arcs):
        raise HierdecodeError("no path leads from the start to the end; the lattice may be cut short")
    if (used := _graph.used_words(words, word := word.take(arcs))) is None:
        raise HierdecodeError("a word is empty or not text; mark an arc that has no word with the index -1")
    fields: dict[str, Any] = dict(zip(scores, columns.take(arcs, axis=1), strict=True))
    times = None if times is None else times.take(nodes)
    fields.update(words=used, word=word, source=source, target=target, times=times, start=0, end=len(nodes) - 1)
    return fields


def _indices(values: ArrayLike) -> np.ndarray:
    array = np.asarray(values)
    if array.ndim != 1 or (array.size and array.dtype.kind not in "iu"):
        raise HierdecodeError("nodes and words are not lists of whole numbers; give one index per arc")
    if array.dtype != np.int32 and array.size and not -(2**31) < array.min() <= array.max() <= 2 * MAX_ARCS:
        raise HierdecodeError(_OUT_OF_RANGE)
    return np.ascontiguousarray(array, np.int32)


def _fault(arc: int, problem: str) -> ArcError:
    error = ArcError(problem, place=f"arc {arc}")
    error.arc = arc
    return error


def _problem(lower_node: int, word: int, word_count: int, scores: dict[str, float]) -> str:
    if lower_node < 0:
        return "a node's number is negative; number nodes from 0"
    if not NO_WORD <= word < word_count:
        return f"no such word; use -1 or an index below {word_count}"
    name, score = next(each for each in scores.items() if not (abs(each[1]) <= MAX_SCORE or each[1] == -np.inf))
    if np.isnan(score):
        return f"the {name} score is NaN; give a number, or -inf for an impossible arc"
    return f"the {name} score is beyond ±1e30; check it"
