"""Projections of spliced cepstra: deltas to start with, then LDA and MLLT."""

from dataclasses import replace

import numpy as np
from scipy import linalg

from hierdecode.evidence.audio.features import CEPSTRA, SPLICED
from hierdecode.evidence.audio.tying import Tying
from hierdecode.training.acoustic.clustering import sums_by
from hierdecode.training.acoustic.extraction import Recordings
from hierdecode.training.acoustic.spans import Features
from hierdecode.training.acoustic.workspace import Workspace

DIMENSIONS = 40
_SAMPLED_FRAMES = 2_500_000
_MLLT_ITERATIONS = 30
_RIDGE = 1e-3


def deltas(recordings: Recordings) -> np.ndarray:
    """Cepstra with their first and second differences, each scaled to variance 1."""
    slope = np.arange(-2.0, 3.0)
    windows = np.stack([np.pad([1.0], 4), np.pad(slope, 2), np.convolve(slope, slope)], axis=1)
    projection = np.kron(windows, np.eye(CEPSTRA))
    sample = recordings.spliced[:: 1 + len(recordings.spliced) // 20_000]
    return (projection / (sample @ projection).std(axis=0)).astype(np.float32)


def lda_mllt(features: Features, spans: np.ndarray, tying: Tying, workspace: Workspace) -> np.ndarray:
    """The directions that best tell the columns of speech apart, turned to suit diagonal Gaussians."""
    share = min(1.0, _SAMPLED_FRAMES / (features.takes * spans["durations"].sum()))
    lda = _lda(replace(features, projection=np.eye(SPLICED, dtype=np.float32)), spans, tying, share, workspace)
    projected = replace(features, projection=lda)

    def scatters(phone: int) -> list[tuple[int, np.ndarray]]:
        frames = projected.of_phone(spans, phone, share)
        columns = frames.columns(tying)
        groups = (frames.features[columns == column] for column in np.unique(columns))
        return [(len(group), _covariance(group)) for group in groups]

    classes = [each for found in workspace.map("MLLT", scatters, range(tying.silence)) for each in found]
    counts, covariances = map(np.array, zip(*classes, strict=True))
    return (lda @ mllt(counts, covariances).T).astype(np.float32)


def _covariance(frames: np.ndarray) -> np.ndarray:
    """Leans on the identity, which is LDA's mean covariance, by a few frames: a rare class would be singular."""
    centred, prior_frames = frames - frames.mean(axis=0), 5
    return (centred.T @ centred + prior_frames * np.eye(frames.shape[1])) / (len(frames) + prior_frames)


def _lda(spliced: Features, spans: np.ndarray, tying: Tying, share: float, workspace: Workspace) -> np.ndarray:
    def moments(phone: int) -> tuple[np.ndarray, ...]:
        frames = spliced.of_phone(spans, phone, share)
        seen, labels, counts = np.unique(frames.columns(tying), return_inverse=True, return_counts=True)
        return counts, sums_by(labels, frames.features, len(seen)), (frames.features.T @ frames.features)[None]

    of_phones = workspace.map("LDA", moments, range(tying.silence))
    counts, sums, products = map(np.concatenate, zip(*of_phones, strict=True))
    of_means = sums.T @ (sums / counts[:, None]) / counts.sum()
    mean = sums.sum(axis=0) / counts.sum()
    within = products.sum(axis=0, dtype=float) / counts.sum() - of_means + _RIDGE * np.eye(SPLICED)
    return linalg.eigh(of_means - np.outer(mean, mean), within)[1][:, ::-1][:, :DIMENSIONS].astype(np.float32)


def mllt(counts: np.ndarray, covariances: np.ndarray) -> np.ndarray:
    """The matrix under which the classes' covariances are most nearly diagonal, found row by row."""
    size = covariances.shape[1]
    flat, rotation = covariances.reshape(len(counts), -1), np.eye(size)
    for _ in range(_MLLT_ITERATIONS):
        variances = np.einsum("ij,ik->ijk", rotation, rotation).reshape(size, -1) @ flat.T
        inverses = np.linalg.inv(((counts / counts.sum() / variances) @ flat).reshape(size, size, size))
        for row in range(size):
            cofactors = np.linalg.inv(rotation)[:, row]
            direction = inverses[row] @ cofactors
            rotation[row] = direction / np.sqrt(direction @ cofactors)
    return rotation
