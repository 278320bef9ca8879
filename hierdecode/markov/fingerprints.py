"""64-bit hashes of whole sequences, by which a chain knows a copy without keeping its corpus."""

from collections.abc import Hashable, Iterable
from itertools import pairwise

import numpy as np
from xxhash import xxh3_64_intdigest

from hierdecode.markov.sequences import END_ID, Sequences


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
