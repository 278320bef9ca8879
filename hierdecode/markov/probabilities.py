"""Turns probabilities that a user gives into a chain's weights."""

import math
from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from numbers import Real
from typing import Any

import numpy as np

from hierdecode.io.errors import HierdecodeError
from hierdecode.language.ngram.ngrams import Ngrams
from hierdecode.markov.ngram_table import NgramTable, check_order
from hierdecode.markov.sequences import END, START, new_numbering, numbered

Rows = Mapping[Any, Mapping[Any, float]]
Contexts = Mapping[tuple[Any, ...], Mapping[Any, float]]
_TOLERANCE = 1e-6
_LISTED = 12


def rows_of_matrix(matrix: Any, states: Sequence[Hashable] | None) -> Rows:
    states = range(len(matrix)) if states is None else states
    if not all(np.shape(row) == (len(matrix),) for row in matrix) or not len(set(states)) == len(states) == len(matrix):
        raise HierdecodeError("the matrix does not fit the states; give a row and a column for each distinct state")
    return {state: dict(zip(states, row, strict=True)) for state, row in zip(states, matrix, strict=True)}


def table_of(rows: Rows, start: Mapping[Any, float] | None, order: int) -> NgramTable:
    check_order(order, least=1)
    if not rows:
        raise HierdecodeError("there are no probabilities; give a row for each state")
    following = {_context(key, order): distribution(row, f"after {key!r}") for key, row in rows.items()}
    weights = _ngram_weights(following)
    start = dict.fromkeys(rows, 1 / len(rows)) if start is None else start
    for key, probability in distribution(start, "at the start").items():
        if (context := _context(key, order)) not in following:
            raise HierdecodeError(f"the chain starts at {key!r}, which has no probabilities; give it a row")
        for length in range(1, order + 1):
            weights[(START, *context[:length])] += probability
    return _linked(following, weights, order, np.float64)


def table_of_contexts(following: Contexts) -> NgramTable:
    """From what follows each context, as `MarkovChain.transitions` gives it. Whole counts of a corpus stay counts."""
    if not following:
        raise HierdecodeError("there are no probabilities; give a row for each state")
    order = max(map(len, following))
    check_order(order)
    for context, row in following.items():
        if START in (*context[1:], *row) or END in context or (len(context) < order and context[:1] != (START,)):
            raise HierdecodeError(f"the row of {context!r} does not fit; give {order} symbols, or {START} and fewer")
    if _is_corpus(following, order):
        return _linked(following, _ngram_weights(following), order, np.int64)
    rows = {
        context: {to: weight / sum(row.values()) for to, weight in row.items() if weight}
        for context, row in following.items()
    }
    if order and (START,) not in rows:
        return table_of({context if order > 1 else context[0]: row for context, row in rows.items()}, None, order)
    return _linked(rows, _ngram_weights(rows), order, np.float64)


def _is_corpus(following: Contexts, order: int) -> bool:
    """Whether these are counts by which each context is entered as often as it is left."""
    balance: dict[tuple[Any, ...], float] = defaultdict(int)
    for context, row in following.items():
        for symbol, count in row.items():
            balance[context] -= count
            balance[((START,) if symbol is END else (*context, symbol))[-order:] if order else ()] += count
    counts = [count for row in following.values() for count in row.values()]
    ends = any(END in row for row in following.values())
    return ends and all(isinstance(count, int) for count in counts) and not any(balance.values())


def _ngram_weights(following: Contexts) -> dict[tuple[Any, ...], float]:
    weights: dict[tuple[Any, ...], float] = defaultdict(int)
    for context, row in following.items():
        for symbol, weight in row.items():
            for dropped in range(len(context) + 1):  # a shorter context is the mean of the longer ones
                weights[(*context[dropped:], symbol)] += weight
    return weights


def _linked(following: Contexts, weights: Mapping[tuple[Any, ...], float], order: int, dtype: type) -> NgramTable:
    continued = {END, *(context[-1] for context in following if context)}
    if order and (stuck := [symbol for row in following.values() for symbol in row if symbol not in continued]):
        raise HierdecodeError(f"nothing follows {stuck[0]!r}; give it a row, which may lead to {END}")

    numbering = new_numbering()
    numbered((symbol for context in following for symbol in context), numbering)
    groups = [group for n in range(1, order + 2) if (group := [ngram for ngram in weights if len(ngram) == n])]
    tables = [np.array([numbered(ngram, numbering) for ngram in group]) for group in groups]
    ngrams, indices = Ngrams.from_rows(tables, len(numbering))
    values: np.ndarray = np.zeros(len(ngrams), dtype)
    values[np.concatenate(indices)] = [weights[ngram] for group in groups for ngram in group]
    return NgramTable(list(numbering), order, ngrams, values, np.empty(0, np.uint64))


def _context(key: Any, order: int) -> tuple[Any, ...]:
    context = (key,) if order == 1 else key
    if not isinstance(context, tuple) or len(context) != order:
        raise HierdecodeError(f"{key!r} is no context of order {order}; give a tuple of {order} symbols")
    if START in context or END in context:
        raise HierdecodeError("START and END have no rows; give the first symbol's probabilities as `start`")
    return context


def distribution(row: Mapping[Any, Any], where: str) -> dict[Any, float]:
    """The probabilities above 0, checked. One may be text, such as "1/3" or "25%"."""
    if not isinstance(row, Mapping) or START in row:
        raise HierdecodeError(f"the probabilities {where} are malformed; map each name to its probability")
    values = {symbol: number_in(given) for symbol, given in row.items()}
    for symbol, value in values.items():
        if not 0 <= value <= 1 + _TOLERANCE:
            raise HierdecodeError(f"{symbol!r} has the probability {row[symbol]!r} {where}; give a number from 0 to 1")
    if abs((total := math.fsum(values.values())) - 1) > _TOLERANCE:
        hint = ', with a fraction such as "1/3" for what is rounded' * (abs(total - 1) < 0.02)
        raise HierdecodeError(f"the probabilities {where} sum to {total:.7g}; make them sum to 1{hint}")
    return {symbol: value / total for symbol, value in values.items() if value}


def number_in(given: Any) -> float:
    """NaN if it is no number."""
    try:
        if isinstance(given, str):
            above, _, below = given.replace(",", ".").replace("%", "/100").partition("/")
            return float(above) / float(below or 1)
        return float(given) if isinstance(given, Real) else math.nan
    except (ValueError, ArithmeticError):
        return math.nan


def listed(names: Sequence[Any]) -> str:
    """For a message."""
    return ", ".join(str(name)[:40] for name in names[:_LISTED]) + ", ..." * (len(names) > _LISTED)
