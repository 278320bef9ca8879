"""Tier 1 for audio: the acoustic model, as the decoder uses it."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from hierdecode.evidence.audio.model import AcousticModel
from hierdecode.evidence.audio.sound import Audio, read_blocks, samples_at
from hierdecode.evidence.scorer import AlignmentDefaults, Blocks, Defaults, Evidence, Feeder, Scorer, Segment
from hierdecode.lattice.weights import Weights
from hierdecode.search.search import Pruning

_MISMATCH_COST = 1.0
_ALIGNMENT = AlignmentDefaults(
    extra_cost=4.0,
    skip_cost=5.0,
    unspoken_cost=25.0,
    beam=18.0,
    max_tokens=2000,
    least_pause=8,
    long_gap=400,
    cost_scale=0.25,  # Gaussians over overlapping frames are far too sure of themselves
    poor_fit=0.9,
)
_LONGEST_PHONE = 4  # times its mean; in read speech, one phone in a thousand is longer
_STREAM_STEPS = 10


class SpeechScorer(Scorer):
    kind = "audio"
    adapts = True
    state_names = ("first", "middle", "last")

    def __init__(self, model: AcousticModel):
        self.model, self.phone_set, self.topology = model, model.phone_set, model.topology
        tuned = model.search_defaults
        pruning = Pruning(tuned["beam"], tuned["word_beam"], int(tuned["max_tokens"]))
        weights = Weights(tuned["lm_weight"], tuned["word_penalty"])
        self.defaults = Defaults(weights, pruning, None, _MISMATCH_COST, alignment=_ALIGNMENT)
        self.column_units = model.column_phones
        self.longest_steps = _LONGEST_PHONE * (1 / (1 - model.stays[: model.silence])).sum(axis=1)

    def evidence(self, recording: Audio | Path) -> Evidence:
        def segments() -> Iterator[Segment]:
            blocks = read_blocks(recording) if isinstance(recording, Path) else [recording]
            return (self.segment(*segment) for segment in self.model.segments(blocks))

        return Evidence(self, segments, recording)

    def feeder(self, chunk: Audio | np.ndarray, rate: int | None) -> Feeder:
        return AudioFeeder(self, chunk.rate if rate is None and isinstance(chunk, Audio) else rate or 0)

    def segment(self, first_step: int, features: np.ndarray) -> Segment:
        steps = np.arange(first_step, first_step + len(features) + 1)
        return Segment(features, np.round(steps * self.model.seconds_per_step, 6))

    def costs(self, observations: np.ndarray, transform: np.ndarray | None = None) -> np.ndarray:
        return self.model.costs(observations, transform)

    def adapt(self, observations: np.ndarray, columns: np.ndarray) -> np.ndarray | None:
        return self.model.adapt(observations, columns)

    def state_of(self, column: int) -> int:
        return self.model.column_positions.item(column)


class AudioFeeder(Feeder):
    def __init__(self, scorer: SpeechScorer, rate: int):
        self._scorer, self._rate = scorer, rate
        self._features, self._blocks = scorer.model.feature_stream(rate), Blocks(_STREAM_STEPS)

    def feed(self, chunk: Audio | np.ndarray) -> Iterable[Segment]:
        samples = samples_at(chunk, self._rate)
        return [self._scorer.segment(*block) for block in self._blocks.add(self._features.feed(samples))]

    def finish(self) -> Iterable[Segment]:
        blocks = self._blocks.add(self._features.finish()) + self._blocks.rest()
        return [self._scorer.segment(*block) for block in blocks]
