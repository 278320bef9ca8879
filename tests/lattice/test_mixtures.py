import json

import numpy as np
import pytest

from hierdecode import Config, Decoder, HierdecodeError, LanguageModel, SecondPass, tune

SEA, SEE = LanguageModel.train(["the sea", "a sea"] * 3), LanguageModel.train(["the see", "a see"] * 3)
HEARD, SAID = ["DH AH S IY", "AH S IY"], ["the sea", "a sea"]


def test_fitted_weights_give_the_lowest_perplexity():
    text = ["the sea"] * 3 + ["a see"]
    weights = LanguageModel.mixing_weights([SEA, SEE], text)

    def perplexity(share):
        return LanguageModel.mix([(SEA, share), (SEE, 1 - share)]).perplexity(text).perplexity

    assert sum(weights) == pytest.approx(1, abs=0.002)
    assert perplexity(weights[0]) < min(perplexity(weights[0] + step) for step in (-0.1, 0.1))
    assert LanguageModel.mixing_weights([SEA, SEE], ["the sea"])[1] > 0


def test_tuning_finds_a_mixture_for_either_pass():
    wrong = LanguageModel.mix([(SEA, 0.1), (SEE, 0.9)])
    tuned = tune(HEARD, SAID, decoder=Decoder(wrong))
    assert (tuned.errors_before, tuned.errors) == (2, 0)
    assert [result.text for result in Decoder(wrong, config=tuned.config).decode_many(HEARD)] == SAID

    lattices = [result.lattice for result in Decoder(wrong).decode_many(HEARD)]
    tuned = tune(lattices, SAID, rescore=wrong)
    assert (tuned.errors_before, tuned.errors) == (2, 0)
    assert [lattice.best().text for lattice in SecondPass(wrong, tuned.config)(lattices)] == SAID
    with pytest.raises(HierdecodeError, match="mixture of 2 language models, not 1"):
        Decoder(config=Config(mixture=(0.5, 0.5)))


def test_the_commands_tune_fit_and_save_a_mixture(run, tmp_path):
    SEA.save(tmp_path / "sea.hdm")
    SEE.save(tmp_path / "see.hdm")
    (tmp_path / "heard.txt").write_text("\n".join(HEARD))
    (tmp_path / "said.txt").write_text(said := "\n".join([*SAID, ""]))
    run("tune", "heard.txt", "--reference", "said.txt", "--lm", "sea.hdm:0.1", "--lm", "see.hdm", "-o", "w.json")
    assert json.loads((tmp_path / "w.json").read_text())["mixture"][0] > 0.9
    assert run("decode", "heard.txt", "--lm", "sea.hdm", "--lm", "see.hdm", "--config", "w.json").stdout == said
    assert "see" in run("decode", "heard.txt", "--lm", "sea.hdm:0.1", "--lm", "see.hdm", "--config", "w.json").stdout
    for source in (("--config", "w.json"), ("--text", "said.txt")):
        assert run("mix", "sea.hdm", "see.hdm", *source, "-o", "both.hdm").stderr.startswith("Mixed sea.hdm:0.9")
        assert run("decode", "heard.txt", "--lm", "both.hdm").stdout == said
    assert "one place" in run("mix", "sea.hdm:0.2", "see.hdm", "--text", "said.txt", "-o", "x.hdm", ok=False).stderr


def test_tuning_takes_a_padded_batch_and_a_mapping():
    decoder, frames = Decoder("bigram", labels=["_", "N", "OW", "G"]), np.eye(4)
    batch = np.stack([frames[[1, 2, 0, 3, 2, 0]], frames[[1, 2, 0, 3, 2, 0]]])
    assert tune(batch, ["no", "no go"], decoder=decoder, lengths=[3, 6]).errors_before == 0
    assert tune(batch, ["no", "no go"], decoder=decoder).errors_before == 1
    assert tune({"b": batch[0], "a": batch[0, :3]}, {"a": "no", "b": "no go"}, decoder=decoder).errors_before == 0
