"""Training a network, made small enough to learn one recording by heart, and its file."""

import shutil
from pathlib import Path

import numpy as np
import pytest

from hierdecode import Decoder, HierdecodeError, NeuralAcousticModel, train_neural
from hierdecode.evidence.audio.neural.network import Shape
from hierdecode.training.acoustic.neural import trainer

SAID = "she bought three apples at the market and walked home along the river"
STORED = Path(__file__).parents[1] / "stored" / "neural-v1.hdm"
EPOCHS_PER_UPDATE = 20


@pytest.fixture
def corpus(examples, tmp_path, monkeypatch):
    pytest.importorskip("torch")
    monkeypatch.setattr(trainer, "Shape", lambda: Shape(24, 24, (2, 2)))
    (folder := tmp_path / "corpus").mkdir()
    for name in ("speech.wav", "speech.txt"):
        shutil.copy(examples / "data" / name, folder)
    return folder


def test_a_network_learns_a_recording(corpus, tmp_path, speech, monkeypatch):
    from hierdecode.training.acoustic.neural import batches, optimiser

    monkeypatch.setattr(batches, "_CHANCES", dict.fromkeys(batches._CHANCES, 0))
    monkeypatch.setattr(optimiser, "_RATE", 0.04)
    monkeypatch.setattr(optimiser, "_WARM_UP", 5)
    train_neural(corpus, tmp_path / "one.hdm", jobs=2, epochs=60 * EPOCHS_PER_UPDATE)
    assert Decoder(acoustic=tmp_path / "one.hdm").decode(speech).text == SAID


def test_stopped_training_goes_on_as_it_would_have(corpus, tmp_path, monkeypatch):
    from hierdecode.training.acoustic.neural import optimiser

    monkeypatch.setattr(optimiser, "_UPDATES_PER_CHECKPOINT", 2)
    train_neural(corpus, tmp_path / "whole.hdm", jobs=1, epochs=4 * EPOCHS_PER_UPDATE)
    done, update = [], optimiser.Optimiser._update

    def stopping_once(self, state, number, *rest):
        done.append(number)
        if done == [0, 1, 2, 3]:
            raise KeyboardInterrupt
        return update(self, state, number, *rest)

    monkeypatch.setattr(optimiser.Optimiser, "_update", stopping_once)
    with pytest.raises(KeyboardInterrupt):
        train_neural(corpus, tmp_path / "resumed.hdm", jobs=1, epochs=4 * EPOCHS_PER_UPDATE)
    train_neural(corpus, tmp_path / "resumed.hdm", jobs=1, epochs=4 * EPOCHS_PER_UPDATE)
    assert done[:6] == [0, 1, 2, 3, 2, 3]
    assert (tmp_path / "resumed.hdm").read_bytes() == (tmp_path / "whole.hdm").read_bytes()
    assert sorted(path.name for path in tmp_path.iterdir()) == ["corpus", "resumed.hdm", "whole.hdm"]


def test_the_command_trains_a_network(run, corpus):
    run("train", "acoustic", corpus, "--neural", "--epochs", 1, "--noises", corpus, "--rooms", corpus, "-o", "mine.hdm")
    assert "weights" in run("info", "--acoustic", "mine.hdm").stdout


def test_version_1_opens_and_is_written_back_whole(tmp_path, speech):
    model = NeuralAcousticModel.load(STORED)
    assert Decoder(acoustic=model).decode(speech).text == SAID
    model.save(tmp_path / "again.hdm")
    again = NeuralAcousticModel.load(tmp_path / "again.hdm")
    assert again.search_defaults == model.search_defaults
    assert all(np.array_equal(array, again.network.weights[name]) for name, array in model.network.weights.items())


def test_weights_that_do_not_fit_are_refused(tmp_path):
    model = NeuralAcousticModel.load(STORED)
    model.network.weights["gate0"] = model.network.weights["gate0"][1:]
    model.save(tmp_path / "bad.hdm")
    with pytest.raises(HierdecodeError, match=r"bad\.hdm"):
        NeuralAcousticModel.load(tmp_path / "bad.hdm")
