"""Aligning a transcript: a rough pass finds anchors, and the pieces between pauses in them are aligned exactly."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

from hierdecode.alignment.anchors import Anchor, Survey, survey
from hierdecode.alignment.doubts import judged
from hierdecode.alignment.goodness import Placed, place_words
from hierdecode.alignment.results import Alignment
from hierdecode.alignment.transcript import Script
from hierdecode.decoding.models import Models
from hierdecode.evidence.scorer import Evidence
from hierdecode.io.errors import HierdecodeError
from hierdecode.search.forced import EXTRA_SPEECH, Aligner, Leniency
from hierdecode.search.search import EXACT, Pruning

_FEWEST_WORDS = 12  # in a piece
_ANCHOR_MARGIN = 2  # words at each end of an anchor, which may have been forced on other speech
_NEAR_SKIPS = 12
_FURTHER_SKIP_COST = 0.4
# Long extra speech holds chance matches for the next words. Breaking it for one must cost more than the word gains.
_EXTRA_COST_ADRIFT = 11.0
_MOST_PHONES_PER_SYMBOL = 2
_MOST_STAND_INS = 4
_STAND_IN_RATIO = 2.0  # of their phones to those heard, either way


@dataclass(frozen=True)
class _Tuning:
    """Costs are in the language model's units."""

    extra_cost: float
    skip_cost: float
    beam: float
    max_tokens: int
    least_pause: int  # in steps, for a cut
    long_gap: int  # in steps, between anchors
    poor_fit: float  # a word whose phones' goodness has a lower geometric mean is doubtful


_TUNINGS = {
    "audio": _Tuning(extra_cost=4, skip_cost=5, beam=18, max_tokens=2000, least_pause=8, long_gap=400, poor_fit=0.35),
    "posteriors": _Tuning(
        extra_cost=5, skip_cost=6, beam=26, max_tokens=400, least_pause=1, long_gap=150, poor_fit=0.15
    ),
    "phonemes": _Tuning(extra_cost=4, skip_cost=5, beam=22, max_tokens=300, least_pause=0, long_gap=50, poor_fit=0.12),
}


class _Cut(NamedTuple):
    position: int
    step: int


def align(models: Models, evidence: Evidence, transcript: str | Path) -> Alignment:
    scorer, tuning = evidence.scorer, _TUNINGS[evidence.scorer.kind]
    script, unit_costs = Script.of(transcript, models, scorer), models.unit_costs(scorer)
    rough = survey(evidence, script.words, script.variants, unit_costs)
    _check_room(script, evidence, len(rough.edges) - 1)
    skip_costs = [tuning.skip_cost + _FURTHER_SKIP_COST * further for further in range(_NEAR_SKIPS)]
    beam = tuning.beam * max(scorer.defaults.weights.lm_weight, 1)
    pieces, placed = _Pieces(evidence, script, rough, Pruning(beam, beam, tuning.max_tokens)), list[Placed]()
    for first, last in pairwise(_cuts(rough, len(script.words), tuning.least_pause)):
        landmarks = [start - first.position for start, _ in rough.anchors if first.position < start < last.position]
        is_adrift = _longest_unanchored(rough.anchors, first.step, last.step) > tuning.long_gap
        extra_cost = _EXTRA_COST_ADRIFT if is_adrift else tuning.extra_cost
        placed += pieces.align(first, last, Leniency(unit_costs, extra_cost, skip_costs, landmarks))
    placed, forced = _with_stand_ins_forced(placed, script, rough.edges, _Pieces(evidence, script, rough, EXACT))
    return Alignment(*judged(script, placed, forced, tuning.poor_fit), rough.edges.item(-1), scorer.time_unit)


