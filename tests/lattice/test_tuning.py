import contextlib
import dataclasses
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from lattice_oracle import random_lattice, sausage

from hierdecode import Decoder
from hierdecode.io.errors import HierdecodeError
from hierdecode.lattice.weights import Config, Weights, read_config, write_config
from hierdecode.text.word_errors import wer
from hierdecode.training.tuning import tune


def answers(lattices, weights):
    return [dataclasses.replace(lattice, weights=weights).best().text for lattice in lattices]


def test_hidden_weights_are_found_and_the_counts_are_true():
    lattices = [dataclasses.replace(random_lattice(seed), weights=Weights()) for seed in range(150)]
    references = answers(lattices, Weights(0.2, -1.5))
    tuned = tune(lattices, references)
    found = Weights(tuned.config.lm_weight, tuned.config.word_penalty)
    assert tuned.errors_before == wer(references, answers(lattices, Weights())).errors
    assert tuned.errors == wer(references, answers(lattices, found)).errors < tuned.errors_before / 10


def test_weights_that_cannot_be_bettered_stay():
    lattice = sausage({"a": 0.6, "b": 0.4}, weights=Weights(1.234, 0.5))
    assert tune([lattice], ["a"]).config == Config(1.234, 0.5)


def test_a_misleading_second_model_gets_a_small_share():
    lattice = dataclasses.replace(sausage({"a": 0.5, "b": 0.5}), language=[-1, -2])
    tuned = tune([lattice], ["a"], rescore=lambda texts: [-3 if text == "a" else -1 for text in texts])
    assert (tuned.errors_before, tuned.errors, tuned.config.interpolation) == (1, 0, 0.2)


def test_a_decoder_is_tuned_on_evidence_and_left_as_it_was():
    evidence, references = ["AY W AA N T T UW G OW HH OW N", "QQ"], ["i want to go home", "lost"]
    decoder, errors = Decoder(lm_weight=0.1), []
    tuned = tune(evidence, references, decoder=decoder, report=errors.append)
    assert (tuned.errors_before > 0, tuned.errors, tuned.words, len(errors)) == (True, 0, 5, 1)
    assert Decoder(config=tuned.config).decode(evidence[0]).text == references[0] != decoder.decode(evidence[0]).text
    with pytest.raises(HierdecodeError, match="QQ"):
        tune(evidence, references)


def test_weights_files(tmp_path):
    assert read_config(Path(__file__).parents[1] / "stored/weights-v1.json") == Config(1.5, -0.5, 0.75)
    assert read_config(Path(__file__).parents[1] / "stored/weights-v2.json") == Config(1.5, -0.5, None, (0.25, 0.75))
    write_config(Config(2, None, 0.5), tmp_path / "a.json")
    assert read_config(tmp_path / "a.json").overridden(word_penalty=0) == Config(2, 0, 0.5)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"lm-weight": 1}', "not a weight"),
        ('{"mixture": 0.5}', "not a list"),
        ('{"mixture": ["a", 1]}', "not a number"),
        ('{"mixture": [2, 1]}', "from 0 to 1"),
        ('{"lm_weight": "1"}', "not a number"),
        ('{"lm_weight": NaN}', "language weight"),
        ('{"version": 3}', "version 3"),
        ("lm_weight = 1", "line 1: not JSON"),
    ],
)
def test_bad_weights_files(tmp_path, text, message):
    (tmp_path / "a.json").write_text(text)
    with pytest.raises(HierdecodeError, match=rf"a\.json.*{message}"):
        read_config(tmp_path / "a.json")


@given(
    name=st.sampled_from(["lm_weight", "word_penalty", "interpolation", "version", "format"]),
    value=st.sampled_from(["null", "[]", "{}", "true", "-1", "1e999", "9" * 400, '"', "0"]),
)
def test_any_value_raises_only_our_error(tmp_path_factory, name, value):
    path = tmp_path_factory.getbasetemp() / "weights.json"
    path.write_text(f'{{"{name}": {value}}}')
    with contextlib.suppress(HierdecodeError):
        assert isinstance(read_config(path), Config)
