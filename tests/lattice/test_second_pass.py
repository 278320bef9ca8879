import pickle
from dataclasses import replace

import pytest
from lattice_oracle import random_lattice, sausage

from hierdecode.io.errors import HierdecodeError
from hierdecode.lattice.second_pass import SecondPass
from hierdecode.lattice.weights import Config


def test_a_batch_equals_one_at_a_time_and_a_named_model_travels_by_name():
    lattices = [random_lattice(seed) for seed in range(5)]
    sent = pickle.dumps(SecondPass("bigram", Config(lm_weight=2), old_model="trigram"))
    assert len(sent) < 1000
    assert pickle.loads(sent)(lattices) == [SecondPass("bigram", Config(2), "trigram")([each])[0] for each in lattices]


def test_a_bad_lattice_leaves_an_error_in_its_place():
    lattices = [sausage({"a": 1}), sausage({"b": 1}), HierdecodeError("unread")]
    good, bad, unread = SecondPass(lambda texts: [0] * (texts == ["a"])).outcomes(lattices)
    assert (good.best().text, "0 scores" in str(bad), unread) == ("a", True, lattices[2])


def test_without_a_model_only_the_weights_change():
    lattice = random_lattice(1)
    assert lattice.rescore(lm_weight=2) == replace(lattice, weights=lattice.weights.overridden(2))
    with pytest.raises(HierdecodeError, match="name a model"):
        lattice.rescore(interpolation=0.5)
