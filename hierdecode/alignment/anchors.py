"""A rough first pass that finds where a transcript's words lie, however much either side leaves out.

It recognises the evidence with a trigram model of the transcript alone, so it can never lose its way for good.
Runs of words that come out as they are written, in order, are anchors. Pauses inside them cut the work into sections.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import LCSseq

from hierdecode.alignment.script import Script
from hierdecode.alignment.steps import Steps
from hierdecode.evidence.scorer import AlignmentDefaults
from hierdecode.language.ngram.counting import count_ngrams, framed
from hierdecode.language.ngram.estimation import kneser_ney
from hierdecode.search.forced import graph_of
from hierdecode.search.graph import UnitLoop
from hierdecode.search.pruning import QUICK
from hierdecode.search.search import Search

_ORDER = 3
_SHORTEST_RUN = 2  # of matching trigrams; one alone may be chance
_ANCHOR_MARGIN = 2  # words at each end of an anchor, which may have been forced on other speech
_FEWEST_TERMS = 12  # in a section
_LONG_TEXT, _LEAST_ANCHORED_SHARE = 100, 0.1  # of terms


class Anchor(NamedTuple):
    terms: list[int]  # of each of its words
    steps: list[tuple[int, int]]  # where each starts and ends


class Section(NamedTuple):
    terms: range
    steps: range
    landmarks: list[int]  # the terms at which anchors begin
    is_adrift: bool  # it has a long stretch with no anchor
    anchored: int  # of its terms


@dataclass(frozen=True, eq=False)
class RoughPass:
    sections: list[Section]
    columns: list[tuple[range, np.ndarray]]  # each segment, and how its steps were read

    def without_missed_text(self) -> "RoughPass":
        """For text that may be a translation. Forcing it on the speech would take long, and give nonsense."""
        sections = [
            section._replace(terms=section.terms[:0], landmarks=[])
            if len(section.terms) > _LONG_TEXT and section.anchored < _LEAST_ANCHORED_SHARE * len(section.terms)
            else section
            for section in self.sections
        ]
        return RoughPass(sections, self.columns)


def rough_pass(script: Script, steps: Steps, span: range, unit_costs: np.ndarray) -> RoughPass:
    scorer = steps.scorer
    said = [(word, at) for at, term in enumerate(script.terms) if term.aside is None for word in term.readings[0]]
    ids = {word: number for number, word in enumerate(dict.fromkeys(word for word, _ in said))}
    written = [ids[word] for word, _ in said]
    other, start, end = range(len(ids), len(ids) + 3)
    graph, labels = graph_of(
        [script.variants[word] for word in ids], scorer.topology.units, UnitLoop(other, unit_costs)
    )
    automaton = kneser_ney(count_ngrams(framed([written or [other]], start, end), _ORDER, end + 1, start, end))
    search, pruning = Search(graph, automaton, scorer.defaults.weights), scorer.defaults.pruning.widened(QUICK)
    recognised, times, columns = [], [], []
    for segment in steps.segments(span):
        outcome = search.run(scorer.topology, pruning, scorer.cost_blocks(steps.observations(segment)), alignment=True)
        recognised += [labels[word.pronunciation][0] for word in outcome.words]
        times += [(segment.start + word.start, segment.start + word.end) for word in outcome.words]
        columns.append((segment, outcome.columns))
    anchors = [
        Anchor([at for _, at in said[run.a : run.a + size]], times[run.b : run.b + size])
        for run in LCSseq.editops(_trigrams(written), _trigrams(recognised)).as_matching_blocks()
        if (size := run.size + _ORDER - 1) and run.size >= _SHORTEST_RUN
    ]
    return RoughPass(list(_sections(anchors, len(script.terms), span, scorer.defaults.alignment)), columns)


def _trigrams(words: Sequence[int]) -> list[tuple[int, ...]]:
    return [tuple(words[first : first + _ORDER]) for first in range(len(words) - _ORDER + 1)]


def _sections(anchors: Sequence[Anchor], terms: int, span: range, tuned: AlignmentDefaults) -> Iterator[Section]:
    cuts, reached, was_adrift = [(0, span.start)], span.start, False
    for term, end, start in _gaps(anchors):
        # After a long gap the first chance is taken, so that few words can stray into it.
        was_adrift, reached = was_adrift or end - reached > tuned.long_gap, start
        is_due = was_adrift or term - cuts[-1][0] >= _FEWEST_TERMS
        if is_due and start - end >= tuned.least_pause and start > cuts[-1][1] and term > cuts[-1][0]:
            cuts, was_adrift = [*cuts, (term, (end + start) // 2)], False
    for (first, start), (last, end) in pairwise([*cuts, (terms, span.stop)]):
        landmarks = [anchor.terms[0] for anchor in anchors if first < anchor.terms[0] < last]
        anchored = sum(len(anchor.terms) for anchor in anchors if first <= anchor.terms[0] < last)
        is_adrift = _longest_unanchored(anchors, start, end) > tuned.long_gap
        yield Section(range(first, last), range(start, end), landmarks, is_adrift, anchored)


def _longest_unanchored(anchors: Sequence[Anchor], first: int, last: int) -> int:
    spans = [(steps[0][0], steps[-1][1]) for _, steps in anchors if steps[0][0] < last and steps[-1][1] > first]
    return max(start - end for (_, end), (start, _) in pairwise([(first, first), *spans, (last, last)]))


def _gaps(anchors: Sequence[Anchor]) -> Iterator[tuple[int, int, int]]:
    """Well inside each anchor: a term, the step at which the one before it ends, and that of its start."""
    for terms, steps in anchors:
        for word in range(_ANCHOR_MARGIN, len(steps) - _ANCHOR_MARGIN + 1):
            if terms[word - 1] + 1 == terms[word]:
                yield terms[word], steps[word - 1][1], steps[word][0]
