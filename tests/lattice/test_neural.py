import copy
import pickle
import re
import sys

import numpy as np
import pytest
from lattice_oracle import WORDS, random_lattice, sausage, totals_in

from hierdecode import Config, Decoder, HierdecodeError, Lattice, SecondPass
from hierdecode.language.neural.contexts import Context
from hierdecode.language.neural.prose import Prose
from hierdecode.lattice.rescorers import load_rescorer

NAME = "hf:distilbert/distilgpt2"
SENTENCES = ["i think so", "i think", "i thank sow", "", "you think so"]
TINY = {"hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2, "initializer_range": 0.5}
KINDS = {
    "gpt_neo": {"num_layers": 2, "attention_types": [[["global", "local"], 1]], "window_size": 4},
    "mistral": {"num_key_value_heads": 1, "intermediate_size": 16, "sliding_window": 4},
    "bloom": {},
    "mamba": {},
}


@pytest.fixture(scope="module")
def model():
    try:
        return load_rescorer(NAME)
    except HierdecodeError as error:
        pytest.skip(f"needs the neural extra and distilgpt2: {error}")


@pytest.fixture(scope="module")
def tokenizer(model):
    """A small one, since the head is most of a tiny model's work."""
    return model.tokenizer.train_new_from_iterator([" ".join(WORDS), "The Cat"], 275, show_progress=False)


def tiny(kind, tokenizer, maker="AutoModelForCausalLM", **options):
    import transformers

    transformers.set_seed(0)
    config = transformers.AutoConfig.for_model(
        kind, vocab_size=len(tokenizer), **TINY, **KINDS.get(kind, {}), **options
    )
    return getattr(transformers, maker).from_config(config)


def neural(*arguments, **options):
    from hierdecode import NeuralLanguageModel

    return NeuralLanguageModel(*arguments, **options)


def own_score(model, text):
    import torch

    tokens = torch.tensor([model.tokenizer(model.tokenizer.bos_token + text)["input_ids"]], device=model.model.device)
    with torch.inference_mode():
        return -model.model(tokens, labels=tokens).loss.item() * (tokens.shape[1] - 1)


def line(text):
    return sausage(*({word: 1} for word in text.split()))


def test_scores_equal_the_models_own_loss(model):
    expected = [own_score(model, text) for text in ["I think so.", "I think.", "I thank sow.", ".", "You think so."]]
    assert model.can_search
    assert model([*SENTENCES, "I THINK SO"]) == pytest.approx([*expected, expected[0]], abs=1e-3)


@pytest.mark.parametrize("kind", KINDS)
def test_local_attention_and_recurrent_models_score_rightly(tokenizer, kind):
    model, rng = neural(tiny(kind, tokenizer), tokenizer), np.random.default_rng(0)
    sentences = [" ".join(["The", *rng.choice(WORDS, rng.integers(1, 20))]) + "." for _ in range(40)]
    assert model.can_search == (kind != "mamba")
    assert model(sentences) == pytest.approx([own_score(model, text) for text in sentences], abs=0.01)
    assert sausage({"the": 1}, {"cat": 0.5, "sat": 0.5}).rescore(model).best().language < 0


def test_a_sentence_longer_than_the_window_is_scored_whole(model, monkeypatch):
    sentence = "the old man walked down to the river and sat on the bank to wait for the boat to come in"
    whole = [*model([sentence]), line(sentence).rescore(model).best().language]
    monkeypatch.setattr(model, "window", 16)
    in_windows = [*model([sentence]), line(sentence).rescore(model).best().language]
    assert all(one != other for one, other in zip(whole, in_windows, strict=True))
    assert in_windows == pytest.approx(whole, rel=0.2)


def test_an_unpruned_search_finds_the_best_of_all_sentences(tokenizer, monkeypatch):
    monkeypatch.setattr("hierdecode.lattice.neural_search._MOST_HISTORIES", 10_000)
    model, lattices = neural(tiny("mistral", tokenizer), tokenizer), [random_lattice(seed) for seed in range(12)]
    search = SecondPass(model, Config(1, 0, 1), beam=np.inf)
    for lattice, found in zip(lattices, search(lattices), strict=True):
        others = totals_in(lattice.rescore(lambda texts: [0] * len(texts), 1, 0, interpolation=1, sentences=10_000))
        alone = search([line(text) if text else sausage({"": 1}) for text in others])
        totals = {text: others[text] + each.best().total for text, each in zip(others, alone, strict=True)}
        assert totals_in(found).keys() == totals.keys()
        assert found.best().total == pytest.approx(max(totals.values()), abs=0.01)


def test_an_answer_does_not_depend_on_its_neighbours_and_the_work_is_linear(tokenizer):
    model, rng, rows = neural(tiny("mistral", tokenizer), tokenizer), np.random.default_rng(0), []
    model.model.register_forward_hook(lambda module, inputs, output: rows.append(len(output.logits)))
    lattices = [sausage(*(dict.fromkeys(map(str, rng.choice(WORDS, 2)), 0.5) for _ in range(n))) for n in (20, 80, 5)]
    together, work = SecondPass(model)(lattices * 8), []
    for lattice, in_batch in zip(lattices, together, strict=False):
        rows.clear()
        alone = lattice.rescore(model).best()
        work.append(sum(rows))
        assert (alone.text, alone.total) == (in_batch.best().text, pytest.approx(in_batch.best().total, abs=0.01))
    assert work[1] < 6 * work[0]


def test_every_doubtful_place_of_a_long_sentence_is_mended(model):
    right = "they parked their car near the sea and we ate two pears by the road for an hour"
    wrong = "they parked there car near the see and wee eight too pairs buy the rode four an our"
    slots = [{one: 0.4, other: 0.6} for one, other in zip(right.split(), wrong.split(), strict=True)]
    assert sausage(*slots).rescore(model).best().text == right
    assert sausage(*slots).rescore(model, sentences=30).best().text != right


def test_a_name_is_scored_with_its_capital(model):
    score = line("we flew to new york").rescore(model).best().language
    assert score > own_score(model, '"We flew to New York."') > own_score(model, '"We flew to new york."') + 3


def test_a_decoder_takes_it_and_a_named_model_is_loaded_once(model):
    assert load_rescorer(NAME) is load_rescorer(NAME)
    assert len(pickle.dumps(model)) < 1000
    (result,) = Decoder(rescore=model).decode_many({"u1": "DH EY P AA R K T DH EH R K AA R"})
    assert (result.text, result.lattice.id) == ("they parked their car", "u1")


def test_a_bad_lattice_does_not_spoil_a_batch(model):
    impossible = Lattice(["a"], [0], [1], [0], [-np.inf], times=[0, 1])
    bad, good = SecondPass(model).outcomes([impossible, line("hello")])
    assert ("-inf" in str(bad), good.best().text) == (True, "hello")


def test_a_folder_of_16_bit_weights_and_other_dtypes(tokenizer, tmp_path):
    tiny("mistral", tokenizer).bfloat16().save_pretrained(tmp_path)
    tokenizer.save_pretrained(tmp_path)
    plain = neural(tmp_path, dtype="float32", device="cpu")(SENTENCES)
    assert neural(tmp_path)(SENTENCES) == pytest.approx(plain, abs=0.01)
    assert neural(tmp_path, dtype="bfloat16")(SENTENCES) == pytest.approx(plain, rel=0.05)
    with pytest.raises(HierdecodeError, match="give a device"):
        neural(tmp_path, device="toaster")


@pytest.mark.parametrize(
    ("kind", "maker", "options", "message"),
    [
        ("bert", "AutoModelForMaskedLM", {"intermediate_size": 8}, "not a causal"),
        ("mistral", "AutoModel", {"tie_word_embeddings": False}, "lacks weights"),
        ("bart", "AutoModelForSeq2SeqLM", {"decoder_layers": 1, "decoder_attention_heads": 2}, "encoder"),
    ],
)
def test_models_whose_scores_would_mean_nothing_are_refused(tokenizer, tmp_path, kind, maker, options, message):
    with pytest.raises(HierdecodeError, match="cannot be loaded"):
        load_rescorer(f"hf:{tmp_path}")
    tiny(kind, tokenizer, maker, **options).save_pretrained(tmp_path)
    with pytest.raises(HierdecodeError, match="not a causal"):
        neural(tiny(kind, tokenizer, maker, **options), tokenizer)
    tokenizer.save_pretrained(tmp_path)
    with pytest.raises(HierdecodeError, match=message):
        load_rescorer(f"hf:{tmp_path}")


def test_without_torch_the_error_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    monkeypatch.delitem(sys.modules, "hierdecode.language.neural.model", raising=False)
    with pytest.raises(HierdecodeError, match=r"\[neural\]"):
        load_rescorer("hf:openai-community/gpt2")


def test_the_prompt_never_merges_with_the_first_word():
    """Llama 3's tokenizer has tokens such as `"S`."""

    def encode(text):
        return [hash(token) for token in re.findall(r'"[A-Z]|.', text, re.DOTALL)]

    prose = Prose(encode)
    opening = prose.opening(Context((0,), 128))
    for word, written in (("she", "She"), ("i", "I")):
        assert list(prose.plain_contexts(opening, word)[-1].tokens[len(opening.tokens) :]) == encode(written)


def test_an_added_token_may_lie_beyond_the_embeddings(tokenizer):
    network, longer = tiny("bloom", tokenizer), copy.deepcopy(tokenizer)
    longer.add_tokens(["<image_soft_token>"])
    assert neural(network, longer)(SENTENCES) == neural(network, tokenizer)(SENTENCES)
    with pytest.raises(HierdecodeError, match="no token"):
        neural(network, longer)(["an <image_soft_token>"])


def test_score_takes_the_second_pass_as_decode_does(model):
    decoder, line = Decoder(rescore=model), "AY S K R IY M"
    result = decoder.decode(line)
    best, _ = decoder.score(["i scream", "ice cream"], line)
    assert (best.text, best.total) == (result.text, pytest.approx(result.total, abs=0.05))
    assert best.language != pytest.approx(Decoder().score([best.text], line)[0].language, abs=0.1)


def test_a_context_is_the_prompt(model):
    lattice = Decoder().decode("M AY | B R EY K S | F EY L D", lattice=True).lattice
    plain, prompted, again = SecondPass(model)([lattice] * 3, [(), ["Why did your car crash into the wall?"], ()])
    assert prompted.best().text == "my brakes failed"
    assert prompted.best().language > plain.best().language + 1
    assert again.best().total == pytest.approx(plain.best().total, abs=1e-3)


def test_whole_sentences_and_a_result_get_the_prompt_too(model):
    question, answer = "Why did your car crash into the wall?", "my brakes failed"
    (alone,), (asked,) = model([answer]), model([answer], [question])
    assert asked > alone + 1
    recurrent = copy.copy(model)
    recurrent.can_search = False
    assert recurrent([answer], [question]) == pytest.approx([asked], abs=0.01)
    result = Decoder().decode("M AY | B R EY K S | F EY L D", context=question)
    for options in ({}, {"sentences": 5}):
        assert result.rescore(model, **options).total > result.lattice.rescore(model, **options).best().total + 1


@pytest.mark.parametrize(
    "line",
    [
        "AY | HH AE V | D IH S AA R TH R IY AH",
        "SH IY | K IY P S | AH | M AA R M AH S EH T",
        "S IH K S | N AY N | T UW | OW",
    ],
)
def test_a_rare_word_or_a_digit_that_was_heard_cleanly_stays(model, line):
    assert Decoder(rescore=model).decode(line).text == Decoder().decode(line).text


def test_decoding_does_not_ask_about_what_is_not_in_doubt(model):
    quick = SecondPass(model).configured(Config(), is_thorough=False)
    first = Decoder(exact=True).decode("TH AE NG K | Y UW | V EH R IY | M AH CH", lattice=True).lattice.prune(1)
    assert quick([first])[0].best().language == pytest.approx(first.best().language, abs=1e-3)
    assert SecondPass(model)([first])[0].best().language != pytest.approx(first.best().language, abs=0.1)
