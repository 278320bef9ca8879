"""From the words that were recognised to the transcript's written words, and the stretches where the two disagree."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby

import numpy as np

from hierdecode.alignment.results import EXTRA_SPEECH, NOT_SPOKEN, POOR_FIT, UNSAYABLE, AlignedWord, Doubt
from hierdecode.alignment.script import Script
from hierdecode.alignment.sections import Said

_NEIGHBOUR_SHARE = 0.4  # of a worse neighbour's misfit, which pushes a right word out of its place
_NEARBY_WORDS = 20  # on each side
_PRIOR_WORDS, _PRIOR_MISFIT, _LARGEST_MISFIT = 5, 0.17, 1.7  # the last two in units of `poor_fit`
_ALLOWANCE = 3.6  # for the mean misfit of the words nearby
_MOST_USUAL = 0.7  # that of the hardest speech; beyond it, the transcript is to blame
_SUSPECT_GOODNESS = 0.49


def words_and_mismatches(
    script: Script, said: Sequence[Said], start: float, poor_fit: float, first_line: int, speaker: str | None
) -> tuple[list[AlignedWord], list[Doubt]]:
    words = list(_written_words(script, said, start, poor_fit, first_line, speaker))
    mismatches = []
    for reason, run in groupby((word for word in words if word.spoken), lambda word: word.doubt):
        if reason and (marked := list(run)):
            text = " ".join(word.text for word in marked)
            mismatches.append(Doubt(marked[0].start, marked[-1].end, reason, text, speaker))
    for term, extra in _extra_speech(said).items():
        if term not in script.noises:
            recognised = " ".join(phone.text for each in extra for phone in each.placed.phones)
            mismatches.append(Doubt(extra[0].placed.start, extra[-1].placed.end, EXTRA_SPEECH, recognised, speaker))
    return words, mismatches


def word_goodness(misfits: np.ndarray) -> np.ndarray:
    """From misfits in units of `poor_fit`. Where the recogniser disagrees with many words, it says less about each."""

    def sums(values: np.ndarray, reach: int) -> np.ndarray:
        return np.convolve(np.pad(values, reach), np.ones(2 * reach + 1), "valid")

    if not len(misfits):
        return misfits
    clipped, ones = np.minimum(misfits, _LARGEST_MISFIT), np.ones(len(misfits))
    total, count = (sums(values, _NEARBY_WORDS) - sums(values, 1) for values in (clipped, ones))
    usual = (total + _PRIOR_WORDS * _PRIOR_MISFIT) / (count + _PRIOR_WORDS)
    worse = np.maximum(np.hstack([0, misfits[:-1]]), np.hstack([misfits[1:], 0]))
    own = np.maximum(misfits - _NEIGHBOUR_SHARE * worse * (worse > misfits), 0)
    return 1 / (1 + (own / (1 + _ALLOWANCE * np.minimum(usual, _MOST_USUAL))) ** 2)


def _extra_speech(said: Sequence[Said]) -> dict[int, list[Said]]:
    extra = defaultdict(list)
    for each in said:
        if each.word is None:
            extra[each.term].append(each)
    return extra


def _noise_times(script: Script, said: Sequence[Said]) -> dict[int, tuple[float, float]]:
    """Noise marks, and words that cannot be said, share the sounds at their place."""
    times: dict[int, tuple[float, float]] = {}
    for term, extra in _extra_speech(said).items():
        tokens = script.noises.get(term, [])
        edges = np.linspace(extra[0].placed.start, extra[-1].placed.end, len(tokens) + 1).round(6).tolist()
        times |= {token: (edges[at], edges[at + 1]) for at, token in enumerate(tokens)}
    return times


def _written_words(
    script: Script, said: Sequence[Said], end: float, poor_fit: float, first_line: int, speaker: str | None
) -> Iterator[AlignedWord]:
    words = [each for each in said if each.word is not None]
    parts_of, goodness_of = defaultdict(list), dict[int, float]()
    for each, fit in zip(words, word_goodness(np.array([w.misfit for w in words]) / poor_fit).tolist(), strict=True):
        token = script.terms[each.term].token
        parts_of[token].append(each)
        goodness_of[token] = min(goodness_of.get(token, 1.0), fit, _SUSPECT_GOODNESS if each.is_suspect else 1.0)
    terms, noise_times = {term.token: term for term in script.terms}, _noise_times(script, said)
    said_asides = {None} | {terms[token].aside for token in parts_of}
    for number, (written, spoken) in enumerate(script.tokens):
        parts, term, goodness = parts_of.get(number, []), terms.get(number), goodness_of.get(number)
        start, end = (parts[0].placed.start, parts[-1].placed.end) if parts else noise_times.get(number, (end, end))
        mismatch = None
        if term and term.aside not in said_asides:
            spoken = ()
        elif spoken and (not term or spoken not in term.readings):
            mismatch = UNSAYABLE
        elif spoken and goodness is None:
            mismatch = NOT_SPOKEN
        elif goodness is not None:
            spoken, mismatch = tuple(part.word or "" for part in parts), POOR_FIT if goodness < 0.5 else None
        phones = tuple(phone for part in parts for phone in part.placed.phones)
        guessed, line = not script.guessed.isdisjoint(spoken), first_line + script.lines[number]
        yield AlignedWord(written, start, end, spoken, phones, guessed, mismatch, goodness, line, speaker)
