import math

import numpy as np
import pytest

from hierdecode import LanguageModel
from hierdecode.markov.prediction import Predictor


@pytest.fixture(scope="module")
def shipped():
    return Predictor()


@pytest.mark.parametrize("before", ["", "i want the ", "of ", "blorp ", "thank you very "])
@pytest.mark.parametrize("typed", ["", "t", "mu"])
def test_predictions_equal_scoring_every_word(shipped, before, typed):
    model = shipped.model
    state = model.automaton.walk(model.word_ids(before.split()))[1][-1] if before else model.automaton.start
    words = np.setdiff1d(np.arange(*model.vocabulary.prefix_range(typed)), model.word_ids(["<s>", "</s>", "<unk>"]))
    costs = model.automaton.step_all(np.full(len(words), state), words)[0]
    found = shipped.complete(before + typed, 20)
    assert [-math.log(each.probability) for each in found] == pytest.approx(np.sort(costs)[:20], abs=1e-4)
    assert found[0].word == model.vocabulary[words[costs.argmin()]]


def test_the_order_is_that_of_the_ngram_used():
    predictor = Predictor(LanguageModel.train(["I like turtles. They like snails."]))
    orders = {word: order for word, _, order in predictor.predict("I like", 99)}
    assert orders == {"turtles": 3, "snails": 2, "i": 1, "they": 1, "like": 1}


def test_a_new_sentence_forgets_the_last(shipped):
    assert shipped.predict("It rained. I") == shipped.predict("i")
    assert shipped.predict("It rained.") == shipped.predict("")
    assert shipped.predict("I saw Mr.") == shipped.predict("i saw mister")


def test_half_typed_words_are_recognised(shipped):
    assert all(map(shipped.seems_half_typed, ["I want the wa", "Thank you very mu", "I don’", "beautif"]))
    assert not any(map(shipped.seems_half_typed, ["I want the", "I want a", "I", "I want the wa ", "the blorp", ""]))
