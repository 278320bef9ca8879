"""How a phoneme recogniser errs: the chances that it changes, drops or adds each phone."""

from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np

from hierdecode.io import storage
from hierdecode.phones.inventory import PHONE_IDS, PHONES
from hierdecode.phones.similarity import phone_distances

FORMAT = storage.StoredFormat("confusions", 1)
USUAL_ERROR_RATE = 0.08

_SUBSTITUTED, _DELETED, _INSERTED = 0.5, 0.25, 0.25  # shares of the errors
_DISTANCE_SCALE = 0.09
_UNRELATED_SHARE = 0.3  # of substitutions: those that pay no heed to how phones sound
# Short, quiet sounds come and go most easily; the rest have 1.
_FLEETING = {"AH": 3, "T": 3, "D": 3, "HH": 3, "IH": 2, "R": 2, "Y": 2, "N": 1.5, "L": 1.5, "W": 1.5, "DH": 1.5}


@dataclass(frozen=True, eq=False)
class Confusions:
    outcomes: np.ndarray  # [phone said, phone written]; the last column is for none, and rows sum to 1
    insertions: np.ndarray  # [phone written]: the chance of an extra one at any place

    def __post_init__(self) -> None:
        count = len(PHONES)
        shapes_fit = (self.outcomes.shape, self.insertions.shape) == ((count, count + 1), (count,))
        if not (shapes_fit and all(0 < part.min() <= part.max() <= 1 for part in (self.outcomes, self.insertions))):
            raise ValueError("the confusions are not probabilities for each phone")

    @classmethod
    def typical(cls, error_rate: float) -> "Confusions":
        """Those of a recogniser that is known only by its share of wrong phones."""
        same = np.eye(len(PHONES))
        alike = np.exp(-phone_distances() / _DISTANCE_SCALE) * (1 - same)
        # A phone with close neighbours is changed more often, but less than in proportion.
        alike /= np.sqrt(alike.sum(axis=1, keepdims=True))
        changes = (1 - _UNRELATED_SHARE) * alike / alike.sum(axis=1).mean() + _UNRELATED_SHARE * (1 - same) / len(same)
        fleeting = np.ones(len(PHONES))
        fleeting[[PHONE_IDS[phone] for phone in _FLEETING]] = list(_FLEETING.values())
        errors = error_rate * np.column_stack([_SUBSTITUTED * changes, _DELETED * fleeting / fleeting.mean()])
        errors[:, :-1] += same * (1 - errors.sum(axis=1))
        return cls(errors, error_rate * _INSERTED * fleeting / fleeting.sum())

    @classmethod
    def load(cls, path: Path | str) -> "Confusions":
        with storage.load(Path(path), FORMAT) as stored:
            return cls(stored.arrays["outcomes"], stored.arrays["insertions"])

    def save(self, path: Path | str) -> None:
        storage.save(Path(path), FORMAT, asdict(self), {})
