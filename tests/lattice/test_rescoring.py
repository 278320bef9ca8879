import dataclasses
import math

import numpy as np
import pytest
from lattice_oracle import WORDS, best_totals, random_arrays, random_lattice, sausage, totals_in

from hierdecode.io.errors import HierdecodeError
from hierdecode.language.ngram.model import LanguageModel
from hierdecode.lattice.lattice import Lattice
from hierdecode.lattice.weights import Weights

SEEDS = range(30)
FLOAT32 = 1e-4  # the precision of an n-gram model's costs, summed over a sentence


def model_of(order):
    rng = np.random.default_rng(order)
    return LanguageModel.train([rng.choice(WORDS, rng.integers(1, 8)).tolist() for _ in range(80)], order)


class Alliteration:
    """Likes a word to begin as the last one did, and never allows "on" twice running."""

    def start(self):
        return ""

    def step(self, state, word):
        return -math.inf if state == word == "on" else -1.0 if state[:1] == word[0] else -2.5, word

    def finish(self, state):
        return -len(state)

    def whole(self, words):
        return sum(self.step(*pair)[0] for pair in zip(["", *words], words, strict=False)) - len(["", *words][-1])


@pytest.mark.parametrize("order", [1, 2, 3, 5])
def test_ngram_rescoring_is_exact(order):
    model = model_of(order)
    for seed in SEEDS:
        arrays = random_arrays(seed)
        expected = best_totals(arrays, lambda words, old: model.score(words))
        assert totals_in(Lattice(**arrays).rescore(model)) == pytest.approx(expected, abs=FLOAT32)


def test_interpolation_and_new_weights():
    model = model_of(3)
    for seed in SEEDS:
        arrays = random_arrays(seed)
        expected = best_totals(arrays, lambda words, old: 0.3 * model.score(words) + 0.7 * old, Weights(4, -2))
        rescored = Lattice(**arrays).rescore(model, lm_weight=4, word_penalty=-2, interpolation=0.3)
        assert totals_in(rescored) == pytest.approx(expected, abs=FLOAT32)


def test_taking_out_the_old_model_keeps_the_rest_of_the_score():
    new, old = model_of(3), model_of(2)
    for seed in SEEDS:
        arrays = random_arrays(seed)
        expected = best_totals(arrays, lambda words, graph: graph - old.score(words) + new.score(words))
        assert totals_in(Lattice(**arrays).rescore(new, old_model=old)) == pytest.approx(expected, abs=FLOAT32)


def test_both_kinds_of_plugin_are_exact():
    model = Alliteration()
    for seed in SEEDS:
        arrays = random_arrays(seed)
        expected = best_totals(arrays, lambda words, old: model.whole(words))
        expected = {text: total for text, total in expected.items() if total > -math.inf}
        if not expected:
            continue
        lattice = Lattice(**arrays)
        by_sentence = lattice.rescore(
            lambda texts: [model.whole(text.split()) for text in texts], interpolation=1, sentences=10_000
        )
        assert totals_in(lattice.rescore(model)) == pytest.approx(expected)
        assert totals_in(by_sentence) == pytest.approx(expected)
        assert by_sentence.best().words == lattice.rescore(model).best().words


def test_a_sentence_scorer_gets_the_best_sentences_in_one_batch():
    lattice, batches = sausage({"a": 0.6, "b": 0.4}, {"c": 0.9, "d": 0.1}), []
    lattice.rescore(lambda texts: batches.append(texts) or [0] * len(texts), sentences=3)
    assert batches == [["a c", "b c", "a d"]]


def test_an_arc_without_a_word_keeps_the_history_and_costs_no_penalty():
    model = model_of(3)
    best = sausage({"the": 1}, {"": 1}, {"cat": 1}, {"": 1}, {"sat": 1}).rescore(model, word_penalty=10).best()
    assert best.total == pytest.approx(model.score("the cat sat") - 30)
    assert [word.start for word in best.words] == [0, 2, 4]


