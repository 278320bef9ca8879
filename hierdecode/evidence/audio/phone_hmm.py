"""Phone models as hmmlearn objects."""

import numpy as np
from hmmlearn.hmm import GMMHMM

from hierdecode.evidence.audio.gaussians import GaussianMixtures


def left_to_right(stays: np.ndarray) -> np.ndarray:
    """Transitions of a chain of states and one more, the exit, which leads back to the first."""
    loops = np.hstack([stays.astype(float), 0.0])
    return np.diag(loops) + np.roll(np.diag(1 - loops), 1, axis=1)


def as_hmmlearn(states: GaussianMixtures, stays: np.ndarray) -> GMMHMM:
    """hmmlearn has no exit, so the last state never leaves. Smaller mixtures are filled up with copies."""
    size = int(states.sizes.max())
    components = np.arange(size) % states.sizes[:, None]
    rows = states.firsts[:, None] + components
    copies = (components[:, :, None] == components[:, None, :]).sum(axis=2)
    weights = states.weights[rows].astype(float) / copies
    model = GMMHMM(len(stays), size, covariance_type="diag", init_params="")
    model.n_features = states.means.shape[1]
    model.startprob_ = np.eye(len(stays))[0]
    model.transmat_ = left_to_right(stays)[:-1, :-1]
    model.transmat_[-1, -1] = 1.0
    model.weights_ = weights / weights.sum(axis=1, keepdims=True)
    model.means_ = states.means[rows].astype(float)
    model.covars_ = states.variances[rows].astype(float)
    return model
