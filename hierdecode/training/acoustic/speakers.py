"""What adaptation learns from the training set: how recordings differ, and a transform for each."""

from dataclasses import dataclass

import numpy as np
from scipy import linalg

from hierdecode.evidence.audio.adaptation import MIN_FRAMES, SpeakerStatistics, TransformBasis, extended
from hierdecode.evidence.audio.gaussians import GaussianMixtures
from hierdecode.evidence.audio.tying import Tying
from hierdecode.language import ragged
from hierdecode.training.acoustic.extraction import TAKES
from hierdecode.training.acoustic.spans import Features, span_columns
from hierdecode.training.acoustic.workspace import Workspace

_MAX_DIRECTIONS = 200
_TAKES_PER_DIRECTION = 10
_SAMPLED_TAKES = 4000
_CURVATURE_TAKES = 200


@dataclass(frozen=True)
class AlignedSpeech:
    features: Features
    spans: np.ndarray
    tying: Tying

    def takes(self, limit: int) -> list[int]:
        """Evenly spread takes with enough speech to be halved."""
        speech = self.spans[self.spans["phone"] != self.tying.silence]
        frames = np.bincount(speech["utterance"], speech["durations"].sum(axis=1))
        utterances = np.flatnonzero(frames >= 2 * MIN_FRAMES)
        sample = utterances[:: 1 + len(utterances) * TAKES // limit]
        return (sample[:, None] * TAKES + np.arange(TAKES)).ravel().tolist()

    def frames(self, take: int) -> tuple[np.ndarray, np.ndarray]:
        """The features and the columns of a take, without its pauses."""
        spans = self.spans[slice(*np.searchsorted(self.spans["utterance"], [take // TAKES, take // TAKES + 1]))]
        spans = spans[spans["phone"] != self.tying.silence]
        rows = ragged.spans(spans["start"], spans["durations"].sum(axis=1))
        return self.features.of_take(take)[rows], np.repeat(span_columns(self.tying, spans), spans["durations"].ravel())


def learn_basis(speech: AlignedSpeech, mixtures: GaussianMixtures, workspace: Workspace) -> TransformBasis:
    """The principal directions of the recordings' gradients.

    A gradient reflects what was said as well as who said it. Only the second is shared by a recording's two halves,
    so the covariance is taken between halves.
    """
    size = mixtures.means.shape[1]
    identity = np.eye(size, size + 1, dtype=np.float32)
    takes = speech.takes(_SAMPLED_TAKES)
    if len(takes) < _TAKES_PER_DIRECTION:
        return TransformBasis(np.zeros((0, *identity.shape), np.float16), np.zeros(0, np.float32))

    def half_gradients(take: int) -> list[np.ndarray]:
        features, columns = speech.frames(take)
        pulls, precisions = mixtures.expectations(features, columns)
        halves = zip(np.array_split(pulls - precisions * features, 2), np.array_split(features, 2), strict=True)
        return [(errors.T @ extended(frames) / len(frames) + identity).ravel() for errors, frames in halves]

    gradients = np.array(list(workspace.map("Comparing speakers", half_gradients, takes)))
    shared = (gradients[:, 0].T @ gradients[:, 1]).astype(float) / len(takes)
    variances, directions = linalg.eigh((shared + shared.T) / 2, _curvature(speech, mixtures, identity))
    kept = np.flatnonzero(variances > 1e-6)[::-1][: min(_MAX_DIRECTIONS, len(takes) // _TAKES_PER_DIRECTION)]
    directions = directions.T[kept].reshape(-1, *identity.shape)
    return TransformBasis(directions.astype(np.float16), variances[kept].astype(np.float32))


def _curvature(speech: AlignedSpeech, mixtures: GaussianMixtures, identity: np.ndarray) -> np.ndarray:
    """Minus the second derivative of a frame's likelihood at the identity."""
    frames, quadratic = 0, np.zeros(())
    for take in speech.takes(_CURVATURE_TAKES):
        statistics = SpeakerStatistics.gather(mixtures, *speech.frames(take), identity)
        frames, quadratic = frames + statistics.frames, quadratic + statistics.quadratic
    curvature = linalg.block_diag(*quadratic / frames)
    size, width = identity.shape
    rows, columns = np.indices((size, size))
    curvature[rows * width + columns, columns * width + rows] += 1  # from the log determinant
    lowest = linalg.eigvalsh(curvature, subset_by_index=(0, 0))[0]
    return curvature + max(0.0, 0.01 - lowest) * np.eye(len(curvature))


def estimate_transforms(
    speech: AlignedSpeech, mixtures: GaussianMixtures, basis: TransformBasis, workspace: Workspace
) -> np.ndarray:
    """A transform for each take, found as in decoding."""
    takes = range(len(speech.features.recordings.firsts))

    def estimate(take: int) -> np.ndarray:
        features, columns = speech.frames(take)
        if len(features) < MIN_FRAMES:
            return np.eye(*basis.directions.shape[1:], dtype=np.float32)
        return basis.estimate(mixtures, features, columns)

    return np.array(list(workspace.map("Adapting", estimate, takes)))
