"""Running the search on evidence, and reading its outcome as a Result."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

import numpy as np

from hierdecode.decoding.boosts import Bias, Boosts
from hierdecode.decoding.models import Models
from hierdecode.decoding.results import DecodedLattice, DecodedWord, Known, Result, joined, no_lattice
from hierdecode.decoding.word_graph import WordGraph
from hierdecode.decoding.word_graphs import WordGraphs
from hierdecode.decoding.words import WordReader
from hierdecode.decoding.written_evidence import with_greedy_spelling
from hierdecode.evidence.scorer import NO_STEPS, Defaults, Evidence, Scorer, Segment
from hierdecode.io.errors import HierdecodeError
from hierdecode.language.ngram.model import LanguageModel
from hierdecode.lattice.weights import Weights
from hierdecode.phones.phone_set import CMUDICT
from hierdecode.search.pruning import QUICK, RESCORED, WIDE, Pruning
from hierdecode.search.search import Outcome, Search, WordArcs

if TYPE_CHECKING:
    from hierdecode.decoding.biasing import Biasing
    from hierdecode.decoding.compounds import Joiner
    from hierdecode.decoding.verification import ScoredWord

THRESHOLD = 0.5
MAX_LATTICE_STEPS = 100_000
_LONGEST_ENGLISH_GUESS = 15  # phones
_MILD_BOOST = 10.0  # a stronger one is meant to overrule even confident evidence

Adapted = list[tuple[Segment, np.ndarray | None]]


@dataclass(frozen=True, eq=False)
class Recogniser:
    """All that is settled before the search starts."""

    graphs: WordGraphs
    scorer: Scorer
    bias: Bias
    biasing: "Biasing | None"
    may_guess: bool
    weights: Weights
    pruning: Pruning
    threshold: float  # the least confidence of a grammar's sentence
    speech: WordGraphs | None  # of the ordinary speech that a grammar competes with

    @classmethod
    def of(
        cls,
        graphs: WordGraphs,
        scorer: Scorer,
        bias: Bias,
        weights: Weights,
        *,
        may_guess: bool = True,
        beam: float | None = None,
        is_rescored: bool = False,
        threshold: float = THRESHOLD,
        speech: WordGraphs | None = None,
    ) -> "Recogniser":
        """`is_rescored` says that a model other than an n-gram model will read its lattices."""
        models, words = graphs.models, graphs.of(scorer)
        biasing = _biasing(bias, graphs, scorer)
        if may_guess and words.graph.loop and not (biasing and (biasing.has_prefix or biasing.strongest > _MILD_BOOST)):
            scorer = scorer.with_guesses
        pruning = _pruning(scorer.defaults, models, weights, beam, is_rescored)
        return cls(graphs, scorer, bias, biasing, may_guess, weights, pruning, threshold, speech)

    def of_speech(self, boosts: Boosts) -> "Recogniser":
        """For a grammar's recogniser: one of ordinary speech. It spells no unknown word, so its costs compare."""
        assert self.speech
        weights = self.scorer.defaults.weights
        return Recogniser.of(self.speech, self.scorer, Bias(boosts), weights, may_guess=False)

    @property
    def models(self) -> Models:
        return self.graphs.models

    @cached_property
    def words(self) -> WordGraph:
        return self.graphs.of(self.scorer)

    @property
    def calibration(self) -> tuple[float, float]:
        """A scale, and the least language weight that it is divided by."""
        return self.scorer.defaults.posterior_scale, self.scorer.defaults.weights.lm_weight / 2

    @property
    def posterior_scale(self) -> float:
        """Turns totals into the natural logs of calibrated odds."""
        scale, least_weight = self.calibration
        return scale / max(self.weights.lm_weight, least_weight)

    @property
    def lattice_beam(self) -> float:
        return min(self.pruning.word_beam, self.pruning.lattice_beam)

    @cached_property
    def reader(self) -> WordReader:
        return WordReader(self.models, self.scorer, self.words, self.biasing)

    @cached_property
    def joiner(self) -> "Joiner | None":
        """Only a language that was trained whole knows how often it has an unknown word."""
        models, pronouncer = self.models, self.models.dictionary.given_pronouncer
        if self.scorer.marks_words or self.scorer.spells_letters or not models.guesses:
            return None
        if not (pronouncer and pronouncer.letter_model and isinstance(models.language, LanguageModel)):
            return None
        from hierdecode.decoding.compounds import Joiner

        return Joiner(models.language, pronouncer)

    def decode(self, evidence: Evidence, lattice: bool) -> Result:
        with self.words.search(self.weights) as search:
            segments = enumerate(evidence.segments())
            parts = [
                (self._without_prefix if at else self)._decode_segment(search, each, lattice) for at, each in segments
            ]
            if not parts:
                parts = [self._decode_segment(search, NO_STEPS, lattice)]
        if lattice:
            from hierdecode.decoding.lattices import end_to_end

            return joined(parts, Known(end_to_end([part.decoded_lattice for part in parts])), evidence.id)
        return joined(parts, partial(self.without_graph._decoded_lattice, evidence), evidence.id)

    def bonus(self, words: Iterable[str]) -> float:
        """What its boosts and its context add to a sentence's score, before the language weight."""
        return 0 - self.biasing.without_prefix.sentence_cost(words) if self.biasing else 0.0

    def has_glued_words(self, result: Result) -> bool:
        """Whether it has spelt a word so long that it must be several, as happens with a run of rare names."""
        is_long = any(word.guessed and len(word.phones) > _LONGEST_ENGLISH_GUESS for word in result.words)
        return is_long and self.scorer.phone_set == CMUDICT

    def decode_segment(self, segment: Segment) -> Result:
        """With its lattice."""
        with self.words.search(self.weights) as search:
            return self._decode_segment(search, segment, True)

    def result(
        self, search: Search, outcome: Outcome, segment: Segment, transform: np.ndarray | None, lattice: bool
    ) -> Result:
        """Read a search that has just finished."""
        words, costs = self.reader.read(outcome.words, segment)
        pronunciation = 0 - sum(costs) - outcome.overlay_cost  # so a boost outlives a second pass
        language = -outcome.language_cost - outcome.end_cost
        tiers_2_and_3 = self.weights.lm_weight * (language + pronunciation) - self.weights.word_penalty * len(words)
        acoustic = -outcome.cost - tiers_2_and_3
        confidence = span = None
        if self.models.is_grammar:
            confidence, span = self._verified(outcome, words, segment, transform)
        matched = confidence is None or (outcome.complete and confidence >= self.threshold)
        find_lattice: Callable[[], DecodedLattice] = no_lattice
        if lattice:
            find_lattice = Known(self.lattice(search.word_arcs(self.lattice_beam) if matched else None, segment))
        scores = (acoustic, pronunciation, language, -outcome.cost) if matched else (0.0,) * 4
        found = with_greedy_spelling(words, segment.greedy_words) if matched else ()
        facts = (segment.edges.item(-1), self.scorer.time_unit, matched, outcome.statistics)
        return Result(
            *(found, *scores, *facts),
            confidence=confidence,
            span=span,
            greedy_words=segment.greedy_words,
            find_lattice=find_lattice,
        )

    def lattice(self, arcs: WordArcs | None, segment: Segment) -> DecodedLattice:
        from hierdecode.decoding.lattices import lattice_of

        return lattice_of(arcs, segment, self.reader, self.weights, self.posterior_scale)

    def begin(self, search: Search, pruning: Pruning, **options: Any) -> None:
        overlay = self.biasing.overlay if self.biasing else None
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
        columns = self.run(search, segment, None, self.pruning.widened(QUICK), alignment=True).columns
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
            outcome = self.run(search, segment, transform, self.pruning.widened(WIDE), lattice=lattice)
        elif (preview := self.pruning.useful_preview) and outcome.has_word_costing(preview.most_word_cost):
            outcome = self.run(search, segment, transform, replace(self.pruning, preview=None), lattice=lattice)
        if self.biasing and self.biasing.has_prefix and not (outcome.complete or self.models.is_grammar):
            raise HierdecodeError("the evidence is too short for the prefix; give only words that were said in it")
        return self.result(search, outcome, segment, transform, lattice)

    @cached_property
    def _without_prefix(self) -> "Recogniser":
        return replace(self, biasing=self.biasing and self.biasing.without_prefix)

    @cached_property
    def without_graph(self) -> "Recogniser":
        """For a Result to keep."""
        speech = self.speech and self.speech.borrowed()
        return replace(self, graphs=self.graphs.borrowed(), speech=speech, biasing=None)

    def with_graph(self) -> "Recogniser":
        """Only the copy holds the graph."""
        return replace(self, biasing=_biasing(self.bias, self.graphs, self.scorer))

    def _decoded_lattice(self, evidence: Evidence) -> DecodedLattice:
        return self.with_graph().decode(evidence, lattice=True).decoded_lattice

    def _verified(
        self,
        outcome: Outcome,
        words: Sequence[DecodedWord],
        segment: Segment,
        transform: np.ndarray | None,
    ) -> tuple[float, tuple[float, float]]:
        """The probability that a grammar's sentence was said, and the times between which anything was."""
        from hierdecode.decoding.verification import OWN_WORD_BOOST, against_filler, against_speech

        confidence, spoken = 0.0, outcome.words
        if own := self._scored(outcome, segment):
            blocks = self.cost_blocks([(segment, transform)])
            confidence = against_filler(own, self.scorer, self.models.unit_costs(self.scorer), blocks)
        if self.speech:
            said = dict.fromkeys(word.key for word in words)
            free = self.of_speech(tuple(((word,), OWN_WORD_BOOST) for word in said))
            with free.words.search(free.weights) as other:
                free_outcome = free.run(other, segment, transform, free.pruning)
                if own and (rival := free._scored(free_outcome, segment)):
                    confidence = min(confidence, against_speech(own, rival, self.scorer.defaults))
            spoken = free_outcome.words
        steps = (spoken[0].start, spoken[-1].end) if spoken else (0, -1)
        return confidence, (segment.edges.item(steps[0]), segment.edges.item(steps[1]))

    def _scored(self, outcome: Outcome, segment: Segment) -> "list[ScoredWord]":
        """Empty if the search found no whole sentence."""
        from hierdecode.decoding.verification import ScoredWord

        if not outcome.complete:
            return []
        scored, weighted, lm_weight = [], 0.0, self.weights.lm_weight
        read = zip(outcome.words, *self.reader.read(outcome.words, segment), outcome.word_costs, strict=True)
        for span, word, pronunciation, (total, language, overlay) in read:
            language += overlay
            weighted += lm_weight * (language + pronunciation) + self.weights.word_penalty
            scored.append(ScoredWord(word.phones, span.end, total - weighted, language + pronunciation))
        acoustic = outcome.cost - weighted - lm_weight * outcome.end_cost
        return [*scored, ScoredWord((), len(segment.observations), acoustic, outcome.end_cost)]


def _biasing(bias: Bias, graphs: WordGraphs, scorer: Scorer) -> "Biasing | None":
    if not any(bias):
        return None
    from hierdecode.decoding.biasing import Biasing

    return Biasing.of(bias, graphs.models, graphs.of(scorer), graphs.models.units(scorer))


def _pruning(tuned: Defaults, models: Models, weights: Weights, beam: float | None, is_rescored: bool) -> Pruning:
    pruning = tuned.pruning
    # With another word penalty, a hypothesis may trail by one word's worth of it.
    if (preview := pruning.preview) and (extra := abs(weights.word_penalty - tuned.weights.word_penalty)):
        pruning = replace(pruning, preview=replace(preview, least_beam=preview.least_beam + extra))
    if beam is not None:
        return pruning.widened(beam / pruning.beam)
    scale, language = max(1, weights.lm_weight / tuned.weights.lm_weight), models.language
    if not isinstance(language, LanguageModel):
        return replace(pruning.rescaled(scale * WIDE), preview=None)
    pruning = pruning if scale == 1 else pruning.rescaled(scale)
    # A bigram model, which also stands in for a KenLM binary, is usually followed by a better one.
    return pruning.widened(RESCORED) if is_rescored or language.order < 3 or language.exact else pruning
