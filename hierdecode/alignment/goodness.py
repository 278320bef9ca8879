"""A path's phones, each with its times, its states and how well it fits.

Goodness is a likelihood ratio: the phone against whatever fits each of its steps best, as a mean over those steps.
"""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from hierdecode.alignment.results import AlignedPhone
from hierdecode.evidence.audio.scorer import SpeechScorer
from hierdecode.evidence.scorer import Scorer
from hierdecode.lexicon.spellings import LETTERS
from hierdecode.phones.inventory import PHONES
from hierdecode.search.forced import Aligner, Path
from hierdecode.search.search import Pruning

_AUDIO_SCALE = 0.25  # Gaussians over overlapping frames are far too sure of themselves
_WORST_REGRET = 100.0


class Placed(NamedTuple):
    """A word on the path."""

    position: int  # in the aligner's transcript, or EXTRA_SPEECH
    start: float
    end: float
    phones: tuple[AlignedPhone, ...]


def place_words(
    aligner: Aligner, scorer: Scorer, pruning: Pruning, cost_blocks: Iterable[np.ndarray], edges: np.ndarray
) -> list[Placed]:
    """Run an aligner. If the evidence stops where its transcript cannot, the words up to there."""
    sounds = sound_of(np.arange(scorer.topology.columns), scorer)
    regrets = [np.zeros((0, sounds.max() + 1), np.float16)]
    aligner.search.begin(scorer.topology, pruning, moves=True)
    for costs in cost_blocks:
        aligner.search.feed(costs)
        regrets.append(_regrets(costs, sounds, _AUDIO_SCALE if scorer.kind == "audio" else 1.0))
    path = aligner.path(aligner.search.finish())
    phones = _phones(path, scorer, np.concatenate(regrets), sounds[path.columns], edges.tolist())
    bounds = np.searchsorted(path.units["word"], np.arange(len(path.words) + 1))
    return [
        Placed(position, edges.item(start), edges.item(end), tuple(phones[first:last]))
        for (position, _, start, end), first, last in zip(path.words.tolist(), bounds, bounds[1:], strict=False)
    ]


def sound_of(columns: np.ndarray, scorer: Scorer) -> np.ndarray:
    """Equal numbers for the columns that stand for one sound. For a phone it is the phone's id."""
    if isinstance(scorer, SpeechScorer):
        return scorer.model.column_phones[columns]
    if scorer.kind == "phonemes":  # several columns for each phone, and then a few for extra symbols
        is_phone = columns // len(PHONES) < scorer.topology.columns // len(PHONES)
        return np.where(is_phone, columns % len(PHONES), len(PHONES))
    return columns


def _regrets(costs: np.ndarray, sounds: np.ndarray, scale: float) -> np.ndarray:
    """How much worse each sound fits each step than the best one does."""
    order = np.argsort(sounds, kind="stable")
    cheapest = np.minimum.reduceat(costs[:, order], np.searchsorted(sounds[order], range(sounds.max() + 1)), axis=1)
    return np.minimum(scale * (cheapest - cheapest.min(axis=1, keepdims=True)), _WORST_REGRET).astype(np.float16)


def _phones(
    path: Path, scorer: Scorer, regrets: np.ndarray, read: np.ndarray, edges: list[float]
) -> list[AlignedPhone]:
    names = LETTERS if scorer.spells_letters else PHONES
    columns, sounds, paid = path.columns.tolist(), read.tolist(), regrets[np.arange(len(read)), read].tolist()
    phones = []
    for unit, start, end, _ in path.units.tolist():
        if start < end:
            own = [paid[step] for step in range(start, end) if sounds[step] == sounds[start]]  # not blanks
        elif scorer.kind == "posteriors":  # it shares a label with the unit before it
            own = paid[start - 1 : start]
        else:  # it was dropped, or is the second half of a doubled sound
            own = [regrets.item(start - 1, unit) if start else _WORST_REGRET]
        entered = (step for step in range(start, end) if step == start or columns[step] != columns[step - 1])
        states = tuple((columns[step], edges[step]) for step in entered)
        goodness = round(math.exp(-sum(own) / len(own)), 3)
        phones.append(AlignedPhone(names[unit], edges[start], edges[end], goodness, states))
    return phones
