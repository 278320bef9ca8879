"""Decoding evidence as it arrives."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from hierdecode.decoding.recognition import Recogniser
from hierdecode.decoding.results import DecodedWord, Known, Result, joined
from hierdecode.evidence.scorer import Feeder, Segment
from hierdecode.io.errors import HierdecodeError

_PAUSE_SECONDS = 0.7
_LONG_SECONDS = 30.0  # after which a much shorter pause will do, and after twice which none is needed
_SHORT_PAUSE_SECONDS = 0.1
_ADAPTATION_STEPS = 3000


@dataclass(frozen=True)
class Partial:
    """The stream so far: words that will not change, then words that still may."""

    settled: tuple[DecodedWord, ...]
    tentative: tuple[DecodedWord, ...]

    @property
    def words(self) -> tuple[DecodedWord, ...]:
        return self.settled + self.tentative

    @property
    def text(self) -> str:
        return " ".join(word.text for word in self.words)


class Stream:
    """The first chunk tells what kind of evidence it is. The words do not depend on where chunks are cut."""

    def __init__(
        self,
        start: Callable[[Any], tuple[Recogniser, Feeder]],
        finish: Callable[[list[Result]], list[Result]],
        lattice: bool,
    ):
        """`finish` does what follows the search: the second pass and the written form."""
        self._start, self._finish, self._lattice = start, finish, lattice
        self._listener: _Listener | None = None
        self._finished = False
        self.utterances: list[Result] = []  # those that have ended

    def feed(self, chunk: Any) -> list[Result]:
        """Returns the utterances that a pause in this chunk has ended."""
        listener = self._open(chunk)
        ended = self._finish(listener.hear(listener.feeder.feed(chunk)))
        self.utterances += ended
        return ended

    def partial(self) -> Partial:
        ended = tuple(word for utterance in self.utterances for word in utterance.words)
        words, settled = self._listener.partial() if self._listener and not self._finished else ((), 0)
        return Partial(ended + words[:settled], words[settled:])

    def finish(self) -> Result:
        """End the last utterance, and give the whole stream as one result."""
        listener = self._open("")
        self._finished = True
        self.utterances += self._finish(listener.hear(listener.feeder.finish()))
        last, worth_telling = listener.end_utterance()
        if worth_telling:
            self.utterances += self._finish([last])
        parts = self.utterances or [last]
        if not self._lattice:
            return joined(parts, last.find_lattice)
        from hierdecode.decoding.lattices import end_to_end

        return joined(parts, Known(end_to_end([part.decoded_lattice for part in parts])))

    def _open(self, chunk: Any) -> "_Listener":
        if self._finished:
            raise HierdecodeError("this stream has finished; start another with Decoder.stream()")
        if self._listener is None:
            self._listener = _Listener(*self._start(chunk), self._lattice)
        return self._listener


class _Listener:
    """Follows the utterance in progress."""

    def __init__(self, recogniser: Recogniser, feeder: Feeder, lattice: bool):
        self.feeder, self._recogniser, self._lattice = feeder, recogniser, lattice
        self._search = recogniser.words.new_search(recogniser.weights)
        self._transform: np.ndarray | None = None
        self._recent: list[tuple[np.ndarray, np.ndarray]] = []  # observations and their columns, to adapt on
        self._now = 0.0
        self._begin()

    def hear(self, segments: Iterable[Segment]) -> list[Result]:
        ended = []
        for observations, edges in segments:
            if len(observations):
                self._search.feed(self._recogniser.scorer.costs(observations, self._transform))
                self._observations.append(observations)
                self._starts += edges[:-1].tolist()
            self._now = edges.item(-1)
            if self._has_paused():
                utterance, worth_telling = self.end_utterance()
                ended += [utterance] * worth_telling
        return ended

    def partial(self) -> tuple[tuple[DecodedWord, ...], int]:
        spans, settled = self._search.partial()
        words, _ = self._recogniser.read_words(spans, self._segment())
        return words, 0 if self._recogniser.models.is_grammar else settled  # a grammar may yet refuse them all

    def end_utterance(self) -> tuple[Result, bool]:
        """Its result, and whether it held more than silence."""
        segment, outcome = self._segment(), self._search.finish()
        result = self._recogniser.result(self._search, outcome, segment, self._transform, self._lattice)
        if self._recogniser.scorer.adapts and result.words:
            self._adapt(segment.observations[: len(outcome.columns)], outcome.columns)
        self._begin()
        return result, bool(result.words or (outcome.words and not result.matched))

    def _begin(self) -> None:
        self._observations: list[np.ndarray] = []
        self._starts: list[float] = []
        scorer = self._recogniser.scorer
        self._search.begin(scorer.topology, self._recogniser.pruning, self._lattice, moves=scorer.adapts)

    def _segment(self) -> Segment:
        self._observations = [np.concatenate(self._observations)] if self._observations else []
        observations = self._observations[0] if self._observations else np.zeros((0, 0))
        return Segment(observations, np.array([*self._starts, self._now]))

    def _has_paused(self) -> bool:
        if self._recogniser.scorer.time_unit != "seconds" or not self._starts:
            return False
        pause_steps = max(self._search.pause_steps, 1)  # one step can be a long run of blanks
        pause, length = self._now - self._starts[-pause_steps], self._now - self._starts[0]
        if length > _LONG_SECONDS:
            return pause >= _SHORT_PAUSE_SECONDS or length > 2 * _LONG_SECONDS
        return pause >= _PAUSE_SECONDS and pause_steps < len(self._starts)

    def _adapt(self, observations: np.ndarray, columns: np.ndarray) -> None:
        """The next utterance is heard through what the last ones showed of the speaker."""
        parts = zip(*self._recent, (observations, columns), strict=True)
        observations, columns = (np.concatenate(part)[-_ADAPTATION_STEPS:] for part in parts)
        self._recent = [(observations, columns)]
        self._transform = self._recogniser.scorer.adapt(observations, columns)
