"""The order of training: monophones from a flat start, rounds of triphones, then speaker adaptation."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from hierdecode.evidence.audio.adaptation import TransformBasis
from hierdecode.evidence.audio.features import FrontEnd
from hierdecode.evidence.audio.gaussians import GaussianMixtures
from hierdecode.evidence.audio.model import AcousticModel, from_arrays, to_arrays
from hierdecode.evidence.audio.triphones import triphone_topology
from hierdecode.evidence.audio.tying import STATES, Tying
from hierdecode.io.errors import HierdecodeError
from hierdecode.phones.phone_set import PhoneSet
from hierdecode.training.acoustic.aligning import CorpusAligner, Script, even_spans, pause_chances, phone_bigram_costs
from hierdecode.training.acoustic.baum_welch import train_phone
from hierdecode.training.acoustic.clustering import grow_trees
from hierdecode.training.acoustic.extraction import TAKES, Recordings
from hierdecode.training.acoustic.projection import deltas, lda_mllt
from hierdecode.training.acoustic.spans import SPAN, Features, span_columns
from hierdecode.training.acoustic.speakers import AlignedSpeech, estimate_transforms, learn_basis
from hierdecode.training.acoustic.workspace import Arrays, Workspace

SEARCH_DEFAULTS = {"lm_weight": 14.0, "word_penalty": 0.0, "beam": 160.0, "word_beam": 90.0, "max_tokens": 5000}
_FRAMES_PER_HOUR = 360_000
_FLAT_START_HOURS = 1.0
_MONOPHONE_GAUSSIANS = (120, 120, 120, 120, 200, 200, 300, 300, 450, 600)
_MIN_FRAMES_PER_GAUSSIAN = 50
_SIZE_POWER = 0.3  # a column's Gaussians grow with its frames to this power
_ALIGNMENT_PAUSE_WEIGHT = 3.0


@dataclass(frozen=True)
class Round:
    """Upper limits: a small corpus gets fewer columns and Gaussians."""

    columns: int
    gaussians: int
    takes: int = 1
    iterations: int = 1
    hours: float = np.inf  # aligned for it


ALIGNING_ROUNDS = (Round(800, 3000, hours=4), Round(1500, 8000))
FINAL_ROUND = Round(2200, 17_000, TAKES, iterations=4)


@dataclass(frozen=True)
class Trained:
    """What one stage leaves for the next."""

    projection: np.ndarray
    tying: Tying
    mixtures: GaussianMixtures
    stays: np.ndarray
    pauses: np.ndarray

    def to_arrays(self) -> Arrays:
        plain = {"projection": self.projection, "stays": self.stays, "pauses": self.pauses}
        return plain | to_arrays(self.tying, "tying") | to_arrays(self.mixtures, "mixtures")

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "Trained":
        tying, mixtures = from_arrays(Tying, arrays, "tying"), from_arrays(GaussianMixtures, arrays, "mixtures")
        return cls(arrays["projection"], tying, mixtures, arrays["stays"], arrays["pauses"])


@dataclass(frozen=True)
class Recipe:
    phone_set: PhoneSet
    recordings: Recordings
    scripts: Sequence[Script]
    workspace: Workspace

    def run(self) -> tuple[AcousticModel, np.ndarray, np.ndarray]:
        """The model, the spans that it was trained on, and the variant chosen for each of their words."""
        trained = Trained.from_arrays(self.workspace.stage("monophones", lambda: self.monophones().to_arrays()))
        for number, size in enumerate((*ALIGNING_ROUNDS, FINAL_ROUND), 1):
            trained, alignment = self.triphone_round(number, trained, size)
        spans = alignment["spans"].view(SPAN)
        adapted = self.workspace.stage("adapted", lambda: self.adapted(trained, spans))
        return self.model(trained, adapted, spans), spans, alignment["variants"]

    def monophones(self) -> Trained:
        lengths = self.recordings.lengths
        shortest = np.argsort(lengths, kind="stable")[np.count_nonzero(lengths == 0) :]
        enough = np.cumsum(lengths[shortest]) <= _FLAT_START_HOURS * _FRAMES_PER_HOUR
        utterances = sorted(shortest[enough].tolist())
        features, tying = Features(self.recordings, deltas(self.recordings)), Tying.monophones(len(self.phone_set))
        spans = np.concatenate(
            [even_spans(u, self.scripts[u], self.recordings.loudness(u), tying.silence) for u in utterances]
        )
        trained = self._train(features, _checked(spans), tying, _MONOPHONE_GAUSSIANS[0], 1)
        for gaussians in _MONOPHONE_GAUSSIANS[1:]:
            spans = self.align(trained, utterances)["spans"].view(SPAN)
            trained = self._train(features, spans, tying, gaussians, 2, trained.mixtures)
        return trained

    def triphone_round(self, number: int, before: Trained, size: Round) -> tuple[Trained, Arrays]:
        lengths = self.recordings.lengths
        stride = max(1, round(lengths.sum() / (size.hours * _FRAMES_PER_HOUR)))
        utterances = np.flatnonzero(lengths)[::stride].tolist()
        alignment = self.workspace.stage(f"alignment-{number}", lambda: self.align(before, utterances))
        spans = alignment["spans"].view(SPAN)
        arrays = self.workspace.stage(f"triphones-{number}", lambda: self.triphones(before, spans, size).to_arrays())
        return Trained.from_arrays(arrays), alignment

    def align(self, trained: Trained, utterances: Sequence[int]) -> Arrays:
        topology = triphone_topology(trained.tying, trained.stays, trained.pauses, _ALIGNMENT_PAUSE_WEIGHT)
        features = Features(self.recordings, trained.projection)
        aligner = CorpusAligner(trained.tying, topology, trained.mixtures)
        alignment = aligner.align_all(features, self.scripts, utterances, self.workspace)
        _checked(alignment["spans"])
        return alignment

    def triphones(self, before: Trained, spans: np.ndarray, size: Round) -> Trained:
        features = Features(self.recordings, before.projection, size.takes)
        tying = grow_trees(features, spans, len(self.phone_set), size.columns, self.workspace)
        features = replace(features, projection=lda_mllt(features, spans, tying, self.workspace))
        return self._train(features, spans, tying, size.gaussians, size.iterations)

    def adapted(self, trained: Trained, spans: np.ndarray) -> Arrays:
        """Speaker-adaptive training: the mixtures once more, on features that each take's transform has mapped."""
        features = Features(self.recordings, trained.projection, TAKES)
        speech = AlignedSpeech(features, spans, trained.tying)
        basis = learn_basis(speech, trained.mixtures, self.workspace)
        features = replace(features, transforms=estimate_transforms(speech, trained.mixtures, basis, self.workspace))
        mixtures = self._train(features, spans, trained.tying, 0, FINAL_ROUND.iterations, trained.mixtures).mixtures
        return to_arrays(mixtures, "mixtures") | to_arrays(learn_basis(speech, mixtures, self.workspace), "basis")

    def model(self, trained: Trained, adapted: Arrays, spans: np.ndarray) -> AcousticModel:
        pause_weight = SEARCH_DEFAULTS["lm_weight"]
        return AcousticModel(
            self.phone_set,
            FrontEnd(self.recordings.channel, trained.projection, _clearest_pause(trained)),
            trained.tying,
            trained.stays,
            triphone_topology(trained.tying, trained.stays, trained.pauses, pause_weight),
            _halved(trained.mixtures),
            _halved(from_arrays(GaussianMixtures, adapted, "mixtures")),
            from_arrays(TransformBasis, adapted, "basis"),
            phone_bigram_costs(spans, len(self.phone_set)),
            SEARCH_DEFAULTS,
        )

    def _train(
        self,
        features: Features,
        spans: np.ndarray,
        tying: Tying,
        gaussians: int,
        iterations: int,
        start: GaussianMixtures | None = None,
    ) -> Trained:
        frames = np.bincount(span_columns(tying, spans).ravel(), spans["durations"].ravel(), len(tying.column_roots))
        shares = frames**_SIZE_POWER / (frames**_SIZE_POWER).sum()
        sizes = np.minimum(gaussians * shares, frames / _MIN_FRAMES_PER_GAUSSIAN).round().clip(1).astype(int)

        def train(phone: int) -> tuple[GaussianMixtures, np.ndarray]:
            return train_phone(phone, features.of_phone(spans, phone), tying, sizes, iterations, start)

        mixtures, stays = zip(*self.workspace.map("Baum-Welch", train, range(tying.models)), strict=True)
        pauses = pause_chances(spans, tying.silence)
        return Trained(features.projection, tying, GaussianMixtures.joined(mixtures), np.array(stays), pauses)


def _checked(spans: np.ndarray) -> np.ndarray:
    if len(spans) == 0:
        raise HierdecodeError("no recording could be aligned with its transcript; check that they belong together")
    return spans


def _clearest_pause(trained: Trained) -> np.ndarray:
    """Of the means of silence's Gaussians, the one that sounds least like any phone."""
    silent = trained.tying.column_roots >= trained.tying.silence * STATES
    means = trained.mixtures.select(np.flatnonzero(silent)).means.astype(np.float32)
    costs = trained.mixtures.costs(means)
    return means[(costs[:, ~silent].min(axis=1) - costs[:, silent].min(axis=1)).argmax()]


def _halved(mixtures: GaussianMixtures) -> GaussianMixtures:
    means, variances = mixtures.means.astype(np.float16), mixtures.variances.astype(np.float16)
    return GaussianMixtures(mixtures.sizes, mixtures.weights.astype(np.float32), means, variances)
