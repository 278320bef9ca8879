"""Rows of different lengths, laid end to end in one flat array."""

import numpy as np


def offsets_of(lengths: np.ndarray | list[int]) -> np.ndarray:
    """int32: where each row starts, and where the last one ends."""
    offsets = np.zeros(len(lengths) + 1, np.int32)
    offsets[1:] = np.asarray(lengths).cumsum()
    return offsets


def spans(starts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """The ranges `start .. start + length`, joined."""
    return np.repeat(starts - (np.cumsum(lengths) - lengths), lengths) + np.arange(lengths.sum())
