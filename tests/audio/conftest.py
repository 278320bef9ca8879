from pathlib import Path

import pytest

from hierdecode.evidence.audio.model import AcousticModel
from hierdecode.evidence.audio.sound import read_audio


@pytest.fixture(scope="session")
def examples():
    return Path(__file__).parents[2] / "examples"


@pytest.fixture(scope="session")
def speech(examples):
    return read_audio(examples / "data" / "speech.wav")


@pytest.fixture(scope="session")
def model():
    return AcousticModel.load()


@pytest.fixture(scope="session")
def features(model, speech):
    [(_, features)] = model.segments([speech])
    return features
