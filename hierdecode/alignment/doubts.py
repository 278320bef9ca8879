"""From the words on a path to the transcript's written words, and the stretches where the two disagree."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby

from hierdecode.alignment import results
from hierdecode.alignment.goodness import Placed
from hierdecode.alignment.results import AlignedPhone, AlignedWord, Doubt
from hierdecode.alignment.transcript import Script
from hierdecode.search.forced import EXTRA_SPEECH

_LEAST_GOODNESS = 0.001
_PERFECT_PHONES = 1  # counted in with each word's own, so that one poor phone does not condemn a short word


def judged(
    script: Script, placed: Sequence[Placed], forced: set[int], poor_fit: float
) -> tuple[tuple[AlignedWord, ...], tuple[Doubt, ...]]:
    """`forced` are the positions of words that are doubtful whatever their phones' goodness."""
    words = tuple(_written_words(script, placed, forced, poor_fit))
    doubts = []
    for reason, run in groupby((word for word in words if word.spoken), lambda word: word.doubt):
        if reason and (doubted := list(run)):
            doubts.append(Doubt(doubted[0].start, doubted[-1].end, reason, " ".join(word.text for word in doubted)))
    for is_extra, parts in groupby(placed, lambda word: word.position == EXTRA_SPEECH):
        if is_extra and (extra := list(parts)):
            heard = " ".join(phone.text for word in extra for phone in word.phones)
            doubts.append(Doubt(extra[0].start, extra[-1].end, results.EXTRA_SPEECH, heard))
    return words, tuple(sorted(doubts, key=lambda doubt: (doubt.start, doubt.end)))


def _written_words(
    script: Script, placed: Sequence[Placed], forced: set[int], poor_fit: float
) -> Iterator[AlignedWord]:
    parts_of, sayable = defaultdict(list), Counter(script.owners)
    for word in placed:
        if word.position != EXTRA_SPEECH:
            parts_of[script.owners[word.position]].append(word)
    end: float = 0
    for number, (written, spoken) in enumerate(script.tokens):
        parts = parts_of.get(number, [])
        start, end = (parts[0].start, parts[-1].end) if parts else (end, end)
        phones = tuple(phone for part in parts for phone in part.phones)
        doubt = None
        if sayable[number] < len(spoken):
            doubt = results.UNSAYABLE
        elif spoken and not parts:
            doubt = results.NOT_SPOKEN
        elif len(parts) < len(spoken) or any(part.position in forced for part in parts) or _fit(phones) < poor_fit:
            doubt = results.POOR_FIT
        yield AlignedWord(written, start, end, spoken, phones, not script.guessed.isdisjoint(spoken), doubt)


def _fit(phones: Sequence[AlignedPhone]) -> float:
    logs = sum(math.log(max(phone.goodness, _LEAST_GOODNESS)) for phone in phones)
    return math.exp(logs / (len(phones) + _PERFECT_PHONES))
