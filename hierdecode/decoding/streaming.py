"""Decoding evidence as it arrives."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any

import numpy as np

from hierdecode.decoding.decoded_word import DecodedWord
from hierdecode.decoding.heard import as_heard
from hierdecode.decoding.keywords import Spotter
from hierdecode.decoding.lattices import end_to_end
from hierdecode.decoding.recognition import Recogniser
from hierdecode.decoding.results import DecodedLattice, Known, Result, joined, no_lattice
from hierdecode.evidence.scorer import Feeder, HeardWord, Segment
from hierdecode.io.errors import HierdecodeError
from hierdecode.lattice.hypothesis import Hypothesis, WordConfidence
from hierdecode.lattice.lattice import Lattice
from hierdecode.search.pruning import BLIND_BEAM

_LONG_SECONDS = 30.0  # after which a much shorter pause will do, and after twice which none is needed
_KEYWORD_SECONDS = 4.0  # the same first limit where keywords are awaited
_SHORT_PAUSE_SECONDS = 0.1
# A sentence goes on after a pause unless the language model ends it for less than this: so much for each word since
# the last pause, since a fluent speaker's pause means more, and so much at most.
_CONTINUING_COST, _MOST_CONTINUING_COST = 0.5, 4.0
_ADAPTATION_STEPS = 3000

# The ways to an utterance's lattice and to its confidences.
_Part = tuple[Callable[[], DecodedLattice], Callable[[], list[WordConfidence]]]


@dataclass(frozen=True)
class Partial:
    """The stream so far: words that will not change, then words that still may."""

    settled: tuple[DecodedWord, ...]
    tentative: tuple[DecodedWord, ...]
    _parts: tuple[_Part, ...] = field(default=(), compare=False, repr=False)

    @property
    def words(self) -> tuple[DecodedWord, ...]:
        return self.settled + self.tentative

    @property
    def text(self) -> str:
        return " ".join(word.text for word in self.words)

    def confidences(self) -> list[WordConfidence]:
        """For each of the `words`, the probability that it is right, and its alternatives."""
        return [each for _, confidences in self._parts for each in confidences()]

    def nbest(self, n: int) -> list[Hypothesis]:
        return self._lattice.nbest(n) if self._parts else []

    @cached_property
    def _lattice(self) -> Lattice:
        return end_to_end([find() for find, _ in self._parts]).lattice


class Stream:
    """The first chunk tells what kind of evidence it is. The words do not depend on where chunks are cut."""

    def __init__(
        self,
        start: Callable[[Any], tuple[Recogniser, Feeder]],
        finish: Callable[[list[Result]], list[Result]],
        lattice: bool,
        pause: float | None,
        spotter: Spotter | None = None,
    ):
        """`finish` does what follows the search. `spotter` picks the words that `partial` shows."""
        if pause is not None and not pause > 0:
            raise HierdecodeError(f"the pause is {pause} seconds; give a positive number, or None for never")
        self._start, self._finish, self._lattice, self._pause = start, finish, lattice, pause or math.inf
        self._spotter = spotter
        self._listener: _Listener | None = None
        self._finished = False
        self.utterances: list[Result] = []  # those that have ended

    def feed(self, chunk: Any) -> list[Result]:
        """Returns the utterances that a pause in this chunk has ended."""
        listener = self._open(chunk)
        ended = self._told(listener.hear(listener.feeder.feed(chunk)))
        self.utterances += ended
        return ended

    def partial(self) -> Partial:
        ended = tuple(word for utterance in self.utterances for word in utterance.words)
        parts = tuple((utterance.find_lattice, utterance.confidences) for utterance in self.utterances)
        if not self._listener or self._finished:
            return Partial(ended, (), parts)
        words, settled, find_lattice = self._listener.partial()
        said = Result(words, 0, 0, 0, 0, find_lattice=find_lattice)
        if self._spotter:
            said, settled = self._spotter.spotted(said), 0
        return Partial(ended + said.words[:settled], said.words[settled:], (*parts, (find_lattice, said.confidences)))

    def finish(self) -> Result:
        """End the last utterance, and give the whole stream as one result."""
        listener = self._open("")
        self._finished = True
        self.utterances += self._told(listener.hear(listener.feeder.finish()))
        last, worth_telling = listener.end_utterance(may_go_on=False)
        self.utterances += self._told([last] * worth_telling)
        parts = self.utterances or [self._spotter.spotted(last) if self._spotter else last]
        if not self._lattice:
            return joined(parts, last.find_lattice)
        return joined(parts, Known(end_to_end([part.decoded_lattice for part in parts])))

    def _told(self, utterances: list[Result]) -> list[Result]:
        return [result for result in self._finish(utterances) if result.keywords != ()]

    def _open(self, chunk: Any) -> "_Listener":
        if self._finished:
            raise HierdecodeError("this stream has finished; start another with Decoder.stream()")
        if self._listener is None:
            self._listener = _Listener(*self._start(chunk), self._lattice, self._pause, self._spotter is not None)
        return self._listener


class _Listener:
    """Follows the utterance in progress."""

    def __init__(self, recogniser: Recogniser, feeder: Feeder, lattice: bool, pause: float, is_urgent: bool):
        self._patience = _KEYWORD_SECONDS if is_urgent else max(_LONG_SECONDS, 10 * pause)
        self.feeder, self._recogniser, self._lattice = feeder, recogniser, lattice
        self._pause = pause if recogniser.scorer.time_unit == "seconds" else math.inf
        self._search = recogniser.words.new_search(recogniser.weights)
        self._transform: np.ndarray | None = None
        self._recent: list[tuple[np.ndarray, np.ndarray]] = []  # observations and their columns, to adapt on
        self._now = 0.0
        self._begin(None)

    def hear(self, segments: Iterable[Segment]) -> list[Result]:
        ended, scorer = [], self._recogniser.scorer
        for observations, edges, heard in segments:
            if len(observations):
                costs = scorer.costs(observations, self._transform)
                self._search.feed(costs)
                sounding = np.flatnonzero(scorer.are_sounding(costs))
                if len(sounding):
                    self._sounding_steps = len(self._starts) + sounding.item(-1) + 1
                self._observations.append(observations)
                self._starts += edges[:-1].tolist()
            self._heard += heard
            self._now = edges.item(-1)
            if self._has_paused():
                utterance, worth_telling = self.end_utterance(may_go_on=not self._recogniser.models.is_grammar)
                ended += [utterance] * worth_telling
        return ended

    def partial(self) -> tuple[tuple[DecodedWord, ...], int, Callable[[], DecodedLattice]]:
        """The best words so far, how many of them are settled, and the way to their lattice."""
        recogniser, segment = self._recogniser, self._segment()
        spans, settled = self._search.partial()
        spoken, _ = recogniser.reader.read(spans, segment)
        if recogniser.models.is_grammar:  # which may yet refuse them all
            settled = 0
        words = as_heard(spoken, segment.heard)
        if segment.heard and settled:  # more may yet join the last of them, as the evidence writes it
            limit = max(
                (word.start for word in segment.heard if word.start < (spoken[settled - 1].end or 0)), default=0
            )
            settled = sum((word.end or 0) <= limit for word in words)
        if not self._lattice:
            return words, settled, no_lattice
        return (
            words,
            settled,
            partial(recogniser.lattice, self._search.word_arcs(recogniser.lattice_beam), segment),
        )

    def end_utterance(self, may_go_on: bool) -> tuple[Result, bool]:
        """Its result, and whether it held more than silence."""
        continuing = min(_CONTINUING_COST * len(self._search.partial()[0]), _MOST_CONTINUING_COST)
        segment, outcome = self._segment(), self._search.finish(continuing if may_go_on else math.inf)
        result = self._recogniser.result(self._search, outcome, segment, self._transform, self._lattice)
        if self._recogniser.scorer.adapts and result.words:
            self._adapt(segment.observations[: len(outcome.columns)], outcome.columns)
        sentence_ended = outcome.complete and outcome.end_cost < continuing
        was_refused = self._sounding_steps > 0 and not result.matched
        self._begin(outcome.history if may_go_on and not sentence_ended else None)
        return result, bool(result.words) or was_refused

    def _begin(self, history: int | None) -> None:
        self._observations: list[np.ndarray] = []
        self._starts: list[float] = []
        self._heard: tuple[HeardWord, ...] = ()
        self._sounding_steps = 0  # up to the last that is no pause
        recogniser, pruning = self._recogniser, self._recogniser.pruning.widened(BLIND_BEAM)
        options = {"lattice": self._lattice, "alignment": recogniser.scorer.adapts, "history": history}
        recogniser.begin(self._search, pruning, **options)

    def _segment(self) -> Segment:
        if len(self._observations) > 1:
            self._observations = [np.concatenate(self._observations)]
        observations = self._observations[0] if self._observations else np.zeros((0, 0))
        return Segment(observations, np.array([*self._starts, self._now]), self._heard)

    def _has_paused(self) -> bool:
        """Both the evidence and the search are asked: noise may mislead one, and the other be lost in a word."""
        if self._pause == math.inf or not self._starts:
            return False
        length, steps = self._now - self._starts[0], len(self._starts)
        spoken = [count for count in (self._sounding_steps, steps - self._search.pause_steps) if 0 < count < steps]
        pause = self._now - self._starts[min(spoken)] if spoken else 0.0
        if length > self._patience:
            return pause >= _SHORT_PAUSE_SECONDS or length > 2 * max(_LONG_SECONDS, 10 * self._pause)
        return pause >= self._pause - 1e-6

    def _adapt(self, observations: np.ndarray, columns: np.ndarray) -> None:
        """The next utterance is heard through what the last ones showed of the speaker."""
        parts = zip(*self._recent, (observations, columns), strict=True)
        observations, columns = (np.concatenate(part)[-_ADAPTATION_STEPS:] for part in parts)
        self._recent = [(observations, columns)]
        self._transform = self._recogniser.scorer.adapt(observations, columns)
