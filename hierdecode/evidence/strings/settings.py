"""The tuned costs, weights and beams for each kind of line of phonemes."""

import math
from dataclasses import replace
from typing import NamedTuple

from hierdecode.evidence.scorer import AlignmentDefaults, Defaults
from hierdecode.evidence.strings.confusions import UNRELATED_SHARE, USUAL_ERROR_RATE
from hierdecode.evidence.strings.stress import StressCosts
from hierdecode.evidence.strings.topology import EditCosts
from hierdecode.lattice.weights import Weights
from hierdecode.phones.phone_set import CMUDICT, PhoneSet
from hierdecode.phones.phonemes import Phonemes
from hierdecode.search.pruning import Preview, Pruning


class LineKind(NamedTuple):
    """What a line shows of itself before it is decoded."""

    phone_set: PhoneSet = CMUDICT
    break_probability: float = 0.0
    has_stress: bool = False
    has_times: bool = False

    @classmethod
    def of(cls, phonemes: Phonemes) -> "LineKind":
        marks = bool(phonemes.stress.any())
        return cls(phonemes.phone_set, phonemes.break_probability, marks, phonemes.edges is not None)


class Settings(NamedTuple):
    costs: EditCosts
    defaults: Defaults
    error_rate: float = USUAL_ERROR_RATE
    stress: StressCosts = StressCosts()
    unrelated_share: float = UNRELATED_SHARE


# Tuned on the even lines of two recognisers' output, and on clean and corrupted everyday sentences.
_ALIGNMENT = AlignmentDefaults(extra_cost=4.0, skip_cost=5.0, least_pause=0, long_gap=50, poor_fit=1.9)
_PRUNING = Pruning(15.3, 11.5, 500, lattice_beam=9.5, preview=Preview(6, 8.8, 3.6), lookahead_weight=1.45)
_PRUNING_WITH_BREAKS = Pruning(14.6, 11.5, 500, lattice_beam=9.5, preview=Preview(6, 8, 3.45), lookahead_weight=1.6)
_DEFAULTS = Defaults(Weights(1.1, 0.6), _PRUNING, 0.0, mismatch_cost=1.5, alignment=_ALIGNMENT, neural_factor=1.4)
_PLAIN = EditCosts(
    first_error=2.0, any_error=2.0, guesses=(-1.0, 4.0), break_in_word=6.0, sound_change=3.0, variation=3.0
)
# A line vouches for itself if it is a row of dictionary words, with breaks throughout or, more so, with stress.
_WITH_BREAKS = replace(_PLAIN, missing_break=1.0, sound_change=5.0)
_WITH_STRESS = replace(_PLAIN, any_error=10.0, guesses=(-1.0, 2.0), sound_change=9.0, variation=9.0)
_WITH_BOTH = replace(
    _WITH_STRESS, any_error=20.0, missing_break_is_error=True, sound_change=math.inf, variation=math.inf
)
_STRESS_ERROR_RATE = 0.01  # such lines come from dictionaries and synthesisers more often than from recognisers
_STRESS_PRUNING = Pruning(17, 14, 300)  # rare words, and those with misplaced stress, must stay in the beam
_EXACT = EditCosts(first_error=0.0, any_error=0.0, guesses=(0.0, 0.0), break_in_word=14.0, sound_change=math.inf)
_EXACT_WITH_BREAKS = replace(_EXACT, missing_break=10.0)
_EXACT_ERROR_RATE = 1e-10  # not 0: what no words can explain still needs an answer
_EXACT_PRUNING = Pruning(24, 20, 600)

# By whether the line has stress, and whether it has word breaks.
_ENGLISH = {
    (False, False): Settings(_PLAIN, _DEFAULTS),
    (False, True): Settings(_WITH_BREAKS, replace(_DEFAULTS, pruning=_PRUNING_WITH_BREAKS)),
    (True, False): Settings(_WITH_STRESS, replace(_DEFAULTS, pruning=_STRESS_PRUNING), _STRESS_ERROR_RATE),
    (True, True): Settings(_WITH_BOTH, replace(_DEFAULTS, pruning=_STRESS_PRUNING), _STRESS_ERROR_RATE),
}

# For the lexicon of a language that was trained from text, where one word in ten may be unknown. Such a word is then no
# sign of errors, and its language model says how likely it is. Tuned with benchmarks/languages.py.
_OPEN_COSTS = EditCosts(
    first_error=2.0,
    any_error=8.0,
    guesses=(-1.5, -2.0),
    break_in_word=11.0,
    sound_change=math.inf,
    guess_is_error=False,
)
_OPEN = Settings(
    _OPEN_COSTS,
    replace(_DEFAULTS, weights=Weights(1.1, 0.5), pruning=Pruning(17, 14, 500, 9.5), guess_scale=1.05),
    stress=StressCosts(misplaced=3.0, lost=(3.0, 3.0), gained=4.5),
    unrelated_share=0.5,  # the distances between IPA's phones are fitted to no recogniser
)
_OPEN_WITH_BREAKS = _OPEN._replace(
    costs=replace(_OPEN_COSTS, any_error=10.0, guesses=(2.0, 2.0), missing_break=7.0),
    defaults=replace(_OPEN.defaults, weights=Weights(1.0, 3.0), pruning=Pruning(22, 19, 500, 9.5), guess_scale=0.85),
)


def settings_for(line: LineKind, exact: bool) -> Settings:
    has_breaks, is_open = line.break_probability > 0.5, line.phone_set.language is not None
    tuned = (_OPEN_WITH_BREAKS if has_breaks else _OPEN) if is_open else _ENGLISH[line.has_stress, has_breaks]
    if exact:
        costs = tuned.costs if is_open else _EXACT_WITH_BREAKS if has_breaks else _EXACT
        tuned = Settings(costs, replace(tuned.defaults, pruning=_EXACT_PRUNING), _EXACT_ERROR_RATE, tuned.stress)
    missing_break = tuned.costs.missing_break - math.log1p(-line.break_probability)
    return tuned._replace(costs=replace(tuned.costs, missing_break=missing_break))