def test_case_and_punctuation_are_matched_and_kept():
    model = model_of(3)
    best = sausage({"THE": 1}, {"Cat,": 1}, {"-": 1}, {"sat-down.": 1}).rescore(model).best()
    assert best.text == "THE Cat, - sat-down."
    assert best.language == pytest.approx(model.score("the cat sat down"))


def test_the_beam_and_the_size_limit():
    model = model_of(5)
    lattice = sausage(*[dict(zip(WORDS, [0.6, 0.2, 0.1, 0.05, 0.05], strict=True))] * 12)
    exact, narrow = lattice.rescore(model), lattice.rescore(model, beam=3)
    assert narrow.arc_count < exact.arc_count / 3
    assert narrow.best() == exact.best()
    with pytest.raises(HierdecodeError, match="set a beam"):
        lattice.rescore(model, max_arcs=exact.arc_count - 1)


@pytest.mark.parametrize("model", [model_of(3), Alliteration(), lambda texts: [0] * len(texts)])
def test_a_rescored_lattice_has_the_constructors_form(model):
    for seed in SEEDS:
        rescored = random_lattice(seed, WORDS[:4]).rescore(model)
        assert dataclasses.replace(rescored) == rescored


def test_rescoring_again_adds_no_arcs():
    model = model_of(3)
    once = random_lattice(5).rescore(model)
    assert once.rescore(model).arc_count == once.arc_count


def test_an_impossible_old_score_is_replaced():
    lattice = dataclasses.replace(sausage({"cat": 0.99, "sat": 0.01}), language=[-math.inf, 0])
    assert lattice.rescore(model_of(2)).best().text == "cat"


def test_a_default_penalty_follows_the_weight():
    lattice = sausage({"cat": 1}, rescoring_weights=Weights(0.5, -1))
    assert lattice.rescore(model_of(1)).weights == Weights(0.5, -1)
    assert lattice.rescore(model_of(1), lm_weight=0).weights == Weights(0, 0)


@pytest.mark.parametrize(
    ("model", "options", "message"),
    [
        (lambda texts: [math.nan] * len(texts), {}, "score nan"),
        (lambda texts: [], {}, "0 scores for 1 sentences"),
        (42, {}, "cannot rescore"),
        (Alliteration(), {}, "every path"),
        (Alliteration(), {"interpolation": 2}, "from 0 to 1"),
        (Alliteration(), {"lm_weight": math.nan}, "language weight"),
        (Alliteration(), {"beam": -1}, "beam"),
    ],
)
def test_bad_models_and_options(model, options, message):
    with pytest.raises(HierdecodeError, match=message):
        sausage({"on": 1}, {"on": 1}).rescore(model, **options)


def test_an_error_in_a_plugin_reaches_the_caller():
    class Broken(Alliteration):
        def step(self, state, word):
            raise KeyError(word)

    with pytest.raises(KeyError, match="cat"):
        sausage({"cat": 1}).rescore(Broken())


def test_integer_labels_are_not_rescored_as_words():
    with pytest.raises(HierdecodeError, match="--words"):
        sausage({"11": 0.5, "12": 0.5}, {"7": 1}).rescore(model_of(2))


@pytest.mark.parametrize("unknown_line", ["-0.5 <unk>\n", ""])
def test_an_unknown_word_scores_as_a_rare_one(tmp_path, unknown_line):
    unigrams = f"-99 <s>\n-1 </s>\n-1 the\n-4 cat\n{unknown_line}"
    (tmp_path / "a.arpa").write_text(f"\\data\\\nngram 1={len(unigrams.splitlines())}\n\\1-grams:\n{unigrams}\\end\\\n")
    totals = totals_in(sausage({"cat": 0.5, "okonkwo": 0.5}).rescore(tmp_path / "a.arpa"))
    assert totals["okonkwo"] == pytest.approx(totals["cat"] - 2, abs=FLOAT32)


def test_a_guessed_spelling_is_not_charged_twice():
    model = LanguageModel.load("bigram")
    guessed = dataclasses.replace(sausage({"zorblatt": 1}), pronunciation=[-20])
    assert guessed.rescore(model).best().language == pytest.approx(model.score("zorblatt"))
