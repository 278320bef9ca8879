"""Many sequences of symbols in one array. Work is done once per distinct symbol, then spread by NumPy."""

from array import array
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass
from enum import Enum
from itertools import chain, count, pairwise
from typing import Any

import numpy as np
from xxhash import xxh3_64_intdigest

from hierdecode.language.ragged import spans


class Boundary(Enum):
    """What stands before and after every sequence. Neither equals any symbol of a user's."""

    START = "<s>"
    END = "</s>"

    def __repr__(self) -> str:
        return self.name

    def __str__(self) -> str:
        return self.value


START, END = Boundary.START, Boundary.END
START_ID, END_ID = 0, 1
BOUNDARIES = (START, END)
_BLOCK = 1 << 16


def new_numbering() -> dict[Any, int]:
    """A mapping that gives each new symbol the next id."""
    return defaultdict(count(len(BOUNDARIES)).__next__, {START: START_ID, END: END_ID})


def numbered(symbols: Iterable[Hashable], numbering: dict[Any, int]) -> np.ndarray:
    return np.fromiter(map(numbering.__getitem__, symbols), np.int32)


@dataclass(frozen=True, eq=False)
class Sequences:
    symbols: list[Any]  # START, END, then the rest
    ids: np.ndarray  # int32: each sequence, then END_ID

    @classmethod
    def of(cls, sequences: Iterable[Iterable[Hashable]]) -> "Sequences":
        numbering = new_numbering()
        ids = numbered(chain.from_iterable(chain(sequence, [END]) for sequence in sequences), numbering)
        return cls(list(numbering), ids)

    @classmethod
    def joined(cls, parts: list["Sequences"]) -> "Sequences":
        numbering = new_numbering()
        ids = [numbered(part.symbols, numbering)[part.ids] for part in parts]
        return cls(list(numbering), np.concatenate([np.empty(0, np.int32), *ids]))

    def __iter__(self) -> Iterator[list[Any]]:
        start = 0
        for end in np.flatnonzero(self.ids == END_ID).tolist():
            yield [self.symbols[symbol] for symbol in self.ids[start:end].tolist()]
            start = end + 1

    def split(self, pieces_of: Callable[[Any], Iterable[Hashable]]) -> "Sequences":
        """Replace each symbol by its pieces, which may be none."""
        numbering = new_numbering()
        flat, sizes = [START_ID, END_ID], [1, 1]
        for symbol in self.symbols[len(BOUNDARIES) :]:
            before = len(flat)
            flat.extend(map(numbering.__getitem__, pieces_of(symbol)))
            sizes.append(len(flat) - before)
        pieces, lengths = np.array(flat, np.int32), np.array(sizes)
        starts = np.cumsum(lengths) - lengths
        split = array("i")
        for ids in np.split(self.ids, range(_BLOCK, len(self.ids), _BLOCK)):
            split.frombytes(pieces[spans(starts[ids], lengths[ids])].tobytes())
        return Sequences(list(numbering), np.frombuffer(split, np.int32))

    def without_empty(self) -> "Sequences":
        ends = self.ids == END_ID
        return Sequences(self.symbols, self.ids[~(ends & np.hstack([True, ends])[:-1])])

    def each(self, function: Callable[[Any], int]) -> np.ndarray:
        """The function's value at every position, and 0 at the ends."""
        values = np.array([0, 0, *map(function, self.symbols[len(BOUNDARIES) :])])
        return values.astype(np.min_scalar_type(values.max()))[self.ids]


def fingerprints_of(sequences: Sequences) -> np.ndarray:
    """Sorted. They depend on the symbols, not on their ids, so that chains can be merged."""
    hashes = _symbol_hashes(sequences.symbols)[sequences.ids].data
    ends = np.flatnonzero(sequences.ids == END_ID).tolist()
    prints = (xxh3_64_intdigest(hashes[before + 1 : end]) for before, end in pairwise([-1, *ends]))
    return np.sort(np.fromiter(prints, np.uint64))


def is_among(symbols: Iterable[Hashable], fingerprints: np.ndarray) -> bool:
    wanted = np.uint64(xxh3_64_intdigest(_symbol_hashes(symbols).data))
    place = np.searchsorted(fingerprints, wanted)
    return bool(place < len(fingerprints) and fingerprints[place] == wanted)


def _symbol_hashes(symbols: Iterable[Hashable]) -> np.ndarray:
    return np.fromiter((xxh3_64_intdigest(_spelling(symbol).encode(errors="replace")) for symbol in symbols), "<u8")


def _spelling(symbol: Hashable) -> str:
    """The same for a NumPy scalar and the plain value that it is saved as."""
    if isinstance(symbol, str):
        return "'" + symbol
    return f"({','.join(map(_spelling, symbol))})" if isinstance(symbol, tuple) else str(symbol)
