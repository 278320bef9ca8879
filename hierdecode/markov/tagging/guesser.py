"""Guesses a word's tag from its suffixes, prefixes, capitals and shape, by logistic regression."""

from dataclasses import dataclass

import numpy as np

from hierdecode.markov.tagging import _emissions

Form = tuple[str, bool]  # a word, and whether its capital may be due only to its opening a sentence

_LEAST_FEATURE_COUNT = 7
_WEIGHT_DECAY = 1.0
_STEPS = 100
_LEARNING_RATE = 0.4


@dataclass(frozen=True, eq=False)
class Guesser:
    features: np.ndarray  # uint32: rising hashes
    weights: np.ndarray  # float16[features, tags]

    def __post_init__(self) -> None:
        features, weights = self.features, self.weights
        if not (
            (features.dtype, features.ndim, weights.dtype, weights.ndim) == (np.uint32, 1, np.float16, 2)
            and len(features) == len(weights) > 0
            and (features[1:] > features[:-1]).all()
            and np.isfinite(weights).all()
        ):
            raise ValueError("the guesser's weights do not fit its features")

    @classmethod
    def train(cls, forms: list[Form], counts: np.ndarray) -> "Guesser":
        """`counts` says how often each form had each tag."""
        from scipy import sparse  # slow to import, and tagging never needs it

        keys = _emissions.features(forms)
        features, occurrences = np.unique(keys, return_counts=True)
        features = features[occurrences >= min(_LEAST_FEATURE_COUNT, len(forms))]
        present = np.isin(keys, features)
        places = present.nonzero()[0], np.searchsorted(features, keys[present])
        inputs = sparse.csr_array((np.ones(present.sum(), np.float32), places), (len(forms), len(features)))
        targets = counts / np.sqrt(counts.sum(axis=1, keepdims=True))  # repeats of one word are not independent
        totals = targets.sum(axis=1, keepdims=True)
        weights = np.zeros((len(features), counts.shape[1]), np.float32)
        mean, square = np.zeros_like(weights), np.zeros_like(weights)
        for step in range(1, _STEPS + 1):  # Adam, on the whole batch
            errors = _softmax(inputs @ weights) * totals - targets
            gradient = inputs.T @ errors + _WEIGHT_DECAY * weights
            mean += 0.2 * (gradient - mean)
            square += 0.05 * (np.square(gradient) - square)
            rate = _LEARNING_RATE * (1 - step / (_STEPS + 1)) / (1 - 0.8**step)
            weights -= rate * mean / (np.sqrt(square / (1 - 0.95**step)) + 1e-3)
        return cls(features, weights.astype(np.float16))


def _softmax(scores: np.ndarray) -> np.ndarray:
    powers = np.exp(scores - scores.max(axis=1, keepdims=True))
    return powers / powers.sum(axis=1, keepdims=True)
