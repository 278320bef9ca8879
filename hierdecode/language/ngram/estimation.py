"""Interpolated modified Kneser-Ney smoothing (Chen and Goodman), with the conventions of KenLM's lmplz."""

import numpy as np

from hierdecode.language.arc_table import ArcTable
from hierdecode.language.ngram.counting import NgramCounts
from hierdecode.language.ngram.linking import build_automaton, link

_FALLBACK_DISCOUNTS = np.array([0, 0.5, 1, 1.5])


def kneser_ney(counted: NgramCounts) -> ArcTable:
    """A model in which every symbol but `start` can follow any history, even a symbol that was never seen."""
    ngrams = counted.ngrams
    suffix = link(ngrams, np.zeros(len(ngrams), np.float32), counted.start, counted.end).lower_arc
    probabilities, backoff_costs = np.empty(len(ngrams)), np.zeros(len(ngrams), np.float32)
    shorter = slice(-1, 0)  # the one empty context
    for n, span in enumerate(ngrams.spans, 1):
        counts = _adjusted_counts(counted, suffix, n)
        discounts = _discounts(counts)[np.minimum(counts, 3)]
        context, contexts = ngrams.context[span] - shorter.start, shorter.stop - shorter.start
        totals, freed = np.bincount(context, counts, contexts), np.bincount(context, discounts, contexts)
        shares = np.divide(freed, totals, out=np.ones(contexts), where=totals > 0)
        level = probabilities[span]
        np.subtract(counts, discounts, out=level)
        level /= np.maximum(totals, 1)[context]
        if n == 1:
            level += shares / (ngrams.symbol_count - 1)
        else:
            level += shares[context] * probabilities[suffix[span]]
            backoff_costs[shorter] = -np.log(shares)
        shorter = span
    costs = (-np.log(probabilities, out=probabilities)).astype(np.float32)
    costs[counted.start] = np.inf
    return build_automaton(ngrams, costs, counted.start, counted.end, backoff_costs)


def _adjusted_counts(counted: NgramCounts, suffix: np.ndarray, n: int) -> np.ndarray:
    """How many different symbols precede each n-gram. One that is never extended leftwards keeps its own count."""
    span = counted.ngrams.span(n)
    preceding = np.bincount(suffix[counted.ngrams.span(n + 1)] - span.start, minlength=span.stop - span.start)
    counts = np.where(preceding > 0, preceding, counted.counts[span])
    if n == 1:
        counts[counted.start] = 0
    return counts


def _discounts(counts: np.ndarray) -> np.ndarray:
    """What is taken from a count of 0, 1, 2 and 3 or more. Small or repetitive data gives no usable estimate."""
    how_many = np.bincount(np.minimum(counts, 5), minlength=6)
    if not how_many[1:4].all():
        return _FALLBACK_DISCOUNTS
    count = np.arange(1, 4)
    discounts = count - (count + 1) * how_many[1] / (how_many[1] + 2 * how_many[2]) * how_many[2:5] / how_many[1:4]
    return np.hstack([0, discounts]) if (discounts > 0).all() else _FALLBACK_DISCOUNTS
