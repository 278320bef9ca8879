"""Hugging Face CTC models: tiny random ones for the plumbing, and wav2vec2 itself where it can be had."""

import json
import pickle
import re
from pathlib import Path

import numpy as np
import pytest
import soxr
from posteriors import LETTER_LABELS, spelt

from hierdecode import Audio, Decoder, HierdecodeError, HuggingFaceModel, LanguageModel
from hierdecode.evidence.audio.sound import read_audio

torch = pytest.importorskip("torch", reason="needs the neural extra")
transformers = pytest.importorskip("transformers", reason="needs the neural extra")

DATA = Path(__file__).parents[2] / "examples" / "data"
WAV2VEC2, RATE = "facebook/wav2vec2-base-960h", 16_000
# With no attention and no norm over time, a frame depends only on the samples near it.
LOCAL = {
    "hidden_size": 8, "num_hidden_layers": 0, "num_attention_heads": 1, "intermediate_size": 8, "conv_dim": (4, 4),
    "conv_stride": (20, 16), "conv_kernel": (20, 20), "feat_extract_norm": "layer", "num_conv_pos_embeddings": 4,
    "num_conv_pos_embedding_groups": 1,
}  # fmt: skip


def noise(seconds):
    return np.random.default_rng(0).normal(0, 0.1, round(seconds * RATE)).astype(np.float32)


def save(folder, labels=LETTER_LABELS, tokenizer="Wav2Vec2CTCTokenizer", model=None, extractor=None, **options):
    torch.manual_seed(0)
    (folder / "vocab.json").write_text(
        json.dumps(labels if isinstance(labels, dict) else {n: c for c, n in enumerate(labels)})
    )
    getattr(transformers, tokenizer)(folder / "vocab.json", **options).save_pretrained(folder)
    (extractor or transformers.Wav2Vec2FeatureExtractor(do_normalize=False)).save_pretrained(folder)
    model = model or transformers.Wav2Vec2ForCTC(transformers.Wav2Vec2Config(vocab_size=len(labels), **LOCAL))
    model.save_pretrained(folder)
    return f"hf:{folder}"


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    return HuggingFaceModel(save(tmp_path_factory.mktemp("tiny")).removeprefix("hf:"))


def test_the_weights_may_be_copied_over_while_in_use(tmp_path):
    model = HuggingFaceModel(save(tmp_path).removeprefix("hf:"))
    before = model.logits(noise(1))
    (tmp_path / "model.safetensors").write_bytes(b"")
    assert model.logits(noise(1)) == pytest.approx(before)


@pytest.mark.parametrize("seconds", [0, 0.001, 1, 20, 20.01, 38.3, 70])
def test_windows_join_up_as_one_pass_would(tiny, seconds):
    samples = noise(seconds)
    parts = list(tiny.hear(Audio(samples, RATE)))
    assert np.concatenate([np.zeros((0, 29)), *parts]) == pytest.approx(tiny.logits(samples), abs=1e-4)
    assert max(map(len, parts), default=0) <= 1000


def test_a_long_recording_is_cut_at_pauses_and_heard_once(tiny, monkeypatch):
    sentence = np.vstack([spelt("we walked along the river "), np.repeat(spelt("a")[1:], 48, axis=0)])
    runs = []
    monkeypatch.setattr(tiny, "hear", lambda recording: runs.append(1) or [sentence] * 80)
    decoder = Decoder(acoustic=tiny)
    evidence = decoder.prepare(Audio(noise(1), RATE))
    result = decoder.decode_prepared(evidence)
    assert result.text == result.lattice.best().text == " ".join(["we walked along the river"] * 80)
    assert [word.start for word in result.words[::5]] == pytest.approx(2 * np.arange(80))
    lengths = [segment.edges[-1] - segment.edges[0] for segment in evidence.segments()]
    assert (len(runs), sum(lengths)) == (1, pytest.approx(160))
    assert max(lengths) < 66


def test_a_stream_gives_the_words_of_the_whole_in_any_chunks(tiny):
    decoder, samples = Decoder("bigram", acoustic=tiny), noise(3.5)
    for size in (999, len(samples)):
        stream = decoder.stream(RATE, pause=None, lattice=False)
        for first in range(0, len(samples), size):
            stream.feed(samples[first : first + size])
        assert stream.finish().text == decoder.decode(Audio(samples, RATE)).text != ""


