"""Keywords in a stream. Each is reported once it is confident, and a wake word's command at the next pause."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from hierdecode.decoding.keywords import Spotter, with_only
from hierdecode.decoding.lattices import end_to_end, single_path
from hierdecode.decoding.listener import Listener, Utterance
from hierdecode.decoding.recognition import Recogniser
from hierdecode.decoding.results import Known, Result, joined
from hierdecode.decoding.wake_words import Commands, all_commands
from hierdecode.lattice.hypothesis import Keyword
from hierdecode.lattice.keywords import overlap

_DELAY_SECONDS = 0.15  # after a keyword's end, in which it may yet grow into another word
_RECENT_SECONDS = 2.0  # a keyword that is not confident by then is left to the end of its utterance


class KeywordWatch:
    def __init__(
        self, spotter: Spotter, recogniser: Recogniser, finish: Callable[[list[Result]], list[Result]], pause: float
    ):
        """`finish` gives ordinary speech its second pass and its keywords, or a command its tags."""
        self._spotter, self._recogniser, self._finish = spotter, recogniser, finish
        self._commands = Commands(recogniser, pause) if recogniser.models.is_grammar else None
        self._reported: list[Keyword] = []  # in this utterance

    def during(self, listener: Listener) -> list[Result]:
        if self._recogniser.scorer.time_unit != "seconds":
            return []
        if not listener.may_have_boosted_word(listener.now - _RECENT_SECONDS):
            return []

        def ripe(keywords: Iterable[Keyword]) -> list[Keyword]:
            ended = (each for each in keywords if each.end + _DELAY_SECONDS <= listener.now)
            return self._new(each for each in ended if not self._spotter.may_go_on(each))

        speech, _ = listener.partial()
        if not (found := ripe(self._spotter.find(speech.decoded_lattice))):
            return []
        return self._report(found if self._commands else ripe(self._keywords(speech)), speech)

    def after(self, utterance: Utterance) -> list[Result]:
        speech = utterance.result
        reports = self._report(self._new(self._keywords(speech)), speech)
        reported, self._reported = sorted(self._reported, key=lambda each: each.start), []
        if self._commands:
            reports += self._finish(self._commands.after(reported, speech, utterance.segment))
        return sorted(reports, key=lambda each: each.start)

    def awaited(self, speech: Result) -> Result:
        """Of the utterance in progress: the keywords not yet reported, or the words since a wake word."""
        if self._commands and (wake_word := self._reported[-1] if self._reported else self._commands.waiting):
            return replace(speech, words=tuple(word for word in speech.words if (word.end or 0) > wake_word.end))
        return with_only(self._new(self._spotter.find(speech.decoded_lattice)), speech)

    def whole(self, reports: Sequence[Result], last: Result) -> Result:
        """The result of the stream, as its recording would give it."""
        if self._commands:
            wake_words = [keyword for each in reports for keyword in each.keywords or ()]
            commands = [each for each in reports if each.keywords is None]
            return all_commands(commands, wake_words, self._recogniser, last.duration)
        parts = reports or [with_only([], last)]
        whole = joined(parts, Known(end_to_end([each.decoded_lattice for each in parts])))
        return replace(whole, duration=last.duration)

    def _keywords(self, speech: Result) -> Sequence[Keyword]:
        if self._commands:
            return self._spotter.find(speech.decoded_lattice)
        return self._finish([speech])[0].keywords or ()

    def _new(self, keywords: Iterable[Keyword]) -> list[Keyword]:
        return [each for each in keywords if not any(overlap(each, earlier) for earlier in self._reported)]

    def _report(self, keywords: Sequence[Keyword], speech: Result) -> list[Result]:
        reports = []
        for keyword in keywords:
            earlier = self._reported[-1] if self._reported else None
            if not self._commands or self._commands.wakes(keyword, earlier, speech):
                self._reported.append(keyword)
                lattice = Known(single_path(keyword.words, speech.time_unit))
                reports.append(replace(with_only([keyword], speech), find_lattice=lattice))
        return reports
