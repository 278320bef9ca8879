"""Counting the n-grams in sequences of integer symbols: words, letters, tags or anything else."""

from array import array
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from hierdecode.io.errors import HierdecodeError
from hierdecode.language.ngram.ngrams import NO_CONTEXT, Ngrams, first_of_runs

_LARGEST_CODE = np.iinfo(np.int64).max
_MAX_NGRAMS = np.iinfo(np.int32).max


@dataclass(frozen=True, eq=False)
class NgramCounts:
    """`counts[ngrams.span(n)]` are the counts of `ngrams.rows(n)`. Every suffix of an n-gram is present too."""

    ngrams: Ngrams
    counts: np.ndarray  # int64[N]; zero for a symbol that never occurs
    start: int
    end: int


def framed(sequences: Iterable[Iterable[int]], start: int, end: int) -> np.ndarray:
    """The sequences in one int32 array, each between `start` and `end`."""
    symbols = array("i")
    for sequence in sequences:
        symbols.append(start)
        symbols.extend(sequence)
        symbols.append(end)
    return np.frombuffer(symbols, np.int32)


def count_ngrams(symbols: np.ndarray, order: int, symbol_count: int, start: int, end: int) -> NgramCounts:
    """Count every n-gram up to `order` in `framed` sequences. One `start` precedes a sequence, whatever the order."""
    if len(symbols) and not (symbols[0] == start and symbols.min() >= 0 and symbols.max() < symbol_count):
        raise ValueError("the symbols are not framed sequences of ids below symbol_count")
    contexts, last_symbols = [np.full(symbol_count, NO_CONTEXT, np.int32)], [np.arange(symbol_count, dtype=np.int32)]
    counts = [np.bincount(symbols, minlength=symbol_count)]
    starts = np.flatnonzero(symbols == start)
    # An n-gram's code has its symbols as digits, so that sorting plain integers counts it.
    codes = symbols.astype(np.int64)  # of the n-gram that ends at each position; negative where none does
    distinct, level_start = np.arange(symbol_count), 0
    for n in range(2, order + 1):
        if distinct[-1] >= _LARGEST_CODE // symbol_count:
            codes = np.where(codes < 0, -1, np.searchsorted(distinct, codes))
            distinct = np.arange(len(distinct))
        codes[1:] = codes[:-1]
        np.maximum(codes, -1, out=codes)
        codes *= symbol_count
        codes += symbols
        codes[starts] = -1
        longer, firsts = _runs(codes if n == order else codes.copy())
        if n == order:
            del codes  # the largest array, which would otherwise set the peak of memory
        if not len(longer):
            break
        if level_start + len(distinct) + len(longer) > _MAX_NGRAMS:
            raise HierdecodeError(f"over {_MAX_NGRAMS:,} distinct n-grams; use a lower order or less text")
        contexts.append(np.searchsorted(distinct, longer // symbol_count).astype(np.int32) + np.int32(level_start))
        last_symbols.append((longer % symbol_count).astype(np.int32))
        counts.append(np.diff(np.flatnonzero(np.hstack([firsts, True]))))
        distinct, level_start = longer, level_start + len(distinct)
    ngrams = Ngrams(np.concatenate(contexts), np.concatenate(last_symbols))
    del contexts, last_symbols
    return NgramCounts(ngrams, np.concatenate(counts), start, end)


def _runs(codes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Sorts `codes` in place. Of those that are not negative: the distinct ones, and a mask of each one's first."""
    codes.sort()
    ordered = codes[np.searchsorted(codes, 0) :]
    firsts = first_of_runs(ordered)
    return ordered[firsts], firsts
