"""Tier 1 for audio: the acoustic model, as the decoder uses it."""

import math
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, Generic, TypeVar

import numpy as np

from hierdecode.evidence.audio.model import AcousticModel
from hierdecode.evidence.audio.neural.model import NeuralAcousticModel
from hierdecode.evidence.audio.sound import Audio, checked_rate, read_blocks, samples_at
from hierdecode.evidence.audio.spectra import SpectrumStream
from hierdecode.evidence.scorer import (
    AlignmentDefaults,
    Blocks,
    Defaults,
    Evidence,
    Feeder,
    Scorer,
    Segment,
    Verification,
)
from hierdecode.lattice.weights import Weights
from hierdecode.search.pruning import Pruning

_GAUSSIAN_ALIGNMENT = AlignmentDefaults(
    extra_cost=4.0,
    skip_cost=5.0,
    unspoken_cost=25.0,
    beam=18.0,
    max_tokens=2000,
    least_pause=8,
    long_gap=400,
    cost_scale=0.25,  # Gaussians over overlapping frames are far too confident
    poor_fit=0.9,
)
_NEURAL_ALIGNMENT = AlignmentDefaults(least_pause=3, long_gap=130)
_LONGEST_PHONE = 4  # times its mean; in read speech, one phone in a thousand is longer
_STREAM_SECONDS = 0.1
_CACHE_BYTES = 12 << 20  # more would gain little time, and a long recording would fill it
_SOUNDING_COST = 2.5  # of silence; the network was trained beside a phone model, which outweighs a smaller lead

Model = TypeVar("Model", AcousticModel, NeuralAcousticModel)


class SpeechScorer(Scorer, Generic[Model]):
    kind = "audio"

    def __init__(self, model: Model, phones: np.ndarray, states: np.ndarray, **defaults: Any):
        """`phones` and `states` say what each column stands for."""
        self.model: Model = model
        self.phone_set, self.topology = model.phone_set, model.topology
        tuned = model.search_defaults
        pruning = Pruning(tuned["beam"], tuned["word_beam"], int(tuned["max_tokens"]), cache_bytes=_CACHE_BYTES)
        self.defaults = Defaults(Weights(tuned["lm_weight"], tuned["word_penalty"]), pruning, None, **defaults)
        self.column_units, self._states = phones, states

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

    def state_of(self, column: int) -> int:
        return self._states.item(column)


class GaussianScorer(SpeechScorer[AcousticModel]):
    adapts = True
    state_names = ("first", "middle", "last")

    def __init__(self, model: AcousticModel):
        labels = (model.column_phones, model.column_positions)
        verification = Verification(0.29, 0.2, 0.6)
        super().__init__(model, *labels, mismatch_cost=1.0, alignment=_GAUSSIAN_ALIGNMENT, verification=verification)
        self.longest_steps = _LONGEST_PHONE * (1 / (1 - model.stays[: model.silence])).sum(axis=1)

    def costs(self, observations: np.ndarray, transform: np.ndarray | None = None) -> np.ndarray:
        return self.model.costs(observations, transform)

    def adapt(self, observations: np.ndarray, columns: np.ndarray) -> np.ndarray | None:
        return self.model.adapt(observations, columns)


class NeuralScorer(SpeechScorer[NeuralAcousticModel]):
    state_names = ("onset", "body")

    def __init__(self, model: NeuralAcousticModel):
        super().__init__(
            model,
            *model.biphones.column_labels(),
            mismatch_cost=2.0,
            mismatch_units=(2, 1.68),  # a short word fits too much other speech
            verification=Verification(0.43, 0.27, 0.5, slack=1),
            posterior_scale=0.5,
            alignment=_NEURAL_ALIGNMENT,
        )

    def costs(self, observations: np.ndarray, transform: np.ndarray | None = None) -> np.ndarray:
        return self.model.costs(observations)

    def are_sounding(self, costs: np.ndarray) -> np.ndarray:
        return costs[:, -1] > _SOUNDING_COST


class AudioFeeder(Feeder):
    """Samples to band powers, those to either model's features, and those to blocks of steps."""

    def __init__(self, scorer: SpeechScorer, rate: int):
        self._scorer, self._features = scorer, scorer.model.feature_stream()
        self._spectra = SpectrumStream(checked_rate(rate), self._features.batch_seconds)
        self._blocks = Blocks(math.ceil(_STREAM_SECONDS / scorer.model.seconds_per_step))

    def feed(self, chunk: Audio | np.ndarray) -> Iterable[Segment]:
        features = map(self._features.feed, self._spectra.feed(samples_at(chunk, self._spectra.rate)))
        return [self._scorer.segment(*block) for rows in features for block in self._blocks.add(rows)]

    def finish(self) -> Iterable[Segment]:
        blocks = self._blocks.add(self._features.feed(self._spectra.finish(), last=True)) + self._blocks.rest()
        return [self._scorer.segment(*block) for block in blocks]
