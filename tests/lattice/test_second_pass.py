import pickle

from lattice_oracle import random_lattice

from hierdecode.lattice.config import Config
from hierdecode.lattice.second_pass import SecondPass


def test_a_batch_equals_one_at_a_time_and_a_named_model_travels_by_name():
    lattices = [random_lattice(seed) for seed in range(5)]
    sent = pickle.dumps(SecondPass("bigram", Config(lm_weight=2), old_model="trigram"))
    assert len(sent) < 1000
    assert pickle.loads(sent)(lattices) == [SecondPass("bigram", Config(2), "trigram")([each])[0] for each in lattices]
