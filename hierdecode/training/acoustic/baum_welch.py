"""Baum-Welch training of one phone, in all its contexts at once, by hmmlearn.

hmmlearn has no exit state, and loops over sequences in Python. So a phone's spans are joined into one sequence with
a separator after each, which only a fourth state can emit. Every span then has to start in the first state and end
in the third, and the chance of leaving is learnt like any other.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from hmmlearn.base import BaseHMM

from hierdecode.evidence.audio.gaussians import GaussianMixtures, coefficients, expand, log_sum
from hierdecode.evidence.audio.phone_hmm import left_to_right
from hierdecode.evidence.audio.tying import STATES, Tying
from hierdecode.language import ragged
from hierdecode.training.acoustic.spans import PhoneFrames, span_columns

VARIANCE_FLOOR = 0.02  # features are scaled to a variance near 1
_PRIOR_FRAMES = 12.0  # a Gaussian's variance leans on its mixture's by this much
_SPLIT_DEVIATIONS = 0.25
_MIN_POSTERIOR = 0.01
_MIN_LOG_RATIO = -10.0  # times MAX_SPAN_FRAMES, still within the range of a float64
_ITERATIONS_PER_SIZE = 2
_GROWTH = 1.6
_STAY_RANGE = (0.05, 0.95)


@dataclass
class _TiedState:
    """A column's mixture, and the rows of the joined sequence that it may emit."""

    state: int
    rows: np.ndarray
    weights: np.ndarray
    means: np.ndarray
    variances: np.ndarray

    def update(self, moments: np.ndarray) -> None:
        """`moments` has each Gaussian's sum of expanded frames. One without frames stays as it is."""
        hair = 1e-3
        counts = moments[:, -1:] + hair
        sums, squares = np.hsplit(moments[:, :-1], 2)
        squares = squares + hair * (self.variances + self.means**2)
        self.means = (sums + hair * self.means) / counts
        scatter = squares - counts * self.means**2
        pooled = scatter.sum(axis=0) / counts.sum()
        self.variances = np.maximum((scatter + _PRIOR_FRAMES * pooled) / (counts + _PRIOR_FRAMES), VARIANCE_FLOOR)
        self.weights = (counts[:, 0] + 1) / (counts + 1).sum()

    def grow(self, size: int, random: np.random.Generator) -> None:
        while len(self.weights) < size:
            heaviest = int(self.weights.argmax())
            shift = _SPLIT_DEVIATIONS * np.sqrt(self.variances[heaviest]) * random.choice((-1, 1), self.means.shape[1])
            self.weights[heaviest] /= 2
            self.weights = np.hstack([self.weights, self.weights[heaviest]])
            self.means = np.vstack([self.means, self.means[heaviest] + shift])
            self.means[heaviest] -= shift
            self.variances = np.vstack([self.variances, self.variances[heaviest]])


