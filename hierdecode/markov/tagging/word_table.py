"""A sparse table of positive numbers, with a row for each word and a column for each tag."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from hierdecode.language.vocabulary import Vocabulary


@dataclass(frozen=True, eq=False)
class WordTable:
    words: Vocabulary
    sizes: np.ndarray  # uint16[V]: the entries in each row
    tags: np.ndarray  # uint16[entries]
    values: np.ndarray  # int32[entries]
    tag_count: int

    def __post_init__(self) -> None:
        entries = (int(self.sizes.sum()),)
        layout = [(array.dtype, array.shape) for array in (self.sizes, self.tags, self.values)]
        expected = [(np.uint16, (len(self.words),)), (np.uint16, entries), (np.int32, entries)]
        if layout != expected or (self.tags >= self.tag_count).any() or (self.values <= 0).any():
            raise ValueError("a table of words and tags is inconsistent")

    @classmethod
    def from_entries(cls, entries: Mapping[tuple[str, int], int], tag_count: int) -> "WordTable":
        keys = sorted(entries)
        words = Vocabulary.from_words(word for word, _ in keys)
        row_of = {word: row for row, word in enumerate(words)}
        sizes = np.bincount(np.array([row_of[word] for word, _ in keys], int)).astype(np.uint16)
        tags = np.array([tag for _, tag in keys], np.uint16)
        return cls(words, sizes, tags, np.array([entries[key] for key in keys], np.int32), tag_count)

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray], prefix: str, tag_count: int) -> "WordTable":
        sizes, tags, values = (arrays[f"{prefix}_{name}"] for name in ("sizes", "tags", "values"))
        return cls(Vocabulary.from_arrays(arrays, prefix), sizes, tags, values, tag_count)

    def to_arrays(self, prefix: str) -> dict[str, np.ndarray]:
        columns = {f"{prefix}_{name}": getattr(self, name) for name in ("sizes", "tags", "values")}
        return self.words.to_arrays(prefix) | columns
