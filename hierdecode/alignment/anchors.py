"""A rough first pass that finds where a transcript's words lie, however much either side leaves out.

It recognises the evidence with a trigram model of the transcript alone, so it can never lose its way for good.
Runs of words that come out as they are written, in order, are anchors.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import LCSseq

from hierdecode.evidence.scorer import Evidence
from hierdecode.language.ngram.counting import count_ngrams, framed
from hierdecode.language.ngram.estimation import kneser_ney
from hierdecode.lexicon.lexicon import Pronunciation
from hierdecode.search.forced import graph_of
from hierdecode.search.graph import UnitLoop
from hierdecode.search.search import Search

_ORDER = 3
_BEAM = 0.7  # of the usual one
_SHORTEST_RUN = 2  # of matching trigrams; one alone may be chance


class Anchor(NamedTuple):
    position: int  # of its first word in the transcript
    steps: list[tuple[int, int]]  # where each of its words starts and ends


@dataclass(frozen=True, eq=False)
class Survey:
    anchors: list[Anchor]
    transforms: list[np.ndarray | None]  # that suit the speaker, one for each segment
    edges: np.ndarray  # of all steps


def survey(
    evidence: Evidence, words: Sequence[str], variants: Mapping[str, Sequence[Pronunciation]], unit_costs: np.ndarray
) -> Survey:
    scorer = evidence.scorer
    ids = {word: number for number, word in enumerate(dict.fromkeys(words))}
    written = [ids[word] for word in words]
    other, start, end = range(len(ids), len(ids) + 3)
    graph, labels = graph_of([variants[word] for word in ids], scorer.topology.units, UnitLoop(other, unit_costs))
    automaton = kneser_ney(count_ngrams(framed([written], start, end), _ORDER, end + 1, start, end))
    search = Search(graph, automaton, scorer.defaults.weights)
    heard, steps, transforms, edges, done = [], [], [], [np.zeros(1, int)], 0
    for observations, segment_edges in evidence.segments():
        pruning = scorer.defaults.pruning.widened(_BEAM)
        outcome = search.run(scorer.topology, pruning, scorer.cost_blocks(observations), moves=scorer.adapts)
        heard += [labels[span.entry][0] for span in outcome.words]
        steps += [(done + span.start, done + span.end) for span in outcome.words]
        transforms.append(scorer.adapt(observations[: len(outcome.columns)], outcome.columns))
        edges.append(segment_edges[1:])
        done += len(observations)
    anchors = [
        Anchor(run.a, steps[run.b : run.b + run.size + _ORDER - 1])
        for run in LCSseq.editops(_trigrams(written), _trigrams(heard)).as_matching_blocks()
        if run.size >= _SHORTEST_RUN
    ]
    return Survey(anchors, transforms, np.concatenate(edges))


def _trigrams(words: Sequence[int]) -> list[tuple[int, ...]]:
    return [tuple(words[first : first + _ORDER]) for first in range(len(words) - _ORDER + 1)]
