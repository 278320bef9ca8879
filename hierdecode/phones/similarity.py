"""How unlike two phones sound, from the way they are made.

The English weights follow what is commonly found for listeners and recognisers: place is lost more easily than manner,
nasality and sibilance survive, and any short vowel may be reduced to a schwa.
"""

import math
from functools import cache, lru_cache
from itertools import combinations

import numpy as np

from hierdecode.phones.arpabet import symbol_table
from hierdecode.phones.features import feature_distances
from hierdecode.phones.phone_set import CMUDICT, PHONE_IDS, PHONES, PhoneSet
from hierdecode.phones.symbols import notation_of_set

# Manner, place from the lips (0) to the glottis (6), and voicing.
_CONSONANTS = {
    "P": ("stop", 0, 0), "B": ("stop", 0, 1), "T": ("stop", 2, 0), "D": ("stop", 2, 1),
    "K": ("stop", 4, 0), "G": ("stop", 4, 1), "CH": ("affricate", 3, 0), "JH": ("affricate", 3, 1),
    "F": ("fricative", 0.5, 0), "V": ("fricative", 0.5, 1), "TH": ("fricative", 1.2, 0), "DH": ("fricative", 1.2, 1),
    "S": ("sibilant", 2, 0), "Z": ("sibilant", 2, 1), "SH": ("sibilant", 3, 0), "ZH": ("sibilant", 3, 1),
    "HH": ("fricative", 6, 0), "M": ("nasal", 0, 1), "N": ("nasal", 2, 1), "NG": ("nasal", 4, 1),
    "W": ("approximant", 0, 1), "L": ("approximant", 2, 1), "R": ("approximant", 2.7, 1), "Y": ("approximant", 5, 1),
}  # fmt: skip
_MANNER_GAPS = {
    ("affricate", "sibilant"): 0.15, ("affricate", "stop"): 0.15, ("fricative", "stop"): 0.2,
    ("fricative", "sibilant"): 0.2, ("affricate", "fricative"): 0.35, ("sibilant", "stop"): 0.35,
    ("nasal", "stop"): 0.35, ("approximant", "nasal"): 0.3, ("fricative", "nasal"): 0.35,
    ("approximant", "fricative"): 0.35, ("approximant", "stop"): 0.4,
}  # fmt: skip
_OTHER_MANNER_GAP = 0.6
_VOICING_GAP = 0.15
_LARGEST_PLACE_GAP = 0.25

# Height and backness, each from 0 to 1, at the start and at the end.
_VOWELS = {
    "IY": (1, 0, 1, 0), "IH": (0.75, 0.2, 0.7, 0.25), "EY": (0.55, 0.05, 0.85, 0.05), "EH": (0.45, 0.15, 0.45, 0.2),
    "AE": (0.2, 0.15, 0.15, 0.2), "AA": (0, 0.75, 0, 0.75), "AO": (0.25, 0.95, 0.25, 0.95),
    "OW": (0.45, 0.9, 0.7, 0.95), "UH": (0.7, 0.75, 0.7, 0.75), "UW": (0.95, 0.8, 1, 0.9), "AH": (0.4, 0.5, 0.4, 0.5),
    "ER": (0.55, 0.55, 0.55, 0.55), "AY": (0.05, 0.55, 0.6, 0.2), "AW": (0.05, 0.45, 0.45, 0.85),
    "OY": (0.35, 0.95, 0.7, 0.3),
}  # fmt: skip
_DISTINCTIVE = {"ER": 0.15, "OY": 0.1, "AY": 0.05, "AW": 0.05}  # r-colouring and wide glides are heard well
_VOWEL_GAP = 0.55
_LEAST_GAP = 0.1  # between any two phones

# Pairs that are closer than their features say: reduction, vocalised glides and liquids, flaps and stopped DH.
_CLOSE_PAIRS = {
    "AH IH": 0.15, "AH ER": 0.25, "AH AE": 0.27, "AH AA": 0.27, "AH OW": 0.3, "AH UW": 0.35, "AH EY": 0.38,
    "AH IY": 0.4, "AA AO": 0.2, "IH IY": 0.24, "ER R": 0.2, "IY Y": 0.35, "IH Y": 0.5, "UW W": 0.4, "UH W": 0.5,
    "OW W": 0.5, "OW L": 0.4, "AO L": 0.55, "UH L": 0.55, "AW L": 0.6, "UW L": 0.6, "AH L": 0.6, "AH R": 0.6,
    "T D": 0.2, "S Z": 0.2, "N NG": 0.22, "M N": 0.25, "D DH": 0.3, "V W": 0.4, "V B": 0.3, "JH Y": 0.55,
}  # fmt: skip


@lru_cache(4)
def phone_distances(phone_set: PhoneSet = CMUDICT) -> np.ndarray:
    """float32[phones, phones], symmetric: 0 for the same phone, about 0.2 for the most confusable, 1 for unrelated.

    Symbols that are neither ARPAbet nor IPA are all unrelated.
    """
    if phone_set == CMUDICT:
        return _english_distances()
    notation, count = notation_of_set(phone_set), len(phone_set)
    if notation is None:  # a view of one row that slides, since a large set's square would take gigabytes
        row = np.ones(2 * count - 1, np.float32)
        row[count - 1] = 0
        return np.lib.stride_tricks.sliding_window_view(row, count)[::-1]
    if notation == "ipa":
        distances = _LEAST_GAP + np.nan_to_num(feature_distances(phone_set.symbols, phone_set.symbols), nan=1)
    else:
        rows = [symbol_table("timit").get(symbol.upper()) for symbol in phone_set.symbols]
        nearest = [int(np.frombuffer(row[0].weights, np.float32).argmax()) if row else len(PHONES) for row in rows]
        distances = np.pad(_english_distances(), (0, 1), constant_values=1)[nearest][:, nearest]
    distances = np.clip(distances, _LEAST_GAP, 1).astype(np.float32)
    np.fill_diagonal(distances, 0)
    distances.flags.writeable = False
    return distances


@cache
def _english_distances() -> np.ndarray:
    gaps = {(first, second): _distance(first, second) for first, second in combinations(PHONES, 2)}
    distances = np.zeros((len(PHONES), len(PHONES)), np.float32)
    for (first, second), gap in [*gaps.items(), *((pair.split(), gap) for pair, gap in _CLOSE_PAIRS.items())]:
        distances[PHONE_IDS[first], PHONE_IDS[second]] = distances[PHONE_IDS[second], PHONE_IDS[first]] = min(gap, 1)
    distances.flags.writeable = False
    return distances


def _distance(first: str, second: str) -> float:
    if first in _VOWELS and second in _VOWELS:
        apart = math.dist(_VOWELS[first], _VOWELS[second]) / math.sqrt(2)
        return _LEAST_GAP + _VOWEL_GAP * apart + _DISTINCTIVE.get(first, 0) + _DISTINCTIVE.get(second, 0)
    if first in _VOWELS or second in _VOWELS:
        manner = _CONSONANTS[second if first in _VOWELS else first][0]
        return 0.8 if manner == "approximant" else 1
    (manner, place, voiced), (other_manner, other_place, other_voiced) = _CONSONANTS[first], _CONSONANTS[second]
    manners = min(manner, other_manner), max(manner, other_manner)
    return (
        _LEAST_GAP
        + (manner != other_manner) * _MANNER_GAPS.get(manners, _OTHER_MANNER_GAP)
        + (voiced != other_voiced) * _VOICING_GAP
        + _LARGEST_PLACE_GAP * min(1, math.sqrt(abs(place - other_place) / 2.5))
    )
