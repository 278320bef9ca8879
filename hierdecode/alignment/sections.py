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
from hierdecode.alignment.graph import AlignmentGraph, Place, Way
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
_STAND_IN_RATIO = 2.0  # of their units to those heard, either way
_SECOND_BEAM = 7.0  # times the first; wider than the dearest skip
_PAUSE_BONUS = 0.5  # for each step of a phone that lasts too long
_FAR_TOO_LONG = 4.0  # times the longest usual length


class Said(NamedTuple):
    """A word of the transcript, or extra speech, where it was heard."""

    slot: int  # for extra speech, the slot after it
    word: str | None  # None for extra speech
    placed: Placed
    misfit: float
    is_suspect: bool  # whatever its misfit


class _Link(NamedTuple):
    """A link of the second pass: a slot, or extra speech before a slot as the first pass heard it."""

    slot: int
    readings: Sequence[tuple[str, ...]]  # none for extra speech
    ways: list[Way]
    is_sure: bool = True  # it cannot be passed over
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
        heard = self._first_pass()
        for insists in (True, False):
            links = list(self._links(heard, insists))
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
        for number, (at, way, word) in enumerate(graph.places(path.words["position"].tolist())):
            link = links[at]
            text = link.readings[way][word] if link.readings else None
            said.append(Said(link.slot, text, placed[number], misfit[number], link.is_suspect or number in overlong))
        return said

    @cached_property
    def _weights(self) -> Weights:
        return self.scorer.defaults.weights.overridden(word_penalty=0)

    @cached_property
    def _pruning(self) -> Pruning:
        defaults = self.scorer.defaults
        beam = defaults.alignment.beam * max(defaults.weights.lm_weight, 1)
        return Pruning(beam, beam, defaults.alignment.max_tokens * (_TOKENS_ADRIFT if self.section.is_adrift else 1))

    def _ways(self, slot: int, cost: float = 0.0) -> list[Way]:
        return [
            Way([self.script.variants[word] for word in reading], cost + _UNUSUAL_READING_COST * bool(number))
            for number, reading in enumerate(self.script.slots[slot].readings)
        ]

    def _extra_cost(self, slot: int) -> float:
        usual = _EXTRA_COST_ADRIFT if self.section.is_adrift else self.scorer.defaults.alignment.extra_cost
        return 0.0 if slot in self.script.noises else usual

    def _first_pass(self) -> list[tuple[Place, list[int]]]:
        """Each word that was heard, with its units. Its place counts the script's slots."""
        slots, first = self.section.slots, self.section.slots.start
        is_aside = [self.script.slots[slot].aside is not None for slot in slots]
        links = [self._ways(slot, _ASIDE_COST * aside) for slot, aside in zip(slots, is_aside, strict=True)]
        extra_costs = [self._extra_cost(slot) for slot in range(first, slots.stop + 1)]
        skips = list(self._first_skips(is_aside))
        graph = AlignmentGraph(links, skips, self.scorer.topology.units, self._weights, self.unit_costs, extra_costs)
        path, _ = find_path(graph.aligner, self.scorer, self._pruning, self.costs())
        units = np.split(path.units["unit"], np.flatnonzero(np.diff(path.units["word"])) + 1)
        places = graph.places(path.words["position"].tolist())
        return [
            (place._replace(link=first + place.link), each.tolist()) for place, each in zip(places, units, strict=False)
        ]

    def _first_skips(self, is_aside: Sequence[bool]) -> Iterator[dict[int, float]]:
        """To the next words, and to those before the next landmark."""
        length, skip_cost = len(is_aside), self.scorer.defaults.alignment.skip_cost
        before = np.hstack([0, np.cumsum(np.logical_not(is_aside))]).tolist()
        landmarks = [slot - self.section.slots.start for slot in self.section.landmarks]
        for state in range(length + 1):
            far = next((landmark for landmark in landmarks if landmark > state), length)
            near = range(state + 1, min(state + _NEAR_SKIPS, length) + 1)
            words = {
                at: before[at] - before[state] for at in (*near, *range(max(far - _NEAR_SKIPS, state + 1), far + 1))
            }
            yield {at: n and skip_cost + _FURTHER_SKIP_COST * (min(n, _NEAR_SKIPS) - 1) for at, n in words.items()}

    def _links(self, heard: Sequence[tuple[Place, list[int]]], insists: bool) -> Iterator[_Link]:
        """Unless it `insists`, words that the first pass did not hear are left out."""
        slots, extra = self.script.slots, defaultdict(list)
        for place, units in heard:
            if place.way == EXTRA_SPEECH:
                extra[place.link].append(units)
        found = {place.link for place, _ in heard if place.way != EXTRA_SPEECH}
        votes = Counter[int | None]()
        for slot in self.section.slots:
            votes[slots[slot].aside] += 1 if slot in found else -1
        wanted = [slot for slot in self.section.slots if slots[slot].aside is None or votes[slots[slot].aside] > 0]
        after = self.section.slots.start
        for following in [*(slot for slot in wanted if slot in found), self.section.slots.stop]:
            unheard = [slot for slot in wanted if after <= slot < following and insists]
            unheard = unheard if self.trust or len(unheard) <= _NEAR_SKIPS else []
            sounds = [(slot, extra[slot]) for slot in range(after, following + 1) if slot in extra]
            yield from self._gap_links(unheard, sounds)
            if following < self.section.slots.stop:
                yield _Link(following, slots[following].readings, self._ways(following))
            after = following + 1

    def _gap_links(self, unheard: Sequence[int], sounds: Sequence[tuple[int, list[list[int]]]]) -> list[_Link]:
        """A few unheard words where about as much else was said are misspelt or misheard, so they get its time."""
        slots, loop = self.script.slots, UnitLoop(0, self.unit_costs)
        heard = sum(len(units) for _, words in sounds for units in words)
        written = sum(self.script.fewest_units(slots[slot]) for slot in unheard)
        stands_in = 0 < len(unheard) <= _MOST_STAND_INS and 1 / _STAND_IN_RATIO <= heard / written <= _STAND_IN_RATIO
        links = [
            _Link(slot, slots[slot].readings, self._ways(slot), self.trust or stands_in, not self.trust)
            for slot in unheard
        ]
        for slot, words in sounds:
            if not stands_in or slot in self.script.noises:
                way = Way(
                    [[Pronunciation(tuple(units), loop.cost_of(units))] for units in words], self._extra_cost(slot)
                )
                # One of many words is beyond doubt, and would cost too much to stay in the beam.
                links.append(_Link(slot, (), [way], is_sure=sum(map(len, words)) > _NEAR_SKIPS and not unheard))
        return sorted(links, key=lambda link: (link.slot, bool(link.readings)))

    def _second_skips(self, links: Sequence[_Link]) -> list[dict[int, float]]:
        cost, skips = self.scorer.defaults.alignment.unspoken_cost, [dict[int, float]() for _ in range(len(links) + 1)]
        for is_sure, run in groupby(range(len(links)), lambda at: links[at].is_sure):
            states = [] if is_sure else list(run)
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
