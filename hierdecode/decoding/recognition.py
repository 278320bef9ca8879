"""Running the search on evidence, and reading its outcome as a Result."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

import numpy as np

from hierdecode.decoding.boosts import Boosts
from hierdecode.decoding.heard import as_heard
from hierdecode.decoding.models import Models
from hierdecode.decoding.results import DecodedLattice, DecodedWord, Known, Result, joined, no_lattice
from hierdecode.decoding.word_graph import WordGraph
from hierdecode.decoding.word_graphs import WordGraphs
from hierdecode.decoding.words import WordReader
from hierdecode.evidence.scorer import Defaults, Evidence, Scorer, Segment
from hierdecode.io.errors import HierdecodeError
from hierdecode.language.ngram.model import LanguageModel
from hierdecode.lattice.weights import Weights
from hierdecode.search.pruning import Pruning
from hierdecode.search.search import Outcome, Search, WordArcs

if TYPE_CHECKING:
    from hierdecode.decoding.boosting import BoostedWords

THRESHOLD = 0.5
MAX_LATTICE_STEPS = 100_000
_FIRST_PASS_BEAM = 0.7
_RETRY_BEAM = 2.5
_GRAMMAR_BEAM = 2.5  # a grammar leaves few paths, and no way back from a wrong one
_BIGRAM_BEAM = 1.35  # so that its lattice holds what a better model would choose
_MILD_BOOST = 10.0  # a stronger one is meant to overrule even sure evidence

Adapted = list[tuple[Segment, np.ndarray | None]]


@dataclass(frozen=True, eq=False)
class Recogniser:
    """All that is settled before the search starts."""

    graphs: WordGraphs
    scorer: Scorer
    boosted: "BoostedWords | None"
    may_guess: bool
    weights: Weights
    pruning: Pruning
    threshold: float  # the least confidence of a grammar's sentence

    @classmethod
    def of(
        cls,
        graphs: WordGraphs,
        scorer: Scorer,
        boosts: Boosts,
        may_guess: bool,
        weights: Weights,
        beam: float | None,
        threshold: float,
    ) -> "Recogniser":
        models, words, boosted = graphs.models, graphs.of(scorer), None
        if boosts:
            from hierdecode.decoding.boosting import BoostedWords

            boosted = BoostedWords.of(boosts, words, models.units(scorer))
        if may_guess and words.graph.loop and not (boosted and boosted.strongest > _MILD_BOOST):
            scorer = scorer.with_guesses
        return cls(
            graphs, scorer, boosted, may_guess, weights, _pruning(scorer.defaults, models, weights, beam), threshold
        )

    @property
    def models(self) -> Models:
        return self.graphs.models

    @cached_property
    def words(self) -> WordGraph:
        return self.graphs.of(self.scorer)

    @property
    def posterior_scale(self) -> float:
        """Turns totals into the natural logs of calibrated odds."""
        return self.scorer.defaults.posterior_scale / max(
            self.weights.lm_weight, self.scorer.defaults.weights.lm_weight / 2
        )

    @property
    def lattice_beam(self) -> float:
        return min(self.pruning.word_beam, self.pruning.lattice_beam)

    @cached_property
    def reader(self) -> WordReader:
        return WordReader(self.models, self.scorer, self.words, self.boosted)

    def decode(self, evidence: Evidence, lattice: bool) -> Result:
        with self.words.search(self.weights) as search:
            parts = [self._decode_segment(search, segment, lattice) for segment in evidence.segments()]
            if not parts:
                parts = [self._decode_segment(search, Segment(np.zeros((0, 0)), np.zeros(1)), lattice)]
        if lattice:
            from hierdecode.decoding.lattices import end_to_end

            return joined(parts, Known(end_to_end([part.decoded_lattice for part in parts])), evidence.id)
        return joined(parts, partial(self._without_graph._decoded_lattice, evidence), evidence.id)

    def result(
        self, search: Search, outcome: Outcome, segment: Segment, transform: np.ndarray | None, lattice: bool
    ) -> Result:
        """Read a search that has just finished."""
        words, costs = self.reader.read(outcome.words, segment)
        pronunciation = 0 - sum(costs) - outcome.overlay_cost  # so a boost outlives a second pass
        language = -outcome.language_cost - outcome.end_cost
        tiers_2_and_3 = self.weights.lm_weight * (language + pronunciation) - self.weights.word_penalty * len(words)
        acoustic = -outcome.cost - tiers_2_and_3
        confidence = None
        if self.models.is_grammar:
            confidence = self._against_filler(acoustic, words, segment, transform) if outcome.complete else 0.0
        matched = confidence is None or (outcome.complete and confidence >= self.threshold)
        find_lattice: Callable[[], DecodedLattice] = no_lattice
        if lattice:
            find_lattice = Known(self.lattice(search.word_arcs(self.lattice_beam) if matched else None, segment))
        scores = (acoustic, pronunciation, language, -outcome.cost) if matched else (0.0,) * 4
        found = as_heard(words, segment.heard) if matched else ()
        facts = (segment.edges.item(-1), self.scorer.time_unit, matched, outcome.statistics)
        return Result(found, *scores, *facts, confidence=confidence, heard=segment.heard, find_lattice=find_lattice)

    def lattice(self, arcs: WordArcs | None, segment: Segment) -> DecodedLattice:
        from hierdecode.decoding.lattices import lattice_of

        return lattice_of(arcs, segment, self.reader, self.weights, self.posterior_scale)

    def begin(self, search: Search, pruning: Pruning, **options: Any) -> None:
        overlay = self.boosted.overlay if self.boosted else None
        search.begin(self.scorer.topology, pruning, overlay=overlay, may_guess=self.may_guess, **options)

    def run(
        self, search: Search, segment: Segment, transform: np.ndarray | None, pruning: Pruning, **records: bool
    ) -> Outcome:
        self.begin(search, pruning, **records)
        return search.read_all(self.scorer.cost_blocks(segment.observations, transform))

    def adaptation(self, search: Search, segment: Segment) -> np.ndarray | None:
        """For evidence that adapts to its speaker: the transform that a quick first pass gives."""
        if not self.scorer.adapts or not len(segment.observations):
            return None
        columns = self.run(search, segment, None, self.pruning.widened(_FIRST_PASS_BEAM), alignment=True).columns
        return self.scorer.adapt(segment.observations[: len(columns)], columns)

    def adapted(self, evidence: Evidence) -> Adapted:
        """Each segment with its transform, for evidence that several sentences will be aligned with."""
        with self.words.search(self.weights) as search:
            return [(segment, self.adaptation(search, segment)) for segment in evidence.segments()]

    def cost_blocks(self, segments: Adapted) -> Iterator[np.ndarray]:
        for segment, transform in segments:
            yield from self.scorer.cost_blocks(segment.observations, transform)

    def _decode_segment(self, search: Search, segment: Segment, lattice: bool) -> Result:
        if lattice and len(segment.observations) > MAX_LATTICE_STEPS:
            raise HierdecodeError(f"over {MAX_LATTICE_STEPS:,} steps are too many for one lattice; split the utterance")
        transform = self.adaptation(search, segment)
        outcome = self.run(search, segment, transform, self.pruning, lattice=lattice)
        if not outcome.complete:
            outcome = self.run(search, segment, transform, self.pruning.widened(_RETRY_BEAM), lattice=lattice)
        return self.result(search, outcome, segment, transform, lattice)

    @cached_property
    def _without_graph(self) -> "Recogniser":
        """For a Result to keep."""
        return replace(self, graphs=self.graphs.borrowed())

    def _decoded_lattice(self, evidence: Evidence) -> DecodedLattice:
        return replace(self).decode(evidence, lattice=True).decoded_lattice  # only the copy holds the graph

    def _against_filler(
        self, acoustic: float, words: Sequence[DecodedWord], segment: Segment, transform: np.ndarray | None
    ) -> float:
        """The probability that a grammar's sentence was said, and not what a loop of any sounds at all hears."""
        from hierdecode.search.forced import unit_reader

        tuned, unit_costs = self.scorer.defaults, self.models.unit_costs(self.scorer)
        reader = unit_reader(unit_costs, Weights(tuned.weights.lm_weight / 2))
        free = reader.search.run(self.scorer.topology, tuned.pruning, self.cost_blocks([(segment, transform)]))
        fewest, unpaid = tuned.mismatch_units
        units = max(sum(len(word.phones) for word in words), fewest) - unpaid
        log_odds = units * tuned.mismatch_cost + (acoustic + free.cost) / tuned.weights.lm_weight
        return (1 + math.tanh(tuned.posterior_scale * log_odds / 2)) / 2


def _pruning(tuned: Defaults, models: Models, weights: Weights, beam: float | None) -> Pruning:
    if (preview := tuned.pruning.preview) and (extra := abs(weights.word_penalty - tuned.weights.word_penalty)):
        preview = replace(
            preview, least_beam=preview.least_beam + extra
        )  # a hypothesis may trail by one word's penalty
        tuned = replace(tuned, pruning=replace(tuned.pruning, preview=preview))
    if beam is not None:
        return tuned.pruning.widened(beam / tuned.pruning.beam)
    scale = max(1, weights.lm_weight / tuned.weights.lm_weight)
    if models.is_grammar:
        return replace(tuned.pruning.rescaled(scale * _GRAMMAR_BEAM), preview=None)
    pruning = tuned.pruning if scale == 1 else tuned.pruning.rescaled(scale)
    if isinstance(models.language, LanguageModel) and models.language.order < 3:
        return pruning.widened(_BIGRAM_BEAM)
    return pruning
