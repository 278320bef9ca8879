"""Speaker adaptation by fMLLR: an affine map of the features that makes them likelier under the model.

A few seconds of speech cannot fix all of a map's numbers. So the map is the identity plus a sum of the directions
in which the training recordings differed, each held back by how little they differed in it.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hierdecode.evidence.audio.gaussians import GaussianMixtures

MIN_FRAMES = 50
_FRAMES_PER_OBSERVATION = 6.0  # neighbouring frames are far from independent
_FRAMES_PER_BATCH = 1000
_PASSES = 2
_STEPS = 6
_MAX_HALVINGS = 10


def extended(features: np.ndarray) -> np.ndarray:
    return np.hstack([features, np.ones((len(features), 1), np.float32)])


def transformed(features: np.ndarray, transform: np.ndarray) -> np.ndarray:
    return features @ transform[:, :-1].T + transform[:, -1]


@dataclass(frozen=True)
class SpeakerStatistics:
    """All that the likelihood of a transform depends on."""

    frames: int
    linear: np.ndarray  # [D, D + 1]
    quadratic: np.ndarray  # [D, D + 1, D + 1]

    @classmethod
    def gather(
        cls, mixtures: GaussianMixtures, features: np.ndarray, columns: np.ndarray, transform: np.ndarray
    ) -> "SpeakerStatistics":
        """`transform` is the estimate so far: it decides which Gaussians the frames belong to."""
        rows, width = transform.shape
        linear, quadratic = np.zeros((rows, width)), np.zeros((rows, width * width))
        for first in range(0, len(features), _FRAMES_PER_BATCH):
            batch = slice(first, first + _FRAMES_PER_BATCH)
            pulls, precisions = mixtures.expectations(transformed(features[batch], transform), columns[batch])
            frames = extended(features[batch])
            linear += pulls.T @ frames
            quadratic += precisions.T @ np.einsum("ti,tj->tij", frames, frames).reshape(len(frames), -1)
        return cls(len(features), linear, quadratic.reshape(rows, width, width))

    def _weighted(self, transform: np.ndarray) -> np.ndarray:
        return (self.quadratic @ transform[:, :, None])[:, :, 0]

    def likelihood(self, transform: np.ndarray) -> float:
        volume = np.linalg.slogdet(transform[:, :-1])[1]
        return float(self.frames * volume + np.vdot(transform, self.linear - 0.5 * self._weighted(transform)))

    def gradient(self, transform: np.ndarray) -> np.ndarray:
        gradient = self.linear - self._weighted(transform)
        gradient[:, :-1] += self.frames * np.linalg.inv(transform[:, :-1]).T
        return gradient


@dataclass(frozen=True, eq=False)
class TransformBasis:
    directions: np.ndarray  # [count, D, D + 1], scaled so that a frame's likelihood has curvature 1 along each
    variances: np.ndarray  # [count]: of recordings along each direction

    def __post_init__(self) -> None:
        count, rows, width = self.directions.shape
        sound = (self.variances.shape, width) == ((count,), rows + 1) and np.isfinite(self.directions).all()
        if not (sound and (self.variances > 0).all()):
            raise ValueError("the adaptation's arrays do not fit together")

    @cached_property
    def _flat(self) -> np.ndarray:
        _, rows, width = self.directions.shape
        return self.directions.reshape(-1, rows * width).astype(np.float32)

    def estimate(self, mixtures: GaussianMixtures, features: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """The likeliest transform, float32[D, D + 1], of frames of speech with known columns."""
        amounts = np.zeros(len(self.variances))
        for _ in range(_PASSES):
            amounts = self._climb(
                SpeakerStatistics.gather(mixtures, features, columns, self._transform(amounts)), amounts
            )
        return self._transform(amounts)

    def _transform(self, amounts: np.ndarray) -> np.ndarray:
        shape = self.directions.shape[1:]
        return np.eye(*shape, dtype=np.float32) + (amounts.astype(np.float32) @ self._flat).reshape(shape)

    def _climb(self, statistics: SpeakerStatistics, amounts: np.ndarray) -> np.ndarray:
        stiffness = _FRAMES_PER_OBSERVATION / self.variances

        def objective(amounts: np.ndarray) -> float:
            return statistics.likelihood(self._transform(amounts)) - 0.5 * float(stiffness @ amounts**2)

        best = objective(amounts)
        for _ in range(_STEPS):
            gradient = self._flat @ statistics.gradient(self._transform(amounts)).astype(np.float32).ravel()
            step = (gradient - stiffness * amounts) / (statistics.frames + stiffness)
            for _ in range(_MAX_HALVINGS):
                if (reached := objective(amounts + step)) > best:
                    amounts, best = amounts + step, reached
                    break
                step /= 2
        return amounts
