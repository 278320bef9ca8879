"""The automaton of an overlay: Aho-Corasick over phrases, which pays each bonus when its last word ends."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from hierdecode.language.arc_table import ArcTable
from hierdecode.language.automaton import NO_STATE
from hierdecode.language.cache import Bonuses

_PHRASE_ADVANCE = 3.0  # of a phrase's boost, counted on after its first word to keep it in the beam
_NO_BONUSES = Bonuses(np.zeros(0), np.zeros(0, int), np.zeros(0, int), np.zeros(0), np.zeros(0))

Phrase = tuple[int, ...]


def phrase_automaton(
    weighted: Sequence[tuple[Phrase, float]],
    word_count: int,
    cached: Bonuses = _NO_BONUSES,
    prefix: Sequence[tuple[int, float]] = (),
) -> tuple[ArcTable, np.ndarray]:
    """With each state's anticipation. A state is a beginning of some phrase; it backs off to its longest such ending.

    The cache's words and pairs are phrases too, but so many that they come as arrays. Word `word_count` stands for any
    other word, and the next ends the sentence. After those come the words of the prefix, one for each place in it,
    which must be read first. `prefix` has each one's ordinary id and its bonus.
    """
    weights, size = dict(weighted), word_count + 2
    advances: dict[Phrase, float] = defaultdict(float)
    for phrase, weight in weights.items():
        for length in range(1, len(phrase)):
            advances[phrase[:length]] = max(advances[phrase[:length]], min(weight, _PHRASE_ADVANCE))
    is_first, lasts = np.zeros(size, bool), np.flatnonzero(cached.endings)
    is_first[cached.firsts] = is_first[lasts] = is_first[[beginning[0] for beginning in advances]] = True
    after_word = np.where(is_first, is_first.cumsum(), 0)
    longer = sorted((beginning for beginning in advances if len(beginning) > 1), key=len)
    states = {beginning: state for state, beginning in enumerate(longer, 1 + int(is_first.sum()))}
    count = 1 + int(is_first.sum()) + len(longer)

    def state_after(said: Phrase) -> int:
        return next((states[each] for each in _endings(said) if each in states), after_word.item(said[-1]))

    alone = np.zeros(size)
    alone[: len(cached.words)] = cached.words
    for (word, *others), weight in weights.items():
        alone[word] += 0 if others else weight
    pair_keys = cached.firsts * size + cached.seconds

    def bonus(said: Phrase) -> float:
        pair = slice(*pair_keys.searchsorted(said[-2] * size + said[-1] + np.arange(2)))
        return alone[said[-1]] + cached.pairs[pair].sum() + sum(weights.get(each, 0) for each in _endings(said))

    steps = {phrase[:length] for phrase in weights for length in range(2, len(phrase) + 1)}
    arcs = [(state_after(said[:-1]), said[-1], bonus(said), state_after(said)) for said in steps]
    after_prefix = [state_after(tuple(word for word, _ in prefix))] if prefix else []
    targets = [*range(count + 1, count + len(prefix)), *after_prefix]
    arcs += [(count + at, size + at, gain, targets[at]) for at, (_, gain) in enumerate(prefix)]
    parts = [
        (np.zeros(size), np.arange(size), alone, after_word),
        np.array(arcs).reshape(-1, 4).T,
        (after_word[cached.firsts], cached.seconds, alone[cached.seconds] + cached.pairs, after_word[cached.seconds]),
        (after_word[lasts], np.full(len(lasts), word_count + 1), cached.endings[lasts], np.zeros(len(lasts))),
    ]
    sources, words, gains, following = map(np.concatenate, zip(*parts, strict=True))
    _, order = np.unique(sources * (size + len(prefix)) + words, return_index=True)  # a phrase's arc beats a pair's

    backoffs, anticipation = np.zeros(count + len(prefix), np.int32), np.zeros(count + len(prefix), np.float32)
    backoffs[0] = backoffs[count:] = NO_STATE
    backoffs[list(states.values())] = [state_after(beginning[1:]) for beginning in states]
    anticipation[list(map(state_after, advances))] = [-advance for advance in advances.values()]
    automaton = ArcTable(
        first_arc=sources[order].searchsorted(np.arange(len(backoffs) + 1)).astype(np.int32),
        arc_word=words[order].astype(np.int32),
        arc_cost=-gains[order].astype(np.float32),
        arc_next=following[order].astype(np.int32),
        backoff_state=backoffs,
        backoff_cost=np.zeros(len(backoffs), np.float32),
        start=count if prefix else 0,
        end_word=word_count + 1,
        word_count=size + len(prefix),
    )
    return automaton, anticipation


def _endings(phrase: Phrase) -> Sequence[Phrase]:
    """Of two words or more, the longest first."""
    return [phrase[first:] for first in range(len(phrase) - 1)]
