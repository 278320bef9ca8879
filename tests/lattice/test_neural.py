import sys

import pytest
from lattice_oracle import sausage

from hierdecode.io.errors import HierdecodeError
from hierdecode.lattice.rescorers import load_rescorer

SENTENCES = ["i think so", "i think", "i thank sow", "", "you think so"]


@pytest.fixture(scope="module")
def scorer():
    try:
        return load_rescorer("hf:distilbert/distilgpt2")
    except HierdecodeError as error:
        pytest.skip(f"needs the neural extra and distilgpt2: {error}")


def loss_of(scorer, text):
    import torch

    tokens = torch.tensor([scorer.tokenizer(scorer.tokenizer.bos_token + text)["input_ids"]], device=scorer.device)
    with torch.inference_mode():
        return scorer.model(tokens, labels=tokens).loss.item() * (tokens.shape[1] - 1)


@pytest.mark.parametrize("shared", [True, False])
def test_scores_equal_the_models_own_loss(scorer, shared, monkeypatch):
    assert scorer.shares_prefixes
    monkeypatch.setattr(scorer, "shares_prefixes", shared)
    expected = [-loss_of(scorer, text) for text in ["I think so.", "I think.", "I thank sow.", ".", "You think so."]]
    assert scorer(SENTENCES) == pytest.approx(expected, abs=1e-3)
    assert scorer(["I THINK SO"]) == pytest.approx(expected[:1], abs=1e-3)


def test_a_sentence_longer_than_the_window_is_scored_whole(scorer, monkeypatch):
    sentence = "the old man walked down to the river and sat on the bank to wait for the boat to come in"
    (whole,) = scorer([sentence])
    monkeypatch.setattr(scorer, "window", 16)
    (in_windows,) = scorer([sentence])
    assert in_windows != whole
    assert in_windows == pytest.approx(whole, rel=0.2)


def test_it_overturns_a_homophone(scorer):
    lattice = sausage({"they": 1}, {"parked": 1}, {"there": 0.6, "their": 0.4}, {"car": 1})
    assert lattice.rescore(scorer).best().text == "they parked their car"


def test_a_masked_model_and_an_empty_folder_are_refused(scorer, tmp_path):
    import transformers

    with pytest.raises(HierdecodeError, match="cannot be loaded"):
        load_rescorer(f"hf:{tmp_path}")
    sizes = {"hidden_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1, "intermediate_size": 8}
    transformers.set_seed(0)
    config = transformers.BertConfig(vocab_size=len(scorer.tokenizer), initializer_range=1.0, **sizes)
    transformers.BertForMaskedLM(config).save_pretrained(tmp_path)
    scorer.tokenizer.save_pretrained(tmp_path)
    with pytest.raises(HierdecodeError, match="not a causal"):
        load_rescorer(f"hf:{tmp_path}")


def test_without_torch_the_error_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    monkeypatch.delitem(sys.modules, "hierdecode.lattice.neural", raising=False)
    with pytest.raises(HierdecodeError, match=r"\[neural\]"):
        load_rescorer("hf:distilbert/distilgpt2")
