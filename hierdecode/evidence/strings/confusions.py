"""How a phoneme recogniser errs: the chances that it changes, drops or adds each phone."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from hierdecode.evidence.strings import english
from hierdecode.io import storage
from hierdecode.phones.phone_set import CMUDICT, PhoneSet
from hierdecode.phones.similarity import phone_distances

FORMAT = storage.StoredFormat("confusions", 2)
MAX_CONFUSED_PHONES = 1000  # in a larger set, every change is as likely as any other

# Tuned on the even lines of two recognisers' output: a brain-to-text network and a CTC head on wav2vec2.
USUAL_ERROR_RATE = 0.1
USUAL_BURSTINESS = (0.7, 1.8, 2.5)
_SUBSTITUTED, _DELETED, _INSERTED = 0.58, 0.26, 0.16  # shares of the errors
_DISTANCE_SCALE = 0.1
UNRELATED_SHARE = 0.2  # of substitutions: those that pay no heed to how phones sound
_FAMILIARITY = 0.4  # recognisers turn rare phones into common ones: the power of their ratio


@dataclass(frozen=True, eq=False)
class Confusions:
    outcomes: np.ndarray  # [phone said, phone written]; the last column is for none. `errors` never reads the diagonal
    insertions: np.ndarray  # [phone written]: the chance of an extra one at any place
    phone_set: PhoneSet = CMUDICT
    burstiness: tuple[float, ...] = (
        USUAL_BURSTINESS  # multiplies errors: usually, after one in the word, just after one
    )

    def __post_init__(self) -> None:
        count = len(self.phone_set)
        shapes_fit = (self.outcomes.shape, self.insertions.shape) == ((count, count + 1), (count,))
        if not (shapes_fit and all(0 < part.min() <= part.max() <= 1 for part in (self.outcomes, self.insertions))):
            raise ValueError("the confusions are not probabilities for each phone")
        if len(self.burstiness) != len(USUAL_BURSTINESS) or not all(1e-3 < rate < 1e3 for rate in self.burstiness):
            raise ValueError("the burstiness is not three positive numbers")

    @cached_property
    def errors(self) -> np.ndarray:
        """The chance that each phone is not written as itself."""
        return self.outcomes.sum(axis=1) - self.outcomes.diagonal()

    @classmethod
    def typical(
        cls, error_rate: float, phone_set: PhoneSet = CMUDICT, unrelated: float = UNRELATED_SHARE
    ) -> "Confusions":
        """Those of a recogniser that is known only by its share of wrong phones."""
        count = len(phone_set)
        fleeting, frequencies = (
            np.array([table.get(phone, 1) if phone_set == CMUDICT else 1 for phone in phone_set.symbols], float)
            for table in (english.FLEETING, english.FREQUENCIES)
        )
        insertions = error_rate * _INSERTED * fleeting / fleeting.sum()
        if not 1 < count <= MAX_CONFUSED_PHONES:
            row = error_rate * np.hstack([np.full(count, _SUBSTITUTED / count), _DELETED])
            return cls(np.broadcast_to(row, (count, count + 1)), insertions, phone_set)
        same = np.eye(count)
        alike = np.exp(-phone_distances(phone_set) / _DISTANCE_SCALE) * (1 - same)
        # A phone with close neighbours is changed more often, but less than in proportion.
        alike /= np.sqrt(alike.sum(axis=1, keepdims=True))
        changes = (1 - unrelated) * alike / alike.sum(axis=1).mean() + unrelated * (1 - same) / count
        changes *= (frequencies / frequencies[:, None]) ** _FAMILIARITY
        changes /= changes.sum(axis=1).mean()
        errors = error_rate * np.column_stack([_SUBSTITUTED * changes, _DELETED * fleeting / fleeting.mean()])
        errors /= np.maximum(errors.sum(axis=1, keepdims=True) / 0.95, 1)
        errors[:, :-1] += same * (1 - errors.sum(axis=1))
        return cls(errors, insertions, phone_set)

    @classmethod
    def load(cls, path: Path | str) -> "Confusions":
        with storage.load(Path(path), FORMAT) as stored:
            outcomes, insertions, metadata = stored.arrays["outcomes"], stored.arrays["insertions"], stored.metadata
            if stored.version == 1:
                return cls(outcomes, insertions)
            return cls(outcomes, insertions, PhoneSet(tuple(metadata["phones"])), tuple(metadata["burstiness"]))

    def save(self, path: Path | str) -> None:
        arrays = {"outcomes": self.outcomes, "insertions": self.insertions}
        storage.save(Path(path), FORMAT, arrays, {"phones": self.phone_set.symbols, "burstiness": self.burstiness})
