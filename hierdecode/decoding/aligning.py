"""Aligning a transcript: a rough pass finds anchors, and the pieces between pauses in them are aligned exactly."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

from hierdecode.decoding.alignments import Alignment
from hierdecode.decoding.anchors import Anchor, Survey, survey
from hierdecode.decoding.doubts import judged
from hierdecode.decoding.goodness import Placed, place_words
from hierdecode.decoding.models import Models
from hierdecode.decoding.scripts import Script
from hierdecode.errors import HierdecodeError
from hierdecode.evidence.scorer import Evidence
from hierdecode.search.alignment import EXTRA_SPEECH, Aligner, Leniency
from hierdecode.search.search import Pruning

_FEWEST_WORDS = 12  # in a piece
_ANCHOR_MARGIN = 2  # words at each end of an anchor, which may have been forced on other speech
_NEAR_SKIPS = 12
_MAX_TOKENS = 3000
_MOST_PHONES_PER_SYMBOL = 2


@dataclass(frozen=True)
class _Tuning:
    """Costs are in the language model's units."""

    extra_cost: float
    skip_cost: float
    further_skip_cost: float
    beam: float
    least_pause: int  # in steps, for a cut
    poor_fit: float  # a word whose phones' goodness has a lower geometric mean is doubtful


_TUNINGS = {
    "audio": _Tuning(6.0, 6.0, 0.5, 20.0, 8, 0.35),
    "posteriors": _Tuning(8.0, 8.0, 0.5, 40.0, 1, 0.05),
    "phonemes": _Tuning(5.0, 6.0, 0.5, 30.0, 0, 0.05),
}


class _Cut(NamedTuple):
    position: int
    step: int


def align(models: Models, evidence: Evidence, transcript: str | Path) -> Alignment:
    scorer, tuning = evidence.scorer, _TUNINGS[evidence.scorer.kind]
    script, tolls = Script.of(transcript, models, scorer), models.tolls(scorer)
    rough = survey(evidence, script.words, script.variants, tolls)
    _check_room(script, evidence, len(rough.edges) - 1)
    weights = scorer.defaults.weights.overridden(word_penalty=0)
    beam = tuning.beam * max(weights.lm_weight, 1)
    skip_costs = [tuning.skip_cost + tuning.further_skip_cost * further for further in range(_NEAR_SKIPS)]
    costs, placed = _Costs(evidence, rough), list[Placed]()
    for first, last in pairwise(_cuts(rough, len(script.words), tuning.least_pause)):
        landmarks = [start - first.position for start, _ in rough.anchors if first.position < start < last.position]
        variants = [script.variants[word] for word in script.words[first.position : last.position]]
        leniency = Leniency(tolls, tuning.extra_cost, skip_costs, landmarks)
        aligner = Aligner(variants, scorer.topology.units, weights, leniency)
        blocks, edges = costs.take(last.step - first.step), rough.edges[first.step : last.step + 1]
        placed += (
            word if word.position == EXTRA_SPEECH else word._replace(position=first.position + word.position)
            for word in place_words(aligner, scorer, Pruning(beam, beam, _MAX_TOKENS), blocks, edges)
        )
    return Alignment(*judged(script, placed, tuning.poor_fit), rough.edges.item(-1), scorer.time_unit)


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


def _gaps(anchors: Sequence[Anchor]) -> Iterable[tuple[int, int, int]]:
    """Well inside each anchor: a word's position, the step at which the word before it ends, and that of its start."""
    for position, steps in anchors:
        for word in range(_ANCHOR_MARGIN, len(steps) - _ANCHOR_MARGIN + 1):
            yield position + word, steps[word - 1][1], steps[word][0]


class _Costs:
    """The adapted costs of all steps, handed out in order and never held at once."""

    def __init__(self, evidence: Evidence, rough: Survey):
        self._blocks = (
            costs
            for stretch, transform in zip(evidence.stretches(), rough.transforms, strict=False)
            for costs in evidence.scorer.cost_blocks(stretch.observations, transform)
        )
        self._rest = np.zeros((0, 0))

    def take(self, steps: int) -> Iterator[np.ndarray]:
        while steps:
            block = self._rest if len(self._rest) else next(self._blocks, None)
            if block is None:
                raise HierdecodeError("the recording changed while it was being read; try again")
            taken, self._rest = block[:steps], block[steps:]
            steps -= len(taken)
            yield taken
