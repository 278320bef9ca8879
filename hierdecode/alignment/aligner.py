"""Aligning transcripts: a rough pass finds anchors, the speaker is adapted to, and each section is aligned exactly."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from hierdecode.alignment.anchors import RoughPass, rough_pass
from hierdecode.alignment.mismatches import words_and_mismatches
from hierdecode.alignment.results import AlignedWord, Alignment, Doubt
from hierdecode.alignment.script import Script
from hierdecode.alignment.sections import Said, SectionAligner
from hierdecode.alignment.steps import CostBlocks, Steps, Transforms
from hierdecode.alignment.subtitle_files import Span
from hierdecode.alignment.symbols import OwnSymbols
from hierdecode.alignment.transcript import Transcript, Turn
from hierdecode.decoding.models import Models
from hierdecode.decoding.word_graphs import WordGraphs
from hierdecode.evidence.scorer import Evidence, Scorer
from hierdecode.io.errors import HierdecodeError, SetupError
from hierdecode.phones.phone_set import PhoneSet
from hierdecode.search import forced
from hierdecode.search.pruning import QUICK
from hierdecode.search.search import Search
from hierdecode.text.normalise import language_code

MAX_WORDS = 50_000  # finding anchors takes a bit for each pair of a written and a recognised word
_ENOUGH_TO_ADAPT = 1500  # steps: a shorter segment is adapted together with its speaker's others
_MOST_TO_ADAPT = 6000


@dataclass(eq=False)
class _Turn:
    turn: Turn
    script: Script
    steps: Steps
    span: range
    rough: RoughPass
    transforms: Transforms = field(default_factory=list)


class Draft(NamedTuple):
    """One recording after its rough pass."""

    evidence: Evidence
    transcript: Transcript
    turns: list[_Turn]


@dataclass(frozen=True, eq=False)
class TranscriptAligner:
    """`draft` each recording, `adapt` those that share a speaker, and `finish` each; or `align` one."""

    graphs: WordGraphs
    trust: bool
    language: str | None
    _own_symbols: dict[PhoneSet, OwnSymbols] = field(default_factory=dict)

    @classmethod
    def of(cls, graphs: WordGraphs, trust: bool, language: str | None) -> "TranscriptAligner":
        """The language is the lexicon's or the language model's, unless one is given."""
        known = graphs.models.dictionary.phone_set.language or graphs.models.language.language
        return cls(graphs, trust, language_code(language) if language else known)

    @property
    def models(self) -> Models:
        return self.graphs.models

    def align(self, evidence: Evidence, transcript: str | Path) -> Alignment:
        with ExitStack() as files:
            draft = self.draft(evidence, transcript, files)
            self.adapt([draft])
            return self.finish(draft)

    def draft(self, evidence: Evidence, given: str | Path, files: ExitStack) -> Draft:
        """Its temporary file is closed with `files`."""
        scorer, transcript = evidence.scorer, Transcript.of(given)
        scripts = self._scripts(transcript, scorer)
        steps = files.enter_context(closing(Steps(evidence)))
        is_timed = any(turn.speaker is not None for turn in transcript.turns)
        if is_timed and scorer.time_unit != "seconds":
            raise HierdecodeError(
                "a TextGrid's times need evidence in seconds; give the words alone", transcript.source
            )
        if not is_timed and not transcript.subtitles:  # which may be a translation
            _check_room(scripts[0], steps)
        turns = []
        for turn, script in zip(transcript.turns, scripts, strict=True):
            span = steps.between(turn.start, turn.end) if is_timed else range(len(steps))
            rough = rough_pass(script, steps, span, self.models.unit_costs(scorer))
            if transcript.subtitles and not self.trust:
                rough = rough.without_missed_text()
            turns.append(_Turn(turn, script, steps, span, rough))
        return Draft(evidence, transcript, turns)

    def adapt(self, drafts: Sequence[Draft]) -> None:
        """The drafts are of one speaker, except where their transcripts name others."""
        speakers = defaultdict(list)
        for draft in drafts:
            for turn in draft.turns:
                speakers[turn.steps.scorer, turn.turn.speaker].append(turn)
        for (scorer, _), turns in speakers.items():
            segments = [(turn.steps, *segment) for turn in turns for segment in turn.rough.columns]
            shared = cache(partial(_transform, scorer, segments))
            for turn in turns:
                turn.transforms = [
                    (part, shared() if len(part) < _ENOUGH_TO_ADAPT else _transform(scorer, [(turn.steps, part, read)]))
                    for part, read in turn.rough.columns
                ]

    def finish(self, draft: Draft) -> Alignment:
        scorer, words, mismatches, line = draft.evidence.scorer, list[AlignedWord](), list[Doubt](), 0
        speech: list[Span] = []
        with ExitStack() as lent:
            find_rival = self._rival_finder(scorer, lent)
            for turn in draft.turns:
                said, start = list(self._said(turn, find_rival, speech)), turn.steps.edges.item(turn.span.start)
                found = words_and_mismatches(
                    turn.script, said, start, scorer.defaults.alignment.poor_fit, line, turn.turn.speaker
                )
                words, mismatches, line = words + found[0], mismatches + found[1], line + len(turn.turn.lines)
        mismatches.sort(key=lambda each: (each.start, each.end))
        alignment = Alignment(
            tuple(words),
            tuple(mismatches),
            duration=draft.turns[0].steps.edges.item(-1),
            time_unit=scorer.time_unit,
            id=draft.evidence.id,
            subtitles=draft.transcript.subtitles,
            speech=tuple(speech),
            trusted=self.trust,
        )
        if (
            scorer.spells_letters
            or not self.models.dictionary.given
            or self.models.lexicon.phone_set == scorer.phone_set
        ):
            return alignment
        if scorer.phone_set not in self._own_symbols:
            self._own_symbols[scorer.phone_set] = OwnSymbols(self.models.lexicon, scorer.phone_set)
        return self._own_symbols[scorer.phone_set].of_alignment(alignment)

    def _scripts(self, transcript: Transcript, scorer: Scorer) -> list[Script]:
        if sum(len(line.split()) for turn in transcript.turns for line in turn.lines) > MAX_WORDS:
            raise HierdecodeError(f"the transcript has over {MAX_WORDS:,} words; align it in parts", transcript.source)
        pronounce = cache(partial(self.models.pronunciations, scorer=scorer))
        scripts = [Script.of(turn.lines, pronounce, self.language) for turn in transcript.turns]
        if sum(len(term.readings[0]) for script in scripts for term in script.terms) > MAX_WORDS:
            raise HierdecodeError(f"the transcript has over {MAX_WORDS:,} words; align it in parts", transcript.source)
        has_only_marks = not any(token.spoken for script in scripts for token in script.tokens)
        may_lack_words = has_only_marks or transcript.subtitles
        if not any(script.terms or (script.noises and may_lack_words) for script in scripts):
            remedy = "give the words that were spoken, and for another language its lexicon"
            raise HierdecodeError(f"the transcript has no words that can be said; {remedy}", transcript.source)
        return scripts

    def _said(self, turn: _Turn, find_rival: Callable[[CostBlocks], forced.Path], speech: list[Span]) -> Iterator[Said]:
        """The times of the rival's words are added to `speech`."""
        scorer = turn.steps.scorer
        for section in turn.rough.sections:
            costs, edges = turn.steps.costs(section.steps, turn.transforms), turn.steps.edges[section.steps.start :]
            settings = (self.models.unit_costs(scorer), costs, edges[: len(section.steps) + 1], self.trust)
            rival = find_rival(costs)
            speech += zip(edges[rival.words["start"]].tolist(), edges[rival.words["end"]].tolist(), strict=True)
            yield from SectionAligner(turn.script, section, scorer, *settings).align(rival)

    def _rival_finder(self, scorer: Scorer, lent: ExitStack) -> Callable[[CostBlocks], forced.Path]:
        """The rival of the transcript is what the recogniser hears; with no language model that suits, any sounds."""
        weights, pruning = scorer.defaults.weights, scorer.defaults.pruning.widened(QUICK)

        def recognise(search: Search, may_guess: bool, costs: CostBlocks) -> forced.Path:
            outcome = search.run(scorer.topology, pruning, costs(), alignment=True, may_guess=may_guess)
            return forced.Path.of(outcome, [(0, 0)] * len(outcome.words))

        try:
            if not self.models.is_grammar:
                return partial(recognise, lent.enter_context(self.graphs.of(scorer).search(weights)), False)
        except SetupError:
            pass
        reader = forced.unit_reader(self.models.unit_costs(scorer), weights.overridden(weights.lm_weight / 2))
        return partial(recognise, reader.search, True)


def _transform(scorer: Scorer, segments: Sequence[tuple[Steps, range, np.ndarray]]) -> np.ndarray | None:
    if not scorer.adapts:
        return None
    stride = 1 + sum(len(part) for _, part, _ in segments) // _MOST_TO_ADAPT
    observations = [steps.observations(part)[: len(columns) : stride].copy() for steps, part, columns in segments]
    return scorer.adapt(np.concatenate(observations), np.concatenate([columns[::stride] for _, _, columns in segments]))


def _check_room(script: Script, steps: Steps) -> None:
    scorer = steps.scorer
    room = max(len(steps), round(steps.edges.item(-1) / scorer.step_time))
    needed = sum(script.fewest_units(term) for term in script.terms if term.aside is None)
    if needed > room * scorer.units_per_step:
        units, parts = "letters" if scorer.spells_letters else "phones", scorer.time_unit.replace("seconds", "frames")
        problem = f"the transcript has {needed:,} {units}, but the evidence has only {room:,} {parts}"
        raise HierdecodeError(f"{problem}; check that they belong together")
