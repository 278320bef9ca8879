"""Decoding evidence as it arrives."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any

import numpy as np

from hierdecode.decoding.boosts import Bias
from hierdecode.decoding.completions import Completion
from hierdecode.decoding.decoded_word import DecodedWord
from hierdecode.decoding.keyword_watch import KeywordWatch
from hierdecode.decoding.lattices import end_to_end
from hierdecode.decoding.listener import Listener, Utterance
from hierdecode.decoding.pipeline import Pipeline
from hierdecode.decoding.results import DecodedLattice, Known, Result, joined
from hierdecode.decoding.written_evidence import as_spoken
from hierdecode.evidence.scorer import Feeder, Scorer, Segment
from hierdecode.io.errors import HierdecodeError
from hierdecode.language.cache import remembered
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
    _completer: Callable[[int], list[Completion]] | None = field(default=None, compare=False, repr=False)

    @property
    def words(self) -> tuple[DecodedWord, ...]:
        return self.settled + self.tentative

    @property
    def text(self) -> str:
        return " ".join(word.text for word in self.words)

    def confidences(self) -> list[WordConfidence]:
        """For each of the `words`, the probability that it is right, and its alternatives."""
        return [each for _, confidences in self._parts for each in confidences()]

    def completions(self, n: int = 5) -> list[Completion]:
        """The likeliest words in progress, each with its probability. At a word's end, the likeliest next words."""
        return self._completer(n) if self._completer else []

    def nbest(self, n: int) -> list[Hypothesis]:
        return self._lattice.nbest(n) if self._parts else []

    @cached_property
    def _lattice(self) -> Lattice:
        return end_to_end([find() for find, _ in self._parts]).lattice


class Stream:
    """The first chunks tell what kind of evidence it is. The words do not depend on where chunks are cut."""

    def __init__(
        self, pipeline: Pipeline, bias: Bias, rate: int | None, lattice: bool, pause: float | None, conversation: bool
    ):
        if pause is not None and not pause > 0:
            raise HierdecodeError(f"the pause is {pause} seconds; give a positive number, or None for never")
        if conversation:
            pipeline.check_conversation()
        self._pipeline, self._bias, self._pause = pipeline, bias, pause or math.inf
        self._lattice = lattice or pipeline.needs_lattices
        self._rate, self._is_conversation, self._odd_byte = rate, conversation, b""
        self._given_context, self._answers = bias.context, tuple[str, ...]()
        self._opening: list[Any] | None = []  # the chunks so far, while more may change their scorer
        self._listening: tuple[Scorer, Listener, Feeder] | None = None
        self._watch: KeywordWatch | None = None
        self._finished = False
        self.utterances: list[Result] = []  # those that have ended

    def feed(self, chunk: Any) -> list[Result]:
        """Returns the utterances that a pause has just ended, and each keyword as soon as it is confident.

        Bytes are 16-bit little-endian mono samples.
        """
        if isinstance(chunk, bytes | bytearray | memoryview):
            chunk = self._samples(bytes(chunk))
        scorer, listener, feeder = self._open(chunk)
        return self._hear(scorer, listener, feeder.feed(chunk))

    def partial(self) -> Partial:
        ended = tuple(word for utterance in self.utterances for word in utterance.words)
        parts = tuple((utterance.find_lattice, utterance.confidences) for utterance in self.utterances)
        if self._finished:
            return Partial(ended, (), parts)
        if not self._listening:
            return Partial((), (), (), self._before_any_chunk)
        listener = self._listening[1]
        said, settled = listener.partial()
        if self._watch:
            said = self._watch.awaited(said)
        if self._watch or self._opening:
            settled = 0
        parts += ((said.find_lattice, said.confidences),)
        return Partial(ended + said.words[:settled], said.words[settled:], parts, listener.completer())

    def finish(self) -> Result:
        """End the last utterance, and give the whole stream as one result."""
        scorer, listener, feeder = self._open("")
        self._finished = True
        self._hear(scorer, listener, feeder.finish())
        last = listener.end_utterance(may_go_on=False)
        listener.close()
        self.utterances += self._reports(scorer, last)
        if self._watch:
            return self._watch.whole(self.utterances, last.result)
        parts = self.utterances or [last.result]
        if not self._lattice:
            return joined(parts, last.result.find_lattice)
        return joined(parts, Known(end_to_end([part.decoded_lattice for part in parts])))

    def _hear(self, scorer: Scorer, listener: Listener, segments: Iterable[Segment]) -> list[Result]:
        reports = []
        for segment in segments:
            if utterance := listener.hear(as_spoken(segment, scorer, self._pipeline.models)):
                reports += (ended := self._reports(scorer, utterance))
                if ended and self._is_conversation:
                    self._answers = remembered(self._answers, [each.spoken for each in ended])
                    self._bias = self._bias._replace(context=self._given_context + self._answers)
                    listener.go_on_with(self._pipeline.recogniser(scorer, self._bias))
            elif self._watch:
                reports += self._watch.during(listener)
        self.utterances += reports
        return reports

    def _reports(self, scorer: Scorer, utterance: Utterance) -> list[Result]:
        if self._watch:
            return self._watch.after(utterance)
        return self._finish(scorer, [utterance.result]) if utterance.is_speech else []

    def _finish(self, scorer: Scorer, results: list[Result]) -> list[Result]:
        recogniser = self._pipeline.recogniser(scorer, self._bias)
        return self._pipeline.finish([self._pipeline.unfinished(result, recogniser) for result in results])

    def _open(self, chunk: Any) -> tuple[Scorer, Listener, Feeder]:
        """Ready for this chunk. If it changes the scorer, the chunks before it are decoded again."""
        if self._finished:
            raise HierdecodeError("this stream has finished; start another with Decoder.stream()")
        if (earlier := self._opening) is not None:
            scorer, is_final = self._pipeline.scorers.for_stream([*earlier, chunk], self._rate)
            self._opening = None if is_final else [*earlier, chunk]
            if not self._listening or self._listening[0] is not scorer:
                if self._listening:
                    self._listening[1].close()
                listener, feeder = self._new_listener(scorer), scorer.feeder(chunk, self._rate)
                self._listening = scorer, listener, feeder
                self._hear(scorer, listener, (segment for each in earlier for segment in feeder.feed(each)))
        assert self._listening
        return self._listening

    def _new_listener(self, scorer: Scorer) -> Listener:
        recogniser, spotter = self._pipeline.recogniser(scorer, self._bias), self._pipeline.spotter
        if spotter:
            self._watch = KeywordWatch(spotter, recogniser, partial(self._finish, scorer), self._pause)
            recogniser = spotter.listener(recogniser)
        return Listener(recogniser, self._lattice, self._pause)

    def _before_any_chunk(self, count: int) -> list[Completion]:
        listener = self._new_listener(self._pipeline.scorers.for_stream([""], None)[0])
        completer = listener.completer()
        listener.close()
        return completer(count)

    def _samples(self, data: bytes) -> np.ndarray:
        if self._rate is None:
            raise HierdecodeError("bytes are audio samples, which need their rate; give it to Decoder.stream(rate)")
        data = self._odd_byte + data  # a pipe may cut a sample in two
        self._odd_byte = data[len(data) // 2 * 2 :]
        return np.frombuffer(data, "<i2", len(data) // 2)
