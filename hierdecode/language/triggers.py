"""Trigger pairs: a word such as "chess" makes one of two words that sound alike, "knight", likelier."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from hierdecode.io import storage
from hierdecode.io.storage import shipped_model
from hierdecode.language.vocabulary import Vocabulary

FORMAT = storage.StoredFormat("trigger pairs", 1)
STEP = 1 / 32  # of a stored strength


@dataclass(frozen=True, eq=False)
class Triggers:
    words: Vocabulary
    first: np.ndarray  # for each word, where the pairs that it triggers begin
    triggered: np.ndarray  # uint16
    strengths: np.ndarray  # uint8: the pointwise mutual information, in steps

    @staticmethod
    @cache
    def shipped() -> "Triggers":
        with storage.load(shipped_model("triggers"), FORMAT) as stored:
            arrays = stored.arrays
            words = Vocabulary.from_arrays(arrays, "words")
            return Triggers(words, arrays["first"], arrays["triggered"], arrays["strengths"])

    def save(self, path: Path) -> None:
        arrays = {"first": self.first, "triggered": self.triggered, "strengths": self.strengths}
        storage.save(path, FORMAT, arrays | self.words.to_arrays("words"), {})

    def strongest(self, said: Iterable[str], count: int) -> dict[str, float]:
        """The words that these trigger, each with the natural log of how much likelier it has become."""
        ids = {id for id in map(self.words.id_of, said) if id >= 0}
        pairs = np.concatenate([np.zeros(0, int), *(np.arange(*self.first[id : id + 2]) for id in sorted(ids))])
        words, which = np.unique(self.triggered[pairs], return_inverse=True)
        gains = np.log1p(np.bincount(which, np.expm1(STEP * self.strengths[pairs])))
        return {self.words[words.item(at)]: gains.item(at) for at in np.argsort(-gains, kind="stable")[:count]}
