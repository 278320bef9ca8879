"""Utterance verification: the probability that a grammar's sentence was said, and not something else.

It has two rivals. Ordinary speech notices one wrong word in a long sentence. A filler, which is a loop of any phones
or letters, needs no language model and notices what is no speech at all.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from hierdecode.evidence.scorer import Defaults, Scorer
from hierdecode.lattice.weights import Weights
from hierdecode.search.forced import unit_reader

OWN_WORD_BOOST = 4.0  # so that ordinary speech departs from the grammar's sentence only where it must
_FEWEST_PLACES = 15


class ScoredWord(NamedTuple):
    """The end of the sentence counts as a word with no units."""

    units: tuple[str, ...]
    end: int  # a step
    acoustic_cost: float  # of the whole path up to the word's end
    language_cost: float  # of this word and its pronunciation


class Difference(NamedTuple):
    """A stretch in which two paths have different units."""

    lead: float  # how much better the rival fits the evidence there
    language_cost: float  # of the rival's words


def against_speech(own: Sequence[ScoredWord], rival: Sequence[ScoredWord], tuned: Defaults) -> float:
    """The probability that the rival is wrong wherever it differs."""
    weights, confidence = tuned.verification, 1.0
    places = max(
        len(_units(own)), _FEWEST_PLACES
    )  # in a long sentence, each is less likely to be the one that was changed
    for lead, language_cost in differences(own, rival, weights.slack):
        log_odds = weights.lead * lead / tuned.weights.lm_weight - weights.language * language_cost - weights.margin
        confidence *= _logistic(math.log(places) - log_odds)
    return confidence


def against_filler(
    own: Sequence[ScoredWord], scorer: Scorer, unit_costs: np.ndarray, cost_blocks: Iterable[np.ndarray]
) -> float:
    tuned = scorer.defaults
    reader = unit_reader(unit_costs, Weights(tuned.weights.lm_weight / 2))
    lead = own[-1].acoustic_cost - reader.search.run(scorer.topology, tuned.pruning, cost_blocks).cost
    fewest, unpaid = tuned.mismatch_units
    allowed = (max(len(_units(own)), fewest) - unpaid) * tuned.mismatch_cost
    return _logistic(tuned.posterior_scale * (allowed - lead / tuned.weights.lm_weight))


def differences(own: Sequence[ScoredWord], rival: Sequence[ScoredWord], slack: int) -> Iterator[Difference]:
    """The paths are compared wherever both end a word within `slack` steps, and at the end of the sentence."""
    ends, costs = [0, *(word.end for word in rival)], [0, *(word.acoustic_cost for word in rival)]
    rival_ends = {end + shift: at for shift in (slack, -slack, 0) for at, end in enumerate(ends[1:-1])}
    meetings = [(at, rival_ends[word.end]) for at, word in enumerate(own[:-1]) if word.end in rival_ends]
    first, rival_first, lead = 0, 0, 0.0
    for at, rival_at in [*meetings, (len(own) - 1, len(rival) - 1)]:
        if rival_at < rival_first:
            continue
        said, other, end = own[first : at + 1], rival[rival_first : rival_at + 1], own[at].end
        rival_cost = other[-1].acoustic_cost if other[-1].end == end else np.interp(end, ends, costs)
        before, lead = lead, own[at].acoustic_cost - rival_cost
        if _units(said) != _units(other):
            differing = other[:-1] if said[-1].units == other[-1].units else other
            yield Difference(lead - before, sum(word.language_cost for word in differing))
        first, rival_first = at + 1, rival_at + 1


def _units(words: Sequence[ScoredWord]) -> list[str]:
    return [unit for word in words for unit in word.units]


def _logistic(log_odds: float) -> float:
    return (1 + math.tanh(log_odds / 2)) / 2