class _PhoneModel(BaseHMM):
    """Each call of `fit` is one iteration over expanded frames. The emissions are ours, the rest is hmmlearn's."""

    def __init__(self, tied: list[_TiedState], separators: np.ndarray):
        super().__init__(STATES + 1, n_iter=1, params="t", init_params="", implementation="scaling")
        self.tied = tied
        self.separators = separators
        self.startprob_ = np.eye(STATES + 1)[0]
        self.transmat_ = left_to_right(np.full(STATES, 0.5))
        self.transmat_prior = 1.0 + (self.transmat_ > 0)

    def _init(self, X: np.ndarray, lengths: Any = None) -> None:
        """The parameters are set before `fit`."""

    def _compute_likelihood(self, X: np.ndarray) -> np.ndarray:
        scores = np.zeros((STATES, len(X)), np.float32)
        self._shares = []
        for tied in self.tied:
            densities = coefficients(tied.weights, tied.means, tied.variances) @ X.take(tied.rows, axis=0).T
            scores[tied.state, tied.rows], sums = log_sum(densities)
            self._shares.append(np.divide(densities, sums, out=densities))
        likelihoods = np.zeros((len(X), STATES + 1))
        likelihoods[:, :STATES] = np.exp(np.maximum(scores - scores.max(axis=0), _MIN_LOG_RATIO)).T
        likelihoods[self.separators] = np.eye(STATES + 1)[-1]
        return likelihoods

    def _accumulate_sufficient_statistics(
        self, stats: dict[str, Any], X: np.ndarray, lattice: np.ndarray, posteriors: np.ndarray, *passes: np.ndarray
    ) -> None:
        super()._accumulate_sufficient_statistics(stats, X, lattice, posteriors, *passes)
        stats["moments"] = []
        for tied, shares in zip(self.tied, self._shares, strict=True):
            occupancy = posteriors[tied.rows, tied.state].astype(np.float32)
            used = np.flatnonzero(occupancy > _MIN_POSTERIOR)
            stats["moments"].append((shares.take(used, axis=1) * occupancy[used]) @ X.take(tied.rows[used], axis=0))

    def _do_mstep(self, stats: dict[str, Any]) -> None:
        super()._do_mstep(stats)
        for tied, moments in zip(self.tied, stats["moments"], strict=True):
            tied.update(moments.astype(float))


def train_phone(
    phone: int,
    frames: PhoneFrames,
    tying: Tying,
    sizes: np.ndarray,
    iterations: int,
    start: GaussianMixtures | None = None,
) -> tuple[GaussianMixtures, np.ndarray]:
    """The mixtures of a phone's columns, and the chance of each state's self-loop.

    Mixtures begin as `start`, or as one Gaussian of the aligned frames. They are split until they have the `sizes`
    given for all columns, and then trained for `iterations` more.
    """
    columns = np.flatnonzero(tying.column_roots // STATES == phone)
    separators = np.cumsum(frames.lengths + 1) - 1
    firsts = separators - frames.lengths
    joined = expand(np.insert(frames.features, np.cumsum(frames.lengths), 0, axis=0))
    of_spans, of_frames = span_columns(tying, frames.spans), frames.columns(tying)

    tied = []
    for column in columns:
        state = tying.column_roots[column] % STATES
        spans = of_spans[:, state] == column
        # Each state before or after this one takes at least a frame of the span.
        rows = ragged.spans(firsts[spans] + state, frames.lengths[spans] - (STATES - 1))
        first = start.select(np.array([column])) if start else _one_gaussian(frames.features[of_frames == column])
        tied.append(_TiedState(state, rows, *(v.astype(float) for v in (first.weights, first.means, first.variances))))

    model = _PhoneModel(tied, separators)
    random = np.random.default_rng(phone)
    rounds = 0 if start else int(np.ceil(np.log(sizes.max()) / np.log(_GROWTH) * 0.75))
    schedule = [step / rounds for step in range(1, rounds + 1) for _ in range(_ITERATIONS_PER_SIZE)]
    for progress in schedule + [1.0] * iterations:
        for each, size in zip(tied, sizes[columns], strict=True):
            each.grow(round(size**progress), random)
        if len(joined):
            model.fit(joined)
    parts = [GaussianMixtures(np.array([len(t.weights)], np.int32), t.weights, t.means, t.variances) for t in tied]
    return GaussianMixtures.joined(parts), np.clip(model.transmat_.diagonal()[:STATES], *_STAY_RANGE)


def _one_gaussian(features: np.ndarray) -> GaussianMixtures:
    """Leans on a standard Gaussian by one frame, so that a state with no frames is sound."""
    count = len(features) + 1
    mean = features.sum(axis=0, dtype=float) / count
    variance = (((features - mean) ** 2).sum(axis=0) + 1) / count
    return GaussianMixtures(np.ones(1, np.int32), np.ones(1), mean[None], np.maximum(variance, VARIANCE_FLOOR)[None])
