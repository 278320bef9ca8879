import math
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from hierdecode.io import storage
from hierdecode.io.errors import HierdecodeError
from hierdecode.language.ngram.corpus import Corpus
from hierdecode.language.ngram.linking import build_automaton, ngrams_of
from hierdecode.language.ngram.loading import load_mixture, split_weight
from hierdecode.language.ngram.model import FORMAT, LanguageModel
from hierdecode.language.ngram.recipe import Recipe, best_order
from hierdecode.lexicon.lexicon import Lexicon

STORED = Path(__file__).parents[1] / "stored/language-model-v1.hdm"
PETS = ["I like turtles.", "I like rabbits.", "I don't like snails.", "Snails like lettuce."]


def test_estimates_equal_lmplz(shared):
    ours = LanguageModel.train(shared / "formats/arpa/lmplz/train.txt", verbatim=True)
    theirs = LanguageModel.load(shared / "formats/arpa/lmplz/sonnets.kn3.arpa.gz")
    assert ours.vocabulary == theirs.vocabulary
    for name, array in ours.automaton.to_stored()[0].items():
        np.testing.assert_allclose(array, getattr(theirs.automaton, name), atol=1e-5, rtol=0)


@pytest.mark.parametrize("order", [1, 2, 3, 9])
@pytest.mark.parametrize("lines", [PETS, ["the same line"] * 50, ["word"]])
def test_small_corpora_train_and_round_trip(lines, order, tmp_path, assert_normalised):
    model = LanguageModel.train(lines, order)
    assert_normalised(model)
    for name in ("model.hdm", "model.arpa.gz"):
        model.save(tmp_path / name)
        for sentence in (lines[0], "like the unheard word"):
            assert LanguageModel.load(tmp_path / name).score(sentence) == pytest.approx(model.score(sentence))


def test_rare_words_train_the_unknown_word():
    model = LanguageModel.train(PETS, min_count=2)
    assert list(model.vocabulary) == ["</s>", "<s>", "<unk>", "i", "like", "snails"]
    assert model.score("i like zebras") > model.score("i like snails")


@pytest.mark.parametrize(("lines", "order"), [([], 3), (["", "..."], 3), (PETS, 0), (PETS, 33)])
def test_impossible_training_is_refused(lines, order):
    with pytest.raises(HierdecodeError):
        LanguageModel.train(lines, order)


def test_perplexity_is_the_mean_score(invented_model):
    sentences = [["w1", "w2"], ["w3", "zebra", "w1"]]
    found = invented_model.perplexity(sentences)
    assert found.perplexity == pytest.approx(math.exp(-sum(map(invented_model.score, sentences)) / 7))
    assert (found.sentences, found.words, found.unknown_words) == (2, 5, 1)
    assert found.known_perplexity < found.perplexity


def test_a_mixture_has_the_weighted_mean_of_each_listed_ngram(distribution, assert_normalised):
    first, second = LanguageModel.train(PETS), LanguageModel.train(["we like tea", "i like tea"], 2)
    mixed = LanguageModel.mix([(first, 3), (second, 1)])
    assert set(mixed.vocabulary) == {*first.vocabulary, *second.vocabulary}
    assert_normalised(mixed)

    def probability(model, sentence):
        *history, word = sentence.split()
        return distribution(model, history)[model.vocabulary.id_of(word)] if word in model.vocabulary else 0

    for sentence in ("i", "i like", "i like turtles", "we like", "we like tea", "i don't like"):
        expected = 0.75 * probability(first, sentence) + 0.25 * probability(second, sentence)
        assert probability(mixed, sentence) == pytest.approx(expected, rel=1e-5)


@pytest.mark.parametrize("weights", [(0, 0), (1, -1), (1, math.nan), (1, math.inf), ()])
def test_bad_weights_are_refused(invented_model, weights):
    with pytest.raises(HierdecodeError, match="weights"):
        LanguageModel.mix([(invented_model, weight) for weight in weights])


@pytest.mark.parametrize(
    ("spec", "expected"),
    [
        ("trigram:0.8", ("trigram", 0.8)),
        (r"C:\models\mine.hdm", (r"C:\models\mine.hdm", None)),
        (r"C:\models\mine.hdm:.25", (r"C:\models\mine.hdm", 0.25)),
        ("mine.arpa:0,5", ("mine.arpa", 0.5)),
    ],
)
def test_a_weight_follows_the_last_colon(spec, expected):
    assert split_weight(spec) == expected


def test_models_without_a_weight_share_the_rest():
    own, shipped = LanguageModel.load(STORED), LanguageModel.load("bigram")
    for specs, share in ((["bigram", f"{STORED}:0.1"], 0.1), ([str(STORED), "bigram"], 0.3)):
        expected = LanguageModel.mix([(shipped, 1 - share), (own, share)])
        assert load_mixture(specs).score(PETS[0]) == pytest.approx(expected.score(PETS[0]))
    with pytest.raises(HierdecodeError, match="below 1"):
        load_mixture(["bigram", f"{STORED}:2"])


