"""One search that follows a stream, an utterance at a time, and finds the pauses between them."""

import math
from bisect import bisect_left
from collections.abc import Callable
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from hierdecode.decoding.completions import Completer
from hierdecode.decoding.recognition import Recogniser
from hierdecode.decoding.results import DecodedLattice, Result, no_lattice
from hierdecode.decoding.written_evidence import with_greedy_spelling
from hierdecode.evidence.scorer import GreedyWord, Segment
from hierdecode.search.pruning import STREAMED

_LONG_SECONDS = 30.0  # after which a much shorter pause will do, and after twice which none is needed
_SHORT_PAUSE_SECONDS = 0.1
# A sentence goes on after a pause unless the language model ends it for less than this: so much for each word since
# the last pause, since a fluent speaker's pause means more, and so much at most.
_CONTINUING_COST, _MOST_CONTINUING_COST = 0.5, 4.0
_ADAPTATION_STEPS = 3000


class Utterance(NamedTuple):
    result: Result
    segment: Segment
    is_speech: bool  # it held more than silence


class Listener:
    def __init__(self, recogniser: Recogniser, lattice: bool, pause: float):
        self._patience = max(_LONG_SECONDS, 10 * pause)
        self._recogniser, self._lattice = recogniser, lattice
        self._pause = pause if recogniser.scorer.time_unit == "seconds" else math.inf
        self._search = recogniser.words.lend_search(recogniser.weights)
        self._transform: np.ndarray | None = None
        self._recent: list[tuple[np.ndarray, np.ndarray]] = []  # observations and their columns, to adapt on
        self.now = 0.0
        self._begin(None)

    def hear(self, segment: Segment) -> Utterance | None:
        """The utterance, if a pause has now ended it."""
        (observations, edges, greedy_words), scorer = segment, self._recogniser.scorer
        if len(observations):
            costs = scorer.costs(observations, self._transform)
            self._search.feed(costs)
            sounding = np.flatnonzero(scorer.are_sounding(costs))
            if len(sounding):
                self._sounding_steps = len(self._starts) + sounding.item(-1) + 1
            self._observations.append(observations)
            self._starts += edges[:-1].tolist()
        self._greedy_words += greedy_words
        self.now = edges.item(-1)
        return self.end_utterance(may_go_on=not self._recogniser.models.is_grammar) if self._has_paused() else None

    def may_have_boosted_word(self, since: float) -> bool:
        """Whether the lattice has one that ends after this time. Asking is much quicker than making the lattice."""
        arcs, steps = self._search.word_arcs(self._recogniser.lattice_beam)
        ends = steps[arcs["target"][arcs["pronunciation"] > self._recogniser.reader.guess]]
        return bool((ends >= bisect_left(self._starts, since)).any())

    def partial(self) -> tuple[Result, int]:
        """The best words so far, without scores, and how many of them are settled."""
        recogniser, segment = self._recogniser, self._segment()
        spans, settled = self._search.partial()
        spoken, _ = recogniser.reader.read(spans, segment)
        if recogniser.models.is_grammar:  # which may yet refuse them all
            settled = 0
        words = with_greedy_spelling(spoken, segment.greedy_words)
        if segment.greedy_words and settled:  # more may yet join the last of them, as the evidence writes it
            limit = max(
                (word.start for word in segment.greedy_words if word.start < (spoken[settled - 1].end or 0)), default=0
            )
            settled = sum((word.end or 0) <= limit for word in words)
        find_lattice: Callable[[], DecodedLattice] = no_lattice
        if self._lattice:
            find_lattice = cache(partial(recogniser.lattice, self._search.word_arcs(recogniser.lattice_beam), segment))
        return Result(words, 0, 0, 0, 0, self.now, recogniser.scorer.time_unit, find_lattice=find_lattice), settled

    def completer(self) -> Completer:
        return Completer(self._recogniser, self._search.live_tokens())

    def go_on_with(self, recogniser: Recogniser) -> None:
        """Between two utterances. It differs only in its bias."""
        self._recogniser = recogniser
        self._begin(self._history)

    def close(self) -> None:
        self._recogniser.words.take_back(self._search)

    def end_utterance(self, may_go_on: bool) -> Utterance:
        continuing = min(_CONTINUING_COST * len(self._search.partial()[0]), _MOST_CONTINUING_COST)
        segment, outcome = self._segment(), self._search.finish(continuing if may_go_on else math.inf)
        result = self._recogniser.result(self._search, outcome, segment, self._transform, self._lattice)
        if self._recogniser.scorer.adapts and result.words:
            self._adapt(segment.observations[: len(outcome.columns)], outcome.columns)
        sentence_ended = outcome.complete and outcome.end_cost < continuing
        was_refused = self._sounding_steps > 0 and not result.matched
        self._begin(outcome.history if may_go_on and not sentence_ended else None)
        return Utterance(result, segment, bool(result.words) or was_refused)

    def _begin(self, history: int | None) -> None:
        self._history = history
        self._observations: list[np.ndarray] = []
        self._starts: list[float] = []
        self._greedy_words: tuple[GreedyWord, ...] = ()
        self._sounding_steps = 0  # up to the last that is no pause
        recogniser, pruning = self._recogniser, self._recogniser.pruning.widened(STREAMED)
        options = {"lattice": self._lattice, "alignment": recogniser.scorer.adapts, "history": history}
        recogniser.begin(self._search, pruning, **options)

    def _segment(self) -> Segment:
        if len(self._observations) > 1:
            self._observations = [np.concatenate(self._observations)]
        observations = self._observations[0] if self._observations else np.zeros((0, 0))
        return Segment(observations, np.array([*self._starts, self.now]), self._greedy_words)

    def _has_paused(self) -> bool:
        """Both the evidence and the search are asked: noise may mislead one, and the other be lost in a word."""
        if self._pause == math.inf or not self._starts:
            return False
        length, steps = self.now - self._starts[0], len(self._starts)
        spoken = [count for count in (self._sounding_steps, steps - self._search.pause_steps) if 0 < count < steps]
        pause = self.now - self._starts[min(spoken)] if spoken else 0.0
        if length > self._patience:
            return pause >= _SHORT_PAUSE_SECONDS or length > 2 * self._patience
        return pause >= self._pause - 1e-6

    def _adapt(self, observations: np.ndarray, columns: np.ndarray) -> None:
        """The next utterance is heard through what the last ones showed of the speaker."""
        parts = zip(*self._recent, (observations, columns), strict=True)
        observations, columns = (np.concatenate(part)[-_ADAPTATION_STEPS:] for part in parts)
        self._recent = [(observations, columns)]
        self._transform = self._recogniser.scorer.adapt(observations, columns)