class _Pieces:
    """Aligns pieces of the transcript, in order. Only one segment of the evidence is held at a time."""

    def __init__(self, evidence: Evidence, script: Script, rough: Survey, pruning: Pruning):
        self._scorer, self._script, self._edges, self._pruning = evidence.scorer, script, rough.edges, pruning
        self._segments = zip(evidence.segments(), rough.transforms, strict=False)
        self._observations, self._first_step = np.zeros(0), 0
        self._transform: np.ndarray | None = None

    def align(self, first: _Cut, last: _Cut, leniency: Leniency | None = None) -> list[Placed]:
        scorer, script = self._scorer, self._script
        variants = [script.variants[word] for word in script.words[first.position : last.position]]
        aligner = Aligner(variants, scorer.topology.units, scorer.defaults.weights.overridden(word_penalty=0), leniency)
        costs, edges = self._costs(first.step, last.step), self._edges[first.step : last.step + 1]
        return [
            word if word.position == EXTRA_SPEECH else word._replace(position=first.position + word.position)
            for word in place_words(aligner, scorer, self._pruning, costs, edges)
        ]

    def _costs(self, first: int, last: int) -> Iterator[np.ndarray]:
        while first < last:
            observations = self._observations[first - self._first_step : last - self._first_step]
            if len(observations):
                yield from self._scorer.cost_blocks(observations, self._transform)
                first += len(observations)
            elif following := next(self._segments, None):
                self._first_step += len(self._observations)
                (self._observations, _), self._transform = following
            else:
                raise HierdecodeError("the recording changed while it was being read; try again")


def _with_stand_ins_forced(
    placed: Sequence[Placed], script: Script, edges: np.ndarray, pieces: _Pieces
) -> tuple[list[Placed], set[int]]:
    """A few unspoken words where about as much else was said are misspelt or misheard, so they get its time.

    Also gives their positions.
    """
    result, forced, first = list[Placed](), set[int](), 0
    extra: list[Placed] = []
    for word in [*placed, Placed(len(script.words), 0, 0, ())]:
        if word.position == EXTRA_SPEECH:
            extra.append(word)
            continue
        skipped = range(first, word.position)
        heard = sum(len(part.phones) for part in extra)
        written = sum(len(script.variants[script.words[position]][0].phones) for position in skipped)
        if 0 < len(skipped) <= _MOST_STAND_INS and 1 / _STAND_IN_RATIO <= heard / written <= _STAND_IN_RATIO:
            start, end = edges.searchsorted([extra[0].start, extra[-1].end]).tolist()
            if len(found := pieces.align(_Cut(first, start), _Cut(word.position, end))) == len(skipped):
                extra = found
                forced.update(skipped)
        result += [*extra, word]
        extra, first = [], word.position + 1
    return result[:-1], forced


def _check_room(script: Script, evidence: Evidence, steps: int) -> None:
    kind = evidence.scorer.kind
    room = steps if kind == "audio" else len(evidence.source)
    needed = sum(min(len(variant.phones) for variant in script.variants[word]) for word in script.words)
    if needed > room * (_MOST_PHONES_PER_SYMBOL if kind == "phonemes" else 1):
        units = "letters" if evidence.scorer.spells_letters else "phones"
        problem = f"the transcript has {needed:,} {units}, but the evidence has only {room:,}"
        raise HierdecodeError(
            f"{problem} {'symbols' if kind == 'phonemes' else 'frames'}; check that they belong together"
        )


def _cuts(rough: Survey, length: int, least_pause: int) -> list[_Cut]:
    cuts = [_Cut(0, 0)]
    for position, end, start in _gaps(rough.anchors):
        if start - end >= least_pause and position - cuts[-1].position >= _FEWEST_WORDS and start > cuts[-1].step:
            cuts.append(_Cut(position, (end + start) // 2))
    return [*cuts, _Cut(length, len(rough.edges) - 1)]


def _longest_unanchored(anchors: Sequence[Anchor], first: int, last: int) -> int:
    spans = [(steps[0][0], steps[-1][1]) for _, steps in anchors if steps[0][0] < last and steps[-1][1] > first]
    return max(start - end for (_, end), (start, _) in pairwise([(first, first), *spans, (last, last)]))


def _gaps(anchors: Sequence[Anchor]) -> Iterable[tuple[int, int, int]]:
    """Well inside each anchor: a word's position, the step at which the word before it ends, and that of its start."""
    for position, steps in anchors:
        for word in range(_ANCHOR_MARGIN, len(steps) - _ANCHOR_MARGIN + 1):
            yield position + word, steps[word - 1][1], steps[word][0]
