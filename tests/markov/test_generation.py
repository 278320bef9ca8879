import math
from collections import Counter
from random import Random

import pytest

from hierdecode import HierdecodeError, LanguageModel, MarkovChain
from hierdecode.markov.generation import generate
from hierdecode.markov.word_drawer import WordDrawer

TURTLES = "I like turtles. I like rabbits. I don't like snails."
DRAWS = 4000


@pytest.fixture(scope="module")
def turtles():
    return MarkovChain.from_text(TURTLES)


def shares(results):
    return {result: count / len(results) for result, count in Counter(results).items()}


def test_samples_follow_the_true_probabilities(turtles):
    found = shares(turtles.generate(DRAWS, seed=1))
    assert len(found) == 6
    assert found == pytest.approx({sentence: turtles.probability(sentence) for sentence in found}, abs=0.02)


@pytest.mark.parametrize(
    ("options", "share"),
    [
        ({"strategy": "uniform"}, 1 / 2),
        ({"temperature": 0.5}, 1 / 5),
        ({"temperature": 1e-9}, 0),
        ({"temperature": 0}, 0),
    ],
)
def test_strategy_and_temperature(turtles, options, share):
    results = turtles.generate(DRAWS, seed=2, **options)
    assert sum("don't" in result for result in results) / DRAWS == pytest.approx(share, abs=0.025)


def test_a_seed_repeats_the_results(turtles):
    assert turtles.generate(20, seed=3) == turtles.generate(20, seed=3) != turtles.generate(20, seed=4)


def test_greedy_ends_in_a_loop():
    chain = MarkovChain.from_text("round and round and round and round.")
    assert chain.generate(strategy="greedy") == ["round and"]
    assert chain.generate(strategy="greedy", min_length=5) == ["round and round and round"]
    letters = MarkovChain.from_text("go around and around and around and stop", "char", order=6)
    assert letters.generate(strategy="greedy") == ["go around and"]


def test_prompts(turtles):
    assert set(turtles.generate(30, prompt="We really LIKE", seed=0)) == {
        f"We really LIKE {animal}." for animal in ("turtles", "rabbits", "snails")
    }
    assert all(text.startswith("blorp") for text in turtles.generate(20, prompt="blorp", seed=0))
    assert max(map(len, turtles.generate(20, prompt="blorp", seed=0))) > len("blorp.")


def test_lengths_count_words(turtles):
    assert {len(text.split()) for text in turtles.generate(30, min_length=4, seed=0)} == {4}
    assert all(text.endswith("s.") and "don't" not in text for text in turtles.generate(30, max_length=3, seed=0))
    assert set(turtles.generate(30, max_length=2, seed=0)) == {"I like", "I don't"}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"min_length": 9}, "no result reached"),
        ({"min_length": 3, "max_length": 2}, "no length"),
        ({"novel": True, "strategy": "greedy"}, "copy"),
        ({"prompt": "I like", "max_length": 1}, "prompt alone"),
        ({"temperature": float("nan")}, "temperature"),
        ({"strategy": "best"}, "no strategy"),
    ],
)
def test_impossible_requests_are_refused(turtles, options, message):
    with pytest.raises(HierdecodeError, match=message):
        turtles.generate(**options)


def test_two_sentences_generate_but_nothing_novel():
    chain = MarkovChain.from_text("Cats purr. Dogs bark.", order=2)
    assert set(chain.generate(20, seed=0)) == {"Cats purr.", "Dogs bark."}
    with pytest.raises(HierdecodeError, match="copy"):
        chain.generate(novel=True)


def test_an_endless_chain_is_cut_off():
    chain = MarkovChain.from_probabilities({0: {1: 1}, 1: {0: 1}}, start={1: 1})
    assert chain.generate(max_length=3) == [[1, 0, 1]]
    assert chain.generate() == [[1, 0] * 50 + [1]]  # 100 past the least length


def test_a_language_model_is_sampled_by_its_probabilities():
    model = LanguageModel.train([TURTLES])
    found = shares(generate(model, 1500, seed=0))
    ratio = 2.718281828 ** (model.score("i like turtles") - model.score("i like"))
    assert found["I like turtles."] / found["I like."] == pytest.approx(ratio, rel=0.4)
    assert not any("<" in sentence for sentence in found)


@pytest.mark.parametrize(("temperature", "may_end"), [(1, True), (1, False), (0.5, True), (3, True)])
def test_drawn_words_follow_the_backed_off_distribution(temperature, may_end):
    model = LanguageModel.train([TURTLES])
    automaton, words = model.automaton, range(len(model.vocabulary))
    state = automaton.walk(model.word_ids(["i", "like"]))[1][-1]
    barred = {model.start_word, model.unknown_word, None if may_end else automaton.end_word}
    odds = {word: math.exp(-automaton.step(state, word)[0] / temperature) for word in words if word not in barred}
    draw = WordDrawer(model, temperature, Random(0))
    expected = {word: each / sum(odds.values()) for word, each in odds.items()}
    found = shares([draw(state, may_end) for _ in range(DRAWS)])
    assert dict.fromkeys(expected, 0) | found == pytest.approx(expected, abs=0.02)


def test_a_reweighed_walk_that_would_not_end_is_cut():
    [text] = MarkovChain.from_text("la " * 50).generate(temperature=0.1, seed=0)
    assert text.split() == ["la"] * 101
