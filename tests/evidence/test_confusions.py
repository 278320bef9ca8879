import random
from pathlib import Path

import numpy as np
import pytest

from hierdecode import Decoder, HierdecodeError, Lexicon
from hierdecode.evidence.strings.confusions import FORMAT, Confusions
from hierdecode.io import storage
from hierdecode.phones.phone_set import PHONE_IDS
from hierdecode.training.confusions import learn_confusions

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


def test_version_2_opens_with_its_phones():
    stored = Confusions.load(Path(__file__).parents[1] / "stored" / "confusions-v2.hdm")
    assert (stored.phone_set.symbols, stored.burstiness) == (("a", "ʃ", "t"), (0.5, 2, 4))
    with pytest.raises(HierdecodeError, match="another set of phones"):
        Decoder(confusions=stored).decode("HH AY")


def test_a_quirk_is_learnt_without_references(run, tmp_path):
    lexicon, quirky = Lexicon.load(), "DH AH | ZH AE P"
    sentences = ["the kitchen is cold", "i like coffee", "keep it back", "take a look", "can you come", "thank you"]
    said = [" | ".join(str(lexicon.pronunciations(word)[0]) for word in text.split()) for text in sentences]
    (tmp_path / "heard.txt").write_text("\n".join([*said * 12, quirky, "not phonemes"]).replace("K", "ZH"))
    assert run("decode", "heard.txt", ok=False).stdout.splitlines()[-2] != "the cap"
    assert run("decode", "heard.txt", "--adapt", ok=False).stdout.splitlines()[-2] == "the cap"
    run("train", "confusions", "heard.txt", "-o", "mine.hdm", ok=False)
    assert Decoder(confusions=tmp_path / "mine.hdm").decode(quirky).text == "the cap"


def test_bursts_are_learnt():
    rng, lexicon = random.Random(0), Lexicon.load()
    sentences = [rng.choices(["television", "umbrella", "basket", "morning"], k=6) for _ in range(60)]

    def burstiness(places):
        lines = [" ".join(str(lexicon.pronunciations(word)[0]) for word in words).split() for words in sentences]
        for line in lines:
            start = rng.randrange(len(line) - 30)
            for place in places:
                line[start + place] = "OY"
        return learn_confusions(lines, list(map(" ".join, sentences))).confusions.burstiness[-1]

    assert burstiness([0, 1, 2]) > 3 * burstiness([0, 12, 24])
