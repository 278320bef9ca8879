"""Keywords as wake words: after each, one sentence of a grammar is awaited."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from hierdecode.decoding.keywords import Spotter
from hierdecode.decoding.lattices import end_to_end
from hierdecode.decoding.recognition import Recogniser
from hierdecode.decoding.results import Known, Result, joined
from hierdecode.evidence.scorer import NO_STEPS, Evidence, Segment
from hierdecode.lattice.hypothesis import Keyword

PAUSE_SECONDS = 0.7
_WAITING_SECONDS = 5.0  # for the command to begin


class Commands:
    """Finds the commands in utterances of ordinary speech, which it is given in order."""

    def __init__(self, grammar: Recogniser, pause: float = PAUSE_SECONDS):
        is_timed = grammar.scorer.time_unit == "seconds"
        self._grammar = grammar
        self._pause, self._patience = (pause, _WAITING_SECONDS) if is_timed else (math.inf, math.inf)
        self.waiting: Keyword | None = None  # a wake word with no speech after it yet

    def wakes(self, keyword: Keyword, earlier: Keyword | None, speech: Result) -> bool:
        """Not if it may be part of the command in progress, as in "computer, turn off the computer"."""
        vocabulary = self._grammar.models.language.vocabulary
        if not (earlier := earlier or self.waiting) or not all(word.key in vocabulary for word in keyword.words):
            return True
        span = self._span(earlier, speech, math.inf)
        return not (span and span[0] < keyword.start < span[1])

    def after(self, wake_words: Sequence[Keyword], speech: Result, segment: Segment) -> list[Result]:
        """`speech` is the utterance in ordinary words, and `wake_words` are those among them."""
        wake_words = [self.waiting, *wake_words] if self.waiting else wake_words
        limits = [*(each.start for each in wake_words[1:]), math.inf]
        spans = [self._span(wake_word, speech, limit) for wake_word, limit in zip(wake_words, limits, strict=False)]
        self.waiting = wake_words[-1] if spans and not spans[-1] else None
        return [self._grammar.decode_segment(_between(segment, *span)) for span in spans if span]

    def _span(self, wake_word: Keyword, speech: Result, limit: float) -> tuple[float, float] | None:
        """From the wake word into the first pause after more speech; None if none comes in time."""
        end = None
        for first, last in ((word.start or 0, word.end or 0) for word in speech.words):
            if wake_word.end < (first + last) / 2 < limit:
                if first - (end or wake_word.end) >= (self._pause if end else self._patience):
                    break
                end = last
        return (wake_word.end, min(end + self._pause / 2, limit)) if end else None


def decode_commands(evidence: Evidence, spotter: Spotter, grammar: Recogniser) -> Result:
    """The commands of a whole recording as one result, with the wake words for its keywords."""
    listener, commands, found = spotter.listener(grammar), Commands(grammar), list[Result]()
    wake_words: list[Keyword] = []
    segment = NO_STEPS
    for segment in evidence.segments():
        speech, woken = listener.decode_segment(segment), list[Keyword]()
        for keyword in spotter.find(speech.decoded_lattice):
            woken += [keyword] * commands.wakes(keyword, woken[-1] if woken else None, speech)
        found += commands.after(woken, speech, segment)
        wake_words += woken
    return replace(all_commands(found, wake_words, grammar, segment.edges.item(-1)), id=evidence.id)


def all_commands(found: Sequence[Result], wake_words: Sequence[Keyword], grammar: Recogniser, end: float) -> Result:
    """With none, a refusal."""
    if not found:
        lattice = Known(grammar.lattice(None, Segment(np.zeros((0, 0)), np.array([0, end]))))
        found = [Result((), 0, 0, 0, 0, end, grammar.scorer.time_unit, False, confidence=0.0, find_lattice=lattice)]
    whole = joined(found, Known(end_to_end([each.decoded_lattice for each in found])))
    return replace(whole, duration=end, keywords=tuple(wake_words))


def _between(segment: Segment, start: float, end: float) -> Segment:
    first, last = np.searchsorted(segment.edges[:-1], [start, end]).tolist()
    greedy = tuple(word for word in segment.greedy_words if start < (word.start + word.end) / 2 < end)
    return Segment(segment.observations[first:last], segment.edges[first : last + 1], greedy)
