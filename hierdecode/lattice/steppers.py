"""Presents word-by-word models to the compiled pass that splits nodes."""

import math
from collections.abc import Hashable
from functools import cache
from itertools import accumulate, chain
from typing import TYPE_CHECKING

import numpy as np

from hierdecode.errors import HierdecodeError
from hierdecode.language.model import LanguageModel
from hierdecode.lattice._split import AutomatonStepper, FunctionStepper, Stepper
from hierdecode.lattice.rescorers import WordModel

if TYPE_CHECKING:
    from hierdecode.lattice.lattice import Lattice


def ngram_stepper(lattice: "Lattice", model: LanguageModel) -> Stepper:
    if len(lattice.words) > 2 and all(word.isdecimal() and word not in model.vocabulary for word in lattice.words):
        raise HierdecodeError("the words are integer labels; give their table with --words", place=lattice.id)
    runs = [*(_model_words(word, model) for word in lattice.words), [model.automaton.end_word]]
    first = np.array([0, *accumulate(map(len, runs))], np.int32)
    added = np.zeros(len(runs))
    return AutomatonStepper(model.automaton, first, np.fromiter(chain.from_iterable(runs), np.int32), added)


def _model_words(word: str, model: LanguageModel) -> list[int]:
    """Recognisers also write "Hello," and "42", which the model knows as they are spoken."""
    if (index := model.vocabulary.id_of(word.lower())) >= 0:
        return [index]
    if word.isascii() and word.isalpha():
        return [model.unknown_word]
    from hierdecode.language.normalise import spoken_words

    spoken = model.word_ids(spoken_words(word))
    return [model.unknown_word] if model.unknown_word in spoken else spoken


def plugin_stepper(lattice: "Lattice", model: WordModel) -> Stepper:
    states = [model.start()]
    numbers: dict[Hashable, int] = {}

    def number_of(state: Hashable) -> int:
        try:
            number = numbers.setdefault(state, len(numbers))
        except TypeError:
            raise HierdecodeError(f"the model's state is a {type(state).__name__}; make it hashable") from None
        if number == len(states):
            states.append(state)
        return number

    @cache
    def step(number: int, word: int) -> tuple[float, int]:
        if word == len(lattice.words):
            return checked_score(model.finish(states[number])), 0
        score, state = model.step(states[number], lattice.words[word])
        return checked_score(score), number_of(state)

    number_of(states[0])
    return FunctionStepper(step)


def checked_score(score: float) -> float:
    if not float(score) < math.inf:
        raise HierdecodeError(f"the model gave the score {score}; return natural logs, with -inf for the impossible")
    return float(score)
