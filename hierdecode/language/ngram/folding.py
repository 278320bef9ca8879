"""Merging symbols of an n-gram model, as when "The" and "the" become one word."""

import numpy as np

from hierdecode.language.arc_table import ArcTable
from hierdecode.language.ngram.linking import build_automaton, ngrams_of
from hierdecode.language.ngram.ngrams import Ngrams
from hierdecode.language.ragged import offsets_of, spans


def fold(automaton: ArcTable, new_ids: np.ndarray, start: int) -> ArcTable:
    """Merged words add their probabilities, and merged histories are averaged by theirs. `start` is an old symbol."""
    old = ngrams_of(automaton)
    new, (new_index,) = Ngrams.union([(old, new_ids)], int(new_ids.max()) + 1)
    costs = automaton.arc_cost.astype(np.float64)
    probabilities = np.bincount(new_ids, np.exp(-costs[: old.symbol_count]), len(new))
    costs[start] = 0
    weights = np.exp(-np.minimum(old.along_paths(costs), 600))
    weights /= np.bincount(new_index, weights)[new_index]
    for shorter, span in zip(old.spans, new.spans[1:], strict=False):
        ngram, history = _members(new.context[span], new_index[shorter])
        pair, word = _members(new.symbol[span][ngram], new_ids)
        history = history[pair] + shorter.start
        word_costs = automaton.step_all(automaton.arc_next[history], word)[0]
        probabilities[span] = np.bincount(ngram[pair], weights[history] * np.exp(-word_costs.astype(np.float64)))
    with np.errstate(divide="ignore"):
        return build_automaton(new, -np.log(probabilities), new_ids[start], int(new_ids[automaton.end_word]))


def _members(wanted: np.ndarray, groups: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Every pair of indices `i, j` for which `wanted[i] == groups[j]`."""
    sizes = np.bincount(groups)
    repeats = sizes[wanted]
    members = np.argsort(groups, kind="stable")[spans(offsets_of(sizes)[wanted], repeats)]
    return np.repeat(np.arange(len(wanted)), repeats), members
