"""Learning one recogniser's errors by Viterbi EM: align its output with the right words, count, and repeat."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np

from hierdecode.decoder import Decoder
from hierdecode.evidence.strings.confusions import MAX_CONFUSED_PHONES, USUAL_BURSTINESS, USUAL_ERROR_RATE, Confusions
from hierdecode.evidence.strings.scorer import IS_BREAK, EditModel, LineKind
from hierdecode.evidence.strings.topology import EXTRA_BETWEEN, EXTRA_INSIDE, RIGHT, Noise
from hierdecode.io.errors import HierdecodeError
from hierdecode.io.progress import with_progress
from hierdecode.lattice.weights import Weights
from hierdecode.lexicon.entries import Pronunciation
from hierdecode.phones.phone_set import PhoneSet
from hierdecode.phones.phonemes import Phonemes
from hierdecode.search.forced import Aligner
from hierdecode.search.pruning import Pruning
from hierdecode.search.topology import NO_COLUMN

_ROUNDS = 3
_PRIOR_PHONES = 100  # each phone, and each state, starts as if heard this often through a typical recogniser
_WORST_ERROR_RATE = 0.7  # beyond it, the phonemes are of some other sentence
_PRUNING = Pruning(60, max_tokens=500)
_EVENT = np.dtype([("said", "i4"), ("written", "i4"), ("noise", "i4")])  # -1 is no phone


class LearntConfusions(NamedTuple):
    confusions: Confusions
    error_rate: float
    used: int  # utterances; the rest did not fit their references


class _Example(NamedTuple):
    phonemes: Phonemes
    words: list[list[Pronunciation]]
    known: np.ndarray  # per word: a guessed pronunciation would teach errors that are ours


def learn_confusions(
    heard: Iterable[Any], said: Sequence[str] | None = None, decoder: Decoder | None = None
) -> LearntConfusions:
    """From a recogniser's phonemes for a few hundred utterances, and the right sentence for each.

    Without `said`, the decoder's own answers stand in for the right ones.
    """
    pipeline = (decoder or Decoder()).pipeline
    lines = [pipeline.prepare(each) for each in heard]
    if not lines or not all(isinstance(line.source, Phonemes) for line in lines):
        raise HierdecodeError("confusions are learnt from phonemes alone; give a recogniser's output, a line each")
    if said is not None and len(said) != len(lines):
        raise HierdecodeError(f"there are {len(said)} sentences for {len(lines)} utterances; give one for each")
    phone_set = lines[0].scorer.phone_set
    if len(phone_set) > MAX_CONFUSED_PHONES or any(line.scorer.phone_set != phone_set for line in lines):
        raise HierdecodeError(f"confusions need one set of at most {MAX_CONFUSED_PHONES:,} phones; use one notation")
    examples = []
    for at, line in enumerate(with_progress(lines, "Reading")):
        words = (
            pipeline.models.language.words_of(said[at]) if said else [word.key for word in pipeline.search(line).words]
        )
        found = [pipeline.models.pronunciations(word, line.scorer) for word in words]
        if found and all(variants for variants, _ in found):
            variants, guessed = zip(*found, strict=True)
            examples.append(_Example(line.source, list(variants), ~np.array(guessed)))
    learnt = LearntConfusions(Confusions.typical(USUAL_ERROR_RATE, phone_set), USUAL_ERROR_RATE, 0)
    for _ in with_progress(range(_ROUNDS), "Learning"):
        edit_model = cache(partial(EditModel, confusions=learnt.confusions))
        aligned = (_events(example, edit_model(LineKind.of(example.phonemes))) for example in examples)
        fitting = [events for events in aligned if _error_rate(events) <= _WORST_ERROR_RATE]
        if not fitting or (said and 2 * len(fitting) <= len(lines)):
            problem = f"only {len(fitting)} of {len(lines)} utterances sound like their sentences"
            raise HierdecodeError(f"{problem}; check that the references have the same ids or order")
        events = np.concatenate(fitting)
        learnt = LearntConfusions(_estimate(events, phone_set), _error_rate(events), len(fitting))
    return learnt


def _events(example: _Example, model: EditModel) -> np.ndarray:
    """Each phone that was read, changed, dropped or added."""
    observations = model.observations(example.phonemes)
    search = Aligner(example.words, len(model.phone_set), Weights()).search
    outcome = search.run(model.topology, _PRUNING, [model.costs(observations)], alignment=True)
    frames = outcome.alignment if outcome.complete else outcome.alignment[:0]
    columns, reads, events = frames["column"], ~frames["is_deletion"], np.zeros(len(frames), _EVENT)
    likeliest = np.hstack([observations[:, :IS_BREAK].argmax(axis=1), -1])[np.where(reads, frames["time"], -1)]
    is_right = reads & (columns >= RIGHT) & (columns - RIGHT == frames["unit"])
    events["said"], events["written"] = frames["unit"], np.where(is_right, frames["unit"], likeliest)
    before = np.hstack([0, model.topology.states["context"][frames["state"]]])[:-1]
    events["noise"] = np.where(frames["begins_word"], Noise.CALM, np.maximum(before, Noise.CALM))
    counts = np.where(reads, (columns >= RIGHT) | np.isin(columns, (EXTRA_INSIDE, EXTRA_BETWEEN)), columns == NO_COLUMN)
    return events[counts & example.known[np.maximum(np.cumsum(frames["begins_word"]) - 1, 0)]]


def _error_rate(events: np.ndarray) -> float:
    said = np.count_nonzero(events["said"] >= 0)
    return np.count_nonzero(events["said"] != events["written"]) / said if said else np.inf


def _estimate(events: np.ndarray, phone_set: PhoneSet) -> Confusions:
    rate, size = float(np.clip(_error_rate(events), 0.005, 0.5)), len(phone_set)
    prior, counts = Confusions.typical(rate, phone_set), np.zeros((size + 1, size + 1))
    np.add.at(counts, (events["said"], events["written"]), 1)
    outcomes, places = counts[:-1] + _PRIOR_PHONES * prior.outcomes, _PRIOR_PHONES * size
    insertions = (counts[-1, :-1] + places * prior.insertions) / (counts[:-1].sum() + places)
    visits, errors = (
        np.bincount(events["noise"], weights, len(Noise))[Noise.CALM :]
        for weights in (None, events["said"] != events["written"])
    )
    burstiness = (errors / rate + _PRIOR_PHONES * np.array(USUAL_BURSTINESS)) / (visits + _PRIOR_PHONES)
    outcomes /= outcomes.sum(axis=1, keepdims=True)
    return replace(prior, outcomes=outcomes, insertions=insertions, burstiness=tuple(burstiness.tolist()))