@pytest.mark.parametrize("order", [2, 3, 5])
@pytest.mark.parametrize("share", [0.9, 0.3, 0.1])
def test_pruning_fills_the_size_and_stays_normalised(invented_sentences, order, share, tmp_path, assert_normalised):
    model = LanguageModel.train(invented_sentences, order)
    size = 2200 + int(model.size_in_bytes * share * 0.8)
    pruned = model.pruned(size)
    pruned.save(tmp_path / "pruned.hdm")
    assert 0.95 * size - 500 < (tmp_path / "pruned.hdm").stat().st_size <= size
    assert_normalised(pruned)


def test_pruning_beats_cutting_off_an_order(invented_sentences, invented_model):
    ngrams = ngrams_of(invented_model.automaton)
    short = np.arange(len(ngrams)) < ngrams.span(3).start
    ends = invented_model.start_word, invented_model.automaton.end_word
    automaton = build_automaton(ngrams.subset(short), invented_model.automaton.arc_cost[short], *ends)
    cut = LanguageModel(invented_model.vocabulary, automaton, 2)
    models = (invented_model, invented_model.pruned(cut.size_in_bytes), cut)
    whole, pruned, cut_off = (model.perplexity(invented_sentences[2500:]).perplexity for model in models)
    assert whole < pruned < 0.9 * cut_off


def test_pruning_keeps_every_word(invented_model):
    with pytest.raises(HierdecodeError, match="words alone"):
        invented_model.pruned(1000)


def test_held_out_text_finds_the_order_of_the_source(invented_sentences):
    trials = list(Recipe([(Corpus.from_sentences(invented_sentences), 1)]).try_orders())
    train = [trial.train_perplexity for trial in trials]
    assert train == sorted(train, reverse=True)
    assert best_order(trials) == 3


@pytest.mark.parametrize("version", [1, 3])
def test_stored_files_open(version):
    stored = LanguageModel.load(STORED.with_name(f"language-model-v{version}.hdm"))
    assert stored.score(PETS[0]) == pytest.approx(LanguageModel.train(PETS).score(PETS[0]))


def stored_parts(path=STORED):
    """The format, arrays and metadata, as `storage.save` takes them."""
    with storage.load(path, FORMAT) as stored:
        arrays = {name: array.copy() for name, array in stored.arrays.items()}
        return replace(FORMAT, version=stored.version), arrays, dict(stored.metadata)


@pytest.mark.parametrize(
    ("name", "position", "value"),
    [
        ("first_arc", 2, 10**6),
        ("first_arc", 1, 3),
        ("arc_word", -1, 99),
        ("arc_word", 1, 0),
        ("arc_next", 4, -1),
        ("arc_cost", 4, np.nan),
        ("backoff_state", 3, 3),
        ("backoff_state", 3, -1),
        ("backoff_cost", 3, np.inf),
        ("words_offsets", 2, -5),
        ("start", None, 999),
        ("end_word", None, 3),
        ("word_count", None, 2**40),
        ("order", None, "3"),
    ],
)
def test_inconsistent_files_are_refused(name, position, value, tmp_path):
    form, arrays, metadata = stored_parts()
    if position is None:
        metadata[name] = value
    else:
        arrays[name][position] = value
    storage.save(tmp_path / "bad.hdm", form, arrays, metadata)
    with pytest.raises(HierdecodeError, match="damaged"):
        LanguageModel.load(tmp_path / "bad.hdm")


@pytest.mark.parametrize("version", [1, 3])
def test_randomly_altered_files_are_refused_or_usable(version, tmp_path):
    random, usable = np.random.default_rng(0), 0
    for _ in range(300):
        form, arrays, metadata = stored_parts(STORED.with_name(f"language-model-v{version}.hdm"))
        array = arrays[random.choice(sorted(name for name in arrays if arrays[name].size))].reshape(-1)
        array[random.integers(len(array))] = random.integers(20)
        storage.save(tmp_path / "odd.hdm", form, arrays, metadata)
        with suppress(HierdecodeError):
            model = LanguageModel.load(tmp_path / "odd.hdm")
            usable += math.isfinite(LanguageModel.mix([(model, 1), (model, 1)]).score(PETS[0]))
    assert 0 < usable < 300


@pytest.mark.parametrize(("name", "order", "megabytes"), [("trigram", 3, 40), ("bigram", 2, 7)])
def test_shipped_models(name, order, megabytes, assert_normalised):
    model = LanguageModel.load(name)
    assert model.order == len(model.ngram_counts) == order
    assert model.size_in_bytes <= megabytes * 1e6
    assert Lexicon.load().words.ids_in(model.vocabulary).min() >= 0
    assert_normalised(model, tolerance=0.02)  # their costs are rounded
    assert model.score("they're over there") > model.score("their over they're")


@pytest.mark.parametrize("scale", [1e-50, 1e40])
def test_only_the_ratio_of_mixing_weights_matters(scale):
    one, other = LanguageModel.train(["a b c"]), LanguageModel.train(["a d"])
    plain, scaled = (LanguageModel.mix([(one, 3 * factor), (other, factor)]) for factor in (1, scale))
    assert scaled.score("a d") == pytest.approx(plain.score("a d"), abs=1e-4)
