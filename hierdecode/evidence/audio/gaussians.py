"""GaussianMixtures of diagonal Gaussians, one for each column, scored by matrix products."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hierdecode.language import ragged

_GAUSSIANS_PER_PRODUCT = 512  # with _FRAMES_PER_PRODUCT, keeps the scores in the processor's cache
_FRAMES_PER_PRODUCT = 256
_NEGLIGIBLE = -30.0  # far lower exponents give denormal numbers, which are slow


def expand(features: np.ndarray) -> np.ndarray:
    """Each frame as (x, x², 1), in which a Gaussian's log density is linear."""
    return np.hstack([features, features * features, np.ones((len(features), 1), np.float32)], dtype=np.float32)


def coefficients(weights: np.ndarray, means: np.ndarray, variances: np.ndarray) -> np.ndarray:
    """A row for each Gaussian: times an expanded frame, it gives the log of its weighted density."""
    precisions = 1 / variances
    constants = np.log(weights) - 0.5 * (np.log(2 * np.pi * variances) + means * means * precisions).sum(axis=1)
    return np.hstack([means * precisions, -0.5 * precisions, constants[:, None]], dtype=np.float32)


def log_sum(scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The log of the summed densities along axis 0. Scores become densities, whose sum is the second result."""
    best = scores.max(axis=0)
    scores -= best
    np.exp(np.maximum(scores, _NEGLIGIBLE, out=scores), out=scores)
    sums = scores.sum(axis=0)
    return best + np.log(sums), sums


@dataclass(frozen=True, eq=False)
class GaussianMixtures:
    sizes: np.ndarray  # int32[columns]; a column's Gaussians are consecutive rows of the rest
    weights: np.ndarray
    means: np.ndarray
    variances: np.ndarray

    def __post_init__(self) -> None:
        sound = (
            (self.sizes.dtype, self.sizes.ndim, self.means.ndim) == (np.int32, 1, 2)
            and self.sizes.min() > 0
            and self.weights.shape == (self.sizes.sum(),) == self.means.shape[:1]
            and self.variances.shape == self.means.shape
            and all(0 < values.min() <= values.max() < np.inf for values in (self.weights, self.variances))
            and np.isfinite(self.means).all()
        )
        if not sound:
            raise ValueError("the mixtures' arrays do not fit together")

    @classmethod
    def joined(cls, parts: Sequence["GaussianMixtures"]) -> "GaussianMixtures":
        names = ("sizes", "weights", "means", "variances")
        return cls(*(np.concatenate([getattr(part, name) for part in parts]) for name in names))

    @cached_property
    def firsts(self) -> np.ndarray:
        return np.cumsum(self.sizes) - self.sizes

    def select(self, columns: np.ndarray) -> "GaussianMixtures":
        rows = ragged.spans(self.firsts[columns], self.sizes[columns])
        return GaussianMixtures(self.sizes[columns], self.weights[rows], self.means[rows], self.variances[rows])

    @cached_property
    def _coefficients(self) -> np.ndarray:
        return coefficients(*(values.astype(np.float32) for values in (self.weights, self.means, self.variances)))

    def _groups(self, columns: np.ndarray) -> list[tuple[np.ndarray, np.ndarray]]:
        """Places in `columns` whose mixtures have one size, with their coefficients ordered by component."""
        groups = []
        sizes = self.sizes[columns]
        for size in np.unique(sizes):
            alike = np.flatnonzero(sizes == size)
            for places in np.array_split(alike, min(len(alike), 1 + len(alike) * size // _GAUSSIANS_PER_PRODUCT)):
                rows = np.arange(size)[:, None] + self.firsts[columns[places]]
                groups.append((places, self._coefficients[rows.ravel()]))
        return groups

    @cached_property
    def _all_groups(self) -> list[tuple[np.ndarray, np.ndarray]]:
        return self._groups(np.arange(len(self.sizes)))

    def costs(self, features: np.ndarray, columns: np.ndarray | None = None) -> np.ndarray:
        """float32[frames, columns]: negative log densities, of the given columns or of all."""
        groups = self._all_groups if columns is None else self._groups(columns)
        costs = np.empty((len(features), len(self.sizes if columns is None else columns)), np.float32)
        for first in range(0, len(features), _FRAMES_PER_PRODUCT):
            frames = np.ascontiguousarray(expand(features[first : first + _FRAMES_PER_PRODUCT]).T)
            scores = np.empty((costs.shape[1], frames.shape[1]), np.float32)
            for places, rows in groups:
                scores[places] = log_sum((rows @ frames).reshape(-1, len(places), frames.shape[1]))[0]
            np.negative(scores.T, out=costs[first : first + _FRAMES_PER_PRODUCT])
        return costs

    def expectations(self, features: np.ndarray, columns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For each frame under its own column: the expected precision times mean, and the expected precision."""
        sizes = self.sizes[columns]
        rows = self._coefficients[ragged.spans(self.firsts[columns], sizes)]
        starts = np.cumsum(sizes) - sizes
        scores = np.einsum("gd,gd->g", rows, np.repeat(expand(features), sizes, axis=0))
        shares = np.exp(np.maximum(scores - np.repeat(np.maximum.reduceat(scores, starts), sizes), _NEGLIGIBLE))
        expected = np.zeros((len(features), rows.shape[1]), np.float32)
        for component in range(sizes.max()):
            frames = np.flatnonzero(sizes > component)
            gaussians = starts[frames] + component
            expected[frames] += rows[gaussians] * shares[gaussians, None]
        expected /= np.add.reduceat(shares, starts)[:, None]
        dimensions = features.shape[1]
        return expected[:, :dimensions], -2 * expected[:, dimensions:-1]
