"""Distances between IPA symbols, from PanPhon's articulatory features (Mortensen and others, 2016)."""

import unicodedata
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np

from hierdecode.phones.segments import segments_of

_RESPELT = str.maketrans(
    {"g": "ɡ", ":": "ː", "ɚ": "ə˞", "ɝ": "ɜ˞", "ᵻ": "ɨ", "ᵿ": "ʉ", "ʧ": "tʃ", "ʤ": "dʒ", "ʦ": "ts"}
)
_VALUES = {"+": 0.5, "0": 0.0, "-": -0.5}
_LIGHTEST = 0.125  # of tone, which PanPhon gives no weight
_SCALE = 0.33  # brings the distances to the scale of the English ones: P to B about 0.2, a vowel to a stop 1


def feature_distances(symbols: Sequence[str], others: Sequence[str]) -> np.ndarray:
    """float32[symbols, others], from 0 to 1. NaN for a symbol that is not IPA."""
    rows, columns = (np.array([_vector(symbol) for symbol in side], np.float32) for side in (symbols, others))
    return np.minimum(_SCALE * np.array([np.abs(columns - row).sum(axis=1) for row in rows]), 1)


def _vector(symbol: str) -> np.ndarray:
    """The mean of its segments' weighted features. Diacritics that PanPhon lacks are dropped."""
    table, weights = _tables()
    rows = []
    for segment in segments_of(unicodedata.normalize("NFD", symbol).translate(_RESPELT)):
        known = next((segment[:end] for end in range(len(segment), 0, -1) if segment[:end] in table), None)
        rows.append([_VALUES[value] for value in table[known]] if known else [np.nan] * len(weights))
    return weights * (np.mean(rows, axis=0) if rows else np.nan)


def panphon_rows(name: str) -> list[list[str]]:
    """One of PanPhon's data files. Its own loaders take two seconds."""
    import csv
    from importlib.util import find_spec

    spec = find_spec("panphon")
    if spec is None or spec.origin is None:
        raise ModuleNotFoundError("No module named 'panphon'", name="panphon")
    return list(csv.reader((Path(spec.origin).parent / "data" / name).read_text("utf-8").splitlines()))


@cache
def _tables() -> tuple[dict[str, list[str]], np.ndarray]:
    (header, *rows), weighted = panphon_rows("ipa_all.csv"), panphon_rows("feature_weights.csv")
    weights = dict(zip(*weighted[:2], strict=True))
    table = {unicodedata.normalize("NFD", symbol): values for symbol, *values in rows}
    return table, np.array([float(weights.get(name, _LIGHTEST)) for name in header[1:]])