def test_a_model_of_filterbanks_tells_its_frame_rate(tmp_path):
    sizes = {
        "hidden_size": 8,
        "output_hidden_size": 8,
        "num_hidden_layers": 1,
        "num_attention_heads": 1,
        "intermediate_size": 8,
    }
    model = transformers.Wav2Vec2BertForCTC(transformers.Wav2Vec2BertConfig(vocab_size=29, add_adapter=True, **sizes))
    decoder = Decoder(
        "bigram", acoustic=save(tmp_path, model=model, extractor=transformers.SeamlessM4TFeatureExtractor())
    )
    assert decoder.pipeline.scorers.speech.step_time == 0.04
    assert decoder.decode(Audio(noise(2)[::2], 8000)).duration == pytest.approx(2, abs=0.05)


def test_a_model_of_phones_needs_no_phonemiser(tmp_path):
    labels = ["<pad>", "<s>", "</s>", "<unk>", "ð", "ə", "k", "ɑːɹ", "ɪ", "z"]
    name = save(tmp_path, labels, "Wav2Vec2PhonemeCTCTokenizer", do_phonemize=False)
    settings = tmp_path / "tokenizer_config.json"
    settings.write_text(json.dumps(json.loads(settings.read_text()) | {"do_phonemize": True}))
    assert not Decoder(acoustic=name).pipeline.scorers.speech.spells_letters


def test_an_adapter_brings_its_own_labels_and_no_english(tmp_path):
    from safetensors.torch import save_file

    def model(labels):
        options = LOCAL | {"num_hidden_layers": 1, "adapter_attn_dim": 2, "do_stable_layer_norm": True}
        return transformers.Wav2Vec2ForCTC(transformers.Wav2Vec2Config(vocab_size=len(labels), **options))

    languages = {"eng": LETTER_LABELS, "deu": ["<pad>", "<s>", "</s>", "<unk>", "|", *"aßö"]}
    vocabularies = {code: {name: column for column, name in enumerate(labels)} for code, labels in languages.items()}
    name = save(tmp_path, vocabularies, model=model(LETTER_LABELS), target_lang="eng")
    save_file(
        {key: value.data for key, value in model(languages["deu"])._get_adapters().items()},
        tmp_path / "adapter.deu.safetensors",
    )
    decoder = Decoder(acoustic=f"{name}:deu")
    assert decoder.pipeline.scorers.speech.phone_set.symbols == ("a", "ß", "ö")
    assert "the" not in decoder.pipeline.models.language.vocabulary
    assert set(decoder.decode(Audio(noise(1), RATE)).text) <= set("aßö ")
    assert "the" in Decoder(acoustic=name).pipeline.models.language.vocabulary


def with_adapter(folder, labels, write):
    """The main model's blank is column 0."""

    def model(size):
        options = LOCAL | {"num_hidden_layers": 1, "adapter_attn_dim": 2, "do_stable_layer_norm": True}
        return transformers.Wav2Vec2ForCTC(transformers.Wav2Vec2Config(vocab_size=size, pad_token_id=0, **options))

    languages = {"eng": LETTER_LABELS, "deu": labels}
    vocabularies = {code: {name: column for column, name in enumerate(names)} for code, names in languages.items()}
    save(folder, vocabularies, model=model(len(LETTER_LABELS)), target_lang="eng")
    write({key: value.data for key, value in model(len(labels))._get_adapters().items()})
    return f"{folder}:deu"


def test_an_adapters_blank_is_found_by_its_name(tmp_path):
    from safetensors.torch import save_file

    labels = [*"aßö|", "<unk>", "<pad>", "<s>", "</s>"]
    name = with_adapter(tmp_path, labels, lambda weights: save_file(weights, tmp_path / "adapter.deu.safetensors"))
    assert HuggingFaceModel(name).labels.columns().blank == labels.index("<pad>")


@pytest.mark.parametrize("has_broken_safetensors", [False, True])
def test_a_pickled_adapter_is_never_read(tmp_path, monkeypatch, has_broken_safetensors):
    labels, loads = ["<pad>", "<s>", "</s>", "<unk>", *"|aßö"], []
    name = with_adapter(tmp_path, labels, lambda weights: torch.save(weights, tmp_path / "adapter.deu.bin"))
    if has_broken_safetensors:
        (tmp_path / "adapter.deu.safetensors").write_text("broken")
    monkeypatch.setattr(torch, "load", lambda *given, **named: loads.append(given))
    with pytest.raises(HierdecodeError, match="safetensors"):
        HuggingFaceModel(name)
    assert not loads


def test_other_weights_are_refused_before_transformers_could_have_them_converted(tmp_path, monkeypatch):
    save(tmp_path)
    (tmp_path / "model.safetensors").rename(tmp_path / "pytorch_model.bin")
    monkeypatch.delattr(transformers.AutoModelForCTC.__mro__[1], "from_pretrained")
    with pytest.raises(HierdecodeError, match=r"it has no model\.safetensors"):
        HuggingFaceModel(str(tmp_path))


