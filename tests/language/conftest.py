import numpy as np
import pytest

from hierdecode.language.ngram.model import LanguageModel


@pytest.fixture(scope="session")
def distribution():
    """The probability of every word after some words."""

    def distribution(model, history=(), state=None):
        automaton = model.automaton
        if state is None:
            state = [automaton.start, *automaton.walk(model.word_ids(history))[1]][-1]
        words = np.arange(automaton.word_count)
        return np.exp(-automaton.step_all(np.full(len(words), state), words)[0].astype(float))

    return distribution


@pytest.fixture(scope="session")
def assert_normalised(distribution):
    def assert_normalised(model, tolerance=1e-4):
        states = np.unique(np.linspace(0, model.automaton.state_count - 1, 60).astype(int))
        assert [distribution(model, state=state).sum() for state in states] == pytest.approx(
            [1] * len(states), abs=tolerance
        )

    return assert_normalised


@pytest.fixture(scope="session")
def invented_sentences():
    """From a random second-order chain over 60 words, so that trigrams are the right model."""
    random = np.random.default_rng(0)
    weights = random.gamma(0.1, size=(60, 60)) * random.gamma(0.3, size=(60, 60, 60)) / np.arange(1, 61)
    cumulative = np.cumsum(weights / weights.sum(axis=2, keepdims=True), axis=2)
    sentences = []
    for _ in range(3000):
        words = [0, 0]
        for draw in random.random(random.integers(3, 14)):
            words.append(int(np.searchsorted(cumulative[words[-2], words[-1]], draw)))
        sentences.append([f"w{word}" for word in words[2:]])
    return sentences


@pytest.fixture(scope="session")
def invented_model(invented_sentences):
    return LanguageModel.train(invented_sentences[:2500])
