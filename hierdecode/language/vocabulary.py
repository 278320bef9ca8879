"""A sorted set of words in two flat arrays, so that opening one costs no Python object per word."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from hierdecode.io.errors import HierdecodeError
from hierdecode.language import _vocabulary


@dataclass(frozen=True, eq=False, repr=False)
class Vocabulary:
    """Distinct strings in the order of their UTF-8 bytes. A word's id is its position."""

    blob: np.ndarray  # uint8: each word, then a line feed
    offsets: np.ndarray  # int32[V + 1]: where each word starts

    def __post_init__(self) -> None:
        if not _vocabulary.is_valid(self.blob, self.offsets):
            raise ValueError("the vocabulary's arrays are inconsistent")
        str(self.blob.data, "utf-8")  # raises here, not on a later look-up

    @classmethod
    def from_words(cls, words: Iterable[str]) -> "Vocabulary":
        distinct = sorted(dict.fromkeys(words))  # keeps sorted runs; code points sort as their UTF-8 bytes do
        try:
            blob = np.frombuffer("\n".join([*distinct, ""]).encode(), np.uint8)
        except UnicodeEncodeError:
            raise HierdecodeError("a word is not valid Unicode text; give words as UTF-8") from None
        ends = np.flatnonzero(blob == ord("\n")) + 1
        if len(ends) != len(distinct):
            raise HierdecodeError("a word holds a line break; remove it")
        return cls(blob, np.concatenate([[0], ends]).astype(np.int32))

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray], prefix: str) -> "Vocabulary":
        return cls(arrays[f"{prefix}_blob"], arrays[f"{prefix}_offsets"])

    def to_arrays(self, prefix: str) -> dict[str, np.ndarray]:
        return {f"{prefix}_blob": self.blob, f"{prefix}_offsets": self.offsets}

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, word_id: int) -> str:
        if not 0 <= word_id < len(self):
            raise IndexError(f"no word has the id {word_id}")
        return str(self.blob.data[self.offsets.item(word_id) : self.offsets.item(word_id + 1) - 1], "utf-8")

    def __iter__(self) -> Iterator[str]:
        return iter(str(self.blob.data, "utf-8").split("\n")[:-1])

    def __contains__(self, word: object) -> bool:
        return isinstance(word, str) and self.id_of(word) >= 0

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Vocabulary) and np.array_equal(self.blob, other.blob)

    def __hash__(self) -> int:
        return hash((len(self), len(self.blob)))

    def __repr__(self) -> str:
        return f"<Vocabulary of {len(self):,} words>"

    def ids_in_lower_case(self, words: Iterable[str]) -> list[int]:
        """`id_of` for many words at once. In rescoring small lattices, look-ups are most of the work."""
        return _vocabulary.find_in_lower_case(self.blob, self.offsets, words)

    def id_of(self, word: str) -> int:
        """-1 for a word that is absent."""
        return _vocabulary.find(self.blob, self.offsets, _encoded(word))

    def ids_in(self, other: "Vocabulary") -> np.ndarray:
        """For each word here, its id in `other`, or -1."""
        ids = np.empty(len(self), np.int32)
        _vocabulary.match(self.blob, self.offsets, other.blob, other.offsets, ids)
        return ids

    def non_ascii(self) -> list[str]:
        ids = np.searchsorted(self.offsets, np.flatnonzero(self.blob > 127), side="right") - 1
        return [self[word_id] for word_id in dict.fromkeys(ids.tolist())]

    def prefix_range(self, prefix: str) -> tuple[int, int]:
        """The words that begin with `prefix` have the ids `range(*result)`."""
        key = _encoded(prefix)
        return self._first_not_below(key), self._first_not_below(key + b"\xff")  # a byte that UTF-8 never uses

    def union(self, other: "Vocabulary") -> "Vocabulary":
        missing = np.flatnonzero(other.ids_in(self) < 0)
        return Vocabulary.from_words([*self, *other]) if len(missing) else self

    def _first_not_below(self, key: bytes) -> int:
        return _vocabulary.first_not_below(self.blob, self.offsets, key)


def _encoded(text: str) -> bytes:
    return text.encode(errors="surrogatepass")
