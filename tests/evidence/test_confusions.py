import random
from pathlib import Path

import numpy as np
import pytest

from hierdecode import Decoder, HierdecodeError, Lexicon
from hierdecode.evidence.strings.confusions import FORMAT, Confusions
from hierdecode.io import storage
from hierdecode.phones.inventory import PHONE_IDS

WORDS = ["the", "cat", "can", "keep", "cold", "cake", "back", "in", "a", "kitchen", "make", "room", "my"]


@pytest.mark.parametrize("rate", [0.001, 0.08, 0.5])
def test_typical_confusions_are_probabilities_with_that_error_rate(rate):
    confusions = Confusions.typical(rate)
    assert confusions.outcomes.sum(axis=1) == pytest.approx(1)
    assert 1 - confusions.outcomes.diagonal().mean() + confusions.insertions.sum() == pytest.approx(rate, rel=0.02)


def test_a_recognisers_quirk_is_learnt(run, tmp_path):
    rng, lexicon = random.Random(0), Lexicon.load()
    sentences = [rng.choices(WORDS, k=8) for _ in range(100)]
    heard = [" ".join(str(lexicon.pronunciations(word)[0]) for word in words).replace("K", "ZH") for words in sentences]
    (tmp_path / "heard.txt").write_text("\n".join(heard))
    (tmp_path / "said.txt").write_text("\n".join(map(" ".join, sentences)))
    run("train", "confusions", "heard.txt", "said.txt", "-o", "mine.hdm")
    learnt = Confusions.load(tmp_path / "mine.hdm")
    assert learnt.outcomes[PHONE_IDS["K"]].argmax() == PHONE_IDS["ZH"]
    quirky = "AH ZH W IH ZH ZH UH ZH"
    assert Decoder(confusions=learnt).decode(quirky).text == "a quick cook" != Decoder().decode(quirky).text

    (tmp_path / "said.txt").write_text("unrelated words\n" * 100)
    assert "sound like" in run("train", "confusions", "heard.txt", "said.txt", ok=False).stderr


def test_version_1_opens():
    stored = Confusions.load(Path(__file__).parents[1] / "stored" / "confusions-v1.hdm")
    assert stored.outcomes.sum(axis=1) == pytest.approx(1)
    assert Decoder(confusions=stored).decode("HH AH L OW").text == "hello"


def test_inconsistent_arrays_are_refused(tmp_path):
    storage.save(tmp_path / "bad.hdm", FORMAT, {"outcomes": np.ones((3, 3)), "insertions": np.ones(3)}, {})
    with pytest.raises(HierdecodeError, match="damaged"):
        Confusions.load(tmp_path / "bad.hdm")
