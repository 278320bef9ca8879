"""Learning one recogniser's errors by Viterbi EM: align its output with the right words, count, and repeat."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hierdecode.decoding.models import Models
from hierdecode.evidence.strings.confusions import USUAL_ERROR_RATE, Confusions
from hierdecode.evidence.strings.scorer import EditModel
from hierdecode.io.errors import HierdecodeError
from hierdecode.io.progress import with_progress
from hierdecode.lattice.weights import Weights
from hierdecode.lexicon.lexicon import Pronunciation
from hierdecode.phones.inventory import PHONES
from hierdecode.phones.phonemes import Phonemes
from hierdecode.search.forced import Aligner
from hierdecode.search.search import Pruning
from hierdecode.search.topology import NO_COLUMN
from hierdecode.text.normalise import spoken_words

_ROUNDS = 4
_PRIOR_PHONES = 150  # each phone starts as if it had been heard this often through a typical recogniser
_WORST_ERROR_RATE = 0.7  # beyond it, the phonemes are of some other sentence
_PRUNING = Pruning(60, max_tokens=500)


class Learnt(NamedTuple):
    confusions: Confusions
    error_rate: float
    used: int  # utterances; the rest did not fit their references


class _Example(NamedTuple):
    phonemes: Phonemes
    words: list[list[Pronunciation]]
    known: np.ndarray  # per word: a guessed pronunciation would teach errors that are ours


def learn_confusions(pairs: Sequence[tuple[Phonemes, str]], models: Models) -> Learnt:
    """From a recogniser's output and the right sentence, for each of a few hundred utterances."""
    examples, scorer = [], EditModel(Confusions.typical(USUAL_ERROR_RATE), 0.0)
    for phonemes, sentence in pairs:
        said = [models.pronunciations(word, scorer) for word in spoken_words(sentence)]
        if said and all(variants for variants, _ in said):
            words, guessed = zip(*said, strict=True)
            examples.append(_Example(phonemes, list(words), ~np.array(guessed)))
    learnt = Learnt(Confusions.typical(USUAL_ERROR_RATE), USUAL_ERROR_RATE, 0)
    for _ in with_progress(range(_ROUNDS), "Learning"):
        rates = {example.phonemes.break_probability for example in examples}
        edit_models = {rate: EditModel(learnt.confusions, rate) for rate in rates}
        counted = (_count(example, edit_models[example.phonemes.break_probability]) for example in examples)
        totals, used = np.zeros((len(PHONES) + 1,) * 2), 0
        for counts in counted:
            if counts[:-1].any() and _error_rate(counts) <= _WORST_ERROR_RATE:
                totals, used = totals + counts, used + 1
        if 2 * used <= len(pairs):
            problem = f"only {used} of {len(pairs)} utterances sound like their references"
            raise HierdecodeError(f"{problem}; check that the two files have the same ids or order")
        learnt = Learnt(_estimate(totals), _error_rate(totals), used)
    return learnt


def _count(example: _Example, model: EditModel) -> np.ndarray:
    """[phone said, phone written]; the last row and column are for none."""
    counts = np.zeros((len(PHONES) + 1,) * 2)
    observations = model.observations(example.phonemes)
    search = Aligner(example.words, len(PHONES), Weights()).search
    outcome = search.run(model.topology, _PRUNING, [model.costs(observations)], moves=True)
    if outcome.complete:
        moves = outcome.moves[example.known[np.maximum(np.cumsum(outcome.moves["begins_word"]) - 1, 0)]]
        reading = moves[moves["column"] >= 0]
        written = observations[reading["time"], : len(PHONES)]
        written[(reading["unit"] < 0) & (example.phonemes.absence[reading["time"]] > 0)] = 0
        np.add.at(counts[:, :-1], reading["unit"], written)
        np.add.at(counts[:, -1], moves["unit"][moves["column"] == NO_COLUMN], 1)
    return counts


def _error_rate(counts: np.ndarray) -> float:
    return float((counts.sum() - counts.trace()) / counts[:-1].sum())


def _estimate(counts: np.ndarray) -> Confusions:
    said = counts[:-1].sum()
    prior = Confusions.typical(float(np.clip(_error_rate(counts), 0.005, 0.5)))
    outcomes = counts[:-1] + _PRIOR_PHONES * prior.outcomes
    places = _PRIOR_PHONES * len(PHONES)
    insertions = (counts[-1, :-1] + places * prior.insertions) / (said + places)
    return Confusions(outcomes / outcomes.sum(axis=1, keepdims=True), insertions)
