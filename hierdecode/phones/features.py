"""Distances between IPA symbols, from their articulatory features as the IPA's chart gives them."""

import unicodedata
from collections.abc import Sequence
from functools import cache

import numpy as np

from hierdecode.phones.segments import segments_of

# A row's features, and its cells from the lips to the glottis: voiceless, then voiced.
_CONSONANTS = {
    "": "pb -- -- td -- ʈɖ cɟ kɡ qɢ ʡ- ʔ-",
    "nasal sonorant": "-m -ɱ -- -n -- -ɳ -ɲ -ŋ -ɴ -- --",
    "continuant": "ɸβ fv θð -- -- -- çʝ xɣ χʁ ħʕ hɦ",
    "continuant sibilant": "-- -- -- sz ʃʒ ʂʐ ɕʑ -- -- -- --",
    "continuant lateral": "-- -- -- ɬɮ -- -- -- -- -- -- --",
    "continuant sonorant": "ʍw -ʋ -- -ɹ -- -ɻ -j -ɰ -- -- --",
    "continuant sonorant lateral": "-- -- -- -l -- -ɭ -ʎ -ʟ -- -- --",
    "continuant sonorant vibrant": "-ʙ -- -- -r -- -- -- -- -ʀ ʜʢ --",
    "sonorant vibrant": "-- -ⱱ -- -ɾ -- -ɽ -- -- -- -- --",
    "glottalic": "-ɓ -- -- -ɗ -- -- -ʄ -ɠ -ʛ -- --",
    "click": "ʘ- -- ǀ- ǁ- ǃ- -- ǂ- -- -- -- --",
}
# From close to open. A row's cells run from front to back: unrounded, then rounded.
_VOWELS = ("iy ɨʉ ɯu", "ɪʏ ᵻᵿ -ʊ", "eø ɘɵ ɤo", "-- ə- --", "ɛœ ɜɞ ʌɔ", "æ- ɐ- --", "aɶ -- ɑɒ")
_DIACRITICS = {
    "ː": "long", "ʰ": "aspirated", "ʱ": "aspirated", "\u0303": "nasal", "ʲ": "palatal", "ʷ": "round", "ˠ": "velar",
    "ˤ": "velar", "ʼ": "glottalic", "˞": "rhotic", "\u0329": "syllabic",
}  # fmt: skip
_RESPELT = str.maketrans({
    "g": "ɡ", ":": "ː", "ɚ": "ə˞", "ɝ": "ɜ˞", "ʧ": "tʃ", "ʤ": "dʒ", "ʦ": "ts", "ɫ": "lˠ", "ɥ": "jʷ", "ɺ": "ɾ",
    "ɧ": "ʃˠ", "\u0361": "", "\u035c": "",
})  # fmt: skip
# On the scale of the English distances: P to B is about 0.2, and a vowel to a stop 1.
_WEIGHTS = {
    "vowel": 0.3, "syllabic": 0.15, "sonorant": 0.15, "continuant": 0.15, "nasal": 0.12, "sibilant": 0.12,
    "lateral": 0.15, "vibrant": 0.08, "glottalic": 0.1, "click": 0.4, "voiced": 0.12, "place": 0.55, "open": 0.45,
    "back": 0.25, "round": 0.08, "rhotic": 0.12, "long": 0.04, "aspirated": 0.04, "palatal": 0.05, "velar": 0.04,
}  # fmt: skip
_R_SOUNDS, _BETWEEN_R_SOUNDS = "rɾɹɻɽʀʁ", 0.2  # they are made very differently, and yet stand for each other


def feature_distances(symbols: Sequence[str], others: Sequence[str]) -> np.ndarray:
    """float32[symbols, others], from 0 to 1. NaN for a symbol that is not IPA."""
    rows, columns = (np.array([_vector(symbol) for symbol in side], np.float32) for side in (symbols, others))
    distances = np.minimum(np.array([np.abs(columns - row).sum(axis=1) for row in rows]), 1)
    distances[np.ix_(*([symbol[0] in _R_SOUNDS for symbol in side] for side in (symbols, others)))] *= _BETWEEN_R_SOUNDS
    return distances


def _vector(symbol: str) -> np.ndarray:
    """The mean of its segments' weighted features. Other diacritics, such as tones, count for nothing."""
    rows = []
    text = unicodedata.normalize("NFD", symbol).replace("c\u0327", "ç").translate(_RESPELT)
    for segment in segments_of(text):
        features = _chart().get(segment[0])
        if features is None:
            return np.full(len(_WEIGHTS), np.nan)
        features = features | {_DIACRITICS[mark]: 1.0 for mark in segment[1:] if mark in _DIACRITICS}
        rows.append([weight * features.get(name, 0) for name, weight in _WEIGHTS.items()])
    return np.mean(rows, axis=0) if rows else np.full(len(_WEIGHTS), np.nan)


@cache
def _chart() -> dict[str, dict[str, float]]:
    chart: dict[str, dict[str, float]] = {}
    middle = {"place": 0.6, "open": 0.25, "back": 0.5}  # where a feature does not apply
    for manner, row in _CONSONANTS.items():
        for place, cell in enumerate(row.split()):
            for voiced, letter in enumerate(cell):
                chart[letter] = {**middle, **dict.fromkeys(manner.split(), 1.0), "place": place / 10, "voiced": voiced}
    vowel = dict.fromkeys(("vowel", "syllabic", "sonorant", "continuant", "voiced"), 1.0)
    for height, row in enumerate(_VOWELS):
        for back, cell in enumerate(row.split()):
            for rounded, letter in enumerate(cell):
                chart[letter] = {**middle, **vowel, "open": height / 6, "back": back / 2, "round": rounded}
    del chart["-"]
    return chart
