"""Lattice-free maximum mutual information: the spoken phones against all that a phone trigram allows."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from hierdecode.evidence.audio.neural.biphones import BODY, ONSET, Biphones
from hierdecode.evidence.audio.tying import WORD_INITIAL

CHUNK_STEPS = 50  # a batch is folded into chunks, which go through forward-backward side by side
_TOLERANCE = 1.8  # steps by which a phone may stray from the Gaussian model's alignment
_LOWEST_SCORE = -30.0


@dataclass(frozen=True)
class PhoneGraph:
    """A state is entered through its onset's column, and stayed in through its body's. Any state may be the last."""

    moves: sparse.csr_array  # [to, from]
    onsets: np.ndarray
    bodies: np.ndarray
    before: np.ndarray  # the chance of each state before the first step

    @classmethod
    def trigram(cls, spans: np.ndarray, biphones: Biphones) -> "PhoneGraph":
        """A state for each phone seen after another, and a move for each pair of them seen in a row."""
        pauses = spans["phone"] == biphones.silence
        kept = ~(pauses & np.hstack([False, pauses[:-1]]))
        phones, initial = spans["phone"][kept], (pauses | (spans["position"] & WORD_INITIAL > 0))[kept]
        codes = np.ravel_multi_index((phones, np.roll(phones, 1), initial), biphones.columns.shape[:3])
        seen, states, counts = np.unique(codes, return_inverse=True, return_counts=True)
        moves = sparse.csr_array(((1 / counts[states]).astype(np.float32), (np.roll(states, -1), states)))
        columns = biphones.columns.reshape(-1, 2)[seen]
        return cls(moves, columns[:, ONSET], columns[:, BODY], (counts / counts.sum()).astype(np.float32))

    @classmethod
    def linear(cls, length: int) -> "PhoneGraph":
        states = np.arange(length)
        return cls(sparse.eye_array(length, k=-1, format="csr"), states, length + states, np.ones(length))

    def occupancy(self, likelihoods: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """From likelihoods[steps, columns, chunks]: each column's posterior, and each chunk's log total."""
        steps, columns, chunks = likelihoods.shape
        alphas, arrivals, totals = [np.repeat(self.before[:, None], chunks, axis=1)], [], np.zeros(chunks)
        ones = np.ones(len(self.before), likelihoods.dtype)
        for row in likelihoods:
            arrivals.append(self.moves @ alphas[-1])
            alpha = arrivals[-1] * row.take(self.onsets, axis=0)
            alpha += alphas[-1] * row.take(self.bodies, axis=0)
            alpha /= (total := ones @ alpha)
            alphas.append(alpha)
            totals += np.log(total)
        places = np.arange(len(ones))
        onsets, bodies = (
            sparse.csr_array((ones, (own, places)), (columns, len(ones))) for own in (self.onsets, self.bodies)
        )
        beta, backwards, posteriors = np.ones_like(alphas[-1]), self.moves.T.tocsr(), np.empty_like(likelihoods)
        for step in reversed(range(steps)):
            row = likelihoods[step]
            shares = (onsets @ (arrivals[step] * beta) + bodies @ (alphas[step] * beta)) * row
            total = shares.sum(axis=0)
            posteriors[step], row = shares / total, row / total
            beta = backwards @ (beta * row.take(self.onsets, axis=0)) + beta * row.take(self.bodies, axis=0)
        return posteriors, totals


@dataclass(frozen=True)
class Criterion:
    biphones: Biphones
    rivals: PhoneGraph

    def posteriors(self, scores: np.ndarray, phones: np.ndarray) -> tuple[np.ndarray, np.ndarray, float]:
        """Of each column at each step, given the phones and given nothing, and the criterion's value for a step.

        Both are zero in a chunk whose phones cannot be fitted in.
        """
        scores = np.maximum(scores - scores.max(axis=1, keepdims=True), _LOWEST_SCORE)
        likelihoods = np.exp(scores).reshape(-1, CHUNK_STEPS, scores.shape[1])
        with np.errstate(all="ignore"):
            spoken, right = self._spoken(likelihoods, phones)
            rival, every = self.rivals.occupancy(np.ascontiguousarray(likelihoods.transpose(1, 2, 0)))
            rival = np.ascontiguousarray(rival.transpose(2, 0, 1))
            lost = ~np.isfinite(spoken.sum(axis=(1, 2)) + rival.sum(axis=(1, 2)) + right)
        spoken[lost] = rival[lost] = right[lost] = every[lost] = 0
        return spoken.reshape(scores.shape), rival.reshape(scores.shape), float((right - every).sum() / len(scores))

    def _spoken(self, likelihoods: np.ndarray, phones: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        chunks, steps, _ = likelihoods.shape
        lefts = np.hstack([self.biphones.silence, phones["phone"][:-1]])
        columns = self.biphones.columns[phones["phone"], lefts, phones["initial"]]
        starts, ends = phones["start"] - _TOLERANCE, np.hstack([phones["start"][1:], np.inf]) + _TOLERANCE
        times = np.arange(chunks * steps).reshape(chunks, steps, 1) + 0.5
        firsts = np.searchsorted(ends, times[:, 0, 0]) - 1
        length = (np.searchsorted(starts, times[:, -1, 0]) - firsts).max()
        states = (firsts[:, None] + np.arange(length))[:, None]
        allowed = (states >= 0) & (states < len(phones))
        states = states.clip(0, len(phones) - 1)
        allowed = np.tile(allowed & (starts[states] <= times) & (times <= ends[states]), 2)
        own = np.concatenate([columns[states, ONSET], columns[states, BODY]], axis=2)
        numerator = np.take_along_axis(likelihoods, own, axis=2).astype(float) * allowed
        shares, totals = PhoneGraph.linear(length).occupancy(numerator.transpose(1, 2, 0))
        posteriors = np.zeros(likelihoods.size, np.float32)
        places = times.astype(int) * likelihoods.shape[2] + own
        np.add.at(posteriors, places.ravel(), shares.transpose(2, 0, 1).astype(np.float32).ravel())
        return posteriors.reshape(likelihoods.shape), totals
