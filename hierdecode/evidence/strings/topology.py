"""The edit model's states: what a line's errors so far say about its next one, and how words meet."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from hierdecode.evidence.strings.stress import PATTERNS
from hierdecode.phones.phone_set import PhoneSet
from hierdecode.search.topology import NO_COLUMN, Topology, TopologyBuilder

# A symbol's columns, after those of the stress patterns: its cost as an extra phone inside a word or between words, as
# nothing at all, as a word break, and as a consonant. Then its cost as each phone, and as an error for each.
EXTRA_INSIDE, EXTRA_BETWEEN, ABSENT, BREAK, CONSONANT, RIGHT = range(PATTERNS, PATTERNS + 6)
_MOST_ERRORS = 0.6  # of one phone in one state


class Noise(IntEnum):
    """The hidden state. Errors come in bursts, and a line that has some is likely to have more."""

    CLEAN = 0  # the line has been dictionary words, without an error
    GUESSED = 1  # it has had no error, but a word outside the lexicon
    CALM = 2  # it has had errors, but not in this word
    SHAKEN = 3  # this word has had one
    BURST = 4  # the last thing was one


class SoundChange(NamedTuple):
    """A word's last phone, as it may be written before certain phones. With None it is dropped."""

    phone: str
    written: str | None
    before: Sequence[str]
    after_consonant: bool = False  # only there is it dropped


@dataclass(frozen=True)
class EditCosts:
    """Negative natural logs."""

    first_error: float  # paid on leaving the clean state
    any_error: float  # paid at the end by a line that left it; paid at once, it would put corrections out of the beam
    guesses: tuple[float, float]  # of a word outside the lexicon, in a line without errors and in one with them
    break_in_word: float
    sound_change: float  # infinite to allow none
    variation: float = math.inf  # of a phone in place of one on which dictionaries disagree
    guess_is_error: bool = True  # so that a line with a word outside the lexicon pays `any_error`
    missing_break: float = 0.0
    missing_break_is_error: bool = False


def edit_topology(
    phone_set: PhoneSet,
    errors: np.ndarray,
    deletions: np.ndarray,
    burstiness: Sequence[float],
    costs: EditCosts,
    changes: Sequence[SoundChange],
    variations: Sequence[tuple[str, str]],
) -> Topology:
    """A state's context is its Noise.

    `errors` and `deletions` are the chances that each phone is not written as itself, and not at all. `burstiness`
    multiplies them when calm, shaken and in a burst.
    """
    phones, lines = range(len(phone_set)), (Noise.CLEAN, Noise.GUESSED, Noise.CALM)
    builder = TopologyBuilder(len(phones), contexts=len(Noise))

    # What it costs to have errors at all. After a guess, that is what the guess would have cost among errors.
    opening = [costs.first_error, costs.guesses[1] - costs.guesses[0], 0, 0, 0]

    def add_gap(noise: Noise, next_phones: Sequence[int], may_end: bool) -> tuple[int, int]:
        """The states between words: after a break, and before one."""
        guess, states = costs.first_error * (noise == Noise.CLEAN) + costs.guesses[noise != Noise.CLEAN], []
        has_erred = noise == Noise.CALM or (noise == Noise.GUESSED and costs.guess_is_error)
        final = costs.any_error * has_erred if may_end else math.inf
        for missing, is_error in ((0, False), (costs.missing_break, costs.missing_break_is_error)):
            context, cost = (Noise.CALM, missing + opening[noise]) if is_error else (noise, missing)
            states.append(builder.add_state(next_phones, context, cost, final_cost=final, guess_from=len(builder) + 1))
            builder.add_state(next_phones, max(noise, Noise.GUESSED), missing + guess)
            builder.add_stay(states[-1], states[0], BREAK)
            builder.add_stay(states[-1], states[-1], ABSENT)
        return states[0], states[1]

    gaps = [add_gap(noise, phones, may_end=True) for noise in lines]
    inside = [builder.add_state(phones, noise, junction=gaps[min(noise, Noise.CALM)][1]) for noise in Noise]
    for noise, state, rate in zip(Noise, inside, [burstiness[0], burstiness[0], *burstiness], strict=True):
        error = opening[noise] - math.log(rate)
        right = (-np.log1p(-np.minimum(rate * errors, _MOST_ERRORS)) * (noise >= Noise.CALM)).tolist()
        dropped = np.maximum(error - np.log(deletions), 0).tolist()
        after_right, burst = inside[min(noise, Noise.SHAKEN)], inside[Noise.BURST]
        builder.add_stay(state, state, ABSENT)
        builder.add_stay(state, burst, EXTRA_INSIDE, error)
        builder.add_stay(state, burst, BREAK, max(error, 0) + costs.break_in_word)
        for phone in phones:
            builder.add_entry(noise, phone, after_right, RIGHT + phone, right[phone])
            builder.add_entry(noise, phone, burst, RIGHT + len(phones) + phone, error)
            builder.add_deletion(noise, phone, burst, dropped[phone])
            if costs.sound_change < math.inf:  # a phone said twice is heard once, as in "gas station"
                builder.add_deletion(noise, phone, after_right, costs.sound_change, last_column=RIGHT + phone)
        for said, written in variations if costs.variation < math.inf else ():
            builder.add_entry(noise, phone_set.ids[said], after_right, RIGHT + phone_set.ids[written], costs.variation)
        if noise in lines:
            for source, target in zip(gaps[noise], gaps[Noise.CALM], strict=True):
                builder.add_stay(source, target, EXTRA_BETWEEN, error)
    for change in changes if costs.sound_change < math.inf else ():
        following = [phone_set.ids[phone] for phone in change.before]
        ends = [builder.add_state(junction=add_gap(noise, following, may_end=False)[1]) for noise in lines]
        phone, last_column = phone_set.ids[change.phone], CONSONANT if change.after_consonant else NO_COLUMN
        for noise in Noise:
            end = ends[min(noise, Noise.CALM)]
            if change.written:
                builder.add_entry(noise, phone, end, RIGHT + phone_set.ids[change.written], costs.sound_change)
            else:
                builder.add_deletion(noise, phone, end, costs.sound_change, last_column)
    return builder.build()
