"""Presents word-by-word models to the compiled pass that splits nodes."""

import math
from collections.abc import Hashable
from functools import cache
from itertools import accumulate, chain, compress

import numpy as np

from hierdecode.io.errors import HierdecodeError
from hierdecode.language.ngram.model import LanguageModel
from hierdecode.lattice._split import AutomatonStepper, FunctionStepper, Stepper
from hierdecode.lattice.data import LatticeData
from hierdecode.lattice.rescorers import WordModel

# Costs in natural logs. An unknown word is taken to be a little rarer than the rarest word that the model knows.
_BEYOND_RAREST = 2.0
_TOO_FAR_BEYOND_RAREST = 10.0
_NEVER = 100.0  # ARPA files give <s> a log10 of -99
_SAMPLED_WORDS = 5000
_LEAST_SPELLING_COST = 5.0  # more than a pronunciation variant costs


def spelt_words(lattice: LatticeData) -> set[str]:
    """Words whose spelling the decoder guessed, and charged to their pronunciation score."""
    if not np.count_nonzero(lattice.pronunciation):
        return set()
    is_spelt = np.ones(len(lattice.words) + 1, bool)  # the last place serves arcs without a word
    is_spelt[lattice.word[lattice.pronunciation > -_LEAST_SPELLING_COST]] = False
    return set(compress(lattice.words, is_spelt.tolist()))


def ngram_stepper(lattice: LatticeData, model: LanguageModel, spelt: set[str]) -> Stepper:
    if len(lattice.words) > 2 and all(word.isdecimal() and word not in model.vocabulary for word in lattice.words):
        raise HierdecodeError("the words are integer labels; give their table with --words", place=lattice.id)
    unknown = [model.unknown_word]
    ids = model.vocabulary.ids_in_lower_case(lattice.words)
    if -1 not in ids and unknown[0] not in ids:  # as in most small lattices, where the rest would take the longest
        ids.append(model.automaton.end_word)
        first = np.arange(len(ids) + 1, dtype=np.int32)
        return AutomatonStepper(model.automaton, first, np.array(ids, np.int32), np.zeros(len(ids)))
    runs = [[id_] if id_ >= 0 else _spoken_ids(word, model) for word, id_ in zip(lattice.words, ids, strict=True)]
    runs.append([model.automaton.end_word])
    first = np.array([0, *accumulate(map(len, runs))], np.int32)
    added = np.zeros(len(runs))
    if lacking := [index for index, word in enumerate(lattice.words) if runs[index] == unknown]:
        correction = _unknown_word_correction(model)
        added[lacking] = [max(correction, 0) if lattice.words[index] in spelt else correction for index in lacking]
    return AutomatonStepper(model.automaton, first, np.fromiter(chain.from_iterable(runs), np.int32), added)


def _unknown_word_correction(model: LanguageModel) -> float:
    """What turns the score of <unk> into that of one rare word.

    In some models <unk> stands for all unknown words together, so any misspelling would beat a real word. In others it
    is all but forbidden, so every name would be replaced.
    """
    costs = model.unigram_costs
    unknown = float(costs[model.unknown_word])
    sample = costs[:: 1 + len(costs) // _SAMPLED_WORDS]  # a large model has many words of the lowest count
    rarest = float(sample[(sample < _NEVER) & (sample != unknown)].max(initial=0))
    return 0.0 if 0 <= unknown - rarest < _TOO_FAR_BEYOND_RAREST else unknown - rarest - _BEYOND_RAREST


def _spoken_ids(word: str, model: LanguageModel) -> list[int]:
    """Recognisers also write "Hello," and "42", which the model knows as they are spoken."""
    if word.isascii() and word.isalpha():
        return [model.unknown_word]
    from hierdecode.text.normalise import spoken_words

    spoken = model.word_ids(spoken_words(word))
    return [model.unknown_word] if model.unknown_word in spoken else spoken


def plugin_stepper(lattice: LatticeData, model: WordModel) -> Stepper:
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
