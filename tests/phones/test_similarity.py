import numpy as np
import pytest

from hierdecode.phones.features import feature_distances
from hierdecode.phones.phone_set import PHONE_IDS
from hierdecode.phones.similarity import phone_distances


def test_distances_are_symmetric_and_zero_only_for_the_same_phone():
    distances = phone_distances()
    assert distances.dtype == np.float32 and distances.max() == 1
    assert np.array_equal(distances, distances.T)
    assert np.array_equal(distances == 0, np.eye(39))


@pytest.mark.parametrize("row", ["P B M S AA", "S Z T M", "IY IH AE AA K", "F TH S N OW", "ER R L K", "N M D S AE"])
def test_phones_are_ranked_by_likeness(row):
    first, *others = (PHONE_IDS[name] for name in row.split())
    assert (np.diff(phone_distances()[first, others]) > 0).all()


@pytest.mark.parametrize(
    "row", ["p b m s ɑ", "s ʃ t m", "i ɪ ɛ ɑ k", "y ø o a t", "x ç f n a", "tʃ ʃ k l u", "aː a ɛ u"]
)
def test_ipa_symbols_are_ranked_by_likeness(row):
    first, *others = row.split()
    assert (np.diff(feature_distances([first], others)[0]) > 0).all()
