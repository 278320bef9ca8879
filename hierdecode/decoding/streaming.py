"""Decoding evidence as it arrives."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from hierdecode.decoding.decoded_word import DecodedWord
from hierdecode.decoding.keyword_watch import KeywordWatch
from hierdecode.decoding.keywords import Spotter
from hierdecode.decoding.lattices import end_to_end
from hierdecode.decoding.listener import Listener, Utterance
from hierdecode.decoding.recognition import Recogniser
from hierdecode.decoding.results import DecodedLattice, Known, Result, joined
from hierdecode.evidence.scorer import Feeder, Segment
from hierdecode.io.errors import HierdecodeError
from hierdecode.lattice.hypothesis import Hypothesis, WordConfidence
from hierdecode.lattice.lattice import Lattice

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
        rate: int | None,
        lattice: bool,
        pause: float | None,
        spotter: Spotter | None = None,
    ):
        """`finish` does what follows the search."""
        if pause is not None and not pause > 0:
            raise HierdecodeError(f"the pause is {pause} seconds; give a positive number, or None for never")
        self._start, self._finish, self._lattice, self._pause = start, finish, lattice, pause or math.inf
        self._rate, self._spotter, self._odd_byte = rate, spotter, b""
        self._listening: tuple[Listener, Feeder] | None = None
        self._watch: KeywordWatch | None = None
        self._finished = False
        self.utterances: list[Result] = []  # those that have ended

    def feed(self, chunk: Any) -> list[Result]:
        """Returns the utterances that a pause has just ended, and each keyword as soon as it is sure.

        Bytes are 16-bit little-endian mono samples.
        """
        if isinstance(chunk, bytes | bytearray | memoryview):
            chunk = self._samples(bytes(chunk))
        listener, feeder = self._open(chunk)
        return self._hear(listener, feeder.feed(chunk))

    def partial(self) -> Partial:
        ended = tuple(word for utterance in self.utterances for word in utterance.words)
        parts = tuple((utterance.find_lattice, utterance.confidences) for utterance in self.utterances)
        if not self._listening or self._finished:
            return Partial(ended, (), parts)
        said, settled = self._listening[0].partial()
        if self._watch:
            said, settled = self._watch.awaited(said), 0
        parts += ((said.find_lattice, said.confidences),)
        return Partial(ended + said.words[:settled], said.words[settled:], parts)

    def finish(self) -> Result:
        """End the last utterance, and give the whole stream as one result."""
        listener, feeder = self._open("")
        self._finished = True
        self._hear(listener, feeder.finish())
        last = listener.end_utterance(may_go_on=False)
        self.utterances += self._reports(last)
        if self._watch:
            return self._watch.whole(self.utterances, last.result)
        parts = self.utterances or [last.result]
        if not self._lattice:
            return joined(parts, last.result.find_lattice)
        return joined(parts, Known(end_to_end([part.decoded_lattice for part in parts])))

    def _hear(self, listener: Listener, segments: Iterable[Segment]) -> list[Result]:
        reports = []
        for segment in segments:
            if utterance := listener.hear(segment):
                reports += self._reports(utterance)
            elif self._watch:
                reports += self._watch.during(listener)
        self.utterances += reports
        return reports

    def _reports(self, utterance: Utterance) -> list[Result]:
        if self._watch:
            return self._watch.after(utterance)
        return self._finish([utterance.result]) if utterance.is_speech else []

    def _open(self, chunk: Any) -> tuple[Listener, Feeder]:
        if self._finished:
            raise HierdecodeError("this stream has finished; start another with Decoder.stream()")
        if self._listening is None:
            recogniser, feeder = self._start(chunk)
            if self._spotter:
                self._watch = KeywordWatch(self._spotter, recogniser, self._finish, self._pause)
                recogniser = self._spotter.listener(recogniser)
            self._listening = Listener(recogniser, self._lattice, self._pause), feeder
        return self._listening

    def _samples(self, data: bytes) -> np.ndarray:
        if self._rate is None:
            raise HierdecodeError("bytes are audio samples, which need their rate; give it to Decoder.stream(rate)")
        data = self._odd_byte + data  # a pipe may cut a sample in two
        self._odd_byte = data[len(data) // 2 * 2 :]
        return np.frombuffer(data, "<i2", len(data) // 2)
