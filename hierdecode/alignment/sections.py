"""Aligning one section of a transcript, in two passes.

The first is lenient: it passes over words cheaply and lets any sounds come between them. The second has only the
differences that the first proposed, so it needs little pruning, and can ask far more of each.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import groupby
from typing import NamedTuple

import numpy as np

from hierdecode.alignment.anchors import Section
from hierdecode.alignment.goodness import Placed, find_path, misfits, words_on
from hierdecode.alignment.graph import AlignmentGraph, GraphWord, Way
from hierdecode.alignment.script import Script
from hierdecode.alignment.steps import CostBlocks
from hierdecode.evidence.scorer import Scorer
from hierdecode.io.errors import HierdecodeError
from hierdecode.lattice.weights import Weights
from hierdecode.lexicon.lexicon import Pronunciation
from hierdecode.search.forced import EXTRA_SPEECH, Path
from hierdecode.search.graph import UnitLoop
from hierdecode.search.pruning import EXACT, Pruning

# Costs are in the language model's units.
_NEAR_SKIPS = 12  # a longer run of words is passed over only to an anchor, and gets no second chance
_FURTHER_SKIP_COST = 0.4
_FURTHER_UNSPOKEN_SHARE = 0.3  # of the first word's cost, for each further word of a run
# Long extra speech holds chance matches for the next words. Breaking it for one must cost more than the word gains.
_EXTRA_COST_ADRIFT = 11.0
_TOKENS_ADRIFT = 3  # times as many: each chance match leaves a crowd of them behind
_ASIDE_COST = 2.0  # of saying a word of a label or parenthesis
_UNUSUAL_READING_COST = 0.5
_MOST_STAND_INS = 4
_STAND_IN_RATIO = 2.0  # of their units to those recognised, either way
_SECOND_BEAM = 7.0  # times the first; wider than the costliest skip
_PAUSE_BONUS = 0.5  # for each step of a phone that lasts too long
_FAR_TOO_LONG = 4.0  # times the longest usual length


class Said(NamedTuple):
    """A word of the transcript, or extra speech, where it was recognised."""

    term: int  # for extra speech, the term after it
    word: str | None  # None for extra speech
    placed: Placed
    misfit: float
    is_suspect: bool  # whatever its misfit


class _Link(NamedTuple):
    """A link of the second pass: a term, or extra speech before a term as the first pass recognised it."""

    term: int
    readings: Sequence[tuple[str, ...]]  # none for extra speech
    ways: list[Way]
    is_required: bool = True  # it cannot be passed over
    is_suspect: bool = False  # the first pass did not hear it


@dataclass(frozen=True, eq=False)
class SectionAligner:
    script: Script
    section: Section
    scorer: Scorer
    unit_costs: np.ndarray
    costs: CostBlocks
    edges: np.ndarray  # of the section's steps
    trust: bool

    def align(self, rival: Path) -> list[Said]:
        recognised = self._first_pass()
        for insists in (True, False):
            links = list(self._links(recognised, insists))
            graph = AlignmentGraph(
                [link.ways for link in links], self._second_skips(links), self.scorer.topology.units, self._weights
            )
            path, complete = self._second_pass(graph, self.costs)
            if complete:
                break
            if self.trust:
                problem = f"the words do not fit between {self.edges[0]:g} and {self.edges[-1]:g}"
                raise HierdecodeError(f"{problem} {self.scorer.time_unit}; check the transcript, or do not trust it")
        if (too_long := self._lengths(path) > 1).any():
            shorter, complete = self._second_pass(graph, partial(self._favouring_pauses, path.units[too_long]))
            path = shorter if complete else path
        overlong = set(path.units["word"][self._lengths(path) > _FAR_TOO_LONG].tolist())
        placed = words_on(path, graph.aligner, self.scorer, self.costs, self.edges)
        misfit = misfits(path, rival, self.scorer, self.costs, len(self.section.steps)).tolist()
        said = []
        for number, (at, way, word) in enumerate(graph.words_at(path.words["position"].tolist())):
            link = links[at]
            text = link.readings[way][word] if link.readings else None
            said.append(Said(link.term, text, placed[number], misfit[number], link.is_suspect or number in overlong))
        return said

    @cached_property
    def _weights(self) -> Weights:
        return self.scorer.defaults.weights.overridden(word_penalty=0)

    @cached_property
    def _pruning(self) -> Pruning:
        defaults = self.scorer.defaults
        beam = defaults.alignment.beam * max(defaults.weights.lm_weight, 1)
        return Pruning(beam, beam, defaults.alignment.max_tokens * (_TOKENS_ADRIFT if self.section.is_adrift else 1))

    def _ways(self, term: int, cost: float = 0.0) -> list[Way]:
        return [
            Way([self.script.variants[word] for word in reading], cost + _UNUSUAL_READING_COST * bool(number))
            for number, reading in enumerate(self.script.terms[term].readings)
        ]

    def _extra_cost(self, term: int) -> float:
        usual = _EXTRA_COST_ADRIFT if self.section.is_adrift else self.scorer.defaults.alignment.extra_cost
        return 0.0 if term in self.script.noises else usual

    def _first_pass(self) -> list[tuple[GraphWord, list[int]]]:
        """Each word that was recognised, with its units. Its `link` counts the script's terms."""
        terms, first = self.section.terms, self.section.terms.start
        is_aside = [self.script.terms[term].aside is not None for term in terms]
        links = [self._ways(term, _ASIDE_COST * aside) for term, aside in zip(terms, is_aside, strict=True)]
        extra_costs = [self._extra_cost(term) for term in range(first, terms.stop + 1)]
        skips = list(self._first_skips(is_aside))
        graph = AlignmentGraph(links, skips, self.scorer.topology.units, self._weights, self.unit_costs, extra_costs)
        path, _ = find_path(graph.aligner, self.scorer, self._pruning, self.costs())
        units = np.split(path.units["unit"], np.flatnonzero(np.diff(path.units["word"])) + 1)
        found = graph.words_at(path.words["position"].tolist())
        return [
            (word._replace(link=first + word.link), each.tolist()) for word, each in zip(found, units, strict=False)
        ]

    def _first_skips(self, is_aside: Sequence[bool]) -> Iterator[dict[int, float]]:
        """To the next words, and to those before the next landmark."""
        length, skip_cost = len(is_aside), self.scorer.defaults.alignment.skip_cost
        before = np.hstack([0, np.cumsum(np.logical_not(is_aside))]).tolist()
        landmarks = [term - self.section.terms.start for term in self.section.landmarks]
        for state in range(length + 1):
            far = next((landmark for landmark in landmarks if landmark > state), length)
            near = range(state + 1, min(state + _NEAR_SKIPS, length) + 1)
            words = {
                at: before[at] - before[state] for at in (*near, *range(max(far - _NEAR_SKIPS, state + 1), far + 1))
            }
            yield {at: n and skip_cost + _FURTHER_SKIP_COST * (min(n, _NEAR_SKIPS) - 1) for at, n in words.items()}

    def _links(self, recognised: Sequence[tuple[GraphWord, list[int]]], insists: bool) -> Iterator[_Link]:
        """Unless it `insists`, words that the first pass did not hear are left out."""
        terms, extra = self.script.terms, defaultdict(list)
        for word, units in recognised:
            if word.way == EXTRA_SPEECH:
                extra[word.link].append(units)
        found = {word.link for word, _ in recognised if word.way != EXTRA_SPEECH}
        votes = Counter[int | None]()
        for term in self.section.terms:
            votes[terms[term].aside] += 1 if term in found else -1
        wanted = [term for term in self.section.terms if terms[term].aside is None or votes[terms[term].aside] > 0]
        after = self.section.terms.start
        for following in [*(term for term in wanted if term in found), self.section.terms.stop]:
            missed = [term for term in wanted if after <= term < following and insists]
            missed = missed if self.trust or len(missed) <= _NEAR_SKIPS else []
            sounds = [(term, extra[term]) for term in range(after, following + 1) if term in extra]
            yield from self._gap_links(missed, sounds)
            if following < self.section.terms.stop:
                yield _Link(following, terms[following].readings, self._ways(following))
            after = following + 1

    def _gap_links(self, missed: Sequence[int], sounds: Sequence[tuple[int, list[list[int]]]]) -> list[_Link]:
        """A few missed words where about as much else was said are misspelt or misrecognised, so they get its time."""
        terms, loop = self.script.terms, UnitLoop(0, self.unit_costs)
        recognised = sum(len(units) for _, words in sounds for units in words)
        written = sum(self.script.fewest_units(terms[term]) for term in missed)
        stands_in = (
            0 < len(missed) <= _MOST_STAND_INS and 1 / _STAND_IN_RATIO <= recognised / written <= _STAND_IN_RATIO
        )
        links = [
            _Link(term, terms[term].readings, self._ways(term), self.trust or stands_in, not self.trust)
            for term in missed
        ]
        for term, words in sounds:
            if not stands_in or term in self.script.noises:
                way = Way(
                    [[Pronunciation(tuple(units), loop.cost_of(units))] for units in words], self._extra_cost(term)
                )
                # One of many words was surely said, and would cost too much to stay in the beam.
                links.append(_Link(term, (), [way], is_required=sum(map(len, words)) > _NEAR_SKIPS and not missed))
        return sorted(links, key=lambda link: (link.term, bool(link.readings)))

    def _second_skips(self, links: Sequence[_Link]) -> list[dict[int, float]]:
        cost, skips = self.scorer.defaults.alignment.unspoken_cost, [dict[int, float]() for _ in range(len(links) + 1)]
        for is_required, run in groupby(range(len(links)), lambda at: links[at].is_required):
            states = [] if is_required else list(run)
            for first in states:
                for last in range(first, states[-1] + 1):
                    words = sum(bool(link.readings) for link in links[first : last + 1])
                    skips[first][last + 1] = words and cost * (1 + _FURTHER_UNSPOKEN_SHARE * (words - 1))
        return skips

    def _second_pass(self, graph: AlignmentGraph, costs: CostBlocks) -> tuple[Path, bool]:
        beam = _SECOND_BEAM * self._pruning.beam
        path, complete = find_path(graph.aligner, self.scorer, replace(EXACT, beam=beam, word_beam=beam), costs())
        return (path, complete) if complete else find_path(graph.aligner, self.scorer, EXACT, costs())

    def _lengths(self, path: Path) -> np.ndarray:
        """Of each unit, as a share of the longest that is usual for it."""
        longest = self.scorer.longest_steps
        return (path.units["end"] - path.units["start"]) / (np.inf if longest is None else longest[path.units["unit"]])

    def _favouring_pauses(self, units: np.ndarray) -> Iterator[np.ndarray]:
        """The costs, with pauses cheaper where these units lie, so that each keeps only steps that it clearly fits."""
        bonuses, done = np.zeros((len(self.section.steps), 1), np.float32), 0
        for start, end in units[["start", "end"]].tolist():
            bonuses[start:end] = _PAUSE_BONUS * self.scorer.defaults.weights.lm_weight
        is_pause = self.scorer.column_units == len(self.scorer.phone_set)
        for block in self.costs():
            yield block - bonuses[done : done + len(block)] * is_pause
            done += len(block)