@pytest.mark.parametrize("card", ["---\nlanguage: [en\n---\n", "---\n- a list\n---\n"])
def test_a_card_that_is_not_valid_yaml_stops_nothing(tmp_path, card):
    name = save(tmp_path)
    (tmp_path / "README.md").write_text(card)
    assert "the" in Decoder(acoustic=name).pipeline.models.language.vocabulary


def test_a_repositorys_language_model_is_used_unless_another_is_given(tmp_path):
    name, folder = save(tmp_path), tmp_path / "language_model"
    (tmp_path / "README.md").write_text("---\nlanguage: [de]\n---\n")
    assert len(Decoder(acoustic=name).pipeline.models.language.vocabulary) == 3
    folder.mkdir()
    (folder / "attrs.json").write_text("{}")
    LanguageModel.train([["zorblax", "lives"]], order=2).save(folder / "2gram.arpa")
    assert "zorblax" in pickle.loads(pickle.dumps(Decoder(acoustic=name))).pipeline.models.language.vocabulary
    assert "zorblax" not in Decoder("bigram", acoustic=name).pipeline.models.language.vocabulary


def test_what_is_no_ctc_model_is_refused(tmp_path):
    name = save(tmp_path, model=transformers.Wav2Vec2Model(transformers.Wav2Vec2Config(**LOCAL)))
    with pytest.raises(HierdecodeError, match="no trained CTC head"):
        Decoder(acoustic=name)
    (tmp_path / "model.safetensors").rename(tmp_path / "pytorch_model.bin")
    with pytest.raises(HierdecodeError, match="safetensors"):
        Decoder(acoustic=name)


def test_labels_from_a_tokenizer_or_a_processor(tmp_path):
    labels = ["/", *LETTER_LABELS[2:], "~"]
    save(tmp_path, labels, pad_token="~", word_delimiter_token="/")
    processor = transformers.Wav2Vec2Processor.from_pretrained(tmp_path)
    matrix = np.roll(spelt("hello world"), -1, axis=1)
    for given in (processor, processor.tokenizer):
        assert Decoder(labels=given).decode(matrix).text == "hello world"


@pytest.fixture(scope="module")
def model():
    try:
        return HuggingFaceModel(WAV2VEC2)
    except HierdecodeError as error:
        pytest.skip(f"needs the model: {error}")


@pytest.mark.parametrize("toolkit", ["transformers", "torchaudio"])
def test_the_manuals_recipes(model, monkeypatch, toolkit):
    module = pytest.importorskip(toolkit, reason=f"needs {toolkit}")
    if toolkit == "torchaudio":  # the same network from the hub, less three columns
        network = module.pipeline.models.wav2vec2.utils.import_huggingface_model(
            transformers.AutoModelForCTC.from_pretrained(WAV2VEC2)
        )
        for weights in (network.aux.weight, network.aux.bias):
            weights.data = weights.data[[0, *range(4, len(weights))]]
        monkeypatch.setattr(module.pipelines.WAV2VEC2_ASR_BASE_960H, "get_model", network.eval)
    page = (DATA.parents[1] / "docs/guides/switching.md").read_text("utf-8")
    audio = read_audio(DATA / "speech.wav")
    samples = soxr.resample(audio.samples, audio.rate, RATE)
    names = {"recordings": [samples, samples[len(samples) // 2 :]]}
    exec(re.search(rf"(?s)## {toolkit}\n.*?```py\n(.*?)```", page)[1], names)
    whole, half = (result.text for result in names["results"])
    assert whole == Decoder(acoustic=model).decode(audio).text
    assert half.endswith("river")
    assert len(half) < len(whole)


def test_wav2vec2_serves_every_job(model):
    decoder, audio = Decoder(acoustic=model), read_audio(DATA / "speech.wav")
    transcript = (DATA / "speech.txt").read_text()
    words = decoder.pipeline.models.language.words_of(transcript)
    result = decoder.decode(audio)
    assert result.text.split() == words
    assert [word.start for word in decoder.align(audio, transcript).words] == [word.start for word in result.words]
    assert decoder.score([" ".join(words[1:]), result.text], audio)[0].text == result.text
    assert Decoder(acoustic=model, grammar=[result.text, "stop"]).decode(audio).text == result.text
    assert "".join(label for *_, label in model.greedy_labels(audio)).endswith("|RIVER|")
    assert decoder.decode(Audio(np.zeros(RATE), RATE)).text == ""
